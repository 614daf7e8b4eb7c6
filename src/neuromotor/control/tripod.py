"""A fixed tripod gait on a central clock: the baseline that Walknet is compared with."""

import math

import numpy as np
from pydantic import Field, PositiveFloat

from neuromotor.control import steering
from neuromotor.control.hexapod import LEGS, StanceParams, require_hexapod, stances, step_of
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Plot
from neuromotor.core.port import Port
from neuromotor.robots import kinematics
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import add, norm, point_velocity, scale, smoothstep, store, sub, vec

_OFFSETS = np.array([0.0, 0.5, 0.5, 0.0, 0.0, 0.5])
"""Phases in the order of LEGS."""


@jitable
def march(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Swing one tripod while the other carries the trunk, whatever the feet meet."""
    steering.follow(params.steering, state.steering, vec(inputs.cmd_vel), outputs)
    x, y, yaw = vec(state.steering.velocity)
    yaw = steering.hold_heading(params.steering, state.steering, inputs.orientation, yaw)
    correction = steering.hold_course(params.steering, state.steering, inputs.odometry, (x, y, 0.0))
    x, y = x + correction[0], y + correction[1]
    dt, swing_share = params.dt, 1.0 - params.duty_factor
    airborne = state.phase % 0.5 < swing_share
    if airborne or norm(state.steering.velocity) > 0.0:
        state.phase = (state.phase + dt / params.period) % 1.0
    state.settled = min(state.settled + dt, 1.0)
    for leg in range(6):
        u = (state.phase + _OFFSETS[leg]) % 1.0 / swing_share
        foot = vec(state.feet[leg])
        foot = sub(foot, scale(point_velocity((x, y, yaw), foot), dt))
        store(state.feet[leg], foot)
        if u < 1.0:
            # It lands half a stance ahead, and gets there while it is high.
            seconds = params.period * (params.duty_factor / 2.0 + (1.0 - u) * swing_share)
            ahead = scale(point_velocity((x, y, yaw), params.stances[leg]), seconds)
            along = smoothstep((u - params.vertical) / (1.0 - 2.0 * params.vertical))
            foot = add(foot, scale(sub(add(params.stances[leg], ahead), foot), along))
            store(state.landing[leg], foot)
            foot = add(foot, scale(params.bulges[leg], math.sin(math.pi * u)))
        elif not outputs.stance[leg]:
            store(state.feet[leg], state.landing[leg])
            foot = vec(state.feet[leg])
        outputs.stance[leg] = u >= 1.0
        # The robot starts in its profile's stance, and eases into this gait's.
        foot = add(foot, scale(params.first_offsets[leg], 1.0 - smoothstep(state.settled)))
        kinematics.follow(params.chains[leg], foot, state.angles[leg], state.jacobian)
        for joint in range(params.counts[leg]):
            outputs.joint_command[params.joints[leg, joint]] = state.angles[leg, joint]


class Tripod(KernelModule):
    """A fixed tripod gait in any direction. It holds its course, and feels nothing else."""

    class Params(steering.SteeringParams, StanceParams):
        period: PositiveFloat = 1.4
        """Seconds per step."""
        duty_factor: float = Field(0.52, gt=0.5, lt=1)
        """The share of a step that a foot is down for."""
        vertical: float = Field(0.345, ge=0, lt=0.45)
        """The share of a swing, at each end, in which the foot only rises or sinks."""

    robot: Robot
    kernel = staticmethod(march)
    plots = (Plot("Tripod: stance phases", "stance", bands=True, recent=True),)

    def declare(self) -> None:
        require_hexapod(self.robot)
        self.input_ports = steering.INPUTS
        self.output_ports = {
            **steering.OUTPUTS,
            "joint_command": self.robot.angle_port("Motor angles.", at_posture=True),
            "stance": Port(LEGS, doc="1 in stance, 0 in swing.", default=1),
        }

    def constants(self) -> Values:
        params, robot = self.params, self.robot
        feet, legs = stances(robot, params), [robot.legs[name] for name in LEGS]
        outward = (feet - [leg.mount for leg in legs]) * (1, 1, 0)
        outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-9
        return {
            **robot.all_chains(LEGS),
            **params.model_dump(include={"period", "duty_factor", "vertical"}),
            "dt": self.dt,
            "steering": steering.constants(params, robot, self.dt),
            "stances": feet,
            "first_offsets": [leg.foot(robot.posture[robot.indices(leg)]) for leg in legs] - feet,
            "bulges": step_of(robot, params).lift * (0.2 * outward + (0, 0, 1)),
        }

    def initial_state(self, seed: int) -> Values:
        joints = self.robot.all_chains(LEGS)["joints"]
        return {
            "steering": steering.initial_state(),
            **dict.fromkeys(("feet", "landing"), stances(self.robot, self.params)),
            "angles": self.robot.posture[joints],
            "jacobian": np.zeros((joints.shape[1], 3)),
            "phase": 1.0 - 1e-9,
            "settled": 0.0,
        }
