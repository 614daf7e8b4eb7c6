"""The mouse on MuJoCo, and the ray sensors."""

from collections.abc import Iterator
from functools import partial

import mujoco
import numpy as np
from embedded import SECONDS, against_bare_steps
from measuring import Figure, medians, timed

from neuromotor import Simulation, load, run
from neuromotor.bodies.mjcf import STATIC_GROUP
from neuromotor.bodies.vision import RaySensor, Scenery

VIEWS = (("maze", 64, 48), ("maze", 640, 480), ("rubble", 64, 48), ("hills", 64, 48))


def walk() -> Iterator[Figure]:
    yield from against_bare_steps("mouse_walk", {"sensors.camera": False})

    def walking(camera: bool) -> float:
        experiment = load("mouse_walk", duration=SECONDS, set={"sensors.camera": camera})
        return run(experiment).wall_seconds

    blind, seeing = medians(lambda: walking(False), lambda: walking(True))
    detail = f"{SECONDS / seeing:.0f} × real time"
    yield Figure(
        "mouse_walk, recorded, with camera", blind / seeing, "× without", 0.5, detail=detail
    )


def _view(world: str, width: int, height: int) -> Figure:
    """Time a whole image against MuJoCo's ray caster, which only finds the distances."""
    settings = {"width": width, "height": height, "xyz": (0, 0, 0.2), "rpy": (0, 0.2, 0)}
    with Simulation(
        load("mouse_walk", world=world, set={"sensors.camera": settings})
    ) as simulation:
        robot, scene = simulation.experiment.robot, simulation.engine.graph.modules["body"].scene
        sensor = RaySensor(scene, Scenery(simulation.experiment.world), robot.sensors.camera)
    image, count = np.zeros((height, width, 3), np.uint8), width * height
    head, mount = robot.mount(robot.sensors.camera)
    turn = scene.data.body(head).xmat.reshape(3, 3)
    start = scene.data.body(head).xpos + turn @ mount[:3, 3]
    rays = (robot.sensors.camera.rays() @ (turn @ mount[:3, :3]).T).ravel()
    static, hits = np.eye(6, dtype=np.uint8)[STATIC_GROUP], np.zeros(count, np.int32)
    peer = partial(mujoco.mj_multiRay, scene.model, scene.data, start, rays, static, 1, -1, hits)
    ours, theirs = medians(
        lambda: timed(lambda: sensor.photograph(image)),
        lambda: timed(lambda: peer(np.zeros(count), None, count, mujoco.mjMAXVAL)),
        rounds=21,
    )
    detail = f"{1e3 * ours:.3g} against {1e3 * theirs:.3g} ms"
    work = f"camera, {width} × {height}, {world}"
    return Figure(work, theirs / ours, "× mj_multiRay", 1, detail=detail)


def camera() -> Iterator[Figure]:
    return (_view(*view) for view in VIEWS)
