"""Spiking brains in Walter (2021): brain and world stay in step (section 3.3), a Braitenberg brain
approaches red (section 4.2), and a layer of neurons fuses two senses as Bayes' rule would (6.2).

The thesis ran its Braitenberg brain on Loihi with unpublished parameters. Ours are the platform's
standard version, and a retuned one in fixed point.
"""

import math
from collections.abc import Iterator

import numpy as np

from neuromotor.control.spiking.loihi import chip
from neuromotor.control.spiking.loihi.engine import lone_neuron
from neuromotor.core.port import Floats
from neuromotor.experiment.conductor import Progress
from neuromotor.experiment.simulation import Simulation
from neuromotor.robots.geometry import heading
from neuromotor.robots.sensors import Sensor
from neuromotor.studies import Check, lockstep
from neuromotor.studies.checking import span, strict_sweep

_SCREEN, _HALF_WIDTH, _NEAR = -2.5, 1.0, 0.15
"""The red screen's y and extent along x, and how near to it counts, in m."""
_SEARCH_SECONDS = 80
_HEADINGS = (0.0, 1.3, 2.5, -2.5, -1.0)
_DRIVERS = [
    ("braitenberg_loihi", "disc"),
    *(("braitenberg", r) for r in ("disc", "mouse", "hector")),
]
_SENSES = {"vision": {"sound": 0}, "sound": {"vision": 0, "occluded": 0}, "both": {}}
_COPIES, _WINDOW = 100, 0.05
"""The neurons for each place, and the seconds that an estimate counts spikes for."""


def _approach(simulation: Simulation) -> dict[str, float]:
    robot = simulation.experiment.robot
    nose = robot.mount(Sensor())[1][0, 3]
    for _ in range(_SEARCH_SECONDS // 5):
        trace = simulation.advance(5)
        facing, (x, y, _) = heading(trace["body.orientation"]), trace["body.true_position"].T
        x, y = x + nose * np.cos(facing), y + nose * np.sin(facing)
        if np.any((np.abs(x) < _HALF_WIDTH) & (np.abs(y - _SCREEN) < _NEAR)):
            return {"reached": 1}
    return {"reached": 0}


def _estimate(simulation: Simulation) -> dict[str, float]:
    experiment = simulation.experiment
    trace = simulation.advance(experiment.duration(listening=False))
    # The first window is short of spikes, as they take some milliseconds to pass.
    every = round(_WINDOW / experiment.settings.tick)
    windows = trace.part(slice(every, None, every))
    places, counts = windows["brain.estimate"].T
    error = math.sqrt(np.mean((places - windows["cues.brain_vision"][:, 0]) ** 2))
    return {"error": error, "rate": counts.mean() / _COPIES / _WINDOW}


def _test_vector() -> Check:
    """The values are from brian2-loihi, for δu = 1000, δv = 300, θ = 300 and ρ = 2."""
    step = lone_neuron(1 - 1000 / 4096, 1 - 300 / 4096, 64 * 300, refractory=2)
    weights = chip.Weights(np.array([100, 100, 0, 0, 0, -120, 0, 0, 0]), 0, chip.MIXED)
    expected = [
        (6400, 11237, 8493, 6419, 4851, -4014, -3034, -2293, -1733),
        (6400, 17168, 0, 0, 4851, 481, -2589, -4692, -6081),
        (0, 0, 1, 0, 0, 0, 0, 0, 0),
    ]
    same = np.transpose([step(weight) for weight in weights.effective()]) == expected
    return Check("Loihi's test vector", "", f"{same.sum()} of {same.size} values", bool(same.all()))


def _braitenberg(quick: bool, seed: int, progress: Progress | None) -> Iterator[Check]:
    grid = {"brain.lesion": [[], ["exciting", "inhibiting"]], "body.heading": _HEADINGS}
    seeds = range(seed, seed + 2)
    if quick:
        grid["body.heading"], seeds = _HEADINGS[:1], seeds[:1]
    for name, robot in _DRIVERS:
        options = {"grid": grid, "seeds": seeds, "set": {"robot": robot}, "progress": progress}
        cases = strict_sweep(name, trial=_approach, **options)
        whole, cut = np.reshape([case.values("reached") for case in cases], (2, -1))
        obtained = f"{whole.sum():.0f} of {len(whole)}"
        who = robot + ", on Loihi," * name.endswith("loihi")
        yield Check(f"{who} reaches red", "yes", obtained, bool(whole.mean() >= 0.9))
        yield Check("with its synapses cut", "", f"{cut.sum():.0f} of {len(cut)}", not cut.any())


def _fused(
    cues: dict[str, float], seconds: float, seeds: range, progress: Progress | None
) -> dict[str, dict[str, Floats]]:
    """Return each metric by sense, with a value for each seed."""
    grid = {"transfer.cues.params": [cues | sense for sense in _SENSES.values()]}
    options = {"grid": grid, "seeds": seeds, "set": {"duration": seconds}, "progress": progress}
    cases = strict_sweep("mouse_fusion", trial=_estimate, **options)
    return {
        metric: {sense: np.array(c.values(metric)) for sense, c in zip(_SENSES, cases, strict=True)}
        for metric in ("error", "rate")
    }


def _fusion(quick: bool, seed: int, progress: Progress | None) -> Iterator[Check]:
    seeds = range(seed, seed + (1 if quick else 4))
    still = _fused({"swing": 0, "occluded": 80}, 100, seeds, progress)
    rate = still["rate"]["both"].mean()
    yield Check("gains 80 + 40 (Hz)", "120", f"{rate:.1f}", bool(abs(rate / 120 - 1) <= 0.05))
    precision = {sense: 1 / np.mean(errors**2) for sense, errors in still["error"].items()}
    share = precision["both"] / (precision["vision"] + precision["sound"])
    yield Check("precision, of the senses' sum", "1", f"{share:.2f}", bool(abs(share - 1) <= 0.1))
    errors = _fused({}, 10, seeds, progress)["error"]
    for sense in ("vision", "sound"):
        yield Check(f"tracking error, {sense}", "", span(errors[sense], ".2f"), None)
    least = bool(np.all(errors["both"] < np.minimum(errors["vision"], errors["sound"])))
    yield Check("tracking error, fused", "the least", span(errors["both"], ".2f"), least)


def checks(quick: bool, seed: int, progress: Progress | None) -> Iterator[Check]:
    yield from lockstep.checks(100 if quick else 1000, seed)
    yield _test_vector()
    yield from _braitenberg(quick, seed, progress)
    yield from _fusion(quick, seed, progress)
