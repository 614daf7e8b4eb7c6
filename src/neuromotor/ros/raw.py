"""Subscriptions that the tick takes from itself. This is the one file that uses `rclpy.impl`.

An executor spends more on one message than a tick may. These subscriptions are unknown to
their node's executor, which is left to answer parameter services.
"""

from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation as impl
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.type_support import check_is_valid_msg_type


class Inbox:
    """One subscription, with a wait set of its own."""

    def __init__(self, node: Node, message_type: Any, topic: str, qos: QoSProfile) -> None:
        check_is_valid_msg_type(message_type)
        self._type = message_type
        self._handle = impl.Subscription(node.handle, message_type, topic, qos.get_c_qos_profile())
        self._wait_set = impl.WaitSet(1, 0, 0, 0, 0, 0, node.context.handle)

    def take(self, raw: bool = True) -> Any:
        """Return the oldest message, as CDR bytes if `raw`, or None."""
        taken = self._handle.take_message(self._type, raw)
        return taken and taken[0]

    def wait(self, nanoseconds: int) -> None:
        """Return when there is a message, or after this long."""
        self._wait_set.clear_entities()
        self._wait_set.add_subscription(self._handle)
        self._wait_set.wait(nanoseconds)

    def has_publisher(self) -> bool:
        return bool(self._handle.get_publisher_count())

    def close(self) -> None:
        self._wait_set.destroy_when_not_in_use()
        self._handle.destroy_when_not_in_use()
