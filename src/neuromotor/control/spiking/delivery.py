"""Finds the synapses that spikes reach on each step, for the compiled and the Loihi engine.

A delayed spike waits until its synapses are due. Where they only add up, it reaches them all at
once, which is faster, and their weights wait in a *ring*: a row of sums for each coming step.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromotor.core.fusion import jitable
from neuromotor.core.port import Floats

Integers = NDArray[np.integer[Any]]
Routes = tuple[Integers, Integers, Integers, Integers]
"""The arrays of `due`:

- `history` (steps, sources + 1): a ring of the last steps' spikes, each row with its count last.
- `delays`: those that occur, in steps, from the longest down.
- `starts` (sources, delays + 1): the first synapse with that source and delay.
- `reached`: room for the result.
"""
_AT_ONCE = 16


def route(pre: Integers, steps: Integers, sources: int) -> tuple[Integers, Routes]:
    """Return the order to store synapses in, and their routes, from their sources and delays."""
    negated, columns = np.unique(-steps.astype(np.int64), return_inverse=True)
    keys = pre.astype(np.int64) * len(negated) + columns
    order = np.argsort(keys, kind="stable")
    cells = np.arange(sources)[:, None] * len(negated) + np.arange(len(negated) + 1)
    starts = np.searchsorted(keys[order], cells).astype(np.uint32)
    history = np.zeros((1 + steps.max(initial=0), sources + 1), np.int32)
    reached = np.zeros(len(pre) + _AT_ONCE, np.uint32)
    return order, (history, -negated, starts, reached)


def narrow(targets: Integers) -> Integers:
    """Return neurons' numbers in few bytes, since delivery waits for memory."""
    return targets.astype(np.uint16 if targets.max(initial=0) < 2**16 else np.uint32)


def ring(post: Integers, steps: Integers, targets: int) -> tuple[Floats, Integers]:
    """Return an empty ring, and each synapse's place in it, counted from the present row."""
    return np.zeros((1 + steps.max(initial=0)) * targets), narrow(steps * np.int64(targets) + post)


@jitable
def ahead(sums: Floats, present: int, place: int) -> int:
    """Return where a synapse adds its weight, when the present row begins at `present`."""
    at, size = np.uint64(present) + np.uint64(place), np.uint64(len(sums))
    return at - size if at >= size else at  # type: ignore[return-value]


def flags(count: int) -> NDArray[np.uint8]:
    """Return what `gather` takes for this many neurons: their flags, and as much room again."""
    return np.zeros(-(-count // 8) * 16, np.uint8)


@jitable
def gather(flags: NDArray[np.uint8], spikes: Integers) -> None:
    """List the neurons whose flag is set, with their count at the end, as Brian2 does."""
    # First the words that have any, and then their neurons. Neither needs a branch.
    words, size, listed, count = flags.view(np.uint64), len(flags) // 16, 0, 0
    for word in range(size):
        words[np.uint64(size + listed)] = word
        listed += int(words[word] != 0)
    for word in words[size : size + listed]:
        for bit in range(8):
            neuron = np.uint64(8) * word + np.uint64(bit)
            spikes[np.uint64(count)] = neuron
            count += int(flags[neuron])
    spikes[-1] = count


@jitable
def due(routes: Routes, spikes: Integers, first: int, now: int) -> int:
    """Note the new spikes, and list the synapses that are due. Return how many those are.

    The oldest spikes come first, as in Brian2's own queue, so that sums are rounded alike.

    Args:
        first: The number in `spikes` of the first source.
    """
    history, delays, starts, reached = routes
    newest, count = history[now % len(history)], 0
    for spike in range(spikes[-1]):
        newest[count] = source = spikes[spike] - first
        count += int(0 <= source < len(starts))
    newest[-1] = count
    found = np.uint64(0)
    for column in range(len(delays)):
        old = history[(now - delays[column]) % len(history)]
        for spike in range(old[-1]):
            row = np.uint64(old[spike])
            start = starts[row, column]
            size = np.uint64(starts[row, column + 1] - start)
            # Listing too many, which the next spike overwrites, saves a mispredicted branch.
            for at in range(_AT_ONCE):
                reached[found + np.uint64(at)] = start + np.uint32(at)
            if size > np.uint64(_AT_ONCE):
                for further in range(np.uint64(_AT_ONCE), size):
                    reached[found + np.uint64(further)] = start + further
            found += size
    return int(found)
