"""One tick of a leg. Positions are in the gait frame, which `body_model.posture` describes."""

import math

from neuromotor.control.body_model import balance
from neuromotor.control.body_model.posture import to_gait_frame, to_trunk_frame
from neuromotor.control.walknet import reflexes, rules, selector, senses, swing
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record
from neuromotor.core.port import Floats
from neuromotor.robots import kinematics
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

_STANDSTILL = 1e-4
"""Metres per second."""
_SHORTEST_STEP = 0.3
"""The least that the inner legs of a turn shorten their steps to."""
_IN_THE_AIR = 1e3
"""The claim of a swinging leg, which no claim to lift off can match."""


@jitable
def _aim(params: Record, state: Record, twist: Floats) -> float:
    """Point the step along this foot's share of the trunk's velocity.

    Returns:
        The speed of the fastest foot, in m/s.
    """
    fastest = 0.0
    for leg in range(len(params.stances)):
        fastest = max(fastest, norm(point_velocity(twist, params.stances[leg])))
    own = point_velocity(twist, params.stance)
    if norm(own) > _STANDSTILL:
        store(state.direction, scale(own, 1.0 / norm(own)))
    if fastest > _STANDSTILL:
        # Slower feet take shorter steps, so that all legs keep one rhythm.
        state.step_length = params.step_length * max(norm(own) / fastest, _SHORTEST_STEP)
    return fastest


@jitable
def _room(params: Record, state: Record, foot: Vec) -> float:
    """Return the metres that a stance foot can still travel before it leaves its reach."""
    offset = (foot[0] - params.stance[0], foot[1] - params.stance[1], 0.0)
    ahead = dot(offset, state.direction)
    aside_squared = dot(offset, offset) - ahead * ahead
    return ahead + math.sqrt(max(params.reach**2 - aside_squared, 0.0))


@jitable
def _take_turn(params: Record, state: Record, inputs: Record, overdue: float) -> bool:
    """Tell whether a leg wants to lift off, and no neighbour swings or claimed more urgently.

    Neighbours hear each other one tick late, so rule 1 cannot part two legs that reach their
    PEPs on the same tick. Comparing claims of the same age can.
    """
    strongest = max(inputs.claims[0], inputs.claims[1], inputs.claims[2])
    granted = overdue >= 0.0 and state.claim > strongest
    state.claim = balance.READY + overdue + params.tie_break if overdue >= 0.0 else 0.0
    return bool(granted)


@jitable
def _pace(params: Record, state: Record, inputs: Record, foot: Vec, room: float) -> float:
    """Return the share of the velocity that this leg can follow."""
    if state.tries or state.lost_ground or norm(state.dead_end):
        return 0.0
    if not state.swinging:
        return clip(room / params.braking, 0.0, 1.0)
    # The trunk waits for a foot that finds no ground where it should be.
    above = (foot[2] - params.stance[2] - inputs.plane[0]) / params.lift
    return clip(1.3 + above / 0.3, 0.0, 1.0) if state.swing.time > state.swing.rising else 1.0


@jitable
def _ask_to_lift(
    params: Record, state: Record, inputs: Record, outputs: Record, overdue: float, cornered: bool
) -> bool:
    """Tell whether to lift off, which needs the neighbours' leave and that of balance."""
    if state.lost_ground:
        overdue = 1.0
    elif state.swinging or state.tries or norm(state.dead_end):
        overdue = -1.0
    elif cornered or state.spread != inputs.spread:
        overdue = max(overdue, 0.0)
    ready = _take_turn(params, state, inputs, overdue)
    outputs.wish[0] = state.claim if ready else 0.5 * balance.READY * (overdue >= 0.0)
    return ready and bool(inputs.may_lift[0] > 0.5 or state.lost_ground)


@jitable
def _goal(params: Record, state: Record, inputs: Record) -> Vec:
    """Return where the swing is to end: the anterior extreme position (AEP), as a rule."""
    if state.regrouping:
        ahead = 0.0
    elif state.selector.units[selector.SWING_TO_BACK] >= selector.RUNNING:
        ahead = state.step_length * (rules.MIN_STANCE / rules.STEP_LENGTH - 0.5)
    else:
        ahead = rules.target(params, state, inputs) if params.rules[3] else state.step_length / 2.0
    middle = add(params.stance, scale(params.outward, state.spread * params.seat_spread))
    return add(middle, scale(state.direction, ahead + state.aside))


@jitable
def _swing(params: Record, state: Record, inputs: Record, foot: Vec, fastest: float) -> None:
    if not state.swinging:
        state.regrouping, state.spread = state.spread != inputs.spread, inputs.spread
        state.stumbles, state.aside, state.catching = 0, 0.0, False
        state.loose_time = state.firm_time = 0.0
        if state.lost_ground or state.tries:
            reflexes.search_on(params, state, inputs, foot)
        elif params.eased:
            reflexes.take_off(params, state, inputs, foot)
        else:
            swing.begin_published(params, state.swing, foot, _goal(params, state, inputs))
    goal = _goal(params, state, inputs)
    if params.eased:
        if state.swing.time == 0.0:
            store(state.heading, reflexes.aim_at(state, foot, goal))
        flow = scale(point_velocity(inputs.velocity, foot), -inputs.pace)
        ground = (flow[0], flow[1], inputs.rise[0] / params.dt)
        haste = max(fastest / params.easy_speed, 1.0)
        store(state.target, swing.advance(params, state.swing, goal, ground, haste))
    else:
        store(state.target, swing.advance_published(state.swing, goal, params.dt))


@jitable
def _stand(
    params: Record, state: Record, inputs: Record, foot: Vec, force: Vec, load: float
) -> None:
    feels = params.contact != senses.PREDICTED
    if state.swinging:
        # The body model hears of the touchdown now, and answers on the next tick.
        if feels:
            reflexes.land(params, state, inputs)
        state.above_ground = foot[2] - params.stance[2] - state.ground
        store(state.target, foot)
        return
    if feels:
        reflexes.keep_contact(params, state, inputs, force, load)
    state.above_ground *= params.settling
    store(state.target, add(inputs.stance_target, (0.0, 0.0, state.ground + state.above_ground)))


@jitable
def _landed(
    params: Record, state: Record, inputs: Record, foot: Vec, force: Vec, load: float
) -> bool:
    """Return the selector's contact signal."""
    if params.contact == senses.PREDICTED:
        reached = foot[2] < params.predicted_ground + state.ground
        reached = reached and (not params.eased or state.swing.time > state.swing.rising)
    elif not (state.swinging and params.eased):
        reached = load > params.contact_load
    elif state.touched:
        reached = True
    else:
        reached = state.touched = reflexes.feel_for_ground(params, state, inputs, foot, force, load)
    # A foot that bounces must not resume its swing while the swing units fade.
    just_landed = 0 < state.stance_ticks <= selector.FADING_TICKS
    return reached or just_landed or (not params.eased and swing.overrun(state.swing))


@jitable
def _drop_out(inputs: Record, outputs: Record) -> None:
    """Leave the gait, and pass the rules on between the legs in front and behind."""
    outputs.shifts[0], outputs.shifts[1], outputs.shifts[2] = (
        inputs.shifts[1],
        inputs.shifts[0],
        0.0,
    )
    outputs.working[0] = outputs.stance[0] = outputs.wish[0] = outputs.roughness[0] = 0.0
    outputs.load[0] = 0.0
    outputs.claim, outputs.bearing[0], outputs.pace[0], outputs.lost = 0.0, 0.0, 1.0, 1.0


@jitable
def _report(params: Record, state: Record, outputs: Record, load: float) -> None:
    """Tell the neighbours and the body model how the foot stands."""
    loose = state.loose_time > params.patience
    # Neighbours wait for a foot that is still reaching for the ground.
    waiting = state.swinging or (loose and not state.lost_ground)
    outputs.claim = _IN_THE_AIR if waiting else state.claim
    outputs.stance[0] = not state.swinging
    if state.swinging or state.loose_time > params.alarm_time:
        outputs.bearing[0] = 0.0
    else:
        outputs.bearing[0] = balance.DOUBTFUL if loose or state.tries else 1.0
    outputs.ground[0], outputs.roughness[0] = state.known_ground, state.roughness
    outputs.sag[0] = state.height - state.known_ground
    # The jolt of a landing says nothing about how the trunk stands.
    outputs.load[0] = 0.0 if state.swinging else max(min(load, state.support * 3.0), 0.0)
    outputs.no_foothold = state.tries >= len(reflexes.SEARCH) or norm(state.dead_end) > 0.0


@jitable
def step_leg(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Sense, select swing or stance, move, and tell the neighbours and the body model."""
    for joint in range(len(state.angles)):
        state.lost = state.lost or inputs.drive_fault[joint] > 0.5
    if state.lost:
        _drop_out(inputs, outputs)
        return
    foot = kinematics.foot_position(params.chain, inputs.motor_position, state.jacobian)
    foot = to_gait_frame(foot, inputs.pose, params.middle)
    force = sub(senses.foot_force(state.jacobian, inputs.joint_effort), params.own_weight)
    load = senses.foot_load(params, inputs, force)
    rise = senses.spring_rise(params, state.jacobian, inputs.joint_effort, load)
    state.height = foot[2] + rise - params.stance[2]
    state.ground += inputs.rise[0]
    state.known_ground += inputs.rise[0]

    fastest = _aim(params, state, inputs.velocity)
    room = _room(params, state, foot)
    # From here on, lengths are those of the published step, measured from the unshifted PEP.
    x = rules.STEP_LENGTH * (0.5 + (room - params.reach) / state.step_length)
    shifts = inputs.shifts[0] + inputs.shifts[1] + inputs.shifts[2]
    pep = min(shifts, rules.STEP_LENGTH - rules.MIN_STANCE)
    overdue = pep - x if fastest > _STANDSTILL else -1.0
    lifting, outputs.pace[0] = overdue >= 0.0, 1.0
    if params.courteous:
        if fastest <= _STANDSTILL or dot(state.direction, state.dead_end) < 0.5:
            store(state.dead_end, ZERO)
        outputs.pace[0] = _pace(params, state, inputs, foot, room)
        cornered = outputs.pace[0] < 1.0 and fastest > _STANDSTILL
        lifting = _ask_to_lift(params, state, inputs, outputs, overdue, cornered)

    contact = _landed(params, state, inputs, foot, force, load)
    selector.select(state.selector, lifting, contact, params.start_ticks)
    units = state.selector.units
    chosen = units[selector.SWING] > units[selector.STANCE]
    state.stance_ticks = 0 if chosen else state.stance_ticks + 1
    # The swing unit fades over some ticks after contact. That completes a swing whose contact
    # was predicted early, but would push a foot into ground that it has felt.
    fading = max(units[selector.SWING_TO_FRONT], units[selector.SWING_TO_BACK]) >= selector.RUNNING
    swinging = chosen or (fading and not params.eased and params.contact == senses.PREDICTED)
    if swinging:
        state.touched = state.touched and state.swinging
        _swing(params, state, inputs, foot, fastest)
    else:
        _stand(params, state, inputs, foot, force, load)
    state.swinging = swinging

    target = to_trunk_frame(vec(state.target), inputs.pose, params.middle)
    miss = kinematics.follow(params.chain, target, state.angles, state.jacobian)
    for joint in range(len(state.angles)):
        outputs.joint_command[joint] = state.angles[joint]

    time = state.stance_ticks * params.dt / params.time_scale
    sharing = rules.load_shift(load / params.tripod_load) if params.rules[4] else 0.0
    for side in range(3):
        shift = rules.shift(params.weights, side, time, x, fastest * params.pull_per_speed)
        outputs.shifts[side] = shift + sharing
    store(outputs.foothold, (foot[0], foot[1], params.stance[2]))
    _report(params, state, outputs, load)
    outputs.step_position = x / rules.STEP_LENGTH
    outputs.unreachable = miss if miss > params.braking and not swinging else 0.0
