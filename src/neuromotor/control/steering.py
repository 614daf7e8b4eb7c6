"""From a velocity command to the trunk's velocity: limits, ramp and heading. For any gait."""

import math
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import XYZ, XYZW, Floats, Port, twist_port
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import ZERO, Vec, add, attitude, clip, norm, scale, store, sub

_MAX_HEADING_ERROR = 0.2
"""Radians. A robot that is turned further, by a hand or a wall, accepts its new heading."""
_MAX_DRIFT = 0.3
"""The same for its place, in step lengths."""

INPUTS = {
    "cmd_vel": twist_port("The wanted velocity of the trunk."),
    "orientation": Port(XYZW, doc="From the IMU, if there is one.", default=0),
    "odometry": Port(XYZ, unit="m/s", doc="The trunk's estimated velocity, if any.", default=0),
}
OUTPUTS = {
    "velocity": twist_port("The command after limits and ramp."),
    "excess": Port(
        doc="The share of the command that was cut.",
        notice="cmd_vel is beyond the robot's max_velocity, and was scaled down by {:.0%}",
    ),
    "refused": Port(
        doc="1 while the command cannot be followed at any speed.",
        notice="cmd_vel is not finite, or has a direction whose max_velocity is 0; standing still",
    ),
}


class SteeringParams(Parameters):
    max_velocity: dict[Literal["forward", "backward", "sideways", "yaw"], NonNegativeFloat] = {}
    """Changes to the robot's. A command beyond it is scaled down along the same path."""
    ramp_time: PositiveFloat = 0.5
    """Seconds from standing to full speed, and back."""
    heading_gain: float = Field(0.5, ge=0, le=5)
    """How fast a heading error that the IMU shows is steered out, in 1/s."""
    course_gain: float = Field(0.5, ge=0, le=5)
    """How fast a drift that the odometry shows is made up for, in 1/s."""


def constants(params: SteeringParams, robot: Robot, dt: float, **fixed: float) -> Values:
    limits = robot.profile.max_velocity.model_dump() | dict(params.max_velocity.items()) | fixed
    along = max(limits["forward"], limits["backward"])
    full = np.array([limit or np.inf for limit in (along, limits["sideways"], limits["yaw"])])
    return {
        "dt": dt,
        "heading_gain": params.heading_gain,
        "course_gain": params.course_gain,
        "max_drift": _MAX_DRIFT * robot.profile.step.length,
        "envelope": limits,
        "max_change": full * dt / params.ramp_time,
    }


def initial_state() -> Values:
    return {"velocity": np.zeros(3), "drift": np.zeros(3), "heading": np.nan, "heading_error": 0.0}


@jitable
def envelope_norm(limits: Record, twist: Vec) -> float:
    """Return how far out a velocity is: 1 on the envelope, infinite in a forbidden direction."""
    along = limits.forward if twist[0] >= 0.0 else limits.backward
    total = 0.0
    for value, limit in ((twist[0], along), (twist[1], limits.sideways), (twist[2], limits.yaw)):
        if value != 0.0:
            total = math.hypot(total, value / limit if limit > 0.0 else math.inf)
    return total


@jitable
def follow(params: Record, state: Record, command: Vec, outputs: Record) -> None:
    """Ramp the velocity towards the command, scaled into the envelope."""
    finite = math.isfinite(command[0] + command[1] + command[2])
    size = envelope_norm(params.envelope, command) if finite else math.inf
    outputs.excess = 1.0 - 1.0 / size if 1.0 + 1e-9 < size < math.inf else 0.0
    outputs.refused = size == math.inf
    goal = scale(command, 1.0 / max(size, 1.0)) if size < math.inf else ZERO
    change = sub(goal, state.velocity)
    steps = 1.0
    for axis in range(3):
        steps = max(steps, abs(change[axis]) / params.max_change[axis])
    store(state.velocity, goal if steps == 1.0 else add(state.velocity, scale(change, 1.0 / steps)))
    store(outputs.velocity, state.velocity)


@jitable
def hold_heading(params: Record, state: Record, orientation: Floats, yaw_rate: float) -> float:
    """Return the yaw rate that makes up for the heading lost to slipping feet."""
    before, state.heading = state.heading, attitude(orientation)[2]
    turned = (state.heading - before + math.pi) % math.tau - math.pi
    if not (norm(state.velocity) > 0.0 and math.isfinite(turned)):
        state.heading_error = 0.0
        return yaw_rate
    error = state.heading_error + yaw_rate * params.dt - turned
    state.heading_error = clip(error, -_MAX_HEADING_ERROR, _MAX_HEADING_ERROR)
    return float(yaw_rate + params.heading_gain * state.heading_error)


@jitable
def hold_course(params: Record, state: Record, measured: Floats, expected: Vec) -> Vec:
    """Return the velocity that makes up for the way gained or lost by springs and rolling feet."""
    drift = ZERO
    if norm(state.velocity) > 0.0 and 0.0 < norm(measured) < math.inf:
        error = (expected[0] - measured[0], expected[1] - measured[1], 0.0)
        drift = add(state.drift, scale(error, params.dt))
    store(state.drift, scale(drift, min(1.0, params.max_drift / max(norm(drift), 1e-12))))
    return scale(state.drift, params.course_gain)
