"""Obeys the command topics, and stops when `cmd_vel` falls silent."""

import logging
import math

import numpy as np
from geometry_msgs.msg import Pose, Twist, TwistStamped, Vector3
from numpy.typing import ArrayLike
from rclpy.node import Node
from std_msgs.msg import Bool, String

from neuromotor.control.command import GAITS, Command
from neuromotor.messages.topics import CMD_VEL
from neuromotor.robots.vectors import attitude
from neuromotor.ros.outside import NEWEST, Mismatches
from neuromotor.ros.raw import Inbox

logger = logging.getLogger(__name__)

_STAND = (0.0, 0.0, 0.0)


class Listener:
    """A stage that latches the newest command, before the `command` module runs.

    Args:
        used: The module's outputs that are connected to anything.
    """

    def __init__(self, node: Node, command: Command, used: set[str]) -> None:
        self._command, self._used = command, used
        self._type = TwistStamped if command.params.stamped else Twist
        types = {
            CMD_VEL: self._type,
            "cmd_pose": Pose,
            "sit": Bool,
            "gait": String,
            "gaze": Vector3,
        }
        self.inboxes = [Inbox(node, kind, topic, NEWEST) for topic, kind in types.items()]
        self._patience = math.ceil(command.params.timeout / command.dt - 1e-6)
        self._silent_ticks = 0
        self._warnings: set[str] = set()
        command.latch("cmd_vel", _STAND)
        Mismatches(node, CMD_VEL, self._type, "The parameter command.stamped chooses.")

    def __call__(self) -> None:
        message, pose, sit, gait, gaze = (inbox.take(raw=False) for inbox in self.inboxes)
        if gait is not None and gait.data in GAITS:
            self._obey("gait", gait.data)
        elif gait is not None:
            self._warn(f"There is no gait {gait.data!r:.40}. The gaits are {', '.join(GAITS)}.")
        if gaze is not None:
            self._obey("gaze", np.nan_to_num((gaze.z, gaze.y), posinf=0, neginf=0))
        if sit is not None:
            self._obey("sit", sit.data)
        if pose is not None:
            turn = pose.orientation
            roll, pitch, _ = attitude(np.array([turn.x, turn.y, turn.z, turn.w]))
            self._obey("posture", np.nan_to_num((pose.position.z, roll, pitch), posinf=0, neginf=0))
        if message is None:
            self._silent_ticks += 1
            if self._silent_ticks == self._patience:
                self._command.latch("cmd_vel", _STAND)
            return
        self._silent_ticks = 0
        twist = message.twist if self._type is TwistStamped else message
        cmd_vel = (twist.linear.x, twist.linear.y, twist.angular.z)
        if not all(map(math.isfinite, cmd_vel)):
            self._warn("A cmd_vel held NaN or infinity, and was taken as a stop.")
            cmd_vel = _STAND
        self._command.latch("cmd_vel", cmd_vel)

    def _obey(self, port: str, value: ArrayLike) -> None:
        if port in self._used:
            self._command.latch(port, value)
        else:
            self._warn(f"A {port} command has no effect: command.{port} is connected to nothing.")

    def _warn(self, text: str) -> None:
        if text not in self._warnings:
            self._warnings.add(text)
            logger.warning(text)
