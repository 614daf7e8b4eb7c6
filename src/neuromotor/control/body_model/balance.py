"""Static balance. Legs decide when to step; this only holds back one whose step would tip the
robot, and sways the trunk until it can go. With six legs on fair ground it is idle."""

import math

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record, Values
from neuromotor.core.port import Floats
from neuromotor.robots.profile import Step
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import (
    ZERO,
    Vec,
    add,
    clip,
    dot,
    norm,
    point_velocity,
    scale,
    store,
    sub,
    vec,
)

READY = 1.0
"""A leg's wish is at least this when only balance keeps it from lifting off."""
DOUBTFUL = 0.4
"""The bearing of a foot that may hold the robot up, but on whose word no other may lift off."""
_AIM, _SHY = 1.2, 2.0
"""The margin that the trunk sways for, in least margins, and the same beside a hole."""
_IMPATIENCE = 0.3
"""How fast a leg that waits to lift off lowers the margin that it needs, in 1/s."""
_ALL = 0b111111


def constants(robot: Robot, step: Step, feet: Floats) -> Values:
    centre = robot.centre_of_mass()
    return {
        "stances": feet,
        "centre_of_mass": centre,
        "mass_height": centre[2] - feet[:, 2].mean(),
        # The centre of mass moves by this share of a foot's way.
        "leg_share": 0.8 * robot.leg_mass / robot.mass,
        "least_margin": 0.35 * step.length,
        "max_sway": step.length,
        "sway_speed": 0.45 * step.swing_speed,
    }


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
def _searching(inputs: Record) -> bool:
    """Tell whether a leg has found no ground where it should be."""
    found = False
    for leg in range(6):
        found = found or (inputs.bearing[leg] < 0.5 and inputs.pace[leg] < 1.0)
    return found


@jitable
def _grant(
    params: Record,
    state: Record,
    inputs: Record,
    outputs: Record,
    centre: Vec,
    standing: int,
    working: int,
) -> int:
    """Let the legs that wish to lift off do so, the most urgent first, as far as balance allows.

    Returns:
        The feet over which the robot should be.
    """
    # Legs step singly in the wide stance for sitting, which needs more torque; after a loss, when
    # the centre of mass is less certain; and while one of them looks for the ground.
    singly = state.posture.busy != 0 or working != _ALL or _searching(inputs)
    for _ in range(6):
        leg = _most_urgent(inputs.wish, standing)
        if leg < 0 or (singly and standing != working):
            break
        rest = standing & ~(1 << leg)
        needed = params.least_margin * max(1.0 - _IMPATIENCE * state.waited, 0.1)
        if margin(inputs.foothold, rest, centre)[0] < needed:
            if standing != working:
                break
            # Where swaying cannot give the full margin, less must do.
            state.waited += params.dt
            return rest
        state.waited = 0.0
        outputs.may_lift[leg] = 1.0
        standing = rest
    return standing


@jitable
def keep(params: Record, state: Record, inputs: Record, outputs: Record, tilt: Vec) -> float:
    """Decide which legs may lift off, and sway towards the feet that will carry the robot.

    Returns:
        The share of the velocity to go on at, which falls to 0 as the margin is used up.
    """
    centre = add(params.centre_of_mass, state.sway)
    for leg in range(6):
        stretch = sub(sub(inputs.foothold[leg], params.stances[leg]), state.sway)
        centre = add(centre, scale(stretch, params.leg_share * inputs.working[leg]))
    if math.isfinite(tilt[0]):
        centre = add(centre, scale((tilt[1], -tilt[0], 0.0), params.mass_height))
    standing = working = down = 0
    for leg in range(6):
        standing |= 1 << leg if inputs.bearing[leg] > 0.5 else 0
        down |= 1 << leg if inputs.bearing[leg] > 0.0 else 0
        working |= 1 << leg if inputs.working[leg] > 0.5 else 0
        outputs.may_lift[leg] = 0.0

    aim = _grant(params, state, inputs, outputs, centre, standing, working)
    sway, step = vec(state.sway), params.sway_speed * params.dt
    inside, inward = margin(inputs.foothold, aim, centre)
    home = sub(_resting_sway(params, inputs), sway)
    move = ZERO
    # Beside a hole, the next foot may stand on its edge, so the trunk shies away.
    wanted = params.least_margin * (_SHY if _searching(inputs) else _AIM)
    if inside < wanted:
        move = scale(inward, step)
    elif inside > wanted + 0.3 * params.least_margin or dot(home, inward) > 0.0:
        move = scale(home, min(1.0, 0.5 * step / max(norm(home), 1e-12)))
    moved = add(sway, move)
    store(state.sway, scale(moved, min(1.0, params.max_sway / max(norm(moved), 1e-12))))
    if aim != standing:
        inside, inward = margin(inputs.foothold, standing, centre)
    outputs.toppling = inside < 0.0 and margin(inputs.foothold, down, centre)[0] < 0.0
    if dot(point_velocity(state.steering.velocity, centre), inward) >= 0.0:
        return 1.0
    return clip(2.0 * inside / params.least_margin - 1.0, 0.0, 1.0)
