"""Random numbers for compiled code. A stream is the field `random` of any record."""

import math

import numpy as np

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record


@jitable
def uniform(owner: Record) -> float:
    """Return a number in (0, 1], by SplitMix64."""
    z = owner.random = owner.random + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (float((z ^ (z >> np.uint64(31))) >> np.uint64(11)) + 1.0) / 2.0**53


@jitable
def normal(owner: Record) -> float:
    """Return a standard Gaussian number."""
    return math.sqrt(-2.0 * math.log(uniform(owner))) * math.cos(math.tau * uniform(owner))
