"""Wave, tetrapod and tripod emerge from speed alone (Schilling 2020, section 2.6).

The thesis gives no numbers. The reference values were measured on the authors' released
controller, cognitiveWalker, driving ideal joints. Ours come from Hector walking in MuJoCo.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neuromotor.control.body_model.module import PULL_PER_SPEED
from neuromotor.control.hexapod import LEGS
from neuromotor.core.trace import Trace
from neuromotor.experiment.loading import load
from neuromotor.experiment.simulation import Simulation
from neuromotor.recording.gait import Gait, measure_gait
from neuromotor.studies import Check

TOLERANCE = 0.10
_SETTLING_STEPS, _MEASURED_STEPS = 12, 8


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


def pattern(gait: Gait) -> str:
    """Return the textbook gait with the nearest lag between neighbours on one side."""
    lag = np.mean([gait.phase(leg, leg + 2) for leg in range(len(LEGS) - 2)])
    return min(PATTERNS, key=lambda name: abs(PATTERNS[name] - lag))


def _walk(reference: Reference, seed: int) -> Gait | None:
    speed = reference.pull / PULL_PER_SPEED
    # The reference starts from one exact posture. Any other seed disturbs it.
    changes = {"start.jitter": 0.004 if seed else 0.0}
    with Simulation(load("hector_published", cmd_vel=(speed, 0, 0), seed=seed, set=changes)) as sim:
        sim.advance(_SETTLING_STEPS * reference.period)
        return stance_gait(sim.advance(_MEASURED_STEPS * reference.period))


def _near(result: str, published: float, obtained: float) -> Check:
    passed = abs(obtained / published - 1) <= TOLERANCE
    return Check(result, f"{published:.2f}", f"{obtained:.2f}", passed)


def checks(quick: bool, seed: int) -> Iterator[Check]:
    """Compare the gait at each published speed, or only at those of the three textbook gaits."""
    for reference in (r for r in REFERENCES if r.name in PATTERNS or not quick):
        at, gait = f"v = {reference.pull:.3f}:", _walk(reference, seed)
        if gait is None:
            yield Check(f"{at} gait", reference.name, "no steps", False)
            continue
        passed = pattern(gait) == reference.name if reference.name in PATTERNS else None
        yield Check(f"{at} gait", reference.name, pattern(gait), passed)
        yield _near(f"{at} period (s)", reference.period, gait.period)
        yield _near(f"{at} duty factor", reference.duty_factor, gait.duty_factor)
        phases = [gait.phase(LEGS.index(leg), LEGS.index("hl")) for leg in ("ml", "fl", "hr")]
        published, obtained = (
            " ".join(f"{p:.2f}" for p in ps) for ps in (reference.phases, phases)
        )
        yield Check(f"{at} phases", published, obtained, None)
