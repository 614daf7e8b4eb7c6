"""The topics of a run. The ROS host publishes them, and the bag records them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from neuromotor.core.errors import ConfigError
from neuromotor.core.port import XYZ, XYZW
from neuromotor.core.trace import Signal
from neuromotor.messages.cdr import ArrayTemplate, Template, columns
from neuromotor.robots.robot import Robot

BODY, SAFETY, COMMAND = ALWAYS_PRESENT = ("body", "safety", "command")
"""The modules that every experiment has. They share a process."""
ODOMETRY = "odometry"
"""The module whose outputs are the `odom` topic, if there is one."""
JOINT_STATE = "sensor_msgs/msg/JointState"
WORLD_FRAME = "world"
CMD_VEL = "cmd_vel"
ROBOT_DESCRIPTION = "robot_description"
_IMAGE, _CALIBRATION, _TRUTH = "camera/image_raw", "camera/camera_info", "ground_truth/odom"
CLOCK = "/clock"
_CAMERA: dict[str, Any] = {"header": {"frame_id": "camera_optical_frame"}}


def outputs_topic(module: str) -> str:
    return f"{module}/outputs"


def signals_of(module: str, signals: Mapping[str, Signal]) -> dict[str, Signal]:
    """Return a module's outputs by port name."""
    parts = {name: name.partition(".") for name in signals}
    return {port: signals[name] for name, (owner, _, port) in parts.items() if owner == module}


def module_outputs(module: str, signals: Mapping[str, Signal], epoch: str = "") -> Template:
    """Return the one message that carries all of a module's outputs but its images.

    JointState is the standard type that pairs a stamp with named numbers. Its `frame_id` holds
    the `epoch`, which tells one run's messages from another's.
    """
    own = {port: s for port, s in signals_of(module, signals).items() if not s.is_image}
    spans = [signal.span for signal in own.values()] or [slice(0, 0)]
    values = {
        "header": {"frame_id": epoch},
        "name": [label for port, signal in own.items() for label in signal.port.labels(port)],
        "position": columns(slice(spans[0].start, spans[-1].stop)),
    }
    return Template(JOINT_STATE, values)


def image_topic(name: str) -> str:
    """Return the topic of the image 'module.port'."""
    if name == f"{BODY}.image":
        return _IMAGE
    topic = name.replace(".", "/")
    if topic in (_IMAGE, _CALIBRATION, _TRUTH) or topic.endswith("/outputs"):
        raise ConfigError(f"the image {name} would take the topic {topic}. Rename it.")
    return topic


def image(signal: Signal) -> ArrayTemplate:
    height, width, _ = signal.port.shape
    values = {"height": height, "width": width, "encoding": "rgb8", "step": 3 * width}
    return ArrayTemplate("sensor_msgs/msg/Image", values | _CAMERA, signal, ("data", np.uint8))


def sensor_topics(robot: Robot, signals: Mapping[str, Signal], dt: float) -> dict[str, Template]:
    """Return the scan and the camera's calibration, which go out with each reading."""
    templates: dict[str, Template] = {}
    values: dict[str, Any]
    if camera := robot.sensors.camera:
        focal, middle = camera.focal_length, ((camera.width - 1) / 2, (camera.height - 1) / 2)
        k = np.array([[focal, 0, middle[0]], [0, focal, middle[1]], [0, 0, 1]])
        values = {"height": camera.height, "width": camera.width, "distortion_model": "plumb_bob"}
        values |= {"d": np.zeros(5), "k": k.ravel(), "r": np.eye(3).ravel()}
        values |= {"p": (k @ np.eye(3, 4)).ravel(), **_CAMERA}
        every = signals[f"{BODY}.image"].every
        templates[_CALIBRATION] = Template("sensor_msgs/msg/CameraInfo", values, every)
    if scan := robot.sensors.scan:
        angles, signal = scan.angles(), signals[f"{BODY}.ranges"]
        values = {
            "header": {"frame_id": "scan_frame"},
            "angle_min": angles[0],
            "angle_max": angles[-1],
            "angle_increment": np.ptp(angles) / max(scan.count - 1, 1),
            "scan_time": signal.every * dt,
            "range_max": scan.max_range,
        }
        # The count of its intensities, which is 0, follows the ranges.
        kind, ranges = "sensor_msgs/msg/LaserScan", ("ranges", np.float32)
        templates["scan"] = ArrayTemplate(kind, values, signal, ranges, after=4)
    return templates


def robot_topics(robot: Robot, signals: Mapping[str, Signal]) -> dict[str, Template]:
    """Return the standard topics that go out on every tick."""

    def array(name: str) -> Any:
        return columns(signals[name].span)

    def vector(name: str) -> dict[str, float]:
        return dict(zip(XYZW if len(array(name)) == 4 else XYZ, array(name), strict=True))

    trunk = robot.description.root
    orientation, turning = vector("body.orientation"), vector("body.angular_velocity")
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
        CLOCK: Template("rosgraph_msgs/msg/Clock", {}),
        "imu": Template("sensor_msgs/msg/Imu", imu),
        _TRUTH: odometry(WORLD_FRAME, *(f"{BODY}.{port}" for port in truth)),
    }
    if names := robot.joint_names:
        sensed = {key: array(f"body.joint_{key}") for key in ("position", "velocity", "effort")}
        sent = {"position": array("safety.joint_command")}
        for topic, values in {"joint_states": sensed, "joint_commands": sent}.items():
            templates[topic] = Template(JOINT_STATE, {"name": names, **values})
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
