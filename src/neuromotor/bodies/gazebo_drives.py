"""The two ways to drive a robot's joints in Gazebo."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from neuromotor.bodies.gazebo_server import geometry_types
from neuromotor.core.port import Floats
from neuromotor.robots.robot import Robot

_CREEP = 0.1
"""A failed velocity drive resists as its damper would at this speed, in rad/s."""


class Drives(ABC):
    """Turns the motors from one tick's angles to the next, over some physics steps."""

    def __init__(self, robot: Robot, angles: list[float], step: float, substeps: int) -> None:
        self._robot, self._drives = robot, robot.profile.drives
        self._angles, self._step, self._dt = angles, step, step * substeps
        self.fail(np.zeros(len(angles)))

    def attach(self, joints: Sequence[Any], ecm: Any) -> None:
        """Take Gazebo's joints, before the first physics step."""
        self._joints, self._getters = joints, [joint.position for joint in joints]
        for joint, angle in zip(joints, self._angles, strict=True):
            joint.enable_position_check(ecm, True)
            joint.reset_position(ecm, [angle])

    def fail(self, faults: Floats) -> None:
        """Let the drives with a 1 go limp."""
        self._working = 1 - faults

    @abstractmethod
    def plan(self, start: Floats, end: Floats) -> None:
        """Prepare a tick in which the motors turn between these angles."""

    @abstractmethod
    def apply(self, ecm: Any, first: bool) -> None:
        """Act on the joints before a physics step. Before the very first, they cannot be read."""

    @abstractmethod
    def read(self, ecm: Any) -> tuple[list[float], list[float]]:
        """Return the joints' angles and velocities at the end of a tick."""

    def _positions(self, ecm: Any) -> list[float]:
        return [position(ecm)[0] for position in self._getters]


class TorqueDrives(Drives):
    """Applies τ = k·(θ − q) + c·(θ̇ − q̇), for a motor at θ.

    SDF's own joint springs would save that work, but DART makes them about 9% too soft under load.
    """

    def __init__(self, robot: Robot, angles: list[float], step: float, substeps: int) -> None:
        super().__init__(robot, angles, step, substeps)
        # On each physics step, k·θ + c·θ̇ is a weighted sum of the tick's first and last angles.
        drives = self._drives
        late = drives.stiffness * np.arange(substeps) / substeps + drives.damping / self._dt
        self._weights = np.column_stack([drives.stiffness - late, late])
        self._max_efforts = robot.limits("effort").tolist()
        self.torques = [0.0] * len(angles)
        self.plan(robot.posture, robot.posture)

    def attach(self, joints: Sequence[Any], ecm: Any) -> None:
        super().attach(joints, ecm)
        self._setters = [joint.set_force for joint in joints]

    def fail(self, faults: Floats) -> None:
        super().fail(faults)
        self._stiffnesses = (self._drives.stiffness * self._working).tolist()

    def plan(self, start: Floats, end: Floats) -> None:
        self._pulls = iter((self._weights.dot((start, end)) * self._working).tolist())

    def apply(self, ecm: Any, first: bool) -> None:
        before = self._angles
        if not first:
            self._angles = self._positions(ecm)
        # DART's new position is the old one plus the new velocity's step, so q̇ needs no call.
        c = self._drives.damping / self._step
        joints = next(self._pulls), self._stiffnesses, self._angles, before, self._max_efforts
        for index, (pull, k, angle, old_angle, limit) in enumerate(zip(*joints, strict=True)):
            torque = pull - k * angle - c * (angle - old_angle)
            torque = limit if torque > limit else -limit if torque < -limit else torque
            self.torques[index] = torque
            self._setters[index](ecm, [torque])

    def read(self, ecm: Any) -> tuple[list[float], list[float]]:
        angles = self._positions(ecm)
        pairs = zip(angles, self._angles, strict=True)
        return angles, [(new - old) / self._step for new, old in pairs]


class VelocityDrives(Drives):
    """Has DART's solver turn each joint to its motor's angle, within the SDF's limits.

    Links of a few grams are unstable under torques, and DART has no armature to calm them. These
    drives do not yield below their torque limit, and Python cannot read their torque.
    """

    def attach(self, joints: Sequence[Any], ecm: Any) -> None:
        super().attach(joints, ecm)
        self._setters = [joint.set_velocity for joint in joints]
        self._speeds = [[0.0]] * len(joints)

    def fail(self, faults: Floats) -> None:
        super().fail(faults)
        self._failing = np.flatnonzero(faults).tolist()

    def plan(self, start: Floats, end: Floats) -> None:
        self._speeds = ((end - self._angles) * self._working / self._dt)[:, None].tolist()

    def apply(self, ecm: Any, first: bool) -> None:
        while self._failing:
            drag = self._drives.damping * _CREEP
            limits = [geometry_types().Vector2d(-drag, drag)]
            self._joints[self._failing.pop()].set_effort_limits(ecm, limits)
        for setter, speed in zip(self._setters, self._speeds, strict=True):
            setter(ecm, speed)

    def read(self, ecm: Any) -> tuple[list[float], list[float]]:
        before, self._angles = self._angles, self._positions(ecm)
        pairs = zip(self._angles, before, strict=True)
        return self._angles, [(new - old) / self._dt for new, old in pairs]
