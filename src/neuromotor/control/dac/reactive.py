"""The reactive layer: reflexes, and the pace of the steps."""

import math

import numpy as np
from pydantic import Field, PositiveFloat

from neuromotor.control.dac import steps
from neuromotor.control.dac.steps import ACTIONS, APPROACH, ESCAPE, MAX_ACTION, NO_REFLEX, TURN
from neuromotor.core.errors import ConfigError
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import XYZ, XYZW, Port
from neuromotor.core.randomness import uniform
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import ZERO, attitude, clip, store, wrapped

_LEAST_ESCAPE, _MOST_ESCAPE = math.radians(60), math.radians(120)
_STRIDE = 2 / 3
"""Of the robot's radius: 0.1 m for the disc of 0.15 m."""


@jitable
def _is_done(params: Record, state: Record, inputs: Record, outputs: Record) -> bool:
    if state.waited >= params.patience or inputs.restarted:
        return True
    if outputs.reflex == ESCAPE:
        return bool(state.turned / outputs.turn >= 1.0 - 1e-6)
    x, y = inputs.position[0] - state.start[0], inputs.position[1] - state.start[1]
    touches = inputs.contact[0] > 0.5 or inputs.contact[1] > 0.5
    return bool(touches or math.sqrt(x * x + y * y) >= params.stride * (1.0 - 1e-6))


@jitable
def react(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    before, state.heading = state.heading, attitude(inputs.orientation)[2]
    state.turned += wrapped(state.heading - before)
    state.waited += params.dt
    outputs.goal, outputs.fresh_start = inputs.reward, inputs.restarted
    outputs.step = _is_done(params, state, inputs, outputs)
    if not outputs.step:
        return
    store(state.start, inputs.position)
    state.turned = state.waited = 0.0
    outputs.states[:] = 0.0
    outputs.reflex, outputs.turn, outputs.stride = NO_REFLEX, 0.0, params.stride
    if inputs.contact[0] > 0.5 or inputs.contact[1] > 0.5:
        right = int(inputs.contact[0] <= 0.5)
        angle = _LEAST_ESCAPE + (_MOST_ESCAPE - _LEAST_ESCAPE) * uniform(state)
        outputs.reflex, outputs.turn = ESCAPE, angle if right else -angle
        outputs.states[ACTIONS + right] = 1.0
    elif inputs.light[0] > 0.0 and math.isfinite(inputs.light[1]):
        action = clip(np.rint(inputs.light[1] / TURN), -MAX_ACTION, MAX_ACTION)
        outputs.reflex, outputs.turn = APPROACH, action * TURN
        outputs.states[int(action) + MAX_ACTION] = 1.0


class ReactiveParams(Parameters):
    stride: PositiveFloat | None = Field(None, le=100)
    """The way from one step to the next, in m. By default, two thirds of the robot's radius."""


class Reactive(KernelModule):
    """Turns away from a contact, or else towards a light. It begins a step after each stride."""

    Params = ReactiveParams
    robot: Robot
    kernel = staticmethod(react)
    input_ports = {
        "light": Port(("level", "bearing"), doc="The light sensor's.", default=0),
        "contact": Port(("left", "right"), doc="The bumper's.", default=0),
        "reward": Port(doc="Above 0 on the tick on which a goal is reached.", default=0),
        "restarted": Port(doc="1 when the robot has been put down for a new trial.", default=0),
        "position": Port(XYZ, unit="m", doc="From odometry."),
        "orientation": Port(XYZW, doc="From odometry."),
    }
    output_ports = {
        "step": steps.step_port(),
        "reflex": steps.reflex_port(),
        "turn": Port(unit="rad", doc="The reflex's."),
        "stride": Port(unit="m", doc="The length of a step."),
        "states": Port(steps.STATES, doc="The unconditioned stimulus, r."),
        "goal": Port(doc="The reward, passed on.", pulse=True),
        "fresh_start": Port(doc="`restarted`, passed on.", pulse=True),
    }

    def constants(self) -> Values:
        limits = self.robot.profile.max_velocity
        stride = self.params.stride or _STRIDE * self.robot.radius
        if not limits.yaw:
            raise ConfigError(f"{self.robot.name} cannot turn: its max_velocity.yaw is 0.")
        # A robot that is stuck without feeling it still gets to decide again.
        patience = 2 + 5 * (stride / limits.forward + _MOST_ESCAPE / limits.yaw)
        return {"dt": self.dt, "stride": stride, "patience": patience}

    def initial_state(self, seed: int) -> Values:
        return {"start": ZERO, "heading": 0, "turned": 0, "waited": 1e9, "random": np.uint64(seed)}
