"""Dead reckoning from the legs of any robot."""

import math

import numpy as np

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Plot
from neuromotor.core.port import XYZ, XYZW, Port
from neuromotor.robots import kinematics
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import (
    ZERO,
    Vec,
    add,
    attitude,
    cross,
    norm,
    rotate,
    scale,
    store,
    sub,
    turned,
    turned_back,
    vec,
)

_SETTLING = 0.05
"""Seconds after touchdown in which a foot may still be coming down."""


@jitable
def _locate_feet(params: Record, state: Record, inputs: Record) -> None:
    """Find the feet, how they have rolled, and their shares of the weight.

    A loaded foot does not slip. Without loads, all that have stood for a while count alike.
    """
    loads = total = 0.0
    for leg in range(len(state.feet)):
        chain, spin = params.chains[leg], ZERO
        for joint in range(len(state.jacobian) - 1, -1, -1):
            angle, axis = inputs.joint_position[params.joints[leg, joint]], vec(chain.axes[joint])
            spin = rotate(spin, axis, math.cos(angle), math.sin(angle)) if norm(axis) else spin
            spin = add(spin, scale(axis, angle - state.angles[leg, joint]))
            state.angles[leg, joint] = angle
        store(state.spins[leg], spin)
        store(state.old_feet[leg], state.feet[leg])
        store(state.feet[leg], kinematics.foot_position(chain, state.angles[leg], state.jacobian))
        state.stood[leg] = state.stood[leg] + params.dt if inputs.stance[leg] > 0.5 else 0.0
        loads += abs(inputs.foot_load[leg])
    for leg in range(len(state.feet)):
        load = min(max(inputs.foot_load[leg], 0.0), state.old_loads[leg]) ** 2 if loads else 1.0
        state.old_loads[leg] = max(inputs.foot_load[leg], 0.0)
        state.shares[leg] = load if state.stood[leg] > _SETTLING else 0.0
        total += state.shares[leg]
    for leg in range(len(state.feet)):
        state.shares[leg] /= max(total, 1e-12)


@jitable
def _turn_of_feet(state: Record) -> float:
    """Return the trunk's turn that best explains how the standing feet moved about their middle."""
    middle = ZERO
    for leg in range(len(state.feet)):
        middle = add(middle, scale(state.feet[leg], state.shares[leg]))
    moment = spread = 0.0
    for leg in range(len(state.feet)):
        arm, share = sub(state.feet[leg], middle), state.shares[leg]
        moment += share * cross(arm, sub(state.old_feet[leg], state.feet[leg]))[2]
        spread += share * (arm[0] ** 2 + arm[1] ** 2)
    return moment / spread if spread > 1e-9 else 0.0


@jitable
def _write_orientation(target: Record, angles: Vec) -> None:
    cr, cp, cy = math.cos(angles[0] / 2), math.cos(angles[1] / 2), math.cos(angles[2] / 2)
    sr, sp, sy = math.sin(angles[0] / 2), math.sin(angles[1] / 2), math.sin(angles[2] / 2)
    target[0], target[1] = sr * cp * cy - cr * sp * sy, cr * sp * cy + sr * cp * sy
    target[2], target[3] = cr * cp * sy - sr * sp * cy, cr * cp * cy + sr * sp * sy


@jitable
def reckon(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Move the trunk so that the standing feet stay where they are in the world, on average."""
    _locate_feet(params, state, inputs)
    before = (state.attitude[0], state.attitude[1], state.attitude[2])
    roll, pitch, yaw = attitude(inputs.orientation)
    if not math.isfinite(yaw):
        now = (0.0, 0.0, before[2] + _turn_of_feet(state))
    elif math.isfinite(state.imu_yaw):
        now = (roll, pitch, before[2] + (yaw - state.imu_yaw + math.pi) % math.tau - math.pi)
    else:
        before = now = (roll, pitch, before[2])
    state.imu_yaw = yaw
    store(state.attitude, now)

    way = ZERO
    for leg in range(len(state.feet)):
        step = sub(turned(vec(state.old_feet[leg]), before), turned(vec(state.feet[leg]), now))
        rolled = cross(turned(vec(state.spins[leg]), now), (0.0, 0.0, params.radii[leg]))
        way = add(way, scale(add(step, rolled), state.shares[leg]))
    store(state.position, add(state.position, way))
    store(outputs.position, state.position)
    _write_orientation(outputs.orientation, now)
    store(outputs.velocity, scale(turned_back(way, now), 1.0 / params.dt))
    store(outputs.angular_velocity, scale(sub(now, before), 1.0 / params.dt))


class LegOdometry(KernelModule):
    """Estimates the trunk's motion from the legs in stance, and from the IMU if connected.

    Under the name `odometry`, it gives the `odom` topic. That frame is the trunk's at the start.
    """

    robot: Robot
    kernel = staticmethod(reckon)
    plots = (Plot("Odometry: estimated position", "position"),)
    output_ports = {
        "position": Port(XYZ, unit="m", doc="In the frame `odom`."),
        "orientation": Port(XYZW, doc="In the frame `odom`.", default=(0, 0, 0, 1)),
        "velocity": Port(XYZ, unit="m/s", doc="In the trunk's frame."),
        "angular_velocity": Port(XYZ, unit="rad/s", doc="The rates of roll, pitch and yaw."),
    }

    def declare(self) -> None:
        self.input_ports = {
            "joint_position": self.robot.angle_port("Angles on the links' side."),
            "stance": Port(list(self.robot.legs), doc="1 for a foot on the ground."),
            "foot_load": Port(list(self.robot.legs), unit="N", doc="If sensed.", default=0),
            "orientation": Port(XYZW, doc="From the IMU, if there is one.", default=0),
        }

    def constants(self) -> Values:
        radii = [self.robot.ball_radius(leg) for leg in self.robot.legs.values()]
        return {"dt": self.dt, "radii": radii, **self.robot.all_chains(spine=True)}

    def initial_state(self, seed: int) -> Values:
        legs, joints = self.robot.all_chains(spine=True)["joints"].shape
        return {
            **dict.fromkeys(("feet", "old_feet", "spins"), np.zeros((legs, 3))),
            **dict.fromkeys(("position", "attitude"), ZERO),
            "angles": np.zeros((legs, joints)),
            "jacobian": np.zeros((joints, 3)),
            **dict.fromkeys(("stood", "shares", "old_loads"), np.zeros(legs)),
            "imu_yaw": np.nan,
        }
