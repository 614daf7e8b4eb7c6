"""The outputs of a graph over some ticks."""

from collections.abc import Mapping
from dataclasses import dataclass

from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.port import Floats, Port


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
