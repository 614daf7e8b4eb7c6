"""From a velocity command to the step's frequency, each leg's stride and the spine's bend."""

import math
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from neuromotor.control import steering
from neuromotor.control.quadruped import anatomy
from neuromotor.control.quadruped.anatomy import LEGS
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import approach, clip, norm, vec

_WAKING = 0.25
"""Seconds in which the feet begin to lift, or come to rest."""
_SLOWEST = 0.5
"""The least frequency, as a share of the one at full stride."""

_STRAIN, _PATIENCE = 1.2, 2.0
"""A notice follows when the legs are asked for this share of their most, for these seconds."""

_OUTPUTS = {
    "frequency": Port(unit="Hz", doc="Steps per second; 0 when standing."),
    "stride": anatomy.stride_port(),
    "vigour": anatomy.vigour_port(),
    "bend": Port(unit="rad", doc="Of the spine; positive turns right."),
}


@jitable
def _bend(params: Record, speed: float, yaw: float) -> tuple[float, float]:
    """Return the spine's bend for a curve, and the yaw rate that it gives: ω = −v·B/wheelbase."""
    # At a crawl, a bend turns nothing, and a change of direction would throw it over.
    bend = -yaw * params.wheelbase * speed / (speed**2 + params.crawl**2)
    bend = clip(bend, -params.max_bend, params.max_bend)
    return bend, -speed * bend / params.wheelbase


@jitable
def steer(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Ramp to the command, correct it by the IMU and odometry, and share it out."""
    course = state.steering
    steering.follow(params.steering, course, vec(inputs.cmd_vel), outputs)
    speed, _, yaw = vec(course.velocity)
    moving = norm(course.velocity) > 0.0
    # Bending turns the IMU by half of the bend at once. Going backward, that is the wrong way, and
    # steering by it would make the robot weave.
    expected = yaw - state.bending / 2.0
    correction = steering.hold_heading(params.steering, course, inputs.orientation, expected)
    # The trunk also swings with every step. Steering against that would change the gait.
    state.correction += params.smoothing * (correction - expected - state.correction)
    yaw = yaw + state.correction if moving else 0.0
    bend, by_spine = _bend(params, speed, yaw)
    speed += steering.hold_course(params.steering, course, inputs.odometry, (speed, 0.0, 0.0))[0]

    outputs.bend = approach(state.bend, bend, params.bend_change)
    state.bend, state.bending = outputs.bend, (outputs.bend - state.bend) / params.dt
    apart = params.half_track * (by_spine + params.skid * (yaw - by_spine))
    # The longer the stance, the less time a foot has to swing back, which limits the speed.
    duty = clip(inputs.duty, 0.05, 0.95)
    haste = max((abs(speed) + abs(apart)) * duty / ((1.0 - duty) * params.swing_speed), 1.0)
    speed, apart = speed / haste, apart / haste
    travel = (abs(speed) + abs(apart)) * duty / params.stride_gain
    # Up to the full stride, both frequency and stride grow with the root of the speed.
    share = travel / (params.stride * params.frequency)
    frequency = params.frequency * clip(max(math.sqrt(share), share), _SLOWEST, params.fastest)
    state.vigour = approach(state.vigour, 1.0 if moving else 0.0, params.dt / _WAKING)
    outputs.frequency = frequency if state.vigour > 0.0 else 0.0
    per_speed = duty / (params.stride_gain * max(frequency, travel / params.stride))
    stuck = params.half_track == 0.0 and abs(by_spine) < 0.5 * abs(course.velocity[2])
    straining = stuck or haste * max(share / params.fastest, 1.0) > _STRAIN
    state.strained = state.strained + params.dt if straining else 0.0
    outputs.strained = state.strained > _PATIENCE
    for leg in range(4):
        outputs.stride[leg] = (speed + (apart if leg % 2 else -apart)) * per_speed
        outputs.vigour[leg] = state.vigour


class PilotParams(steering.SteeringParams):
    heading_gain: float = Field(1.7, ge=0, le=5)
    """How fast a heading error that the IMU shows is steered out, in 1/s."""
    turning: Literal["both", "stride", "spine"] = "both"
    """What turns the robot. The spine alone cannot turn it on the spot."""
    max_bend: float = Field(0.35, ge=0, le=1.6)
    """The most that the spine bends into a turn, in rad."""
    skid: PositiveFloat = 4.8
    """How much more the strides must differ than wheels would, as no foot can step aside."""
    stride: PositiveFloat | None = None
    """The longest stride, in m. By default, the length of the robot's step."""
    frequency: PositiveFloat = 1.4
    """Steps per second when the stride gets to its longest. Beyond that, only this grows."""
    max_frequency: PositiveFloat = 2.0
    """In Hz."""
    stride_gain: PositiveFloat = 1.09
    """The trunk's way per foot's way. The spine's sway raises it, and slipping lowers it."""


class Pilot(KernelModule):
    """Obeys a velocity command with a quadruped whose legs swing only back and forth."""

    Params = PilotParams
    robot: Robot
    kernel = staticmethod(steer)
    input_ports = {
        **steering.INPUTS,
        "duty": Port(doc="The share of a step in stance, from the rhythm.", default=0.5),
    }
    output_ports = {
        **steering.OUTPUTS,
        **_OUTPUTS,
        "strained": Port(
            doc="1 while the gait falls well short of the command.",
            notice="this gait or way of turning cannot keep up with cmd_vel",
        ),
    }

    def declare(self) -> None:
        anatomy.require_quadruped(self.robot)

    def constants(self) -> Values:
        params, profile = self.params, self.robot.profile
        feet = np.array([self.robot.legs[name].stance for name in LEGS])
        half_track = (feet[::2, 1].mean() - feet[1::2, 1].mean()) / 2
        bends = bool(profile.spine) and params.turning != "stride"
        return {
            **params.model_dump(include={"frequency", "stride_gain"}),
            "dt": self.dt,
            "steering": steering.constants(params, self.robot, self.dt, sideways=0),
            "smoothing": 1 - math.exp(-self.dt * params.frequency * 3),
            "wheelbase": feet[:2, 0].mean() - feet[2:, 0].mean(),
            "half_track": half_track * (params.turning != "spine"),
            "swing_speed": profile.step.swing_speed,
            "crawl": 0.1 * profile.max_velocity.forward,
            "max_bend": params.max_bend * bends,
            "bend_change": params.max_bend * self.dt / _WAKING,
            "skid": params.skid,
            "stride": params.stride or profile.step.length,
            "fastest": max(params.max_frequency / params.frequency, _SLOWEST),
        }

    def initial_state(self, seed: int) -> Values:
        return {
            "steering": steering.initial_state(),
            **dict.fromkeys(("correction", "bend", "bending", "vigour", "strained"), 0.0),
        }


@jitable
def keep_pace(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Ease into the fixed values within a second, and raise a leg in the next."""
    state.time += params.dt
    outputs.frequency, outputs.bend = params.frequency, params.bend * min(state.time, 1.0)
    for leg in range(4):
        size = params.scales[leg] * min(state.time, 1.0)
        outputs.stride[leg], outputs.vigour[leg] = size * params.stride, abs(size)
        outputs.raised[leg] = params.raised[leg] * clip(state.time - 1.0, 0.0, 1.0)


class OpenLoop(Parameters):
    frequency: float = Field(0.8, ge=0, le=10)
    """Steps per second."""
    left: float = Field(1.0, ge=-2, le=2)
    """The size k of the left feet's paths; 1 is the robot's step."""
    right: float = Field(1.0, ge=-2, le=2)
    """The same on the right."""
    bend: float = Field(0.0, ge=-1.6, le=1.6)
    """The spine's lasting bend B₀, in rad; positive turns right."""
    raise_leg: Literal["fl", "fr", "hl", "hr"] | None = None
    """A leg to hold up."""


class FixedPace(KernelModule):
    """Takes the pilot's place with fixed values, as in the published experiments."""

    Params = OpenLoop
    robot: Robot
    kernel = staticmethod(keep_pace)
    output_ports = {**_OUTPUTS, "raised": Port(LEGS, doc="1 for a foot that is held up.")}

    def constants(self) -> Values:
        params = self.params
        return {
            **params.model_dump(include={"frequency", "bend"}),
            "dt": self.dt,
            "stride": self.robot.profile.step.length,
            "scales": [params.left, params.right] * 2,
            "raised": [float(leg == params.raise_leg) for leg in LEGS],
        }

    def initial_state(self, seed: int) -> Values:
        return {"time": 0.0}
