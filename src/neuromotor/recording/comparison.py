"""Compares the cases of a sweep, with 95% intervals."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from neuromotor.core.errors import RunError
from neuromotor.core.files import replace_text
from neuromotor.recording.metrics import METRICS
from neuromotor.recording.results import Case, as_label, read_sweep, to_csv

_MAX_DRAWN = 200
_MAX_FAILURES = 50
_Z = 1.959964


class Estimate(NamedTuple):
    """A mean with its 95% interval, which is NaN if one value is all there is."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        interval = f" ({self.low:.3g} to {self.high:.3g})" * math.isfinite(self.low)
        return f"{self.mean:.3g}{interval}"


def estimate(case: Case, metric: str) -> Estimate | None:
    """Return Wilson's interval for `success`, and Student's for any other metric."""
    from scipy.special import stdtrit

    values = case.values(metric)
    if not (count := len(values)):
        return None
    mean = centre = float(np.mean(values))
    if metric == "success":
        shrink = count / (count + _Z**2)
        centre = shrink * (mean + _Z**2 / (2 * count))
        half = shrink * _Z * math.sqrt(mean * (1 - mean) / count + (_Z / (2 * count)) ** 2)
        return Estimate(mean, max(round(centre - half, 9), 0), min(round(centre + half, 9), 1))
    if count == 1:
        return Estimate(mean, math.nan, math.nan)
    half = float(stdtrit(count - 1, 0.975) * np.std(values, ddof=1)) / math.sqrt(count)
    return Estimate(mean, centre - half, centre + half)


def labels(cases: Sequence[Case], without: str = "") -> list[str]:
    """Name each case by its experiment and the parameters that tell it from the others."""
    keys = dict.fromkeys(key for case in cases for key in case.parameters if key != without)
    varied = [key for key in keys if len({as_label(c.parameters.get(key)) for c in cases}) > 1]
    named = len({case.experiment for case in cases}) > 1 or not varied
    return [
        ", ".join(
            [case.experiment] * named
            + [f"{k}={as_label(case.parameters[k])}" for k in varied if k in case.parameters]
        )
        or case.experiment
        for case in cases
    ]


def _axis(cases: Sequence[Case]) -> str:
    """Return the numeric parameter with the most values, or '' if none varies."""
    counts = {"": 1}
    for key in cases[0].parameters:
        values = [case.parameters.get(key) for case in cases]
        if all(type(value) in (int, float) for value in values):
            counts[key] = len(set(values))
    return max(counts, key=counts.__getitem__)


def _page(path: Path, cases: list[Case]) -> str:
    from neuromotor.recording import figures
    from neuromotor.recording.report import render

    found = {name for case in cases for run in case.runs.values() for name in run.metrics}
    metrics = [m for m in dict.fromkeys(("success", *METRICS, *sorted(found))) if m in found]
    estimates = {metric: [estimate(case, metric) for case in cases] for metric in metrics}
    names, drawings = labels(cases), []
    axis = _axis(cases) if cases else ""
    for metric in metrics if len(cases) <= _MAX_DRAWN else ():
        series: dict[str, list[tuple[Any, ...]]] = {}
        for case, name, value in zip(cases, labels(cases, axis), estimates[metric], strict=True):
            if value:
                series.setdefault(name, []).append((case.parameters.get(axis, 0), *value))
        unit, meaning = METRICS.get(metric, ("", ""))
        drawings.append(figures.intervals(f"{metric}: {meaning}".rstrip(": "), series, axis, unit))
    runs = [(n, s, run) for n, c in zip(names, cases, strict=True) for s, run in c.runs.items()]
    return render(
        "comparison.html.jinja",
        title=path.stem,
        names=names,
        counts=[Counter(run.status for run in case.runs.values()) for case in cases],
        estimates=estimates,
        drawings=drawings,
        failures=[entry for entry in runs if entry[2].status == "failed"][:_MAX_FAILURES],
        noticed=sum(bool(run.notices) for _, _, run in runs),
    )


def write_comparison(path: Path) -> Path:
    """Write FILE.csv and FILE.html beside a results file, and return the page's path."""
    cases, page = read_sweep(path), path.with_name(f"{path.name}.html")
    try:
        replace_text(page.with_suffix(".csv"), to_csv(cases))
        replace_text(page, _page(path, cases))
    except OSError as error:
        raise RunError(f"cannot write beside {path}: {error.strerror}.") from None
    return page.resolve()
