"""Walknet in every direction, on rough ground, and after mishaps."""

import numpy as np
import pytest

from neuromotor import Simulation, load, run
from neuromotor.control.hexapod import LEGS
from neuromotor.robots.geometry import tilt
from neuromotor.robots.vectors import attitude

from support import box, simulate, world_file

ENVELOPE = np.array([(-0.1, -0.1, -0.3), (0.2, 0.1, 0.3)])


def velocity(trace):
    return np.append(
        trace["body.true_velocity"][:, :2].mean(0), trace["body.angular_velocity"][:, 2].mean()
    )


def upright(trace):
    return not trace["body.trunk_contact"].any() and tilt(trace["body.orientation"]).max() < 0.5


def crosses(world, goal, **changes):
    changes["set"] = {"world": world, "measure.goal": goal, **changes.get("set", {})}
    return run(load("hector_rubble", **changes), record=False).metrics["success"]


def test_it_tracks_each_direction_and_mixes_of_them(sim):
    commands = [(0.2, 0, 0), (-0.1, 0, 0), (0, 0.1, 0), (0, 0, -0.3), (0.1, -0.05, 0.15)]
    with Simulation(load("hector_walk", sim=sim)) as simulation:
        for command in commands:
            simulation.command(command)
            assert upright(simulation.advance(3))
            error = np.abs(velocity(simulation.advance(15)) - command)
            assert (error <= np.maximum(0.1 * np.abs(command), (0.005, 0.005, 0.01))).all(), command


def test_a_command_beyond_the_envelope_keeps_its_path():
    x, y, yaw = velocity(simulate("hector_walk", 30, cmd_vel=(0.3, 0.15, 0.45)))
    assert x < 0.13
    assert (y / x, yaw / x) == pytest.approx((0.5, 1.5), rel=0.1)


def test_ten_minutes_of_random_commands_cause_no_fall():
    random = np.random.default_rng(0)
    with Simulation("hector_walk") as simulation:
        while simulation.engine.tick < 60_000:
            simulation.command(random.uniform(*1.3 * ENVELOPE) * (random.random(3) < 0.7))
            assert upright(simulation.advance(random.integers(10, 500) / 100))


def test_it_sits_down_from_a_walk_and_gets_up_again():
    with Simulation("hector_walk") as simulation:
        simulation.advance(3)
        simulation.apply(sit=True)
        assert simulation.advance(14)["body.trunk_contact"][-1] > 0
        simulation.apply(sit=False)
        simulation.advance(14)
        trace = simulation.advance(10)
    assert upright(trace)
    assert velocity(trace)[0] == pytest.approx(0.08, rel=0.1)


def test_it_walks_at_the_commanded_height_and_tilt():
    plain, posed = (
        simulate("hector_walk", 15, set={"command.posture": posture}).part(slice(500, None))
        for posture in ((0, 0, 0), (0.04, 0.1, -0.08))
    )
    angles = np.mean([attitude(q)[:2] for q in posed["body.orientation"]], axis=0)
    assert angles == pytest.approx((0.1, -0.08), abs=0.02)
    # The trunk's origin lies 0.25 m behind the middle that it tilts about.
    rise = posed["body.true_position"][:, 2].mean() - plain["body.true_position"][:, 2].mean()
    assert rise == pytest.approx(0.04 - 0.25 * 0.08, abs=0.01)
    assert velocity(posed)[0] == pytest.approx(0.08, rel=0.1)


@pytest.mark.parametrize(("levelling", "roll"), [(1, 0), (0, 0.12)])
def test_the_imu_levels_the_trunk_across_a_slope(levelling, roll):
    world = world_file("", ground_pose="0 0 0 0.12 0 0")
    trace = simulate("hector_walk", 15, world=world, set={"walknet.levelling": levelling})
    rolls = [attitude(q)[0] for q in trace["body.orientation"][-500:]]
    assert np.mean(rolls) == pytest.approx(roll, abs=0.035)


@pytest.mark.parametrize("contact", ["load", "torque", "predicted"])
def test_each_kind_of_contact_walks_on_flat_ground(contact):
    trace = simulate("hector_walk", 30, set={"walknet.contact": contact})
    assert velocity(trace)[0] == pytest.approx(0.08, rel=0.1)


@pytest.mark.parametrize("contact", ["load", "torque"])
@pytest.mark.parametrize(
    ("world", "goal"),
    [({"terrain": "rubble"}, 6), ("steps", 2.5), ("slope", 4), ("gap", 2.5), ("hills", 5)],
)
def test_it_crosses_rough_ground_by_feel(world, goal, contact):
    assert crosses(world, goal, set={"walknet.contact": contact})


@pytest.mark.gazebo
def test_it_climbs_the_step_in_gazebo():
    assert crosses("steps", 2, sim="gazebo")


def test_it_climbs_a_step_twice_as_high_as_its_lift():
    assert crosses({"terrain": "steps", "height": 0.2}, 2.5)


def test_it_waits_at_a_cliff_says_why_and_can_be_called_back():
    changes = {
        "world": {"terrain": "gap", "gap": 2},
        "script": [{"at": 40, "cmd_vel": [-0.08, 0, 0]}],
    }
    summary = run(load("hector_walk", duration=60, set=changes), record=False)
    assert summary.status == "completed"
    assert summary.metrics["forward"] < -0.5
    assert any("no foothold" in notice for notice in summary.notices)
    assert any("has not got on" in notice for notice in summary.notices)


def test_the_fixed_tripod_tracks_its_command_and_crosses_mild_rubble():
    trace = simulate("tripod_rubble", 20, world="flat", cmd_vel=(0.08, 0.03, -0.1))
    assert velocity(trace) == pytest.approx((0.08, 0.03, -0.1), rel=0.15)
    assert run(load("tripod_rubble", set={"world.relief": 0.05}), record=False).metrics["success"]


@pytest.mark.parametrize("legs", [["fr"], ["ml", "mr"]])
def test_it_walks_on_after_losing_legs(sim, legs):
    script = [{"at": 4.4, "disable_leg": leg} for leg in legs]
    trace = simulate("hector_walk", 35, sim=sim, set={"script": script}).part(slice(440, None))
    assert upright(trace)
    assert velocity(trace)[0] > 0.04
    assert np.abs(trace["body.joint_effort"][-500:, 3 * LEGS.index(legs[0]) + 1]).max() < 1


def test_a_push_moves_it_and_it_recovers(sim):
    script = [{"at": 5, "push": {"force": [0, 60, 0], "seconds": 0.2}}]
    trace = simulate("hector_walk", 15, sim=sim, set={"script": script})
    assert trace["body.true_velocity"][500:530, 1].max() > 0.15
    assert upright(trace)
    assert velocity(trace.part(slice(700, None)))[0] == pytest.approx(0.08, rel=0.1)


@pytest.mark.parametrize("imu", [True, False])
def test_odometry_is_within_five_percent(imu):
    values = load("hector_walk").values()
    wires = [w for w in values["connections"] if imu or w["to"] != "odometry.orientation"]
    experiment = load(
        "hector_walk", cmd_vel=(0.1, 0.02, 0.02), duration=40, set={"connections": wires}
    )
    metrics = run(experiment, record=False).metrics
    assert metrics["odometry_error"] < 0.05 * metrics["distance"]


def test_rule_5_holds_back_the_neighbours_of_a_loaded_leg():
    world = world_file(box("load", ".2 0 .6 0 0 0", ".1 .1 .1", False).replace(">2<", ">4<"))
    shifts = [
        simulate("hector_walk", 6, world=world, set={"walknet.rules": chosen})[
            "leg_ml.shifts"
        ].min()
        for chosen in ([5], [])
    ]
    assert shifts[0] < -0.005 < shifts[1]
