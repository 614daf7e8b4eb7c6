"""An experiment that the caller steps. It writes no files and knows no wall clock."""

import bisect
import copy
import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from neuromotor.bodies.legged import LeggedBody
from neuromotor.control.command import Command
from neuromotor.core.document import checked
from neuromotor.core.engine import Engine, Snapshot
from neuromotor.core.errors import ConfigError
from neuromotor.core.port import Floats
from neuromotor.core.trace import Trace
from neuromotor.experiment import keeping
from neuromotor.experiment.assembly import Experiment
from neuromotor.experiment.loading import load
from neuromotor.experiment.schema import Event
from neuromotor.messages.topics import BODY, COMMAND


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
        self.scripted_commands = True
        # Now, since the files may be edited while it runs.
        needed = self.experiment.resume or keeping.learners(self.engine.graph)
        self._identity = self.experiment.identity() if needed else {}
        self.reset()

    def reset(self) -> None:
        """Put the robot and every controller back to the start."""
        experiment, self._whole = self.experiment, True
        self.engine.reset(experiment.settings.seed)
        if experiment.resume:
            keeping.load_checkpoint(self.engine, self._identity, experiment.resume)
        elif experiment.learned:
            self.take_learned(experiment.learned)

    def take_learned(self, folder: str | Path) -> None:
        """Give the modules what they learned in another run, until the next reset."""
        keeping.load_learned(self.engine, Path(folder))

    def save(self, folder: str | Path, checkpoint: bool = True) -> None:
        """Write what `learned` reads, and where that is possible, what `resume` does."""
        keeping.save_learned(self.engine, Path(folder))
        if checkpoint and self._whole and len(self.engine.local) == len(self.engine.order):
            keeping.save_checkpoint(self.engine, self._identity, Path(folder))

    def command(self, cmd_vel: Sequence[float]) -> None:
        """Set the velocity command from the next tick on, until the script changes it."""
        self.apply(cmd_vel=cmd_vel)

    def apply(self, **event: Any) -> None:
        """Do now what a script's event can, such as `sit=True`."""
        with checked(lambda key: ".".join(map(str, key)) or "apply"):
            self._apply(Event(at=0, **event))

    def _apply(self, event: Event) -> None:
        command, body = (self.engine.graph.modules[name] for name in (COMMAND, BODY))
        assert isinstance(command, Command)
        for port, value in event.commands.items() if self.scripted_commands else ():
            command.latch(port, value)
        if not isinstance(body, LeggedBody):
            if event.push or event.disable_leg:
                raise ConfigError("sim planar has neither forces nor legs.")
            return
        if event.push:
            body.push(event.push.force, event.push.seconds)
        if event.disable_leg:
            body.disable_leg(event.disable_leg)

    def advance(self, seconds: float) -> Trace:
        """Run for a simulated time, and return every output on every tick of it."""
        tick = self.experiment.settings.tick
        if not 0 <= seconds < math.inf or abs(math.remainder(seconds / tick, 1)) > 1e-6:
            raise ConfigError(f"{seconds} s is not a whole number of ticks of {tick} s.")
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
                for event in self.experiment.script[tick]:
                    self._apply(event)
            count = events[following] - tick if following < len(events) else len(rows)
            self._whole = False
            self.engine.advance(rows[:count])
            self._whole = True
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
