"""As much of a run as a report can show, in memory that does not grow with the run."""

from collections import deque

import numpy as np

from neuromotor.core.port import Floats, Pixels
from neuromotor.core.trace import Trace
from neuromotor.recording.foraging import Foraging
from neuromotor.recording.layout import Layout

RECENT_SECONDS = 30.0
_OVERVIEW_ROWS = 2048
_MAX_FRAMES = 12


class Digest:
    """Keeps the last ticks whole, and the whole run as means over ever more ticks.

    Attributes:
        frames: By 'module.port', a few images at even intervals, with their times.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout, self.foraging = layout, Foraging.of(layout.signals)
        self._numeric = [name for name in layout.signals if name not in layout.images]
        nothing = Trace(layout.signals, np.zeros(0), np.zeros((0, layout.width))).only(
            self._numeric
        )
        self._signals, width = nothing.signals, nothing.rows.shape[1]
        self.frames: dict[str, list[tuple[float, Pixels]]] = {name: [] for name in layout.images}
        self._ticks_per_frame = 25
        # Column 0 of every table is the time.
        self._recent: deque[Floats] = deque([np.zeros((0, 1 + width))])
        self._sums: Floats = np.zeros((_OVERVIEW_ROWS, 1 + width))
        self._ticks_per_row = 1
        self.ticks = 0

    def add(self, trace: Trace) -> None:
        if self.foraging:
            self.foraging.add(trace)
        if self.frames:
            self._keep_frames(trace)
            trace = trace.only(self._numeric)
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

    def _keep_frames(self, trace: Trace) -> None:
        while self.ticks + len(trace) > _MAX_FRAMES * self._ticks_per_frame:
            self._ticks_per_frame *= 2
            self.frames = {name: frames[::2] for name, frames in self.frames.items()}
        due = trace.part(slice(-self.ticks % self._ticks_per_frame, None, self._ticks_per_frame))
        for name, frames in self.frames.items():
            frames += zip(due.time, due[name].copy(), strict=True)

    def _trace(self, table: Floats) -> Trace:
        return Trace(self._signals, table[:, 0], table[:, 1:])

    def recent(self, seconds: float = RECENT_SECONDS) -> Trace:
        """Return every tick of the run's end."""
        table = np.concatenate(self._recent)
        return self._trace(table[table[:, 0] >= table[:, 0].max(initial=0) - seconds])

    def overview(self) -> Trace:
        """Return the whole run."""
        counts = np.diff([*range(0, self.ticks, self._ticks_per_row), self.ticks])
        return self._trace(self._sums[: len(counts)] / counts[:, None])
