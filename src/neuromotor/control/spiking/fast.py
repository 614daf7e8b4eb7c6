"""The compiled engine, for leaky integrate-and-fire networks with static, delayed synapses."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromotor.control.spiking.exchange import exchange
from neuromotor.control.spiking.translation import Translation
from neuromotor.core.fusion import announced, compiled_source, jitable
from neuromotor.robots.vectors import clip

Integers = NDArray[np.integer[Any]]


@jitable
def timestep(time: float, dt: float) -> int:
    """As Brian2's, which allows for a time that falls just short of its step."""
    return int((time + 1e-3 * dt) / dt)


@jitable
def enqueue(queue: Integers, starts: Integers, spikes: Integers, first: int, now: int) -> int:
    """Add a row for each new spike: its first synapse, the end of them, and its step.

    Returns:
        How many spikes are on their way, the oldest first, as in Brian2's own queue.
    """
    count = queue[0, 0]
    for spike in range(spikes[-1]):
        source = spikes[spike] - first
        if 0 <= source < len(starts) - 1 and starts[source] < starts[source + 1]:
            count += 1
            queue[count, 0], queue[count, 1] = starts[source], starts[source + 1]
            queue[count, 2] = now
    return int(count)


@jitable
def arrived(delays: Integers, start: int, end: int, age: int) -> int:
    """Return the end of the synapses, sorted by delay, that a spike of some age has reached."""
    if delays[start] > age:
        return start
    if delays[end - 1] <= age:
        return end
    while delays[start] <= age:
        start += 1
    return start


class CompiledEngine:
    """Runs a whole tick in one call.

    Args:
        arguments: Those of `exchange`, but for the step.
    """

    def __init__(self, translation: Translation, arguments: tuple[Any, ...]) -> None:
        helpers = (exchange, enqueue, arrived, timestep, clip)
        names = {"math": math, "np": np, **{helper.__name__: helper for helper in helpers}}
        source = translation.source()
        numbers = np.array(translation.constants, float), np.array(translation.sizes, np.int64)
        self._arguments = (*arguments, *numbers, *translation.arrays)
        self._queues = translation.queues
        with announced("the brain"):
            self._advance = compiled_source(source, "advance", names, self._arguments)

    def advance(self) -> None:
        """Run one tick."""
        self._advance(*self._arguments)

    def state(self) -> list[Any]:
        """Return the arrays that change, beyond the arena's."""
        return self._queues
