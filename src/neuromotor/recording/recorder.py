"""Keeps a run's folder up to date while it runs."""

import logging
import time

import numpy as np

from neuromotor.core.errors import RunError
from neuromotor.core.trace import Trace
from neuromotor.recording.bag import Bag
from neuromotor.recording.commands import CommandLog
from neuromotor.recording.digest import Digest
from neuromotor.recording.layout import Layout
from neuromotor.recording.metrics import Metrics
from neuromotor.recording.summary import Summary

logger = logging.getLogger(__name__)

COMMIT_INTERVAL = 0.5
"""Wall-clock seconds of a run that are lost if its process is killed outright."""


class Recorder:
    """Passes each block of ticks to the summary, the digest and any files."""

    def __init__(
        self, summary: Summary, layout: Layout, dt: float, files: list[Bag | CommandLog]
    ) -> None:
        self.summary = summary
        self.digest = Digest(layout)
        self._files = files
        self._metrics = Metrics(dt)
        self._silent = {name: s for name, s in layout.signals.items() if s.port.notice}
        self._started = self._committed = self._origin = 0.0
        self._dt = dt
        self.last: Trace | None = None
        summary.metrics = self._metrics.values

    def add(self, trace: Trace) -> None:
        if not self.digest.ticks:
            # The first tick ends the start-up: under ROS, it waits for discovery.
            self._started = self._committed = time.perf_counter()
            # A resumed run goes on from the tick before its first.
            self._origin = max(trace.time[0] - self._dt, 0)
        self._notice(trace)
        self.last = Trace(trace.signals, trace.time[-1:], trace.rows[-1:].copy())
        self._metrics.add(trace)
        self.digest.add(trace)
        self.summary.sim_seconds = round(float(trace.time[-1] - self._origin), 6)
        try:
            for file in self._files:
                file.add(trace)
            if time.perf_counter() - self._committed > COMMIT_INTERVAL:
                self._commit()
        except OSError as error:
            self._abandon_files()
            raise RunError(f"cannot write to {self.summary.folder}: {error.strerror}.") from None

    def _notice(self, trace: Trace, at_end: bool = False) -> None:
        for name, signal in list(self._silent.items()):
            values = trace.rows[:, signal.span.start]
            for row in np.flatnonzero(values)[: int(signal.port.at_end == at_end)]:
                text = signal.port.notice.format(values[row])
                self.summary.notices.append(f"{name.split('.')[0]}, {trace.time[row]:g} s: {text}")
                logger.warning("%s.", self.summary.notices[-1])
                del self._silent[name]

    def _commit(self) -> None:
        for file in self._files:
            file.commit()
        self._committed = time.perf_counter()
        if self.digest.ticks:
            self.summary.wall_seconds = round(self._committed - self._started, 6)
        self.summary.save()

    def _abandon_files(self) -> None:
        while self._files:
            self._files.pop().close()

    def close(self) -> None:
        """Write what is left."""
        try:
            self._commit()
        except OSError as error:
            raise RunError(f"cannot write to {self.summary.folder}: {error.strerror}.") from None
        finally:
            self._abandon_files()
        if self.last:
            self._metrics.add_gait(self.digest.recent())
            self._notice(self.last, at_end=True)
            if self.digest.foraging:
                self.summary.metrics |= self.digest.foraging.metrics()
