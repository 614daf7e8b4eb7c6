"""The body model as a module: it moves the stance feet together so that the trunk obeys."""

from typing import Literal

import numpy as np
from pydantic import Field

from neuromotor.control import steering
from neuromotor.control.body_model import balance, ground, network, posture
from neuromotor.control.command import posture_port
from neuromotor.control.hexapod import LEGS, StanceParams, require_hexapod, stances, step_of
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.port import XYZ, Floats, Port
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import ZERO, add, approach, attitude, norm, scale, store, sub, vec

ITERATIONS = 2
_STALL_TIME = 10.0
_PACE_TIME = 0.25
"""Seconds in which the trunk stops for a leg."""
PULL_PER_SPEED = 0.2
"""Seconds: the published pull of 0.020 walks at about 0.10 m/s."""


@jitable
def _carry_trunk(params: Record, state: Record, inputs: Record, outputs: Record) -> float:
    """Set the trunk's height, attitude and sway, and return the pace that balance allows."""
    roll, pitch, _ = attitude(inputs.orientation)
    tilt = (roll - state.posture.held[1], pitch - state.posture.held[2], 0.0)
    roughness, intact = 0.0, 1.0
    for leg in range(6):
        roughness, intact = max(roughness, inputs.roughness[leg]), min(intact, inputs.working[leg])
    # A robot that lacks a leg rocks, which feels like rough ground, but it is safer low down.
    outputs.caution = roughness * intact
    posture.hold(params, state.posture, inputs, outputs, params.rough_height * outputs.caution)
    ground.sink(params, state, inputs, outputs)
    ground.adapt(params, state, inputs, outputs, tilt)
    pace = balance.keep(params, state, inputs, outputs, tilt) if params.balancing else 1.0
    outputs.pose[0], outputs.pose[1] = state.sway[0], state.sway[1]
    return pace


@jitable
def move_body(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Register touchdowns and lift-offs, pull, and iterate the network."""
    net, steer = state.network, state.steering
    posture.sit_or_stand(params, state.posture, inputs, steer.velocity)
    command = ZERO if state.posture.busy else vec(inputs.cmd_vel)
    steering.follow(params.steering, steer, command, outputs)
    swayed = vec(state.sway)
    pace = _carry_trunk(params, state, inputs, outputs)
    for i in range(6):
        pace = min(pace, inputs.pace[i])
        if not inputs.stance[i]:
            net.grounded[i] = False
        elif not net.grounded[i]:
            network.put_down(net, i, sub(inputs.foothold[i], params.mounts[i]))
    pace = outputs.pace = state.pace = approach(state.pace, pace, params.pace_change)

    stuck = pace < 0.1 and norm(steer.velocity) > 0.0
    state.stuck_time = state.stuck_time + params.dt if stuck else 0.0
    outputs.stalled = state.stuck_time > _STALL_TIME

    x, y, yaw = scale(steer.velocity, pace)
    if not params.jointed:
        steered = steering.hold_heading(params.steering, steer, inputs.orientation, yaw)
        yaw += pace * (steered - yaw)
        expected = add((x, y, 0.0), scale(sub(state.sway, swayed), 1.0 / params.dt))
        correction = steering.hold_course(params.steering, steer, inputs.odometry, expected)
        x, y = x + pace * correction[0], y + pace * correction[1]
    interval = params.dt / ITERATIONS
    turn = (0.0, 0.0, yaw * interval)
    for _ in range(ITERATIONS):
        if params.jointed:
            network.pull_by_head(net, x * params.pull_per_speed)
        else:
            network.pull_rigidly(net, params.mounts, (x * interval, y * interval, 0.0), turn)
        network.iterate(net, params.jointed)
        network.turn_ground(net, turn)
    for i in range(6):
        store(outputs.stance_target[i], add(params.mounts[i], net.leg[i]))


class BodyParams(steering.SteeringParams, StanceParams):
    trunk: Literal["rigid", "jointed"] = "rigid"
    """`rigid` pulls on all legs at once and tracks any velocity. `jointed` is the published
    chain of three segments pulled by the head. It only goes forward, and the command sets its
    pull, so it reaches 65 to 85% of the commanded speed."""
    balancing: bool = True
    """Hold back a step that would tip the robot, and sway the trunk until it is safe."""
    levelling: float = Field(1.0, ge=0, le=1)
    """With an IMU, 1 keeps the trunk as level as the legs allow, and 0 parallel to the ground."""


def _per_leg(doc: str, unit: str = "", default: float | None = None) -> Port:
    return Port(LEGS, unit=unit, doc=doc, default=default)


class BodyModel(KernelModule):
    """The MMC body model of a hexapod. It gives each leg in stance its next foot position."""

    Params = BodyParams
    robot: Robot
    kernel = staticmethod(move_body)

    def declare(self) -> None:
        require_hexapod(self.robot)
        self.input_ports = {
            **steering.INPUTS,
            "posture": posture_port("The wanted height and tilt.", default=0),
            "sit": Port(doc="1 to sit down, 0 to stand up.", default=0),
            "foothold": Port(LEGS, XYZ, unit="m", doc="The feet, at their nominal height."),
            "stance": _per_leg("1 for a leg in stance."),
            "bearing": _per_leg("1 for a firm foothold, less for a doubtful one, 0 for none."),
            "pace": _per_leg("The share of the velocity that each leg can follow."),
            "wish": _per_leg("How urgently each leg wants to lift off."),
            "ground": _per_leg("Each leg's ground, above its nominal stance.", "m"),
            "sag": _per_leg("How far each foot is above that, by its springs.", "m"),
            "load": _per_leg("The load on each foot in stance.", "N"),
            "roughness": _per_leg("How uneven each leg has found the ground."),
            "working": _per_leg("0 for a lost leg."),
        }
        self.output_ports = {
            **steering.OUTPUTS,
            "pace": Port(doc="The share of `velocity` that all legs can follow.", default=1),
            "stance_target": Port(
                LEGS, XYZ, unit="m", doc="The feet, in the gait frame.", default=self._feet()
            ),
            "pose": Port(posture.POSE, unit="m, rad", doc="The trunk in the gait frame."),
            "plane": _per_leg("The plane through all legs' ground, at each leg.", "m"),
            "rise": _per_leg("How far each leg's ground moves up on this tick.", "m"),
            "sinking": _per_leg("How far the trunk has sunk on the springs, at each leg.", "m"),
            "may_lift": _per_leg("1 for a leg that the robot can do without.", default=1),
            "toppling": Port(doc="1 while the feet that bear weight cannot hold the robot up."),
            "caution": Port(doc="From 0 on flat ground to 1 on rough."),
            "spread": Port(doc="1 while the feet belong in the wide stance for sitting."),
            "lowered": Port(doc="From 0 when standing to 1 when seated."),
            "stalled": Port(
                doc="1 while the legs have long kept the trunk from following the command.",
                notice=f"the robot has not got on for {_STALL_TIME:g} s",
            ),
            "posture_limited": Port(
                doc="1 while the commanded posture is out of range.",
                notice="the commanded height or tilt is beyond the robot's range, and was limited",
            ),
        }

    def _feet(self) -> Floats:
        legs = [self.robot.legs[name] for name in LEGS]
        return np.array([leg.foot(self.robot.posture[self.robot.indices(leg)]) for leg in legs])

    def _mounts(self) -> Floats:
        return np.array([self.robot.legs[name].mount for name in LEGS])

    def constants(self) -> Values:
        params, robot = self.params, self.robot
        jointed = params.trunk == "jointed"
        forward_only = dict.fromkeys(("backward", "sideways", "yaw") if jointed else (), 0.0)
        step, feet = step_of(robot, params), stances(robot, params)
        offsets = (feet - feet.mean(axis=0))[:, :2]
        half_length, half_width = np.abs(offsets).max(axis=0)
        return {
            "dt": self.dt,
            "steering": steering.constants(params, robot, self.dt, **forward_only),
            "mounts": self._mounts(),
            "jointed": jointed,
            # The published pull acts per iteration, at 100 ticks a second.
            "pull_per_speed": PULL_PER_SPEED * self.dt / 0.01,
            "plane_rows": np.column_stack([offsets, np.ones(6)]),
            "least_spread": 0.1 * half_width,
            "levelling": params.levelling,
            "max_slopes": 0.6 * step.lift / np.array([half_length, half_width]),
            "max_posture": 0.6 * step.lift / np.array([1, half_width, half_length]),
            "rough_height": 0.4 * step.lift,
            "seat_drop": robot.profile.seat.drop,
            "pace_change": self.dt / _PACE_TIME,
            "balancing": params.balancing,
            **balance.constants(robot, step, feet),
        }

    def initial_state(self, seed: int) -> Values:
        return {
            "network": network.initial_network(self._mounts(), self._feet()),
            "steering": steering.initial_state(),
            "posture": posture.initial_posture(),
            "pace": 1.0,
            "waited": 0.0,
            "stuck_time": 0.0,
            "sway": np.zeros(3),
            "rows": np.zeros((6, 3)),
        }
