"""The interface that every body has."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from neuromotor.bodies.scene import BodyParams, Scene
from neuromotor.bodies.vision import RaySensor, Scenery
from neuromotor.bodies.world import World
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.module import Module
from neuromotor.core.port import XYZ, XYZW, Floats, Port
from neuromotor.robots.robot import Robot


class Body(Module):
    """What a graph senses and moves: a simulated robot with position-commanded drives.

    The first step after a reset only senses, so that tick k shows the world at time k·dt. Each
    later step first turns the motors to `joint_command`, at constant speed over the tick.
    Holding a command is therefore the safe way to stop.
    """

    Params = BodyParams
    robot: Robot
    absent = {
        "image": "Fit a camera: add 'sensors: {camera: {}}'.",
        "ranges": "Fit a range sensor: add 'sensors: {scan: {}}'.",
    }

    def __init__(self, params: Any = None, *, dt: float = 0.01, robot: Robot, world: World) -> None:
        self.world = world
        super().__init__(params, dt=dt, robot=robot)

    def declare(self) -> None:
        self.substeps = round(self.dt / self.params.physics_step)
        if abs(self.substeps * self.params.physics_step - self.dt) > 1e-9:
            raise ConfigError(
                f"the tick ({self.dt} s) must be a multiple of physics_step "
                f"({self.params.physics_step} s)."
            )
        joints, angles = self.robot.joint_names, self.robot.angle_port
        self.input_ports = {"joint_command": angles("Motor angles.", at_posture=True)}
        ports = {
            "motor_position": angles("Angles on the motors' side of the springs.", at_posture=True),
            "joint_position": angles("Angles on the links' side of the springs.", at_posture=True),
            "joint_velocity": Port(joints, unit="rad/s", doc="On the links' side."),
            "joint_effort": Port(joints, unit="N·m", doc="The drives' torque on the links."),
            "drive_fault": Port(joints, doc="1 for a drive that has failed and gives no torque."),
            "foot_load": Port(list(self.robot.legs), unit="N", doc="The ground's normal force."),
            "orientation": Port(XYZW, doc="IMU: the trunk in the world.", default=(0, 0, 0, 1)),
            "angular_velocity": Port(XYZ, unit="rad/s", doc="IMU, in the trunk's frame."),
            "linear_acceleration": Port(XYZ, unit="m/s²", doc="IMU; +9.81 upward at rest."),
            "true_position": Port(XYZ, unit="m", doc="The trunk in the world.", truth=True),
            "true_velocity": Port(XYZ, unit="m/s", doc="In the trunk's frame.", truth=True),
            "trunk_contact": Port(doc="Above 0 while the trunk touches anything.", truth=True),
        }
        if scan := self.robot.sensors.scan:
            doc = "The range sensor's, from right to left; infinite where it meets nothing."
            ports["ranges"] = Port(scan.count, unit="m", doc=doc)
        if self.robot.sensors.camera:
            ports["image"] = self.robot.image_port("The camera's.")
        self.output_ports = ports

    def _period(self, port: str) -> int:
        sensor = {"ranges": self.robot.sensors.scan, "image": self.robot.sensors.camera}.get(port)
        return sensor.every(self.dt) if sensor else 1

    @cached_property
    def _ray_sensors(self) -> list[tuple[str, int, Callable[[Any], None]]]:
        """Each one's port, the ticks between its readings, and what writes them."""
        camera, scan = self.robot.sensors.camera, self.robot.sensors.scan
        if not (camera or scan):
            return []
        scenery, readers = Scenery(self.world), dict[str, Callable[[Any], None]]()
        if scan:
            readers["ranges"] = RaySensor(self.scene, scenery, scan).measure
        if camera:
            readers["image"] = RaySensor(self.scene, scenery, camera).photograph
        return [(port, self._period(port), read) for port, read in readers.items()]

    @cached_property
    def scene(self) -> Scene:
        """The robot in its world, in the pose that was last sensed."""
        return Scene(self.robot, self.world, self.params)

    def preflight(self) -> None:
        """Raise what would keep the simulator from starting, without starting it."""
        self.scene.stand()
        self._look()

    def clone(self) -> Any:
        return type(self)(self.params, dt=self.dt, robot=self.robot, world=self.world)

    def reset(self, seed: int) -> None:
        self._ticks = -1
        self._faults = np.zeros(len(self.robot.joints))
        self._push: Floats = np.zeros(3)
        self._push_ticks = 0
        self._restart()
        self._look()

    def push(self, force: Sequence[float], seconds: float) -> None:
        """Push the trunk's centre of mass from the next tick on, in N in the world's frame."""
        self._push, self._push_ticks = np.array(force, float), max(round(seconds / self.dt), 1)
        self._disturb()

    def disable_leg(self, name: str) -> None:
        """Let a leg's drives fail. It then hangs limp and drags, and the drives report it."""
        if name not in self.robot.legs:
            raise ConfigError(f"the robot has no leg '{name}'. {suggest(name, self.robot.legs)}")
        self._faults[self.robot.indices(self.robot.legs[name])] = 1
        self._disturb()

    def step(self) -> None:
        self._ticks += 1
        if self._ticks:
            self._advance()
            self._push_ticks -= 1
            if self._push_ticks == 0:
                self._push = np.zeros(3)
                self._disturb()
        self._sense()
        self._look(self._ticks)

    def _look(self, tick: int = 0) -> None:
        for port, every, read in self._ray_sensors:
            if tick % every == 0:
                read(getattr(self.outputs, port))

    @abstractmethod
    def _restart(self) -> None:
        """Put the robot in its standing pose, at rest."""

    @abstractmethod
    def _disturb(self) -> None:
        """Apply `_push` and `_faults`, which have changed. A failed drive keeps its damper."""

    @abstractmethod
    def _advance(self) -> None:
        """Simulate one tick, while the motors turn to the command."""

    @abstractmethod
    def _sense(self) -> None:
        """Write the outputs but `ranges` and `image`, and put `scene` in the same pose."""
