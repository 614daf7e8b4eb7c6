"""What the studies share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from neuromotor.core.errors import RunError
from neuromotor.core.port import Floats
from neuromotor.experiment.sweeping import sweep
from neuromotor.recording.results import Case


def strict_sweep(experiment: str, **options: Any) -> list[Case]:
    """Sweep, and raise if any run fails, since that says nothing about a result."""
    cases = sweep(experiment, **options)
    for run in (run for case in cases for run in case.runs.values() if run.status == "failed"):
        raise RunError(f"a run of {experiment} failed: {run.reason}")
    return cases


def span(values: ArrayLike, form: str) -> str:
    """Return 'least to greatest', or one of them if they read the same."""
    ends = np.min(values), np.max(values)
    return " to ".join(dict.fromkeys(format(value, form) for value in ends))


def interval(values: Floats) -> str:
    """Return a mean, with the half-width of its 95% interval."""
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values) if len(values) > 1 else 0
    digits = int(np.clip(1 - np.floor(np.log10(half)), 0, 4)) if half > 0 else 0
    return f"{values.mean():.{digits}f} ± {half:.{digits}f}" if half > 0 else f"{values.mean():.3g}"
