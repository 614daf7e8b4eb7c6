"""Wanders between walls, and stops for one when told to. It gives a cerebellum its stimuli."""

import math

import numpy as np
from pydantic import Field, PositiveFloat

from neuromotor.core.errors import ConfigError
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Plot
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port, twist_port
from neuromotor.core.randomness import uniform
from neuromotor.robots.robot import Robot

LEAVING, CRUISING, WARNED, RESTING, TURNING = range(5)
_RECENT = 20
_MAX_TURN_RATE = 3.0
"""In rad/s, so that the range sensor keeps up."""
_SETTLING = 1.0
"""Seconds for which the robot stands before it trusts that its way is clear."""


@jitable
def _begin(state: Record, mode: int, seconds: float) -> None:
    state.mode, state.left = mode, seconds


@jitable
def _look_round(params: Record, state: Record, room: float, outputs: Record) -> None:
    """Turn by random angles until the way is clear. In a corner, settle for less on each try."""
    if state.left <= 0.0 and room > state.wanted:
        _begin(state, LEAVING, math.inf)
    elif state.left <= 0.0:
        state.angle, state.wanted = math.pi * (2.0 * uniform(state) - 1.0), 0.97 * state.wanted
        state.left = abs(state.angle) / params.turn_rate + _SETTLING
    if state.mode == TURNING and state.left > _SETTLING:
        outputs.cmd_vel[2] = math.copysign(params.turn_rate, state.angle)


@jitable
def wander(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    nearest, touches = inputs.ranges[:].min(), inputs.contact[0] + inputs.contact[1] > 0.5
    state.left -= params.dt
    outputs.cmd_vel[:] = 0.0
    outputs.cs = outputs.us = 0.0
    if state.mode == LEAVING and nearest >= params.warning:
        state.mode = CRUISING
    if state.mode == CRUISING and nearest < params.warning:
        state.mode, outputs.cs = WARNED, 1.0
    if state.mode == WARNED and inputs.response > 0.5:
        state.left = min(state.left, params.motor_delay - params.dt)
    if state.mode < TURNING and touches and not state.hit:
        state.hit, outputs.us = True, 1.0
    if state.mode < RESTING and (state.hit or state.left <= 0.0):
        _begin(state, RESTING, params.rest)
    elif state.mode == RESTING and state.left <= 0.0:
        state.outcomes[int(outputs.encounters) % _RECENT] = outputs.collided = state.hit
        outputs.encounters += 1.0
        outputs.collision_rate = state.outcomes[:].sum() / min(outputs.encounters, _RECENT)
        state.hit, state.wanted = False, params.clear
        _begin(state, TURNING, 0.0)
        _look_round(params, state, 0.0, outputs)
    elif state.mode == TURNING:
        state.wanted = min(state.wanted, params.clear)
        _look_round(params, state, 0.0 if touches else nearest, outputs)
    outputs.cmd_vel[0] = params.speed * (state.mode < RESTING)


class Avoidance(KernelModule):
    """Goes straight until a contact or a response stops it, rests, and turns to a clear way."""

    class Params(Parameters):
        speed: PositiveFloat = 0.2
        """In m/s, or three quarters of the robot's top speed if that is less."""
        notice: float = Field(5.0, gt=0, le=1000)
        """The CS comes this many seconds before the bumper would meet a wall straight ahead."""
        motor_delay: float = Field(0.5, ge=0, le=1000)
        """Seconds from a response to the stop. Keep it, with the time that the robot takes to stop,
        below the cerebellum's 100 steps."""
        rest: float = Field(20.0, ge=0, le=1000)
        """Seconds that it then waits, for the cerebellum's traces to fade."""

    robot: Robot
    kernel = staticmethod(wander)
    plots = (Plot("Avoidance: whether the last encounter was a collision", "collided"),)
    output_ports = {
        "cmd_vel": twist_port("For the robot."),
        "cs": Port(doc="1 when a wall first comes near.", pulse=True),
        "us": Port(doc="1 when it is touched.", pulse=True),
        "encounters": Port(doc="How many are over."),
        "collided": Port(doc="1 if the last was a collision."),
        "collision_rate": Port(doc=f"The share of collisions among the last {_RECENT}."),
    }

    def declare(self) -> None:
        if not (scan := self.robot.sensors.scan):
            raise ConfigError("this needs a range sensor. Add 'sensors: {scan: {}}'.")
        self._scan = scan
        self.input_ports = {
            "ranges": Port(scan.count, unit="m", doc="The range sensor's."),
            "contact": Port(("left", "right"), doc="The bumper's."),
            "response": Port(doc="Above 0.5 stops the robot, once a wall is near.", default=0),
        }

    def constants(self) -> Values:
        limits, params = self.robot.profile.max_velocity, self.params
        speed = min(params.speed, 0.75 * limits.forward)
        margin = self.robot.bumper - self.robot.mount(self._scan)[1][0, 3]
        if (clear := margin + 1.2 * speed * params.notice) >= self._scan.max_range:
            raise ConfigError(f"this needs a range sensor that sees further than {clear:.2f} m.")
        return {
            **params.model_dump(include={"motor_delay", "rest"}),
            "dt": self.dt,
            "speed": speed,
            "turn_rate": max(min(0.9 * limits.yaw, _MAX_TURN_RATE), 1e-9),
            "warning": margin + speed * params.notice,
            "clear": clear,
        }

    def initial_state(self, seed: int) -> Values:
        return {
            "mode": TURNING,
            "left": 0,
            "angle": 0,
            "wanted": math.inf,
            "hit": False,
            "outcomes": np.zeros(_RECENT),
            "random": np.uint64(seed),
        }
