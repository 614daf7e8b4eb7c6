"""Puts a planar robot back to a start after each trial, as an experimenter would."""

import numpy as np
from pydantic import Field

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.randomness import uniform
from neuromotor.robots.vectors import store


class Trials(Parameters):
    """A trial ends on a reward, outside the bounds, or when its time is up."""

    starts: list[tuple[float, float, float]] = Field(min_length=1, max_length=1000)
    """Each x, y and heading, taken in turn. They replace `position` and `heading`."""
    jitter: float = Field(0.0, ge=0, le=1000)
    """A start is up to this many metres off, to either side."""
    bounds: tuple[float, float, float, float] = (-1e9, -1e9, 1e9, 1e9)
    """The least x and y, and the greatest."""
    seconds: float = Field(gt=0, le=1e8)
    """The most that one lasts."""

    def constants(self, dt: float) -> Values:
        return {**dict(self), "ticks": np.int64(max(round(self.seconds / dt), 1))}


@jitable
def restart(params: Record, state: Record, outputs: Record) -> bool:
    """Begin the next trial if this one is over, and tell whether it was."""
    trials, x, y = params.trials, state.place[0], state.place[1]
    inside = trials.bounds[0] <= x <= trials.bounds[2] and trials.bounds[1] <= y <= trials.bounds[3]
    over = not inside or outputs.reward > 0.0 or state.ticks - state.trial_start > trials.ticks
    outputs.restarted = over and state.ticks > 0
    if state.ticks and not over:
        return False
    start = trials.starts[state.trial % len(trials.starts)]
    off, state.heading = trials.jitter * (2.0 * uniform(state) - 1.0), start[2]
    store(state.place, (start[0] - off * np.sin(start[2]), start[1] + off * np.cos(start[2]), 0.0))
    state.trial, state.trial_start, outputs.true_target = state.trial + 1, state.ticks, -1
    store(outputs.velocity, (0.0, 0.0, 0.0))
    outputs.true_velocity[0] = outputs.angular_velocity[2] = 0.0
    return True
