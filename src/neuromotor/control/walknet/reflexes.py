"""A swing over ground that the leg cannot see: the levator and searching reflexes, and landing."""

import math

import numpy as np

from neuromotor.control.walknet import rules, senses, swing
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record
from neuromotor.robots.vectors import ZERO, Vec, add, clip, dot, norm, scale, sub, vec

SEARCH = np.array([0.0, 0.55, 1.1, -0.5, 0.85, -1.1])
"""Where a foot tries for a foothold in turn, in step lengths beyond its usual landing place."""
_RETREAT = 0.25
"""Step lengths."""
_TOO_LATE = 0.8
"""A foot that meets an obstacle after this share of its way comes down in front of it."""
_MAX_STUMBLES = 3
_FORGETTING = 0.8
"""The share of its roughness that a leg keeps over an uneventful step."""


@jitable
def _top(params: Record, inputs: Record, wanted: float) -> float:
    """Limit an apex to what the leg can reach under the trunk's present height."""
    return float(min(wanted, params.ceiling + inputs.pose[2]))


@jitable
def take_off(params: Record, state: Record, inputs: Record, foot: Vec) -> None:
    """Start a swing, which is higher on rough ground."""
    floor = params.stance[2] + inputs.plane[0]
    top = max(floor + params.lift * (1.0 + params.rough_lift * inputs.caution), foot[2] + 0.6 * params.lift)
    swing.begin(params, state.swing, foot, floor, _top(params, inputs, top), ZERO)


@jitable
def _step_over(params: Record, state: Record, inputs: Record, foot: Vec) -> None:
    """The levator reflex: draw back, and go on higher up."""
    state.stumbles += 1
    state.roughness = 1.0
    top = max(foot[2] + 0.8 * params.lift, state.swing.start[2] + state.swing.bulge[2])
    back = scale(state.heading, -_RETREAT * params.step_length)
    floor = params.stance[2] + inputs.plane[0]
    swing.begin(params, state.swing, foot, floor, _top(params, inputs, top), back)


@jitable
def feel_for_ground(
    params: Record, state: Record, inputs: Record, foot: Vec, force: Vec, load: float
) -> bool:
    """React to what a swinging foot meets, and tell whether that is ground to stand on."""
    path = state.swing
    if params.reflexes and inputs.toppling and not (state.catching or state.tries):
        state.catching = True
        swing.drop(params, path, foot)
    touching = load > params.contact_load
    descending = path.time > path.rising + 0.3 * path.falling
    resistance = -dot(force, state.heading)
    blocked = resistance > params.obstacle_force or (touching and params.contact == senses.LOAD)
    if params.reflexes and not state.catching and 0.05 < path.along < _TOO_LATE and state.stumbles < _MAX_STUMBLES:
        if blocked:
            _step_over(params, state, inputs, foot)
            return False
    if touching and descending:
        if params.rules[5] and state.aside == 0.0 and rules.treading(params, inputs, foot):
            state.aside = -rules.TREAD_BACK * params.step_length
            take_off(params, state, inputs, foot)
            return False
        return True
    if not (descending and foot[2] < params.stance[2] + inputs.plane[0] - params.depth):
        return False
    if not params.reflexes:
        return True
    state.tries += 1
    state.stumbles, state.roughness = 0, 1.0
    state.aside = params.search[int(state.tries) % len(SEARCH)] * params.step_length
    take_off(params, state, inputs, foot)
    return False


@jitable
def land(params: Record, state: Record, inputs: Record, foot: Vec, force: Vec) -> None:
    """Take the ground to be where the foot is, less what the springs will give under load."""
    missing = params.usual_load - clip(force[2], 0.0, params.usual_load)
    found = foot[2] - params.stance[2] - params.give * missing
    # On rough ground, neighbours wait until this foot is known to hold.
    state.support, state.loose_time = 0.0, 2.0 * params.patience * inputs.caution
    surprise = found - inputs.plane[0]
    # Small differences are the trunk's own bobbing, which following would only feed.
    unevenness = max(abs(surprise) - params.dead_band, 0.0)
    trusted = clip(2.0 * unevenness, 0.0, abs(surprise))
    state.ground = inputs.plane[0] + math.copysign(trusted, surprise)
    state.roughness = max(_FORGETTING * state.roughness, min(3.0 * unevenness / params.lift, 1.0))


@jitable
def keep_contact(params: Record, state: Record, inputs: Record, force: Vec, load: float) -> None:
    """Reach down with a stance foot that carries nothing, as after slipping off an edge."""
    # An impact, a foot that chatters, or one that presses on a wall, is not yet support.
    on_wall = math.hypot(force[0], force[1]) > max(params.wall * force[2], params.contact_load)
    felt = 0.0 if on_wall else min(load, 2.0 * params.contact_load)
    state.support += (felt - state.support) * params.smoothing
    loose = state.support < params.loose_load and inputs.lowered == 0.0
    state.loose_time = state.loose_time + params.dt if loose else 0.0
    if not loose:
        state.known_ground = state.ground
    if state.loose_time > params.patience:
        deepest = inputs.plane[0] - params.depth
        state.lost_ground = params.reflexes and state.ground <= deepest
        state.ground = max(state.ground - params.reach_speed * params.dt, deepest)


@jitable
def aim_at(state: Record, foot: Vec, goal: Vec) -> Vec:
    """Return the horizontal direction in which a swing goes."""
    way = sub(goal, add(foot, (0.0, 0.0, goal[2] - foot[2])))
    return scale(way, 1.0 / norm(way)) if norm(way) > 0.0 else vec(state.direction)
