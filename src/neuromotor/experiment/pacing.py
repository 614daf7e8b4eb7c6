"""Holds a run to the wall clock."""

import logging
import time

from neuromotor.core.engine import Engine

logger = logging.getLogger(__name__)

_MAX_LAG = 0.25
"""Seconds. A run that is further behind gives up the lost time, and does not sprint."""


class Pacer:
    """The first stage of every tick: it waits until the tick is due."""

    def __init__(self, period: float) -> None:
        self._period = period
        self._due = self._began = 0.0
        self._calls = self._late = 0

    def __call__(self) -> None:
        now = time.perf_counter()
        self._calls += 1
        # The first tick is part of the start-up.
        if self._calls > 2:
            self._late += now - self._began > self._period
        self._due += self._period
        if self._calls <= 2 or now - self._due > _MAX_LAG:
            self._due = now
        elif self._due > now:
            time.sleep(self._due - now)
        self._began = time.perf_counter()

    @property
    def late_share(self) -> float:
        """The share of ticks that took longer than the period, recording included."""
        return self._late / max(self._calls - 2, 1)


def laggards(engine: Engine, rate: float) -> list[str]:
    """Report, before the first tick, the local modules that are too slow for a rate."""
    notices = []
    for name in engine.local if rate else ():
        if (seconds := engine.rehearse(name)) > (allowed := engine.graph.modules[name].dt / rate):
            notices.append(
                f"{name} takes {1e3 * seconds:.3g} ms for a step, and has {1e3 * allowed:.3g} ms. "
                "A simulation waits for it, but a real robot would not"
            )
            logger.warning("%s.", notices[-1])
    return notices
