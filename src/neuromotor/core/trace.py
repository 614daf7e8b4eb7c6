"""The outputs of a graph over some ticks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.port import Floats, ImagePort, Port, spans

BLOCK_WORDS = 4_000_000
"""The most of a trace to hold at a time. Large images make its rows long."""


@dataclass(frozen=True)
class Signal:
    """An output port, its columns in a row of outputs, and the ticks between its new values."""

    port: Port
    span: slice
    every: int = 1

    @property
    def is_image(self) -> bool:
        return isinstance(self.port, ImagePort)

    def values(self, rows: Floats) -> NDArray[Any]:
        """Return a view of the port's values in some rows."""
        return self.port.view(rows[..., self.span])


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

    def __getitem__(self, name: str) -> NDArray[Any]:
        return find_signal(self.signals, name).values(self.rows)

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
        return Trace(
            {n: replace(kept[n], span=span) for n, span in places.items()}, self.time, rows
        )
