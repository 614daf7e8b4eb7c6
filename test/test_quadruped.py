"""The quadruped controller, on the mouse."""

import numpy as np
import pytest

from neuromotor import ConfigError, Simulation, load, run
from neuromotor.recording.gait import measure_gait
from neuromotor.robots.geometry import heading, tilt
from neuromotor.studies import reproduce

from support import MODULES, simulate

LEGS = ("fl", "fr", "hl", "hr")


def mouse(sim="mujoco", **changes):
    changes = {key.replace("__", "."): value for key, value in changes.items()}
    return Simulation(load("mouse_walk", sim=sim, set={"sensors.camera": False, **changes}))


def achieved(simulation, speed, yaw, seconds=6):
    simulation.command((speed, 0, yaw))
    simulation.advance(3)
    trace = simulation.advance(seconds)
    assert tilt(trace["body.orientation"]).max() < 0.3
    assert not trace["body.trunk_contact"].any()
    turn = np.polyfit(trace.time, np.unwrap(heading(trace["body.orientation"])), 1)[0]
    return trace["body.true_velocity"][:, 0].mean(), turn


def gait_of(trace):
    return measure_gait(trace.time, np.hstack([trace[f"leg_{leg}.stance"] for leg in LEGS]) > 0.5)


def test_it_tracks_curves_walks_backward_and_pivots(sim):
    with mouse(sim) as simulation:
        for command in ((0.03, -0.075), (0.1, 0.25), (0.065, 0), (-0.07, 0), (0, 0.3)):
            speed, turn = achieved(simulation, *command)
            assert speed == pytest.approx(command[0], rel=0.15, abs=0.01 * (command[0] == 0))
            assert turn == pytest.approx(command[1], rel=0.15, abs=0.01)


def test_gaits_change_while_it_moves_without_a_jump(sim):
    patterns = {"walk": (0.68, 0.37), "walking_trot": (0.6, 0.5), "trot": (0.5, 0.5)}
    with mouse(sim, command__cmd_vel=(0.06, 0, 0)) as simulation:
        simulation.advance(2)
        for gait, (duty, front_after_hind) in patterns.items():
            simulation.apply(gait=gait)
            change, trace = simulation.advance(2.5), simulation.advance(4)
            steps = np.diff(change["rhythm.phase"], axis=0) % 1
            assert 0 < steps.min() < steps.max() < 0.03
            assert gait_of(trace).duty_factor == pytest.approx(duty, abs=0.02)
            assert gait_of(trace).phase(0, 2) == pytest.approx(front_after_hind, abs=0.02)
            assert trace["body.true_velocity"][:, 0].mean() == pytest.approx(0.06, rel=0.15)


@pytest.mark.parametrize("turning", ["stride", "spine", "both"])
def test_it_turns_by_stride_spine_or_both(turning):
    with mouse(quadruped__turning=turning) as simulation:
        assert achieved(simulation, 0.08, 0.12) == pytest.approx((0.08, 0.12), rel=0.15)
        trace = simulation.advance(2)
    left, right = trace["pilot.stride"].mean(0)[:2]
    assert (trace["pilot.bend"].mean() < -0.1) == (turning != "stride")
    assert (right > 1.05 * left) == (turning != "spine")


def test_the_imu_brings_it_back_to_its_heading_when_a_leg_drags():
    def turn(gain):
        changes = {"quadruped__heading_gain": gain, "start__jitter": 0}
        with mouse(**changes) as simulation:
            simulation.advance(2)
            simulation.apply(push={"force": (0, 0.5, 0), "seconds": 20})
            return abs(heading(simulation.advance(20)["body.orientation"])[-200:].mean())

    assert turn(1.7) < 0.2 < 0.5 * turn(0)


def test_it_does_not_weave_when_it_goes_backward():
    trace = simulate("mouse_walk", 20, cmd_vel=(-0.07, 0, 0))
    assert np.abs(heading(trace["body.orientation"])[300:1900].reshape(16, -1).mean(1)).max() < 0.05


def test_it_stops_with_all_feet_down_and_refuses_to_go_sideways():
    with mouse() as simulation:
        simulation.advance(2)
        simulation.command((0.05, 0.05, 0))
        end = simulation.advance(3).part(slice(-100, None))
    assert end["pilot.refused"].all()
    assert end["body.foot_load"].min() > 0.3
    assert np.ptp(end["body.true_position"], axis=0).max() < 1e-3


def test_the_head_follows_the_gaze_and_steadies_it():
    def wobble(steady):
        with mouse(quadruped__steady_gaze=steady, command__gaze=(0.5, 0.2)) as simulation:
            trace = simulation.advance(6).part(slice(300, None))
        names = trace.signals["body.joint_position"].port.fields
        pan, down = (
            trace["body.joint_position"][:, names.index(f"head_{n}")] for n in ("pan", "tilt")
        )
        assert (pan.mean(), down.mean()) == pytest.approx((0.5, 0.2), abs=0.06)
        return np.std(pan + heading(trace["body.orientation"]))

    assert wobble(True) < 0.5 * wobble(False)


def test_another_module_can_supply_the_rhythm():
    wires = load("mouse_walk").values()["connections"]
    wires = [wire for wire in wires if wire["from"] != "command.gait"]
    changes = {"quadruped.rhythm": "external", "modules.beat": {"type": f"{MODULES}:Metronome"}}
    with pytest.raises(ConfigError, match=r"nothing is connected to leg_fl\.phase"):
        load("mouse_walk", set={**changes, "connections": wires})
    wires.append({"from": "beat.phase", "to": "quadruped.phase"})
    trace = simulate("mouse_walk", 5, set={**changes, "connections": wires})
    assert gait_of(trace.part(slice(100, None))).period == pytest.approx(0.5, abs=0.01)
    assert trace["body.true_position"][-1, 0] > 0.4


@pytest.mark.parametrize("friction", [0.8, 1.4])
def test_the_fast_preset_is_fast_within_the_servos_limits(sim, friction):
    world = {"terrain": "flat", "friction": friction}
    with mouse(sim, quadruped__preset="fast", world=world) as simulation:
        assert achieved(simulation, 0.26, 0, 3)[0] > 0.24
        angles = simulation.advance(1)["safety.joint_command"]
        servos = simulation.experiment.robot.servos.from_joints(angles)
    assert np.abs(np.diff(servos, axis=0)).max() / 0.01 <= 10


def test_a_preset_keeps_the_values_that_a_change_leaves_open():
    changes = {"quadruped.preset": "fast", "quadruped.max_velocity": {"yaw": 0.5}}
    values = load("mouse_walk", set=changes).values()["modules"]["quadruped"]
    assert values["max_velocity"] == {"forward": 0.26, "yaw": 0.5}


@pytest.mark.parametrize(
    ("cmd_vel", "changes", "speed"),
    [
        ((0.15, 0, 0), {"command.gait": "walk"}, 0.09),
        ((0, 0, 0.3), {"quadruped.turning": "spine"}, 0),
    ],
)
def test_what_a_gait_cannot_do_gets_a_notice(cmd_vel, changes, speed):
    summary = run(load("mouse_walk", cmd_vel=cmd_vel, duration=10, set=changes), record=False)
    assert "cannot keep up" in summary.notices[0]
    assert summary.metrics["mean_speed"] == pytest.approx(speed, abs=0.01)


@pytest.mark.parametrize(
    ("world", "far"), [("maze", 1.39), ({"terrain": "maze", "columns": 4}, 1.99)]
)
def test_it_finds_the_way_out_of_a_maze(world, far):
    summary = run(load("mouse_maze", set={"world": world}), record=False)
    assert summary.metrics["forward"] == pytest.approx(far, abs=0.01)
    assert (summary.status, summary.metrics["success"], summary.notices) == ("completed", 1, [])


def test_each_controller_refuses_the_other_robot():
    for experiment, robot in (("mouse_walk", "hector"), ("hector_walk", "mouse")):
        with pytest.raises(ConfigError, match="this needs a robot with the legs"):
            load(experiment, robot=robot)


def test_the_published_results_hold():
    checks = reproduce("mouse", quick=True)
    assert [check for check in checks if check.passed is False] == []
    assert sum(check.passed is True for check in checks) == 8
