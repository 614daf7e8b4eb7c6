"""Notices a fall, or that the goal is reached."""

import math

import numpy as np

from neuromotor.core.port import Floats
from neuromotor.core.trace import Trace
from neuromotor.experiment.schema import Measure
from neuromotor.recording.summary import Status
from neuromotor.robots.geometry import heading, tilt

_GETTING_UP = 2.0
"""Seconds after sitting for which the trunk may still touch the ground."""


class Endings:
    """Watches the simulator's ground truth, which no controller sees."""

    def __init__(self, measure: Measure, goal: float) -> None:
        self._max_tilt = measure.fall_tilt or math.inf
        self._max_contact = measure.fall_contact or math.inf
        self._goal = goal
        self._last_free = 0.0
        self._start: tuple[Floats, Floats] | None = None

    def cut(self, trace: Trace) -> tuple[Trace, tuple[Status, str] | None]:
        """Return the ticks up to an ending, with its status and reason, or all ticks and None."""
        orientations, places = trace["body.orientation"], trace["body.true_position"][:, :2]
        if self._start is None:
            facing = heading(orientations[0])
            self._start = places[0].copy(), np.array([np.cos(facing), np.sin(facing)])
        # A robot on wheels that presses against a wall has not fallen.
        lies = (trace["body.trunk_contact"] > 0) & ("body.foot_load" in trace.signals)
        free = np.where(lies, 0.0, trace.time)
        free = np.where(trace["command.sit"] > 0, trace.time + _GETTING_UP, free)
        last_free = np.maximum.accumulate(np.maximum(free, self._last_free))
        self._last_free = last_free[-1]
        tilted = tilt(orientations) > self._max_tilt
        lying = trace.time - last_free > self._max_contact
        arrived = (places - self._start[0]) @ self._start[1] >= self._goal
        for row in np.flatnonzero(tilted | lying | arrived)[:1]:
            ending: tuple[Status, str] = "completed", f"reached the goal at {self._goal:.4g} m"
            if tilted[row]:
                ending = "fell", f"the trunk tilted by more than {self._max_tilt:g} rad"
            elif lying[row]:
                ending = "fell", f"the trunk touched something for {self._max_contact:g} s"
            return trace.part(slice(row + 1)), ending
        return trace, None
