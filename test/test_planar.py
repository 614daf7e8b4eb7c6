"""The planar body, and the light sensor and bumper on every body."""

import math

import numpy as np
import pytest

from neuromotor import ConfigError, Simulation, load, read_run, run
from neuromotor.robots.geometry import heading

from support import box, simulate, world_file

ALL = {"camera": {}, "scan": {}, "light": {"max_range": 3}, "contact": {}}
LAMP = '<light name="{}" type="point"><pose>{} 0.5 0 0 0</pose></light>'


def drive(cmd_vel, seconds, **changes):
    settings = {"sensors": ALL, **changes.pop("set", {})}
    return simulate("drive", seconds, cmd_vel=cmd_vel, set=settings, **changes)


def test_it_drives_a_circle_which_its_odometry_knows():
    trace = drive((0.5, 0, 1), 2)
    x, y, _ = trace["body.true_position"].T
    assert np.hypot(x, y - 0.5) == pytest.approx(0.5, abs=0.005)
    assert heading(trace["body.orientation"]) == pytest.approx(trace.time)
    assert trace["odometry.position"] == pytest.approx(trace["body.true_position"])
    assert trace["body.linear_acceleration"][-1] == pytest.approx((0, 0.5, 9.81))


@pytest.mark.parametrize(("turn", "side"), [(0.3, [1, 0]), (-0.3, [0, 1])])
def test_a_thin_wall_stops_it_at_any_speed_and_presses_one_bumper(turn, side):
    world = world_file(box("wall", f"1 0 0.5 0 0 {turn}", "0.001 9 1"))
    trace = drive((2, 0, 0), 3, world=world, set={"tick": 0.1})
    assert 0.6 < trace["body.true_position"][-1, 0] < 1 - 0.15
    assert trace["body.contact"][[0, -1]].tolist() == [[0, 0], side]
    assert trace["odometry.position"][-1] == pytest.approx(trace["body.true_position"][-1])


def test_it_passes_over_a_mat_and_under_a_roof():
    world = world_file(box("mat", "1 0 0 0 0 0", "1 1 0.004") + box("roof", "1 0 1 0 0 0", "1 1 1"))
    assert drive((1, 0, 0), 3, world=world)["body.true_position"][-1, 0] > 2.9


def test_it_stops_at_the_edge_of_the_floor():
    assert drive((1, 0, 0), 3, world="gap")["body.true_position"][-1, 0] == pytest.approx(1, 0.02)


def test_a_stand_in_senses_what_the_legged_robot_does(sim):
    lamps = LAMP.format("near", "1 1") + LAMP.format("far", "2 0") + LAMP.format("back", "-0.5 0")
    world = world_file(box("wall", "1.5 0.3 0.5 0 0 0.4", "0.1 2 1") + lamps)
    settings = {"sensors.contact.radius": 1.6, "body.heading": 0.2}
    legs, wheels = (
        drive((0, 0, 0), 0.01, robot="hector", world=world, sim=name, set=settings)
        for name in (sim, "planar")
    )
    for trace in (legs, wheels):
        expected = 1 - math.sqrt(2) / 3, math.pi / 4 - 0.2
        assert trace["body.light"][0] == pytest.approx(expected, abs=0.01)
        assert trace["body.contact"][0].tolist() == [1, 0]
    assert np.isfinite(wheels["body.ranges"]).sum() > 5
    assert wheels["body.ranges"] == pytest.approx(legs["body.ranges"], abs=0.02)
    assert np.mean(np.abs(wheels["body.image"].astype(int) - legs["body.image"]) > 3) < 0.03


def test_noise_follows_the_seed_and_a_copy_goes_on_alike():
    settings = {"sensors": ALL, "body.turn_noise": 0.2}
    ends = [
        drive((1, 0, 0), 1.01, seed=seed, set=settings)["body.orientation"] for seed in range(40)
    ]
    assert heading(np.array(ends)[:, -1]).std() == pytest.approx(0.2, rel=0.3)
    with Simulation(load("drive", set=settings)) as fused:
        fused.advance(1)
        assert np.array_equal(fused.copy().advance(1).rows, fused.advance(1).rows)
        assert len(fused.engine.stages) == 1


def test_safety_limits_and_stops_the_wheels():
    with Simulation(load("drive", set={"sensors": ALL})) as simulation:
        command = simulation.engine.graph.modules["command"]
        for cmd_vel, speed in [((50, 1, 0), 2), ((np.nan, 0, 0), 0), ((1, 0, 0), 1)]:
            command.latch("cmd_vel", cmd_vel)
            assert simulation.advance(0.02)["body.true_velocity"][-1].tolist() == [speed, 0, 0]
        simulation.engine.graph.modules["safety"].inputs.emergency_stop = 1
        assert not simulation.advance(0.02)["body.true_velocity"][-1].any()


def test_a_run_against_a_wall_is_recorded_and_is_no_fall():
    world = world_file(box("wall", "0.5 0 0.5 0 0 0", "0.1 9 1"))
    summary = run(load("drive", cmd_vel=(1, 0, 0), world=world, duration=3, set={"sensors": ALL}))
    assert summary.status == "completed"
    assert summary.metrics["trunk_contact"] > 2
    assert "Path, seen from above" in summary.report.read_text()
    again = simulate(summary.folder / "experiment.yaml", 3.01)
    assert np.array_equal(read_run(summary.folder)["body.image"], again["body.image"])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"world": "hills"}, "is a height map"),
        ({"world": "slope"}, "tilted or raised box"),
        ({"world": "steps", "set": {"body.position": [2, 0]}}, "no room"),
        ({"sim": "mujoco"}, "only sim planar"),
        ({"set": {"drive.type": "walknet"}}, "needs legs"),
        ({"set": {"script": [{"at": 1, "push": {"force": [1, 0, 0]}}]}}, "no push"),
    ],
)
def test_what_it_cannot_do_is_refused(changes, cause):
    with pytest.raises(ConfigError, match=cause):
        load("drive", **changes)
