"""Static balance. Legs decide when to step; this only holds back one whose step would tip the
robot, and sways the trunk until it can go. With six legs on fair ground it is idle."""

import math

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record
from neuromotor.core.port import Floats
from neuromotor.robots.vectors import ZERO, Vec, add, dot, norm, scale, store, sub, vec

READY = 1.0
"""A leg's wish is at least this when only balance keeps it from lifting off."""
_CARRIED = 0.75
"""The share of the trunk's sway that the centre of mass follows, since the feet stay behind."""
_AIM, _RELAX = 1.4, 2.0
"""In least margins: the trunk sways until it has the first, and goes back beyond the second."""
_ALL = 0b111111


@jitable
def margin(feet: Floats, standing: int, point: Vec) -> tuple[float, Vec]:
    """Return how far a point lies inside the support polygon, and the nearest edge's normal.

    Args:
        standing: A bit for each foot that counts. Fewer than three give a margin of −∞.
    """
    least, inward, edges = math.inf, ZERO, 0
    for i in range(6):
        for j in range(6):
            if i == j or not (standing >> i) & (standing >> j) & 1:
                continue
            normal = (feet[i, 1] - feet[j, 1], feet[j, 0] - feet[i, 0], 0.0)
            offset, is_edge = dot(normal, feet[i]), norm(normal) > 0.0
            for other in range(6):
                if (standing >> other) & 1 and dot(normal, feet[other]) < offset - 1e-12:
                    is_edge = False
                    break
            if is_edge:
                edges += 1
                distance = (dot(normal, point) - offset) / norm(normal)
                if distance < least:
                    least, inward = distance, scale(normal, 1.0 / norm(normal))
    return (least, inward) if edges >= 3 else (-math.inf, ZERO)


@jitable
def _most_urgent(wishes: Floats, among: int) -> int:
    best = -1
    for leg in range(6):
        if (among >> leg) & 1 and wishes[leg] >= READY and (best < 0 or wishes[leg] > wishes[best]):
            best = leg
    return best


@jitable
def _resting_sway(params: Record, inputs: Record) -> Vec:
    """Return how far the middle of the working legs lies from the middle of all six."""
    total, count = ZERO, 0.0
    for leg in range(6):
        total = add(total, scale(params.plane_rows[leg], inputs.working[leg]))
        count += inputs.working[leg]
    return scale((total[0], total[1], 0.0), 1.0 / max(count, 1.0))


@jitable
def _grant(
    params: Record, state: Record, inputs: Record, outputs: Record, centre: Vec, standing: int, working: int
) -> tuple[int, bool]:
    """Let the legs that wish to lift off do so, the most urgent first, as far as balance allows.

    Returns:
        The feet over which the robot should be, and whether a leg is held back.
    """
    for _ in range(6):
        leg = _most_urgent(inputs.wish, standing)
        # The wide stance for sitting needs too much torque for three legs.
        if leg < 0 or (state.posture.busy and standing != working):
            break
        rest = standing & ~(1 << leg)
        if margin(inputs.foothold, rest, centre)[0] < params.least_margin:
            return (rest if standing == working else standing), True
        outputs.may_lift[leg] = 1.0
        standing = rest
    return standing, False


@jitable
def keep(params: Record, state: Record, inputs: Record, outputs: Record, tilt: Vec) -> None:
    """Decide which legs may lift off, and sway towards the feet that will carry the robot."""
    centre = add(params.centre_of_mass, scale(state.sway, _CARRIED))
    if math.isfinite(tilt[0]):
        centre = add(centre, scale((tilt[1], -tilt[0], 0.0), params.mass_height))
    standing = working = 0
    for leg in range(6):
        standing |= 1 << leg if inputs.stance[leg] > 0.5 else 0
        working |= 1 << leg if inputs.working[leg] > 0.5 else 0
        outputs.may_lift[leg] = 0.0

    aim, waiting = _grant(params, state, inputs, outputs, centre, standing, working)
    sway, step = vec(state.sway), params.sway_speed * params.dt
    if working == _ALL and not waiting and norm(sway) == 0.0:
        return
    inside, inward = margin(inputs.foothold, aim, centre)
    home = sub(_resting_sway(params, inputs), sway)
    move = ZERO
    if inside < _AIM * params.least_margin:
        move = scale(inward, step)
    elif inside > _RELAX * params.least_margin or dot(home, inward) > 0.0:
        move = scale(home, min(1.0, 0.5 * step / max(norm(home), 1e-12)))
    moved = add(sway, move)
    store(state.sway, scale(moved, min(1.0, params.max_sway / max(norm(moved), 1e-12))))
