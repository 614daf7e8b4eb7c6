"""Notices a fall."""

import math

import numpy as np

from neuromotor.core.trace import Trace
from neuromotor.experiment.schema import Measure
from neuromotor.robots.geometry import tilt


class FallDetector:
    """Watches the simulator's ground truth, which no controller sees."""

    def __init__(self, measure: Measure) -> None:
        self._max_tilt = measure.fall_tilt or math.inf
        self._max_contact = measure.fall_contact or math.inf
        self._last_free = 0.0

    def cut(self, trace: Trace) -> tuple[Trace, str]:
        """Return the ticks up to a fall and a description of it, or all ticks and ''."""
        free = np.where(trace["body.trunk_contact"] > 0, self._last_free, trace.time)
        last_free = np.maximum.accumulate(free)
        self._last_free = last_free[-1]
        tilted = tilt(trace["body.orientation"]) > self._max_tilt
        for row in np.flatnonzero(tilted | (trace.time - last_free > self._max_contact))[:1]:
            how = f"tilted by more than {self._max_tilt:g} rad"
            if not tilted[row]:
                how = f"touched something for {self._max_contact:g} s"
            return trace.part(slice(row + 1)), f"the trunk {how}"
        return trace, ""
