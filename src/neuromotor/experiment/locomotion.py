"""The module type `locomotion`: whatever makes this robot follow a `cmd_vel`, already wired."""

from neuromotor.control.odometry import LegOdometry
from neuromotor.control.quadruped.group import Quadruped
from neuromotor.control.walknet.group import Walknet
from neuromotor.control.wheels import WheelOdometry, Wheels
from neuromotor.core.graph import Graph
from neuromotor.core.module import Connection, Group
from neuromotor.messages.topics import BODY, ODOMETRY, SAFETY
from neuromotor.robots.robot import Robot

TYPE = "locomotion"


def controller(robot: Robot) -> type[Group]:
    return {0: Wheels, 4: Quadruped}.get(len(robot.legs), Walknet)


def wire(graph: Graph, name: str, robot: Robot) -> None:
    """Add the module `odometry`, and connect it and the controller `name` with the body."""
    body = graph.modules[BODY]
    odometry = (LegOdometry if robot.legs else WheelOdometry)(dt=body.dt, robot=robot)
    graph.add(ODOMETRY, odometry)
    users = {ODOMETRY: odometry.input_ports, name: controller(robot).exposed}
    for user, ports in users.items():
        for port in (port for port in ports if port in body.output_ports):
            graph.connect(Connection(f"{BODY}.{port}", f"{user}.{port}"))
    if robot.legs:
        # With the delay here, what steers the robot can read the odometry without one.
        graph.connect(Connection(f"{name}.stance", f"{ODOMETRY}.stance", delayed=True))
        graph.connect(Connection(f"{ODOMETRY}.velocity", f"{name}.odometry"))
        graph.connect(Connection(f"{name}.joint_command", f"{SAFETY}.joint_command"))
