import numpy as np
import pytest

from neuromotor import Simulation, load, run
from neuromotor.control.hexapod import LEGS, neighbours
from neuromotor.studies import reproduce
from neuromotor.studies.walknet import stance_gait

from support import simulate


@pytest.mark.parametrize("speed", [0.02, 0.07, 0.12])
def test_it_walks_straight_at_the_commanded_speed(sim, speed):
    summary = run(load("hector_walk", sim=sim, cmd_vel=(speed, 0, 0), duration=60), record=False)
    metrics = summary.metrics
    assert summary.status == "completed"
    assert metrics["forward"] == pytest.approx(60 * speed, rel=0.1)
    assert abs(metrics["sideways"]) < 0.05 * metrics["forward"]
    assert metrics["trunk_contact"] == 0
    assert summary.notices == []


def test_the_published_results_hold():
    checks = [check for check in reproduce("walknet", quick=True) if check.passed is not None]
    assert len(checks) == 15
    assert [check for check in checks if not check.passed] == []


def test_more_legs_swing_at_once_with_speed_but_never_neighbours():
    duty_factors = []
    for speed in (0.02, 0.08, 0.2):
        trace = simulate("hector_walk", 40, cmd_vel=(speed, 0, 0))
        duty_factors.append(stance_gait(trace).duty_factor)
        swings = {leg: trace[f"leg_{leg}.stance"] < 0.5 for leg in LEGS}
        for leg in LEGS:
            if behind := neighbours(leg).get("rear"):
                assert not (swings[leg] & swings[behind]).any()
    assert duty_factors == pytest.approx([0.92, 0.78, 0.6], abs=0.05)


def test_without_a_command_it_finishes_its_steps_and_stands():
    with Simulation("hector_walk") as simulation:
        simulation.advance(4.3)
        simulation.command((0, 0, 0))
        simulation.advance(3)
        trace = simulation.advance(5)
    assert np.ptp(trace["body.true_position"], axis=0).max() < 0.002
    assert trace["body.foot_load"].min() > 0


def test_a_command_that_is_too_large_is_scaled_down_with_a_notice():
    summary = run(load("hector_walk", cmd_vel=(0.5, 0, 0)), record=False)
    assert summary.metrics["mean_speed"] == pytest.approx(0.2, rel=0.1)
    assert "scaled down by 60%" in summary.notices[0]


def test_the_script_changes_the_command_on_its_tick():
    script = [{"at": 0.07, "cmd_vel": [0, 0, 0.1]}, {"at": 0.03, "cmd_vel": [0.05, 0, 0]}]
    commands = simulate("hector_walk", 0.09, set={"script": script})["command.cmd_vel"]
    assert commands[:, 0].tolist() == [0.08] * 3 + [0.05] * 4 + [0] * 2
