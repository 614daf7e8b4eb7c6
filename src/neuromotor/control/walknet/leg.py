"""One leg's controller. It sees its own sensors, its neighbours' signals and the body model."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from neuromotor.control.body_model.module import PULL_PER_SPEED
from neuromotor.control.hexapod import LEGS, SIDES, require_hexapod
from neuromotor.control.walknet import rules, selector, swing
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values, as_record
from neuromotor.core.module import Plot
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import XYZ, Floats, Port, twist_port
from neuromotor.robots import kinematics
from neuromotor.robots.geometry import GRAVITY
from neuromotor.robots.profile import Step
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import Vec, add, clip, dot, norm, point_velocity, scale, store

_STANDSTILL = 1e-4
"""Metres per second."""
_SHORTEST_STEP = 0.3
"""The least that the inner legs of a turn shorten their steps to."""
_REACH = 1.0
"""How far a stance foot may get from the middle of its step, in step lengths."""
_BRAKING = 0.15
"""The trunk slows down when a foot is this many step lengths from the end of its reach."""
_PREDICTED_GROUND = 0.85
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
def _may_lift(params: Record, state: Record, inputs: Record, overdue: float) -> bool:
    """Let a leg lift off only if no neighbour swings or claimed more urgently.

    Neighbours hear each other one tick late, so rule 1 cannot part two legs that reach their
    PEPs on the same tick. Comparing claims of the same age can.
    """
    strongest = max(inputs.claims[0], inputs.claims[1], inputs.claims[2])
    granted = overdue >= 0.0 and state.claim > strongest
    state.claim = 1.0 + overdue + params.tie_break if overdue >= 0.0 else 0.0
    return bool(granted)


@jitable
def _move_foot(params: Record, state: Record, inputs: Record, foot: Vec, lifting: bool) -> None:
    """Run the movement that the selector chose, and leave the foot's next position in `target`."""
    units = state.selector.units
    chosen = units[selector.SWING] > units[selector.STANCE]
    running = max(units[selector.SWING_TO_FRONT], units[selector.SWING_TO_BACK]) >= selector.RUNNING
    state.stance_ticks = 0 if chosen else state.stance_ticks + 1
    # The swing unit fades over some ticks after contact. That completes a swing whose contact
    # was predicted early, but would push a foot into ground that it has felt.
    if chosen or (running and not params.senses_contact):
        ahead = state.step_length / 2.0
        if units[selector.SWING_TO_BACK] >= selector.RUNNING:
            ahead = rules.MIN_STANCE * state.step_length / rules.STEP_LENGTH - ahead
        goal = add(params.stance, scale(state.direction, ahead))
        if lifting and not state.swinging:
            swing.begin(state.swing, foot, goal, params.top, params.side, params.swing_speed)
        state.swinging = True
        ground = scale(point_velocity(inputs.velocity, foot), -1.0)
        store(state.target, swing.advance(state.swing, goal, ground, params.eased, params.dt))
        return
    if state.swinging:
        # The body model hears of the touchdown now, and answers on the next tick.
        state.above_foothold = foot[2] - params.stance[2]
        store(state.target, foot)
    else:
        state.above_foothold *= params.settling
        store(state.target, add(inputs.stance_target, (0.0, 0.0, state.above_foothold)))
    state.swinging = False


@jitable
def step_leg(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Sense, select swing or stance, move, and tell the neighbours."""
    foot = kinematics.foot_position(params.chain, inputs.motor_position, state.jacobian)
    fastest = _aim(params, state, inputs.velocity)
    room = _room(params, state, foot)
    # From here on, lengths are those of the published step, measured from the unshifted PEP.
    x = rules.STEP_LENGTH * (0.5 + (room - params.reach) / state.step_length)
    shifts = inputs.shifts[0] + inputs.shifts[1] + inputs.shifts[2]
    pep = min(shifts, rules.STEP_LENGTH - rules.MIN_STANCE)

    overdue = pep - x if fastest > _STANDSTILL else -1.0
    lifting = overdue >= 0.0
    pace = 1.0
    if params.courteous:
        pace = 1.0 if state.swinging else clip(room / params.braking, 0.0, 1.0)
        if pace < 1.0 and fastest > _STANDSTILL:
            overdue = max(overdue, 0.0)
        lifting = _may_lift(params, state, inputs, -1.0 if state.swinging else overdue)
    if params.senses_contact:
        contact = inputs.foot_load[0] > params.contact_load
    else:
        contact = foot[2] < params.predicted_ground
    # A foot that bounces must not resume its swing while the swing units fade.
    just_landed = 0 < state.stance_ticks <= selector.FADING_TICKS
    contact = contact or just_landed or swing.exhausted(state.swing)
    selector.select(state.selector, lifting, contact, params.start_ticks)

    _move_foot(params, state, inputs, foot, lifting)
    target = (state.target[0], state.target[1], state.target[2])
    miss = kinematics.reach(params.chain, target, state.angles, state.jacobian, 6)

    time = state.stance_ticks * params.dt / params.time_scale
    pull = fastest * params.pull_per_speed
    for side in range(3):
        outputs.shifts[side] = rules.shift(params.weights, side, time, x, pull)
    for joint in range(len(state.angles)):
        outputs.joint_command[joint] = state.angles[joint]
    store(outputs.foothold, (foot[0], foot[1], params.stance[2]))
    outputs.claim = _IN_THE_AIR if state.swinging else state.claim
    outputs.stance[0] = not state.swinging
    outputs.pace[0] = pace
    outputs.step_position = x / rules.STEP_LENGTH
    outputs.unreachable = miss if miss > params.braking else 0.0


class StepParams(Parameters):
    step: Step | None = None
    """Replaces the robot's step."""
    stance: dict[Literal["f", "m", "h"], tuple[float, float, float]] = {}
    """Replaces the robot's stance for the left front, middle or hind leg and its mirror image."""
    contact: Literal["load", "predicted"] = "load"
    """What ends a swing: the foot's load, or its height, which only works on flat ground."""
    contact_load: float = Field(0.05, gt=0, lt=0.3)
    """The load that counts as contact, as a share of the robot's weight."""
    eased: bool = True
    """Lift and set down without moving over the ground, and take up load gradually."""
    courteous: bool = True
    """Never lift off beside a swinging leg, and slow the trunk if waiting uses up the reach."""


class Leg(KernelModule):
    """A Walknet leg: motivation units, swing, stance and coordination rules."""

    class Params(StepParams):
        leg: Literal["fl", "fr", "ml", "mr", "hl", "hr"]
        """Which leg this is."""

    robot: Robot
    kernel = staticmethod(step_leg)
    plots = (
        Plot("Walknet: stance phases", "stance", bands=True, recent=True),
        Plot("Walknet: foot position (0 at the PEP, 1 at the AEP)", "step_position", recent=True),
    )

    def declare(self) -> None:
        require_hexapod(self.robot)
        name = self.params.leg
        self.leg = self.robot.legs[name]
        point = [f"{name}_{axis}" for axis in XYZ]
        self.input_ports = {
            "motor_position": self.robot.angle_port("Motor-side angles.", self.leg),
            "foot_load": Port([name], unit="N", doc="The force on the foot."),
            "velocity": twist_port("The trunk's velocity, from the body model."),
            "stance_target": Port(point, unit="m", doc="The foot, from the body model."),
            "shifts": Port(SIDES, unit="m", doc="Neighbours' shifts of the PEP.", default=0),
            "claims": Port(SIDES, doc="Neighbours' claims to swing.", default=0),
        }
        self.output_ports = {
            "joint_command": self.robot.angle_port("Motor angles.", self.leg, at_posture=True),
            "foothold": Port(point, unit="m", doc="The foot, at its stance height."),
            "stance": Port([name], doc="1 in stance, 0 in swing.", default=1),
            "pace": Port([name], doc="The share of the velocity that it can follow.", default=1),
            "shifts": Port(SIDES, unit="m", doc="Shifts of neighbours' PEPs, for a 0.16 m step."),
            "claim": Port(doc="How urgently it wants to swing."),
            "step_position": Port(doc="0 at the unshifted PEP and 1 at the AEP."),
            "unreachable": Port(
                unit="m",
                doc="How far the foot's target is out of reach.",
                notice="the foot's target was {:.3f} m out of reach; it went as near as it could",
            ),
        }

    def _stance(self, name: str) -> Floats:
        leg = self.robot.legs[name]
        if name[0] not in self.params.stance:
            return leg.stance
        return np.asarray(leg.mount + np.multiply(self.params.stance[name[0]], (1, _side(name), 1)))

    def constants(self) -> Values:
        params, name = self.params, self.params.leg
        step = params.step or self.robot.profile.step
        stance = self._stance(name)
        self.leg.angles(stance)
        # The published apex is at one height for all legs, although the front feet stand lower.
        top = max(self._stance(other)[2] for other in LEGS) + step.lift
        nominal = as_record(swing.initial_swing())
        swing.begin(nominal, (0, 0, 0), (step.length, 0, 0), step.lift, 1, step.swing_speed)
        time_scale = nominal.duration / rules.SWING_TIME
        return {
            "chain": self.leg.chain,
            "dt": self.dt,
            "side": _side(name),
            "stance": stance,
            "stances": [self._stance(other) for other in LEGS],
            "step_length": step.length,
            "reach": _REACH * step.length * (1 if params.courteous else 100),
            "braking": _BRAKING * step.length,
            "top": top,
            "swing_speed": step.swing_speed,
            "time_scale": time_scale,
            "start_ticks": round(selector.START_TIME * time_scale / self.dt),
            "pull_per_speed": PULL_PER_SPEED * time_scale * rules.STEP_LENGTH / step.length,
            "weights": rules.weights(name),
            "tie_break": 1e-6 * LEGS.index(name),
            "senses_contact": params.contact == "load",
            "contact_load": params.contact_load * self.robot.mass * GRAVITY,
            "predicted_ground": stance[2] + (1 - _PREDICTED_GROUND) * (self.leg.mount - stance)[2],
            "settling": math.exp(-self.dt / (0.15 * nominal.duration)) if params.eased else 0.0,
            "eased": params.eased,
            "courteous": params.courteous,
        }

    def initial_state(self, seed: int) -> Values:
        angles = self.robot.posture[self.robot.indices(self.leg)]
        return {
            "selector": selector.initial_selector(),
            "swing": swing.initial_swing(),
            "angles": angles,
            "jacobian": np.zeros((len(angles), 3)),
            "target": self.leg.foot(angles),
            "direction": (1.0, 0.0, 0.0),
            "step_length": (self.params.step or self.robot.profile.step).length,
            "swinging": False,
            "stance_ticks": 1 << 30,
            "above_foothold": 0.0,
            "claim": 0.0,
        }


def _side(leg: str) -> float:
    return 1.0 if leg.endswith("l") else -1.0
