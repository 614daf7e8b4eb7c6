"""The parts along the body's axis: spine, tail and head."""

import math

import numpy as np
from pydantic import Field

from neuromotor.control.command import gaze_port
from neuromotor.control.quadruped import anatomy
from neuromotor.core.errors import ConfigError
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Plot
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import XYZW, Port, twist_port
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import attitude, clip

_MAX_WAG = 0.5
_GAZE_TIME = 0.5
"""Seconds in which the head follows the trunk into a turn."""


@jitable
def _share(params: Record, outputs: Record, total: float) -> None:
    for joint in range(len(params.lower)):
        angle = total / len(params.lower) * params.signs[joint]
        outputs.joint_command[joint] = clip(angle, params.lower[joint], params.upper[joint])


@jitable
def flex(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Bend by B₀ + B·cos(2πft), where the right flank is shortest as the right hind foot lands.

    The cosine is taken from the hind legs' phases, so it fits any gait and any rhythm.
    """
    left = math.cos(math.tau * (inputs.phase[0] - params.sway_lag))
    right = math.cos(math.tau * (inputs.phase[1] - params.sway_lag))
    strides = clip((inputs.stride[0] + inputs.stride[1]) / (2.0 * params.stride), -1.0, 1.0)
    outputs.bend = inputs.bend + params.sway * strides * (left - right) / 2.0
    _share(params, outputs, outputs.bend)


@jitable
def wag(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Swing by min(gain·v², 0.5)·cos(2πft)."""
    size = min(params.tail_sway * inputs.velocity[0] ** 2, _MAX_WAG)
    _share(params, outputs, size * math.cos(math.tau * inputs.phase[0]))


@jitable
def look(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Turn to the gaze, less the trunk's pitch and its quick turns."""
    _, pitch, yaw = attitude(inputs.orientation)
    turned = (yaw - state.yaw + math.pi) % math.tau - math.pi
    state.yaw = yaw
    if not (params.steady_gaze and math.isfinite(turned)):
        pitch = turned = 0.0
    state.behind = (state.behind + turned) * params.fading
    for joint, angle in enumerate((inputs.gaze[0] - state.behind, inputs.gaze[1] - pitch)):
        angle *= params.signs[joint]
        outputs.joint_command[joint] = clip(angle, params.lower[joint], params.upper[joint])


class SpineParams(Parameters):
    sway: float = Field(0.2, ge=-1.6, le=1.6)
    """How far the spine swings each way, in rad, at a stride as long as the robot's step.
    Negative reverses its phase."""
    sway_lag: float = Field(0.0, ge=-0.5, le=0.5)
    """The share of a step by which it follows the hind legs."""


class TailParams(Parameters):
    tail_sway: float = Field(4.5, ge=-100, le=100)
    """How far the tail swings, in rad per (m/s)²."""


class HeadParams(Parameters):
    steady_gaze: bool = True
    """Turn the head against the trunk's pitching and swaying, which the IMU shows."""


class _Part(KernelModule):
    """Drives the joints that the profile lists for a part."""

    robot: Robot

    def _declare_joints(self, part: str, names: list[str]) -> None:
        if not names:
            raise ConfigError(f"the profile of {self.robot.name} names no {part}.")
        self._joints = [self.robot.joints[self.robot.joint_names.index(name)] for name in names]
        self.output_ports = {"joint_command": self.robot.angle_port("Motor angles.", names, True)}

    def _ranges(self, about: str) -> Values:
        """Return the limits, and each joint's sense about the trunk's axis that is named for it."""
        poses = self.robot.description.rest_poses
        axes = [poses[joint.child][:3, :3] @ joint.axis for joint in self._joints]
        return {
            "lower": [joint.lower for joint in self._joints],
            "upper": [joint.upper for joint in self._joints],
            "signs": [np.sign(v["xyz".index(a)]) for v, a in zip(axes, about, strict=True)],
        }

    def initial_state(self, seed: int) -> Values:
        return {}


class Spine(_Part):
    """Bends the trunk sideways: in step with the legs for a longer stride, and into a turn."""

    Params = SpineParams
    kernel = staticmethod(flex)
    plots = (Plot("Spine: bend to the right", "bend", recent=True),)

    def declare(self) -> None:
        self._declare_joints("spine", self.robot.profile.spine)
        self.input_ports = {
            "phase": anatomy.phase_port(anatomy.HIND),
            "stride": anatomy.stride_port(anatomy.HIND),
            "bend": Port(unit="rad", doc="The lasting bend; positive turns right.", default=0),
        }
        self.output_ports = {**self.output_ports, "bend": Port(unit="rad", doc="With the sway.")}

    def constants(self) -> Values:
        stride = {"stride": self.robot.profile.step.length}
        return {**self.params.model_dump(), **self._ranges("z" * len(self._joints)), **stride}


class Tail(_Part):
    """Swings the tail once per step, the more the faster the robot goes."""

    Params = TailParams
    kernel = staticmethod(wag)

    def declare(self) -> None:
        self._declare_joints("tail", self.robot.profile.tail)
        self.input_ports = {
            "phase": anatomy.phase_port(("hl",)),
            "velocity": twist_port("The trunk's.", default=0),
        }

    def constants(self) -> Values:
        return {**self.params.model_dump(), **self._ranges("z" * len(self._joints))}


class Head(_Part):
    """Points the head, and keeps it steady while the trunk sways."""

    Params = HeadParams
    kernel = staticmethod(look)

    def declare(self) -> None:
        head = self.robot.profile.head
        self._declare_joints("head", [head.pan, head.tilt] if head else [])
        self.input_ports = {
            "gaze": gaze_port(default=0),
            "orientation": Port(XYZW, doc="From the IMU, if there is one.", default=0),
        }

    def constants(self) -> Values:
        fading = {"fading": math.exp(-self.dt / _GAZE_TIME)}
        return {**self.params.model_dump(), **self._ranges("zy"), **fading}

    def initial_state(self, seed: int) -> Values:
        return {"yaw": np.nan, "behind": 0.0}
