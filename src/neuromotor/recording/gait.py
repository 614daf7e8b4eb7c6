"""Periods, duty factors and phases from footfalls."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from neuromotor.core.port import Floats
from neuromotor.core.trace import Trace

Flags = NDArray[np.bool_]
_LOADED = 0.01
"""The share of the robot's weight above which a foot counts as standing."""
_SHORTEST_SWING = 0.1
"""Seconds. A foot that is unloaded more briefly has bounced."""


def intervals(time: Floats, flags: Flags) -> Floats:
    """Return the start and end of each stretch in which `flags` holds, shape (stretches, 2)."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return np.take(time, edges, mode="clip").reshape(-1, 2)


def footfalls(trace: Trace) -> Flags:
    """Return which feet carry load, shape (ticks, legs)."""
    load = trace["body.foot_load"]
    standing = load > _LOADED * load.sum(axis=1).mean()
    for leg in standing.T:
        for start, end in intervals(trace.time, ~leg):
            if end - start < _SHORTEST_SWING:
                leg[(trace.time >= start) & (trace.time <= end)] = True
    return np.asarray(standing)


@dataclass(frozen=True)
class Gait:
    """Means over all whole steps.

    Attributes:
        period: Seconds from one lift-off of a leg to its next.
        duty_factor: The share of that time spent in stance.
        lift_offs: For each leg, their times.
    """

    period: float
    duty_factor: float
    lift_offs: list[Floats]

    def phase(self, leg: int, reference: int) -> float:
        """Return when a leg lifts off within the steps of another, from 0 to 1."""
        cycles, times = self.lift_offs[reference], self.lift_offs[leg]
        inside = times[(times >= cycles[0]) & (times <= cycles[-1])]
        turns = np.interp(inside, cycles, np.arange(len(cycles)))
        return float(np.angle(np.exp(2j * np.pi * turns).sum()) / (2 * np.pi) % 1)


def measure_gait(time: Floats, stance: Flags) -> Gait | None:
    """Analyse stance flags of shape (ticks, legs). There is no gait until each leg has stepped."""
    lift_offs = [time[1:][leg[:-1] & ~leg[1:]] for leg in stance.T]
    if min(map(len, lift_offs)) < 2:
        return None
    duty_factors = [
        leg[(time >= lifts[0]) & (time < lifts[-1])].mean()
        for leg, lifts in zip(stance.T, lift_offs, strict=True)
    ]
    period = np.mean([np.diff(lifts).mean() for lifts in lift_offs])
    return Gait(float(period), float(np.mean(duty_factors)), lift_offs)
