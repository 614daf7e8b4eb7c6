"""The embedded host on MuJoCo."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import mujoco
import numpy as np
from measuring import Figure, medians, timed

from neuromotor import Simulation, load, run
from neuromotor.bodies import sdf
from neuromotor.bodies.world import Prop, World
from neuromotor.robots.markup import serialise

SECONDS = 120


def tick() -> Iterator[Figure]:
    """Time the controllers alone, on the sensor readings of a real walk."""
    with Simulation("hector_walk") as simulation:
        walked = simulation.advance(60)

    def replay(fuse: bool) -> float:
        engine = Simulation("hector_walk", fuse=fuse).engine
        stages = engine.plan([name for name in engine.order if name != "body"], end_tick=True)
        sensors = engine.graph.modules["body"].output_array

        def work() -> None:
            for row in walked.rows[:, : len(sensors)]:
                sensors[:] = row
                for stage in stages:
                    stage()

        seconds = timed(work)
        assert (engine.outputs == walked.rows[-1]).all()
        return 1e6 * seconds / len(walked)

    fused, stepped = medians(lambda: replay(True), lambda: replay(False))
    detail = f"stepped one by one: {stepped:.1f} µs"
    yield Figure(
        "legs, body model, odometry and safety", fused, "µs/tick", at_most=50, detail=detail
    )


def walk() -> Iterator[Figure]:
    return against_bare_steps("hector_walk", {})


def against_bare_steps(name: str, changes: dict[str, object]) -> Iterator[Figure]:
    experiment = load(name, duration=SECONDS, set=changes)
    scene = experiment.graph().modules["body"].scene
    model, data = scene.model, scene.data

    def bare() -> float:
        scene.stand()
        return timed(lambda: mujoco.mj_step(model, data, round(SECONDS / model.opt.timestep)))

    def walking(record: bool) -> float:
        return run(experiment, record=record).wall_seconds

    standing, quiet, recorded = medians(bare, lambda: walking(False), lambda: walking(True))
    detail = f"{SECONDS / quiet:.0f} against {SECONDS / standing:.0f} × real time"
    yield Figure(f"{name}, not recorded", standing / quiet, "× bare mj_step", 0.6, detail=detail)
    detail = f"{SECONDS / recorded:.0f} × real time"
    yield Figure(f"{name}, recorded", quiet / recorded, "× not recorded", 0.5, detail=detail)


def boxes() -> Iterator[Figure]:
    """Walk over 1,000 boxes: as one generated model, and as an SDF file with a model for each."""
    rubble = {"terrain": "rubble", "length": 9, "width": 5.625, "start": 0.8}
    shapes = load("hector_walk", set={"world": rubble}).world.props[0].body
    assert len(shapes.collisions) == 1001
    parts = (replace(shapes, collisions=[s], visuals=[s]) for s in shapes.collisions)
    root = sdf.sdf_root()
    world = World("boxes", props=[Prop(part, np.eye(4), True) for part in parts])
    sdf.add_world(root, world, sdf.Assets(""))
    Path("boxes.sdf").write_text(serialise(root))

    def walking(world: object) -> float:
        experiment = load("hector_walk", duration=SECONDS, set={"world": world})
        summary = run(experiment, record=False)
        assert summary.metrics["forward"] > 8
        return summary.wall_seconds

    flat, generated, read = medians(*(partial(walking, w) for w in ("flat", rubble, "boxes.sdf")))
    detail = f"{SECONDS / read:.0f} × real time; generated: {flat / generated:.2f}"
    yield Figure("walk over 1,000 boxes", flat / read, "× flat ground", 0.4, detail=detail)


def memory() -> Iterator[Figure]:
    samples = []

    def sample(done: float, total: float) -> None:
        samples.append((done, int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6))

    summary = run(load("hector_walk", duration=3600), progress=sample)
    times, resident = np.array(samples).T
    early, late = resident[times < 600].max(), resident.max()
    bag = sum(path.stat().st_size for path in summary.folder.glob("bag/*")) / 1e6
    detail = (
        f"{late:.0f} MB resident; bag {bag:.0f} MB; {3600 / summary.wall_seconds:.0f} × real time"
    )
    yield Figure("memory growth, minute 10 to 60", late - early, "MB", at_most=10, detail=detail)
