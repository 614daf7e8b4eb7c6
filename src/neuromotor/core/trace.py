"""The outputs of a graph over some ticks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.port import Floats, Port, spans


@dataclass(frozen=True)
class Signal:
    """An output port, and its columns in a row of outputs."""

    port: Port
    span: slice


def find_signal(signals: Mapping[str, Signal], name: str) -> Signal:
    """Look up 'module.port'."""
    if name not in signals:
        raise ConfigError(f"there is no output '{name}'. {suggest(name, signals)}")
    return signals[name]


@dataclass(frozen=True)
class Trace:
    """One row of outputs per tick. `trace["body.foot_load"]` has shape (ticks, *port shape).

    Attributes:
        time: Seconds since the reset, shape (ticks,).
    """

    signals: Mapping[str, Signal]
    time: Floats
    rows: Floats

    def __getitem__(self, name: str) -> Floats:
        signal = find_signal(self.signals, name)
        return self.rows[:, signal.span].reshape(len(self.rows), *signal.port.shape)

    def __len__(self) -> int:
        return len(self.rows)

    def part(self, rows: slice) -> "Trace":
        """Return some of the ticks."""
        return Trace(self.signals, self.time[rows], self.rows[rows])

    def only(self, names: Sequence[str]) -> "Trace":
        """Return a copy with only some of the outputs."""
        kept = {name: find_signal(self.signals, name) for name in names}
        rows = np.hstack([self.rows[:, signal.span] for signal in kept.values()])
        places = spans({name: signal.port for name, signal in kept.items()})
        return Trace({n: Signal(kept[n].port, span) for n, span in places.items()}, self.time, rows)
