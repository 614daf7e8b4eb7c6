"""Height control and levelling: the feet's heights are moved together, as the trunk moves.

Each leg knows how far its ground lies above its nominal stance. A plane through these values
gives the trunk's height error and its angle to the ground.
"""

import math

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record
from neuromotor.robots.kinematics import solve_gram
from neuromotor.robots.vectors import ZERO, Vec, add, clip, dot, scale, store, sub

SETTLING_TIME = 0.5
"""Seconds."""


@jitable
def adapt(params: Record, state: Record, inputs: Record, outputs: Record, tilt: Vec) -> None:
    """Fit z = a·x + b·y + c, and move it towards c = 0 and the slopes of a level trunk.

    Args:
        tilt: The gait frame's roll and pitch from the IMU, or NaN without one.
    """
    moments = ZERO
    for leg in range(6):
        store(state.rows[leg], scale(params.plane_rows[leg], inputs.working[leg]))
        moments = add(moments, scale(state.rows[leg], inputs.ground[leg]))
    plane = solve_gram(state.rows, 1e-9, moments)
    wanted = ZERO
    if math.isfinite(tilt[0]):
        along, across = (
            params.levelling * (plane[0] - tilt[1]),
            params.levelling * (plane[1] + tilt[0]),
        )
        most = params.max_slopes
        wanted = (clip(along, -most[0], most[0]), clip(across, -most[1], most[1]), 0.0)
    share = params.dt / SETTLING_TIME if state.posture.lowered == 0.0 else 0.0
    for leg in range(6):
        outputs.plane[leg] = dot(plane, params.plane_rows[leg])
        outputs.rise[leg] = share * (dot(wanted, params.plane_rows[leg]) - outputs.plane[leg])


@jitable
def sink(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Tell each leg how far the trunk has sunk there: a plane through the loaded legs' sag.

    Without it, a landing foot would take the trunk's bobbing for uneven ground.
    """
    total, middle = 1e-9, ZERO
    for leg in range(6):
        foot = inputs.foothold[leg]
        total += inputs.load[leg]
        middle = add(middle, scale((foot[0], foot[1], inputs.sag[leg]), inputs.load[leg]))
    middle, moments = scale(middle, 1.0 / total), ZERO
    for leg in range(6):
        foot, share = inputs.foothold[leg], inputs.load[leg] / total
        arm = (foot[0] - middle[0], foot[1] - middle[1], 0.0)
        store(state.rows[leg], scale(arm, math.sqrt(share)))
        moments = add(moments, scale(arm, share * (inputs.sag[leg] - middle[2])))
    slopes = solve_gram(state.rows, params.least_spread**2, moments)
    for leg in range(6):
        outputs.sinking[leg] = middle[2] + dot(slopes, sub(inputs.foothold[leg], middle))
