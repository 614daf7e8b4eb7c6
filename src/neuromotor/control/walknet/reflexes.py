"""A swing over ground that the leg cannot see: the levator and searching reflexes, and landing."""

import math

import numpy as np

from neuromotor.control.walknet import rules, senses, swing
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record, Values
from neuromotor.robots.vectors import ZERO, Vec, add, clip, dot, norm, scale, store, sub, vec

SEARCH = np.array([0.0, 1.15, 0.6, -1.2, -1.6, -0.8])
"""Where a foot tries for a foothold in turn, in step lengths beyond its usual landing place."""
_TRIES_AHEAD = 3
_RETREAT = 0.25
"""Step lengths."""
_TOO_LATE = 0.8
"""A foot that meets an obstacle after this share of its way comes down in front of it."""
_MAX_STUMBLES = 3
_FORGETTING = 0.8
"""The share of its roughness that a leg keeps over an uneventful step."""
_ROUGH_LIFT = 0.6
"""On the roughest ground, the lift grows by this share."""
_REACTION_TIME = 0.035
"""Seconds from a touch until the foot has stopped."""
_LOOSE = 0.7
"""A stance foot has no support below this share of the contact load."""
_WALL = 1.4
"""Nor has one whose force lies this many times more along the ground than against it."""


def constants(lift: float, swing_time: float, dt: float, sag: float) -> Values:
    """Return the reflexes' lengths and times, which scale with the step.

    Args:
        sag: How far the springs give in a tripod gait, in m.
    """
    return {
        "depth": 1.6 * lift,
        "dead_band": 0.12 * lift,
        # A stiff leg that meets the ground any faster throws the robot up.
        "reach_speed": min(2.9 * lift / swing_time, sag / _REACTION_TIME),
        "smoothing": 1 - math.exp(-dt / (0.08 * swing_time)),
        # A foot without support is doubted after `patience` and given up after `alarm_time`.
        "patience": 0.15 * swing_time,
        "alarm_time": 0.3 * swing_time,
        "proof_time": 0.5 * swing_time,
    }


@jitable
def _top(params: Record, inputs: Record, wanted: float) -> float:
    """Limit an apex to what the leg can reach under the trunk's present height."""
    return float(min(wanted, params.stance[2] + params.highest + inputs.pose[2]))


@jitable
def _deepest(params: Record, state: Record, inputs: Record) -> float:
    """Return how far down a foot reaches for ground, which is further once it has missed."""
    return float(min(inputs.plane[0], 0.0) - params.depth * (1.5 if state.tries else 1.0))


@jitable
def take_off(params: Record, state: Record, inputs: Record, foot: Vec) -> None:
    """Start a swing, which is higher on rough ground."""
    floor = params.stance[2] + inputs.plane[0]
    top = max(
        floor + params.lift * (1.0 + _ROUGH_LIFT * inputs.caution),
        foot[2] + 0.6 * params.lift,
    )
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
def search_on(params: Record, state: Record, inputs: Record, foot: Vec) -> None:
    """The searching reflex: try the next place."""
    state.tries += 1
    state.known_ground = min(state.known_ground, 0.0)
    state.stumbles, state.roughness, state.lost_ground, state.catching = 0, 1.0, False, False
    state.aside = SEARCH[int(state.tries) % len(SEARCH)] * params.step_length
    take_off(params, state, inputs, foot)


@jitable
def _confirm(state: Record) -> None:
    """Trust a foothold. A leg that found none ahead has met a dead end."""
    if state.tries >= _TRIES_AHEAD:
        store(state.dead_end, state.direction)
    state.tries = 0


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
    underway = 0.05 < path.along < _TOO_LATE and not state.catching
    if params.reflexes and blocked and underway and state.stumbles < _MAX_STUMBLES:
        _step_over(params, state, inputs, foot)
        return False
    if touching and descending:
        if params.rules[5] and state.aside == 0.0 and rules.treading(params, state, inputs, foot):
            state.aside = -rules.TREAD_BACK * params.step_length
            take_off(params, state, inputs, foot)
            return False
        return True
    # The target tells, and not the foot, since the leg may be too short to follow it.
    if not (descending and state.target[2] < params.stance[2] + _deepest(params, state, inputs)):
        return False
    if not params.reflexes:
        return True
    search_on(params, state, inputs, foot)
    return False


@jitable
def land(params: Record, state: Record, inputs: Record) -> None:
    """Take the ground to be where the foot is, less how far the trunk has sunk on its springs."""
    found = state.height - inputs.sinking[0]
    # On rough ground, neighbours wait until this foot is known to hold.
    state.support, state.loose_time = 0.0, 2.0 * params.patience * inputs.caution
    surprise = found - inputs.plane[0]
    # Small differences are errors of measurement, which would add up from step to step.
    unevenness = max(abs(surprise) - params.dead_band, 0.0)
    trusted = clip(2.0 * unevenness, 0.0, abs(surprise))
    state.ground = inputs.plane[0] + math.copysign(trusted, surprise)
    state.roughness = max(_FORGETTING * state.roughness, min(3.0 * unevenness / params.lift, 1.0))


@jitable
def keep_contact(params: Record, state: Record, inputs: Record, force: Vec, load: float) -> None:
    """Reach down with a stance foot that carries nothing, as after slipping off an edge."""
    # An impact, a foot that chatters, or one that presses on a wall, is not yet support.
    on_wall = math.hypot(force[0], force[1]) > max(_WALL * force[2], params.contact_load)
    felt = 0.0 if on_wall else min(load, 2.0 * params.contact_load)
    state.support += (felt - state.support) * params.smoothing
    loose = state.support < _LOOSE * params.contact_load and inputs.lowered == 0.0
    state.loose_time = state.loose_time + params.dt if loose else 0.0
    if not loose:
        state.known_ground = state.ground
    state.firm_time = 0.0 if loose else state.firm_time + params.dt
    if state.firm_time - params.dt <= params.proof_time < state.firm_time:
        _confirm(state)
    if state.loose_time > params.patience:
        deepest = _deepest(params, state, inputs)
        state.lost_ground = params.reflexes and state.ground <= deepest
        state.ground = max(state.ground - params.reach_speed * params.dt, deepest)


@jitable
def aim_at(state: Record, foot: Vec, goal: Vec) -> Vec:
    """Return the horizontal direction in which a swing goes."""
    way = sub(goal, add(foot, (0.0, 0.0, goal[2] - foot[2])))
    return scale(way, 1.0 / norm(way)) if norm(way) > 0.0 else vec(state.direction)
