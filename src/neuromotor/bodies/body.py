"""The interface that every body has."""

from abc import abstractmethod
from typing import Any

from neuromotor.bodies.world import World
from neuromotor.core.module import Module
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import XYZ, XYZW, Port
from neuromotor.robots.robot import Robot


class Placement(Parameters):
    position: tuple[float, float] = (0.0, 0.0)
    """Where the robot starts, in m. It is set down on whatever is there."""
    heading: float = 0.0
    """Which way it faces at the start, in rad from the world's x axis."""


class Body(Module):
    """What a graph senses and moves.

    The first step after a reset only senses, so that tick k shows the world at time k·dt.
    """

    robot: Robot
    absent = {
        "image": "Fit a camera: add 'sensors: {camera: {}}'.",
        "ranges": "Fit a range sensor: add 'sensors: {scan: {}}'.",
        "light": "Fit a light sensor: add 'sensors: {light: {}}'.",
        "contact": "Fit a bumper: add 'sensors: {contact: {}}'.",
        "reward": "Make the lamps targets: add 'sensors: {reward: {}}'.",
        "restarted": "Only sim planar can restart a robot, by body.trials.",
    }

    def __init__(self, params: Any = None, *, dt: float = 0.01, robot: Robot, world: World) -> None:
        self.world = world
        super().__init__(params, dt=dt, robot=robot)

    def _trunk_ports(self) -> dict[str, Port]:
        """Return the IMU's ports, the ground truth's, and those of the fitted sensors."""
        ports = {
            "orientation": Port(XYZW, doc="IMU: the trunk in the world.", default=(0, 0, 0, 1)),
            "angular_velocity": Port(XYZ, unit="rad/s", doc="IMU, in the trunk's frame."),
            "linear_acceleration": Port(XYZ, unit="m/s²", doc="IMU; +9.81 upward at rest."),
            "true_position": Port(XYZ, unit="m", doc="The trunk in the world.", truth=True),
            "true_velocity": Port(XYZ, unit="m/s", doc="In the trunk's frame.", truth=True),
            "trunk_contact": Port(doc="Above 0 while the trunk touches anything.", truth=True),
        }
        sensors = self.robot.sensors
        if sensors.light:
            doc = "The nearest lamp's: from 1 at the lamp to 0 out of range, and rad to the left."
            ports["light"] = Port(("level", "bearing"), doc=doc)
        if sensors.contact:
            ports["contact"] = Port(("left", "right"), doc="1 while that side's bumper touches.")
        if sensors.reward:
            ports["reward"] = Port(doc="1 on the tick on which a lamp is reached.", pulse=True)
            doc = "The number of the lamp that was reached last, or −1."
            ports["true_target"] = Port(doc=doc, default=-1, truth=True)
        if sensors.scan:
            doc = "The range sensor's, from right to left; infinite where it meets nothing."
            ports["ranges"] = Port(sensors.scan.count, unit="m", doc=doc)
        if sensors.camera:
            ports["image"] = self.robot.image_port("The camera's.")
        return ports

    def _period(self, port: str) -> int:
        sensor = {"ranges": self.robot.sensors.scan, "image": self.robot.sensors.camera}.get(port)
        return sensor.every(self.dt) if sensor else 1

    def clone(self) -> Any:
        return type(self)(self.params, dt=self.dt, robot=self.robot, world=self.world)

    @abstractmethod
    def preflight(self) -> None:
        """Raise what would keep the simulator from starting, without starting it."""
