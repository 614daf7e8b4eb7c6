"""Connects `subscriber` and `publisher` modules with their topics."""

import array
import logging
import numbers
import re
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from neuromotor.control.outside import Publisher, Subscriber, Topic
from neuromotor.core.errors import ConfigError, RunError, suggest
from neuromotor.core.port import Pixels
from neuromotor.ros.channels import message_class
from neuromotor.ros.raw import Inbox

logger = logging.getLogger(__name__)

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""This hears reliable and best-effort publishers alike, and keeps only the newest message."""
_CHANNELS = {
    **{"rgb8": (3, [0, 1, 2]), "bgr8": (3, [2, 1, 0]), "mono8": (1, [0, 0, 0])},
    **{"rgba8": (4, [0, 1, 2]), "bgra8": (4, [2, 1, 0])},
}


def _message_type(params: Topic) -> Any:
    try:
        return message_class(params.type_name)
    except (ImportError, AttributeError):
        raise ConfigError(
            f"there is no message type {params.message}. Check its name, and source its package."
        ) from None


def _steps(field: str) -> list[str | int]:
    return [int(step) if step.isdigit() else step for step in re.findall(r"\w+", field)]


def _follow(value: Any, steps: list[str | int], grow: bool = False) -> Any:
    """Return a part of a message. With `grow`, a list of numbers gets as long as that needs."""
    for step in steps:
        if isinstance(step, int):
            if grow and isinstance(value, array.array):
                value.extend([0] * (step + 1 - len(value)))
            value = value[step]
        elif step not in (known := getattr(value, "get_fields_and_field_types", list[str])()):
            raise ConfigError(f"a {type(value).__name__} has no '{step}'. {suggest(step, known)}")
        else:
            value = getattr(value, step)
    return value


def _number(message: Any, field: str, grow: bool = False) -> Any:
    try:
        value = _follow(message, _steps(field), grow)
    except (IndexError, TypeError):
        raise RunError(f"the {type(message).__name__} has no {field}.") from None
    if not isinstance(value, numbers.Real):
        raise ConfigError(f"{field} is no number. Name one, as in 'linear.x' or 'data[0]'.")
    return value


def _pixels(image: Any, size: tuple[int, int]) -> Pixels:
    if image.encoding not in _CHANNELS:
        raise RunError(f"an image is in {image.encoding!r:.30}. Send {', '.join(_CHANNELS)}.")
    depth, order = _CHANNELS[image.encoding]
    if not 0 < depth * image.width * image.height <= image.step * image.height <= len(image.data):
        raise RunError("an image has fewer bytes than its size needs.")
    across, down = (
        ((np.arange(ours) + 0.5) * theirs / ours).astype(int)
        for ours, theirs in zip(size, (image.width, image.height), strict=True)
    )
    places = image.step * down[:, None, None] + depth * across[:, None] + order
    return np.asarray(np.frombuffer(image.data, np.uint8)[places])


class Mismatches:
    """Says so when a topic's publisher has the wrong type, which ROS passes over in silence."""

    def __init__(self, node: Node, topic: str, kind: Any, hint: str) -> None:
        self._node, self._kind, self._hint = node, kind.__name__, hint
        self._topic, self._told = node.resolve_topic_name(topic), set[str]()
        node.create_timer(1.0, self._check)

    def _check(self) -> None:
        for other in self._node.get_publishers_info_by_topic(self._topic):
            if other.topic_type.rpartition("/")[2] != self._kind:
                if other.topic_type not in self._told:
                    logger.warning(
                        "%s sends %s on %s, but the robot listens for %s. %s",
                        *(other.node_name, other.topic_type, self._topic, self._kind, self._hint),
                    )
                self._told.add(other.topic_type)


class Listening:
    """A stage that hands the newest message to a module, before that runs."""

    def __init__(self, node: Node, module: Subscriber) -> None:
        self._module, params = module, module.params
        kind = _message_type(params)
        for field in () if params.size else params.fields:
            # What lies within a list can only be checked in a message.
            if "[" in field:
                _follow(kind(), _steps(field.partition("[")[0]))
            else:
                _number(kind(), field)
        self.inbox = Inbox(node, kind, params.topic, NEWEST)
        Mismatches(node, params.topic, kind, "The parameter `message` chooses.")

    def __call__(self) -> None:
        if (message := self.inbox.take(raw=False)) is None:
            return
        params = self._module.params
        if params.size:
            self._module.receive(_pixels(message, params.size))
        else:
            self._module.receive(np.squeeze([_number(message, field) for field in params.fields]))


class Sending:
    """A stage that publishes a module's numbers, after that has run."""

    def __init__(self, node: Node, module: Publisher, every: int) -> None:
        self._module, self._every, self._ticks = module, every, 0
        kind = _message_type(module.params)
        self._message, self._places = kind(), []
        for field in module.params.fields:
            old = _number(self._message, field, grow=True)
            *before, last = _steps(field)
            self._places.append((_follow(self._message, before), last, type(old)))
        self._publish = node.create_publisher(kind, module.params.topic, 10).publish

    def __call__(self) -> None:
        tick, self._ticks = self._ticks, self._ticks + 1
        if tick % self._every:
            return
        for (owner, key, kind), value in zip(self._places, self._module.output_array, strict=True):
            try:
                number = kind(round(value) if issubclass(kind, numbers.Integral) else value)
                if isinstance(key, int):
                    owner[key] = number
                else:
                    setattr(owner, key, number)
            except (ValueError, OverflowError, AssertionError):
                topic = self._module.params.topic
                raise RunError(f"{value:g} does not fit the message on {topic}.") from None
        if stamp := getattr(getattr(self._message, "header", None), "stamp", None):
            seconds = tick * self._module.dt / self._every
            stamp.sec, stamp.nanosec = divmod(round(seconds * 1e9), 10**9)
        self._publish(self._message)
