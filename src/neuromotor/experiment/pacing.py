"""Holds a run to the wall clock."""

import time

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
