"""As much of a run as a report can show, in memory that does not grow with the run."""

from collections import deque

import numpy as np

from neuromotor.core.port import Floats
from neuromotor.core.trace import Trace
from neuromotor.recording.layout import Layout

RECENT_SECONDS = 30.0
_OVERVIEW_ROWS = 2048


class Digest:
    """Keeps the last ticks whole, and the whole run as means over ever more ticks."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        # Column 0 of every table is the time.
        self._recent: deque[Floats] = deque([np.zeros((0, 1 + layout.width))])
        self._sums: Floats = np.zeros((_OVERVIEW_ROWS, 1 + layout.width))
        self._ticks_per_row = 1
        self.ticks = 0

    def add(self, trace: Trace) -> None:
        table = np.column_stack((trace.time, trace.rows))
        self._recent.append(table)
        while not len(oldest := self._recent[0]) or oldest[-1, 0] < table[-1, 0] - RECENT_SECONDS:
            self._recent.popleft()

        ticks = self.ticks + np.arange(len(table))
        self.ticks += len(table)
        while self.ticks > _OVERVIEW_ROWS * self._ticks_per_row:
            merged = self._sums[::2] + self._sums[1::2]
            self._sums = np.concatenate([merged, np.zeros_like(merged)])
            self._ticks_per_row *= 2
        rows, starts = np.unique(ticks // self._ticks_per_row, return_index=True)
        self._sums[rows] += np.add.reduceat(table, starts)

    def _trace(self, table: Floats) -> Trace:
        return Trace(self.layout.signals, table[:, 0], table[:, 1:])

    def recent(self, seconds: float = RECENT_SECONDS) -> Trace:
        """Return every tick of the run's end."""
        table = np.concatenate(self._recent)
        return self._trace(table[table[:, 0] >= table[:, 0].max(initial=0) - seconds])

    def overview(self) -> Trace:
        """Return the whole run."""
        counts = np.diff([*range(0, self.ticks, self._ticks_per_row), self.ticks])
        return self._trace(self._sums[: len(counts)] / counts[:, None])
