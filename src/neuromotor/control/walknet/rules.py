"""Cruse's coordination rules. Rules 1–3 and 5 shift a neighbour's posterior extreme position (PEP).

Lengths and times are those of the published step. A leg with another step converts into them.
"""

import math

import numpy as np

from neuromotor.control.hexapod import SIDES
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record
from neuromotor.core.port import Floats
from neuromotor.robots.vectors import Vec, clip, dot, sub

STEP_LENGTH = 0.16
SWING_TIME = 1.06
MIN_STANCE = 0.05
"""However far the rules push it, the PEP stays this far behind the anterior extreme position."""
TREAD_BACK = 0.04 / STEP_LENGTH
_TREADING = 0.03 / STEP_LENGTH
ACROSS = SIDES.index("across")

_WEIGHTS = {
    # Rows are rules 1, 2 and 3; columns are the receivers in front, behind and across.
    "f": [[0, -0.065, -0.13], [0, 0, 0.02], [0, 0.045, 0.10]],
    "m": [[-0.20, -0.13, 0], [0.08, 0, 0.02], [0, 0.06, 0]],
    "h": [[-0.20, 0, -0.13], [0.08, 0, 0.02], [0, 0, 0.033]],
}


def weights(leg: str) -> Floats:
    """Return a sender's shifts in metres, shape (rule, receiver)."""
    return np.array(_WEIGHTS[leg[0]], float)


@jitable
def shift(weight: Floats, side: int, time: float, x: float, pull: float) -> float:
    """Return the shift that a leg sends to one neighbour. Negative values prolong stance.

    Args:
        time: Seconds since the sender's touchdown, or 0 while it swings.
        x: The sender's foot, in metres ahead of its unshifted PEP.
        pull: The walking speed, as the published pull v (0.004 to 0.020).
    """
    if time == 0.0:
        return float(weight[0, side])
    total = 0.0
    if time < min(0.38 - 6.0 * pull, 0.4):
        total += weight[0, side] / 4.0
    if 0.37 <= time < 0.42:
        total += weight[1, side]
    if side == ACROSS:
        threshold, window = 0.5 + 6.0 * pull, 0.03
    else:
        threshold, window = 0.236 + 2.0 * pull if pull > 0.01 else 0.079 + 4.0 * pull, 0.05
    if 0.0 < threshold * STEP_LENGTH - x < window:
        total += weight[2, side]
    return total


@jitable
def target(params: Record, state: Record, inputs: Record) -> float:
    """Rule 4: return how far ahead of mid-step to land, to be just behind the leg in front.

    That foot has found ground. Where it is out of reach, the step has its usual length.
    """
    anterior = inputs.feet[0 if state.direction[0] >= 0.0 else 1]
    ahead = dot(sub(anterior, params.stance), state.direction) - TREAD_BACK * params.step_length
    usable = abs(state.direction[0]) > 0.9 and 0.0 < ahead < params.step_length
    return float(ahead if usable else state.step_length / 2.0)


@jitable
def load_shift(load: float) -> float:
    """Rule 5: return the shift that keeps neighbours down, for a load in thirds of the weight."""
    return -0.03 * clip(load - 1.0, 0.0, 1.0)


@jitable
def treading(params: Record, state: Record, inputs: Record, foot: Vec) -> bool:
    """Rule 6: tell whether a foot has landed on the one in front, so that it must step back."""
    gap = sub(inputs.feet[0 if state.direction[0] >= 0.0 else 1], foot)
    return bool(math.hypot(gap[0], gap[1]) < _TREADING * params.step_length)
