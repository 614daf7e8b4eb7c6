"""The topics of a run. The ROS host publishes them, and the bag records them."""

from collections.abc import Mapping
from typing import Any

from neuromotor.core.port import XYZ, XYZW
from neuromotor.core.trace import Signal
from neuromotor.messages.cdr import Template, columns
from neuromotor.robots.robot import Robot

BODY, SAFETY, COMMAND = ALWAYS_PRESENT = ("body", "safety", "command")
"""The modules that every experiment has. They share a process."""
ODOMETRY = "odometry"
"""The module whose outputs are the `odom` topic, if there is one."""
JOINT_STATE = "sensor_msgs/msg/JointState"
WORLD_FRAME = "world"
CMD_VEL = "cmd_vel"
ROBOT_DESCRIPTION = "robot_description"


def outputs_topic(module: str) -> str:
    return f"{module}/outputs"


def signals_of(module: str, signals: Mapping[str, Signal]) -> dict[str, Signal]:
    """Return a module's outputs by port name."""
    parts = {name: name.partition(".") for name in signals}
    return {port: signals[name] for name, (owner, _, port) in parts.items() if owner == module}


def module_outputs(module: str, signals: Mapping[str, Signal], epoch: str = "") -> Template:
    """Return the one message that carries all of a module's outputs.

    JointState is the standard type that pairs a stamp with named numbers. Its `frame_id` holds
    the `epoch`, which tells one run's messages from another's.
    """
    own = signals_of(module, signals)
    spans = [signal.span for signal in own.values()] or [slice(0, 0)]
    values = {
        "header": {"frame_id": epoch},
        "name": [label for port, signal in own.items() for label in signal.port.labels(port)],
        "position": columns(slice(spans[0].start, spans[-1].stop)),
    }
    return Template(JOINT_STATE, values)


def robot_topics(robot: Robot, signals: Mapping[str, Signal]) -> dict[str, Template]:
    """Return the standard topics that go out on every tick."""

    def array(name: str) -> Any:
        return columns(signals[name].span)

    def vector(name: str) -> dict[str, float]:
        return dict(zip(XYZW if len(array(name)) == 4 else XYZ, array(name), strict=True))

    trunk = robot.description.root
    orientation, turning = vector("body.orientation"), vector("body.angular_velocity")
    joint_states = {
        "name": robot.joint_names,
        **{field: array(f"body.joint_{field}") for field in ("position", "velocity", "effort")},
    }
    joint_commands = {"name": robot.joint_names, "position": array("safety.joint_command")}
    imu = {
        "header": {"frame_id": trunk},
        "orientation": orientation,
        "angular_velocity": turning,
        "linear_acceleration": vector("body.linear_acceleration"),
    }

    def odometry(frame: str, position: str, attitude: str, linear: str, angular: str) -> Template:
        values = {
            "header": {"frame_id": frame},
            "child_frame_id": trunk,
            "pose": {"pose": {"position": vector(position), "orientation": vector(attitude)}},
            "twist": {"twist": {"linear": vector(linear), "angular": vector(angular)}},
        }
        return Template("nav_msgs/msg/Odometry", values)

    truth = ("true_position", "orientation", "true_velocity", "angular_velocity")
    templates = {
        "/clock": Template("rosgraph_msgs/msg/Clock", {}),
        "joint_states": Template(JOINT_STATE, joint_states),
        "joint_commands": Template(JOINT_STATE, joint_commands),
        "imu": Template("sensor_msgs/msg/Imu", imu),
        "ground_truth/odom": odometry(WORLD_FRAME, *(f"{BODY}.{port}" for port in truth)),
    }
    estimates = [f"{ODOMETRY}.{port.removeprefix('true_')}" for port in truth]
    if signals.keys() >= set(estimates):
        templates["odom"] = odometry("odom", *estimates)
    return templates


def latched_command(signals: Mapping[str, Signal]) -> Template:
    """Return `cmd_vel` as the graph saw it."""
    x, y, yaw = columns(signals["command.cmd_vel"].span)
    return Template("geometry_msgs/msg/Twist", {"linear": {"x": x, "y": y}, "angular": {"z": yaw}})


def robot_description(robot: Robot) -> Template:
    return Template("std_msgs/msg/String", {"data": robot.description.urdf})
