"""Walknet's results in Schilling (2020): gaits emerge from speed alone (section 2.6), it turns
(Fig. 2.7c), and it walks on after losing a leg (section 2.5).

The thesis gives no numbers. The gaits' reference values were measured on the authors' released
controller, cognitiveWalker, driving ideal joints. Ours come from Hector walking in MuJoCo.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neuromotor.control.body_model.module import PULL_PER_SPEED
from neuromotor.control.hexapod import LEGS
from neuromotor.core.trace import Trace
from neuromotor.experiment.conductor import Progress
from neuromotor.experiment.simulation import Simulation
from neuromotor.recording.gait import Gait, measure_gait
from neuromotor.robots.geometry import heading, tilt
from neuromotor.robots.robot import load_robot
from neuromotor.studies import Check
from neuromotor.studies.checking import span, strict_sweep

TOLERANCE = 0.10
_SETTLING_STEPS, _MEASURED_STEPS = 12, 8
_TURN, _TURN_SECONDS = (0.06, 0.0, -math.pi / 25), 25
_TURN_START = dict(zip(LEGS, (0.20, 0.05, -0.04, -0.14, -0.02, -0.22), strict=True))
"""The feet ahead of their hips, in m."""
_LAME_SPEED, _LAME_SECONDS = 0.08, 40


class Reference(NamedTuple):
    """A gait at the pull v. Phases are the lift-offs of ML, FL and HR within HL's step."""

    pull: float
    name: str
    period: float
    duty_factor: float
    phases: tuple[float, float, float]


REFERENCES = (
    Reference(0.020, "tripod", 2.7, 0.63, (0.50, 0.99, 0.50)),
    Reference(0.016, "tetrapod", 3.45, 0.71, (0.39, 0.78, 0.60)),
    Reference(0.012, "tetrapod-like", 4.5, 0.77, (0.31, 0.00, 0.49)),
    Reference(0.008, "intermediate", 6.4, 0.84, (0.21, 0.43, 0.46)),
    Reference(0.004, "wave", 12.4, 0.92, (0.11, 0.22, 0.48)),
)
PATTERNS = {"wave": 1 / 6, "tetrapod": 1 / 3, "tripod": 1 / 2}
"""The textbook gaits, by how much of a step each leg lifts off after the one behind it."""


def stance_gait(trace: Trace) -> Gait | None:
    """Measure the gait from the legs' own stance signals."""
    return measure_gait(trace.time, np.hstack([trace[f"leg_{leg}.stance"] for leg in LEGS]) > 0.5)


def _walk(simulation: Simulation) -> dict[str, float]:
    pull = simulation.experiment.command.cmd_vel[0] * PULL_PER_SPEED
    period = min(REFERENCES, key=lambda reference: abs(reference.pull - pull)).period
    simulation.advance(_SETTLING_STEPS * period)
    if (gait := stance_gait(simulation.advance(_MEASURED_STEPS * period))) is None:
        return {}
    phases = {leg: gait.phase(LEGS.index(leg), LEGS.index("hl")) for leg in LEGS}
    lag = float(np.mean([gait.phase(leg, leg + 2) for leg in range(len(LEGS) - 2)]))
    return {"period": gait.period, "duty_factor": gait.duty_factor, "lag": lag, **phases}


def _turn(simulation: Simulation) -> dict[str, float]:
    trace = simulation.advance(_TURN_SECONDS)
    speeds = {}
    for leg in LEGS:
        standing = trace[f"leg_{leg}.stance"][1:, 0] > 0.5
        speeds[leg] = np.linalg.norm(np.diff(trace[f"leg_{leg}.foothold"], axis=0), axis=1)[
            standing
        ].mean()
    inner, outer = (sum(speeds[leg] for leg in LEGS if leg[1] == side) for side in "rl")
    gait = stance_gait(trace)
    periods = np.concatenate([np.diff(times) for times in gait.lift_offs]) if gait else np.ones(1)
    return {
        "degrees": -np.degrees(np.unwrap(heading(trace["body.orientation"]))[-1]),
        "inner": inner / outer,
        "scatter": periods.std() / periods.mean(),
    }


def _limp(simulation: Simulation) -> dict[str, float]:
    # Each seed loses its legs at another moment of their steps.
    experiment = simulation.experiment
    simulation.advance(
        int(np.random.default_rng(experiment.settings.seed).integers(500, 800)) / 100
    )
    for event in experiment.settings.script:
        simulation.apply(disable_leg=event.disable_leg)
    trace = simulation.advance(_LAME_SECONDS)
    up = not trace["body.trunk_contact"].any() and tilt(trace["body.orientation"]).max() < 0.5
    return {"up": up, "speed": np.diff(trace["body.true_position"][:, 0]).sum() / _LAME_SECONDS}


def _near(result: str, published: float, obtained: float) -> Check:
    passed = abs(obtained / published - 1) <= TOLERANCE
    return Check(result, f"{published:.2f}", f"{obtained:.2f}", passed)


def _gaits(quick: bool, seed: int, progress: Progress | None) -> Iterator[Check]:
    """Compare the gait at each published speed, or only at those of the three textbook gaits."""
    references = [r for r in REFERENCES if r.name in PATTERNS or not quick]
    grid = {"command.cmd_vel": [(r.pull / PULL_PER_SPEED, 0, 0) for r in references]}
    # The reference starts from one exact posture. Any other seed disturbs it.
    changes = {"start.jitter": 0.004 if seed else 0.0}
    cases = strict_sweep(
        "hector_published", grid=grid, seeds=[seed], set=changes, trial=_walk, progress=progress
    )
    for reference, case in zip(references, cases, strict=True):
        at, gait = f"v = {reference.pull:.3f}:", case.runs[seed].metrics
        if not gait:
            yield Check(f"{at} gait", reference.name, "no steps", False)
            continue
        nearest = min(PATTERNS, key=lambda name: abs(PATTERNS[name] - gait["lag"]))
        passed = nearest == reference.name if reference.name in PATTERNS else None
        yield Check(f"{at} gait", reference.name, nearest, passed)
        yield _near(f"{at} period (s)", reference.period, gait["period"])
        yield _near(f"{at} duty", reference.duty_factor, gait["duty_factor"])
        both = reference.phases, [gait[leg] for leg in ("ml", "fl", "hr")]
        published, obtained = (" ".join(f"{phase:.2f}" for phase in each) for each in both)
        yield Check(f"{at} phases", published, obtained, None)


def _turning(seeds: range, progress: Progress | None) -> Iterator[Check]:
    legs = load_robot("hector").legs
    feet = {
        name: (x, *(legs[name].stance - legs[name].mount)[1:]) for name, x in _TURN_START.items()
    }
    changes = {"command.cmd_vel": _TURN, "start.feet": feet}
    (case,) = strict_sweep("hector_walk", seeds=seeds, set=changes, trial=_turn, progress=progress)
    degrees, inner, scatter = map(case.values, ("degrees", "inner", "scatter"))
    complete = all(abs(value / 180 - 1) <= TOLERANCE for value in degrees)
    yield Check("turn: angle (°)", "about 180", span(degrees, ".0f"), complete)
    yield Check("turn: inner speed", "slower", span(inner, ".0%"), max(inner) < 0.9)
    yield Check("turn: period scatter", "irregular", span(scatter, ".0%"), None)


def _leg_loss(quick: bool, seeds: range, progress: Progress | None) -> Iterator[Check]:
    losses = [(leg,) for leg in (("fl", "mr", "hl") if quick else LEGS)] + [("ml", "mr")]
    # The trial brings these events forward.
    scripts = [[{"at": 1000, "disable_leg": leg} for leg in legs] for legs in losses]
    grid, changes = {"script": scripts}, {"command.cmd_vel": (_LAME_SPEED, 0, 0)}
    cases = strict_sweep(
        "hector_walk", grid=grid, seeds=seeds, set=changes, trial=_limp, progress=progress
    )
    for legs, case in zip(losses, cases, strict=True):
        shares, up = [speed / _LAME_SPEED for speed in case.values("speed")], all(case.values("up"))
        obtained = f"{span(shares, '.0%')} speed" if up else "falls"
        yield Check(
            f"without {' and '.join(legs)}", "walks on", obtained, up and min(shares) >= 0.5
        )


def checks(quick: bool, seed: int, progress: Progress | None) -> Iterator[Check]:
    seeds = range(seed, seed + (1 if quick else 10))
    yield from _gaits(quick, seed, progress)
    yield from _turning(seeds, progress)
    yield from _leg_loss(quick, seeds, progress)
