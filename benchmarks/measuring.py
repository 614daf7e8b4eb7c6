"""What the benchmarks share."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    work: str
    value: float
    unit: str
    at_least: float = 0.0
    at_most: float = float("inf")
    detail: str = ""

    @property
    def met(self) -> bool:
        return self.at_least <= self.value <= self.at_most

    def __str__(self) -> str:
        target = f"≥ {self.at_least:g}" if self.at_least else f"≤ {self.at_most:g}"
        verdict = "ok  " if self.met else "MISS"
        return f"{verdict} {self.work}: {self.value:.3g} {self.unit} ({target}) {self.detail}"


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(*measurements: Callable[[], float], rounds: int = 5) -> list[float]:
    """Take the measurements in turn, so that a busy machine slows all of them alike."""
    results = [[measure() for measure in measurements] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]
