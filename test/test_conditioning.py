"""The two-phase model of conditioning."""

import pytest

from neuromotor import ConfigError, Simulation, load, run
from neuromotor.studies import conditioning


def test_the_expected_effects_hold():
    checks = list(conditioning.without_a_robot(range(100)))
    assert [check for check in checks if not check.passed] == []
    assert len(checks) == 17


def test_the_cortex_passes_on_only_the_tone_that_matters_and_the_cerebellum_times_it():
    heard, passed = [], []
    with Simulation("conditioning") as simulation:
        assert not simulation.advance(20)["cortex.salient"][10_000:].any()
        for _ in range(150):
            trial = simulation.advance(2)
            heard.append(trial["schedule.cues"][0].argmax())
            passed.append(trial["cortex.salient"].any())
    assert passed[-90:] == [tone == 2 for tone in heard[-90:]]
    assert trial["cerebellum.latency"][-1] == pytest.approx(0.3, abs=0.05)


def test_the_cerebellum_stops_the_robot_before_walls_and_keeps_that():
    first = run(load("cerebellum_avoid", duration=900), record=False)
    with Simulation(load("cerebellum_avoid", learned=first.folder, seed=1)) as simulation:
        trace = simulation.advance(400)
    assert first.metrics["trunk_contact"] > 0
    assert trace["avoidance.encounters"][-1] >= 5
    assert not trace["body.trunk_contact"].any()


@pytest.mark.parametrize("plastic", [True, False])
def test_the_robot_finds_its_way_out_of_corners(plastic):
    for seed in range(6, 10):
        experiment = load("cerebellum_avoid", seed=seed, set={"cerebellum.plastic": plastic})
        metrics = run(experiment, record=False).metrics
        assert metrics["avoidance.encounters"] > 20
        assert metrics["avoidance.collision_rate"] == pytest.approx(1 - plastic, abs=0.2)


def test_a_pulse_cannot_go_to_a_slower_module():
    with pytest.raises(ConfigError, match=r"avoidance\.cs is a pulse"):
        load("cerebellum_avoid", set={"cerebellum.every": 2})


@pytest.mark.parametrize(
    ("phase", "cause"),
    [({"trials": ["F+"]}, "no cue 'F'"), ({"trials": ["A+"], "interval": 4}, "shorter than")],
)
def test_an_impossible_schedule_is_refused(phase, cause):
    with pytest.raises(ConfigError, match=cause):
        load("conditioning", set={"schedule.phases": [phase]})
