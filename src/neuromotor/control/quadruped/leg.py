"""A leg that moves its foot along a closed path, as far as the rhythm says."""

import math
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat

from neuromotor.control.quadruped import anatomy
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port
from neuromotor.robots import kinematics
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import add, rotate, scale, sub

_RAISED = 0.2
"""In lengths of the robot's step."""
_EASING_TIME = 0.5
"""Seconds in which a foot gets from its starting place onto its path."""


@jitable
def foot_path(params: Record, phase: float) -> tuple[float, float]:
    """Return how far ahead the foot is in strides, and how high in metres.

    The published path is X = −½·cos r and Z = H·sin r for r = 2π·phase, where H is the lift in
    swing and the press in stance. Its foot stops at both ends, and so slips. An even one keeps
    its speed through the stance, and meets and leaves the ground at that speed.
    """
    r, part = math.tau * phase, 2.0 * phase % 1.0
    ahead = -0.5 * math.cos(r)
    if phase < 0.5:
        ahead -= params.retraction * part * (1.0 - part) * (1.0 - 2.0 * part)
        return ahead, params.lift * math.sin(r)
    return ahead + params.evenness * (0.5 - part - ahead), params.press * math.sin(r)


@jitable
def step_leg(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Place the foot on its path, by inverse kinematics."""
    phase, stride, vigour = inputs.phase[0] % 1.0, inputs.stride[0], inputs.vigour[0]
    ahead, up = foot_path(params, phase)
    up = up * vigour + params.raised_height * inputs.raised[0]
    offset = rotate((ahead * stride, 0.0, up), (0.0, 1.0, 0.0), params.slope[0], params.slope[1])
    state.eased = min(state.eased + params.easing, 1.0)
    target = add(params.start, scale(sub(add(params.middle, offset), params.start), state.eased))
    miss = 0.0
    if math.isfinite(target[0]):
        miss = kinematics.follow(params.chain, target, state.angles, state.jacobian)
    for joint in range(len(state.angles)):
        outputs.joint_command[joint] = state.angles[joint] if math.isfinite(target[0]) else math.nan
    outputs.stance[0] = (phase >= 0.5 or vigour == 0.0) and inputs.raised[0] == 0.0
    outputs.unreachable = miss if miss > params.tolerance else 0.0


class PathParams(Parameters):
    lift: NonNegativeFloat | None = None
    """The top of a swing, in m. By default, the robot's."""
    press: float = 0.0
    """How far a foot pushes down in mid-stance, in m."""
    evenness: float = Field(1.0, ge=0, le=1)
    """1 moves a foot at one speed through its stance, and 0 along an ellipse."""
    retraction: float = Field(0.4, ge=0, le=2)
    """A foot's backward speed at both ends of its swing, in strides per swing."""
    stance: dict[Literal["f", "h"], tuple[float, float]] = {}
    """Replaces the middle of the front or hind feet's paths: x and z, in m from the hip."""
    slope: dict[Literal["f", "h"], float] = {}
    """Tilts their paths, in rad; positive is lower in front."""


class Leg(KernelModule):
    """A quadruped's leg, which follows the rhythm's phase with the stride that it is given."""

    class Params(PathParams):
        leg: Literal["fl", "fr", "hl", "hr"]
        """Which leg this is."""

    robot: Robot
    kernel = staticmethod(step_leg)

    def declare(self) -> None:
        anatomy.require_quadruped(self.robot)
        own = (self.params.leg,)
        self.leg = self.robot.legs[self.params.leg]
        self.input_ports = {
            "phase": anatomy.phase_port(own),
            "stride": anatomy.stride_port(own),
            "vigour": anatomy.vigour_port(own),
            "raised": Port(own, doc="1 holds the foot up.", default=0),
        }
        self.output_ports = {
            "joint_command": self.robot.angle_port("Motor angles.", self.leg, at_posture=True),
            "stance": Port(own, doc="1 in stance, 0 in swing.", default=1),
            "unreachable": Port(
                unit="m",
                doc="How far the foot's path is out of reach.",
                notice="the foot's path was {:.3f} m out of reach; it went as near as it could",
            ),
        }

    def constants(self) -> Values:
        params, step, pair = self.params, self.robot.profile.step, self.params.leg[0]
        middle, slope = self.leg.stance.copy(), params.slope.get(pair, 0)
        if pair in params.stance:
            middle[::2] = self.leg.mount[::2] + params.stance[pair]
        return {
            **params.model_dump(include={"press", "evenness", "retraction"}),
            "chain": self.leg.chain,
            "middle": middle,
            "start": self.leg.foot(self.robot.posture[self.robot.indices(self.leg)]),
            "easing": self.dt / _EASING_TIME,
            "slope": (math.cos(slope), math.sin(slope)),
            "lift": step.lift if params.lift is None else params.lift,
            "raised_height": _RAISED * step.length,
            "tolerance": 0.02 * step.length,
        }

    def initial_state(self, seed: int) -> Values:
        angles = self.robot.posture[self.robot.indices(self.leg)]
        return {"angles": angles, "jacobian": np.zeros((len(angles), 3)), "eased": 0.0}
