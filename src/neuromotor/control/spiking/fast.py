"""The compiled engine, for leaky integrate-and-fire networks with static, delayed synapses."""

import math
from typing import Any

import numpy as np

from neuromotor.control.spiking.delivery import ahead, due, gather
from neuromotor.control.spiking.exchange import exchange
from neuromotor.control.spiking.translation import Translation
from neuromotor.core.fusion import announced, compiled_source, jitable
from neuromotor.robots.vectors import clip


@jitable
def timestep(time: float, dt: float) -> float:
    """As Brian2's, which allows for a time that falls just short of its step."""
    return float(np.trunc((time + 1e-3 * dt) / dt))


class CompiledEngine:
    """Runs a whole tick in one call.

    Args:
        arguments: Those of `exchange`, but for the step.
    """

    def __init__(self, translation: Translation, arguments: tuple[Any, ...]) -> None:
        helpers = (exchange, gather, due, ahead, timestep, clip)
        names = {"math": math, "np": np, **{helper.__name__: helper for helper in helpers}}
        source, symbols = translation.source(), translation.symbols
        numbers = np.array(symbols.constants, float), np.array(symbols.sizes, np.int64)
        self._arguments = (*arguments, *numbers, *symbols.arrays)
        self._histories = translation.histories
        with announced("the brain"):
            self._advance = compiled_source(source, "advance", names, self._arguments)

    def advance(self) -> None:
        """Run one tick."""
        self._advance(*self._arguments)

    def state(self) -> list[Any]:
        """Return the arrays that change, beyond the arena's."""
        return self._histories
