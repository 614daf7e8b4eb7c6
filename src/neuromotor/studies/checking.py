"""What the studies share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuromotor.core.errors import RunError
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
