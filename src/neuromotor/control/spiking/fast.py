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
def timestep(time: float, dt: float) -> float:
    """As Brian2's, which allows for a time that falls just short of its step."""
    return float(np.trunc((time + 1e-3 * dt) / dt))


@jitable
def gather(flags: NDArray[np.uint8], spikes: Integers) -> None:
    """List the neurons whose flag is set, with their count at the end, as Brian2 does."""
    words, count = flags.view(np.uint64), 0
    for word in range(len(words)):
        if words[word]:
            for neuron in range(8 * word, 8 * word + 8):
                spikes[count] = neuron
                count += flags[neuron]
    spikes[-1] = count


@jitable
def due(
    queue: Integers, runs: Integers, starts: Integers, spikes: Integers, first: int, now: int
) -> int:
    """Queue the new spikes, and note the synapses that each one in the queue reaches on this step.

    A *run* is the synapses with one source and one delay. The oldest spikes come first, as in
    Brian2's own queue, so that sums are rounded alike.

    Args:
        queue: A count, and then for each spike its next run, the end of its runs, its step, and
            the start and end of the synapses that it reaches now.
        runs: Each run's first synapse and delay, sorted by source and delay.
        starts: Each source's first run, from the neuron `first` on.

    Returns:
        How many spikes are in the queue.
    """
    count = 0
    for entry in range(1, queue[0, 0] + 1):
        run, end, born = queue[entry, 0], queue[entry, 1], queue[entry, 2]
        queue[count + 1, 0], queue[count + 1, 1], queue[count + 1, 2] = run, end, born
        count += int(run < end)
    for spike in range(spikes[-1]):
        source = spikes[spike] - first
        if 0 <= source < len(starts) - 1 and starts[source] < starts[source + 1]:
            count += 1
            queue[count, 0], queue[count, 1] = starts[source], starts[source + 1]
            queue[count, 2] = now
    for entry in range(1, count + 1):
        run = queue[entry, 0]
        arrived = int(runs[run, 1] == now - queue[entry, 2])
        queue[entry, 0] = run + arrived
        queue[entry, 3], queue[entry, 4] = runs[run, 0], runs[run + arrived, 0]
    queue[0, 0] = count
    return count


class CompiledEngine:
    """Runs a whole tick in one call.

    Args:
        arguments: Those of `exchange`, but for the step.
    """

    def __init__(self, translation: Translation, arguments: tuple[Any, ...]) -> None:
        helpers = (exchange, gather, due, timestep, clip)
        names = {"math": math, "np": np, **{helper.__name__: helper for helper in helpers}}
        source, symbols = translation.source(), translation.symbols
        numbers = np.array(symbols.constants, float), np.array(symbols.sizes, np.int64)
        self._arguments = (*arguments, *numbers, *symbols.arrays)
        self._queues = translation.queues
        with announced("the brain"):
            self._advance = compiled_source(source, "advance", names, self._arguments)

    def advance(self) -> None:
        """Run one tick."""
        self._advance(*self._arguments)

    def state(self) -> list[Any]:
        """Return the arrays that change, beyond the arena's."""
        return self._queues
