"""A leg's motivation units, which choose between swing and stance (Schilling et al. 2013)."""

import numpy as np

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record, Values
from neuromotor.robots.vectors import clip

UNITS = ("swing", "stance", "swing_to_front", "swing_to_back", "stance_to_back", "stance_to_front")
SWING, STANCE, SWING_TO_FRONT, SWING_TO_BACK, STANCE_TO_BACK, STANCE_TO_FRONT = range(len(UNITS))
RUNNING = 0.5
"""A movement runs while its unit is at least this active."""
START_TIME = 0.2
"""Seconds for which a new swing excites itself, so that lingering contact cannot abort it."""
_START_LEVEL = 0.25
FADING_TICKS = 15
"""Contact must last about this long to silence the swing units."""

# "Front" is the direction of travel, so the forward unit is always on and the backward one off.
# fmt: off
WEIGHTS = np.array([
    # sw    st     swF   swB   stB   stF    on     lift   contact
    [0.6,   -0.75, 0.8,  0.8,  0,    0,     0.25,  6.75,  0],
    [-0.75, 0.25,  0,    0,    0.8,  0.8,   0.25,  -6.75, 2.25],
    [0.45,  0,     0.6,  -0.6, 0,    0,     0,     0,     0],
    [0.45,  0,     -0.6, 0.6,  0,    0,     -0.15, 0,     0],
    [0,     0.45,  0,    0,    0.6,  -0.6,  0,     0,     0],
    [0,     0.45,  0,    0,    -0.6, 0.25,  -0.15, 0,     0],
])
# fmt: on


def initial_selector() -> Values:
    """Return a selector in stance."""
    return {
        "units": np.array([float(name.startswith("stance")) for name in UNITS]),
        "signals": np.zeros(WEIGHTS.shape[1]),
        "active_ticks": 0,
    }


@jitable
def select(selector: Record, past_pep: bool, contact: bool, start_ticks: int) -> None:
    """Update all units at once: a ← clip(Σ w·a, 0, 1)."""
    units, signals = selector.units, selector.signals
    selector.active_ticks = selector.active_ticks + 1 if units[SWING] > _START_LEVEL else 0
    start = units[SWING] if 0 < selector.active_ticks <= start_ticks else 0.0
    count = len(units)
    for unit in range(count):
        signals[unit] = units[unit]
    signals[count], signals[count + 1], signals[count + 2] = 1.0, past_pep + start, contact
    for unit in range(count):
        total = 0.0
        for signal in range(len(signals)):
            total += WEIGHTS[unit, signal] * signals[signal]
        units[unit] = clip(total, 0.0, 1.0)
