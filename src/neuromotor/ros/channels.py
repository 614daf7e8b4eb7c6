"""The two ends of a topic that carries part of a graph's outputs."""

import importlib
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile

from neuromotor.core.engine import Engine
from neuromotor.core.errors import RunError
from neuromotor.core.stop import Stop
from neuromotor.messages.cdr import NANO, PREFIX, Template
from neuromotor.ros.raw import Inbox

_POLL_NANOSECONDS = 50_000_000
"""How long a wait lasts before the request to stop is looked at."""


def message_class(type_name: str) -> Any:
    package, _, name = type_name.rpartition("/")
    return getattr(importlib.import_module(package.replace("/", ".")), name)


class _End:
    """A message buffer, of which one stretch of words mirrors the engine's outputs."""

    def __init__(self, template: Template, engine: Engine, tick: float, every: int) -> None:
        self._buffer = bytearray(template.data)
        self._message = np.frombuffer(self._buffer, np.uint8)[None]
        slots = template.slots(self._message)
        self._stamp, self._words = slots.stamps[0].data, slots.words[0]
        self._template, self._engine, self._every = template, engine, every
        self._tick_nanoseconds = round(tick * NANO)

    def _set_stamp(self, tick: int) -> None:
        self._stamp[0], self._stamp[1] = divmod(tick * self._tick_nanoseconds, NANO)


class Sender(_End):
    """A stage that publishes, on the ticks when its module is due."""

    def __init__(self, node: Node, topic: str, qos: QoSProfile | int, *end: Any) -> None:
        super().__init__(*end)
        publisher = node.create_publisher(message_class(self._template.type_name), topic, qos)
        self._publish = publisher.publish

    def __call__(self) -> None:
        tick, template = self._engine.tick, self._template
        if tick % self._every == 0:
            self._set_stamp(tick)
            self._words[template.words] = self._engine.outputs[template.columns]
            self._publish(bytes(self._buffer))


class ArraySender(Sender):
    """The same for an image or a scan."""

    def __call__(self) -> None:
        if self._engine.tick % self._every == 0:
            self._template.write(self._message, self._engine.outputs[None])
            super().__call__()


class Receiver(_End):
    """A stage that waits for a module's outputs of this tick, if it is due, and stores them."""

    def __init__(self, node: Node, topic: str, qos: QoSProfile, stop: Stop, *end: Any) -> None:
        super().__init__(*end)
        self.inbox = Inbox(node, message_class(self._template.type_name), topic, qos)
        self._topic, self._stop = topic, stop
        words, columns = self._template.words, self._template.columns
        self._head_size = PREFIX + 8 * int(words[0]) if len(words) else len(self._buffer)
        self._epoch = slice(PREFIX + 8, self._buffer.index(0, PREFIX + 12))
        self._outputs = self._engine.outputs[columns[0] if len(words) else 0 :][: len(words)].data
        self._early: bytes | None = None

    def _await(self, tick: int) -> bytes:
        self._set_stamp(tick)
        head = self._buffer[: self._epoch.stop]
        while True:
            message: bytes | None = self.inbox.take()
            if message is None:
                self._stop.check()
                self.inbox.wait(_POLL_NANOSECONDS)
            elif message.startswith(head[PREFIX:], PREFIX):
                return message
            elif message[self._epoch] == head[self._epoch]:
                raise RunError(f"{self._topic} is out of step at tick {tick}: a message was lost.")

    def await_next(self) -> None:
        """Wait for the next tick's message, and keep it until that tick."""
        self._early = self._await(self._engine.tick + 1)

    def __call__(self) -> None:
        tick = self._engine.tick
        if tick % self._every == 0:
            message, self._early = self._early or self._await(tick), None
            numbers = memoryview(message)[self._head_size :][: self._outputs.nbytes]
            self._outputs[:] = numbers.cast("d")


class ImageReceiver(Receiver):
    """The same for one image."""

    def __call__(self) -> None:
        if self._engine.tick % self._every == 0:
            message = np.frombuffer(self._await(self._engine.tick), np.uint8)
            self._template.read(message[None], self._engine.outputs[None])
