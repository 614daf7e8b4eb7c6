"""Safety and odometry for a robot on wheels."""

import math

from neuromotor.control.odometry import LegOdometry
from neuromotor.control.safety import Safety
from neuromotor.control.steering import envelope_norm
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Connection, Group, Module
from neuromotor.core.port import Port, twist_port
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import ZERO, add, scale, store, turned


@jitable
def brake(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Pass a velocity on, scaled into the robot's envelope, or stop."""
    forward, sideways, yaw = inputs.cmd_vel[0], inputs.cmd_vel[1], inputs.cmd_vel[2]
    state.stopped = state.stopped or inputs.emergency_stop != 0.0
    finite = math.isfinite(forward + sideways + yaw)
    size = envelope_norm(params.envelope, (forward, 0.0, yaw)) / params.share if finite else 1.0
    allowed = scale((forward, 0.0, yaw), 1.0 / max(size, 1.0))
    store(outputs.cmd_vel, allowed if finite and not state.stopped else ZERO)
    outputs.excess = 1.0 - 1.0 / size if size > 1.0 + 1e-9 else 0.0
    outputs.sideways = finite and sideways != 0.0
    outputs.not_finite, outputs.stopped = not finite, state.stopped


class WheelSafety(KernelModule):
    """Keeps a wheeled robot's velocity finite and slow enough, and latches an emergency stop."""

    Params = Safety.Params
    robot: Robot
    kernel = staticmethod(brake)
    absent = {"joint_command": "This robot is on wheels. Use safety.cmd_vel."}
    input_ports = {
        "cmd_vel": twist_port("The wanted velocity.", default=0),
        "emergency_stop": Port(doc="Anything but 0 stops the wheels until a reset.", default=0),
    }
    output_ports = {
        "cmd_vel": twist_port("The velocity for the body."),
        "excess": Port(
            doc="The share that a command was cut back by.",
            notice="a command was beyond max_velocity, and was scaled down by {:.0%}",
        ),
        "sideways": Port(
            doc="1 while a command has a part to the side.",
            notice="wheels cannot move sideways, so that part of a command was left out",
        ),
        "not_finite": Port(
            doc="1 while a command is NaN or infinite.",
            notice="a command was NaN or infinite, so the wheels stopped",
        ),
        "stopped": Port(doc="1 after an emergency stop.", notice="emergency stop"),
    }

    def constants(self) -> Values:
        envelope = dict(self.robot.profile.max_velocity)
        return {"envelope": envelope, "share": self.params.speed_fraction}

    def initial_state(self, seed: int) -> Values:
        return {"stopped": False}


@jitable
def reckon(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    speed, rate = inputs.velocity[0], inputs.velocity[2]
    state.heading += rate * params.dt
    way = turned((speed * params.dt, 0.0, 0.0), (0.0, 0.0, state.heading))
    store(state.position, add(state.position, way))
    store(outputs.position, state.position)
    half = state.heading / 2.0
    outputs.orientation[2], outputs.orientation[3] = math.sin(half), math.cos(half)
    outputs.velocity[0], outputs.angular_velocity[2] = speed, rate


class WheelOdometry(KernelModule):
    """Adds up what the wheels' encoders tell. It has the outputs of `leg_odometry`."""

    kernel = staticmethod(reckon)
    input_ports = {"velocity": twist_port("The body's.")}
    output_ports = LegOdometry.output_ports

    def constants(self) -> Values:
        return {"dt": self.dt}

    def initial_state(self, seed: int) -> Values:
        return {"position": ZERO, "heading": 0.0}


class Wheels(Group):
    """Wheels need no controller, so this group's `cmd_vel` is that of `safety`."""

    exposed = ("cmd_vel",)
    borrowed = ("safety",)

    def members(self) -> dict[str, Module]:
        return {}

    def connections(self) -> list[Connection]:
        return []
