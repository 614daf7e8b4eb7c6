"""An experiment that the caller steps. It writes no files and knows no wall clock."""

import bisect
import copy
import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from neuromotor.control.command import Command
from neuromotor.core.engine import Engine, Snapshot
from neuromotor.core.errors import ConfigError
from neuromotor.core.port import Floats
from neuromotor.core.trace import Trace
from neuromotor.experiment.assembly import Experiment
from neuromotor.experiment.loading import load
from neuromotor.messages.topics import COMMAND


class Simulation:
    """An experiment's graph and script, reset and ready for tick 0.

    Args:
        experiment: From `load`, or a name or path to load.
        fuse: Whether neighbouring kernels run as one compiled call. The result is the same.
        local: The modules that run in this process; by default, all.
    """

    def __init__(
        self,
        experiment: Experiment | str | Path,
        *,
        fuse: bool = True,
        local: Collection[str] | None = None,
    ) -> None:
        self.experiment = experiment if isinstance(experiment, Experiment) else load(experiment)
        self.engine = Engine(self.experiment.graph(), local, fuse)
        self._event_ticks = list(self.experiment.script)
        self.reset()

    def reset(self) -> None:
        """Put the robot and every controller back to the start."""
        self.engine.reset(self.experiment.settings.seed)

    def command(self, cmd_vel: Sequence[float]) -> None:
        """Set the velocity command from the next tick on, until the script changes it."""
        if len(cmd_vel) != 3 or not all(map(math.isfinite, cmd_vel)):
            raise ConfigError(f"cmd_vel is three finite numbers (x, y, yaw), not {cmd_vel}.")
        module = self.engine.graph.modules[COMMAND]
        assert isinstance(module, Command)
        module.latch(cmd_vel)

    def drop_script(self) -> None:
        """Leave the command to the caller alone."""
        self._event_ticks = []

    def advance(self, seconds: float) -> Trace:
        """Run for a simulated time, and return every output on every tick of it."""
        if not 0 <= seconds < math.inf:
            raise ConfigError(f"cannot advance by {seconds} seconds.")
        first = self.engine.tick
        rows = np.empty((self.experiment.tick_at(seconds), len(self.engine.outputs)))
        self.fill(rows)
        return self.trace(first, rows)

    def fill(self, rows: Floats) -> None:
        """Run one tick for each row, and store the outputs there."""
        while len(rows):
            tick, events = self.engine.tick, self._event_ticks
            following = bisect.bisect_right(events, tick)
            if following and events[following - 1] == tick:
                self.command(self.experiment.script[tick])
            count = events[following] - tick if following < len(events) else len(rows)
            self.engine.advance(rows[:count])
            rows = rows[count:]

    def trace(self, first: int, rows: Floats) -> Trace:
        """Return the rows that have been filled since the tick `first`."""
        time = (np.arange(first, self.engine.tick) * self.experiment.settings.tick).round(6)
        return Trace(self.engine.signals, time, rows[: len(time)])

    def snapshot(self) -> Snapshot:
        """Capture the state of the robot and every controller."""
        return self.engine.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot."""
        self.engine.restore(snapshot)

    def copy(self) -> Self:
        """Return an independent simulation that goes on exactly as this one would."""
        other = copy.copy(self)
        other.engine = self.engine.copy()
        return other

    def close(self) -> None:
        self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
