"""The body model as a module: it moves the stance feet together so that the trunk obeys."""

import math
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from neuromotor.control.body_model import network
from neuromotor.control.hexapod import LEGS, require_hexapod
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import XYZ, XYZW, Floats, Port, twist_port
from neuromotor.robots.profile import Envelope
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import Vec, add, clip, norm, scale, store, sub

ITERATIONS = 2
PULL_PER_SPEED = 0.2
"""Seconds: the published pull of 0.020 walks at about 0.10 m/s."""
_MAX_HEADING_ERROR = 0.1
"""Radians. A robot that is turned further, by a hand or a wall, accepts its new heading."""


@jitable
def _envelope_norm(limits: Record, twist: Vec) -> float:
    """Return how far out a velocity is: 1 on the envelope, infinite in a forbidden direction."""
    along = limits.forward if twist[0] >= 0.0 else limits.backward
    total = 0.0
    for value, limit in ((twist[0], along), (twist[1], limits.sideways), (twist[2], limits.yaw)):
        if value != 0.0:
            total = math.hypot(total, value / limit if limit > 0.0 else math.inf)
    return total


@jitable
def _follow_command(params: Record, velocity: Floats, command: Vec, outputs: Record) -> None:
    """Ramp `velocity` towards the command, scaled into the envelope."""
    finite = math.isfinite(command[0] + command[1] + command[2])
    size = _envelope_norm(params.envelope, command) if finite else math.inf
    outputs.excess = 1.0 - 1.0 / size if size > 1.0 + 1e-9 else 0.0
    goal = scale(command, 1.0 / max(size, 1.0)) if size < math.inf else network.ZERO
    change = sub(goal, velocity)
    steps = 1.0
    for axis in range(3):
        steps = max(steps, abs(change[axis]) / params.max_change[axis])
    store(velocity, goal if steps == 1.0 else add(velocity, scale(change, 1.0 / steps)))


@jitable
def _steer(params: Record, state: Record, orientation: Floats, yaw_rate: float) -> float:
    """Return the yaw rate that makes up for the heading lost to slipping feet."""
    x, y, z, w = orientation[0], orientation[1], orientation[2], orientation[3]
    before, state.heading = state.heading, math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
    turned = (state.heading - before + math.pi) % math.tau - math.pi
    walking = norm(state.velocity) > 0.0
    if not (walking and math.isfinite(turned) and (x or y or z or w)):
        state.heading_error = 0.0
        return yaw_rate
    error = state.heading_error + yaw_rate * params.dt - turned
    state.heading_error = clip(error, -_MAX_HEADING_ERROR, _MAX_HEADING_ERROR)
    return float(yaw_rate + params.heading_gain * state.heading_error)


@jitable
def move_body(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Register touchdowns and lift-offs, pull, and iterate the network."""
    net, command = state.network, inputs.cmd_vel
    _follow_command(params, state.velocity, (command[0], command[1], command[2]), outputs)
    pace = 1.0
    for i in range(6):
        pace = min(pace, inputs.pace[i])
        if not inputs.stance[i]:
            net.grounded[i] = False
        elif not net.grounded[i]:
            network.put_down(net, i, sub(inputs.foothold[i], params.mounts[i]))

    x, y, yaw = scale(state.velocity, pace)
    if not params.jointed:
        yaw = _steer(params, state, inputs.orientation, yaw)
    interval = params.dt / ITERATIONS
    turn = (0.0, 0.0, yaw * interval)
    for _ in range(ITERATIONS):
        if params.jointed:
            network.pull_by_head(net, x * params.pull_per_speed)
        else:
            network.pull_rigidly(net, params.mounts, (x * interval, y * interval, 0.0), turn)
        network.iterate(net, params.jointed)
        network.turn_ground(net, turn)

    store(outputs.velocity, state.velocity)
    for i in range(6):
        store(outputs.stance_target[i], add(params.mounts[i], net.leg[i]))


class BodyParams(Parameters):
    trunk: Literal["rigid", "jointed"] = "rigid"
    """`rigid` pulls on all legs at once and tracks any velocity. `jointed` is the published
    chain of three segments pulled by the head. It only goes forward, and the command sets its
    pull, so it reaches 65 to 85% of the commanded speed."""
    max_velocity: Envelope | None = None
    """Replaces the robot's. A command beyond it is scaled down along the same path."""
    ramp_time: PositiveFloat = 0.5
    """Seconds from standing to full speed, and back."""
    heading_gain: float = Field(0.5, ge=0, le=5)
    """How fast a heading error that the IMU shows is steered out, in 1/s."""


class BodyModel(KernelModule):
    """The MMC body model of a hexapod. It gives each leg in stance its next foot position."""

    Params = BodyParams
    robot: Robot
    kernel = staticmethod(move_body)

    def declare(self) -> None:
        require_hexapod(self.robot)
        self.input_ports = {
            "cmd_vel": twist_port("The wanted velocity of the trunk."),
            "orientation": Port(XYZW, doc="From the IMU, if there is one.", default=0),
            "foothold": Port(LEGS, XYZ, unit="m", doc="Where to register a foot that lands."),
            "stance": Port(LEGS, doc="1 for a leg in stance."),
            "pace": Port(LEGS, doc="The share of the velocity that each leg can follow."),
        }
        self.output_ports = {
            "velocity": twist_port("The command after limits and ramp."),
            "stance_target": Port(
                LEGS, XYZ, unit="m", doc="The feet, in the trunk's frame.", default=self._feet()
            ),
            "excess": Port(
                doc="The share of the command that was cut.",
                notice="cmd_vel is beyond the robot's max_velocity, and was scaled down by {:.0%}",
            ),
        }

    def _feet(self) -> Floats:
        legs = [self.robot.legs[name] for name in LEGS]
        return np.array([leg.foot(self.robot.posture[self.robot.indices(leg)]) for leg in legs])

    def _mounts(self) -> Floats:
        return np.array([self.robot.legs[name].mount for name in LEGS])

    def constants(self) -> Values:
        limits = self.params.max_velocity or self.robot.profile.max_velocity
        jointed = self.params.trunk == "jointed"
        if jointed:
            limits = Envelope(forward=limits.forward, backward=0, sideways=0, yaw=0)
        full = np.array([limits.forward, limits.sideways or np.inf, limits.yaw or np.inf])
        return {
            "dt": self.dt,
            "mounts": self._mounts(),
            "jointed": jointed,
            # The published pull acts per iteration, at 100 ticks a second.
            "pull_per_speed": PULL_PER_SPEED * self.dt / 0.01,
            "heading_gain": self.params.heading_gain,
            "envelope": limits.model_dump(),
            "max_change": full * self.dt / self.params.ramp_time,
        }

    def initial_state(self, seed: int) -> Values:
        net = network.initial_network(self._mounts(), self._feet())
        return {"network": net, "velocity": np.zeros(3), "heading": np.nan, "heading_error": 0.0}
