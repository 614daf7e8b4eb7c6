"""Makes an engine's local modules ROS 2 nodes, in lockstep with the other processes.

Every process lays out the whole graph and runs its own share. Each module publishes all its
outputs once per tick, and a process copies those of other processes' modules into the same
places that a single engine would have them. That is why both hosts give the same numbers.

The process with the body leads. It waits for every module, so it can record whole ticks, and
the others wait for the body, so none runs ahead.
"""

import logging
import threading
import time
from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from neuromotor.control.command import Command
from neuromotor.control.outside import Publisher, Subscriber
from neuromotor.core.engine import Engine, Stage
from neuromotor.core.errors import RunError
from neuromotor.core.stop import Stop
from neuromotor.core.trace import Signal
from neuromotor.messages import topics
from neuromotor.messages.topics import BODY
from neuromotor.ros import parameters
from neuromotor.ros.channels import ArraySender, ImageReceiver, Receiver, Sender, message_class
from neuromotor.ros.outside import Listening, Sending
from neuromotor.ros.raw import Inbox
from neuromotor.ros.teleop import Listener

logger = logging.getLogger(__name__)

_OWN_CLOCK = f"{BODY}/clock"
_DISCOVERY_SECONDS = 120.0
_STANDARD_DEPTH = 10


def _kept(depth: int) -> QoSProfile:
    """Reliable, and kept for subscribers that are discovered later."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Host:
    """Replaces an engine's stages by ones that also receive and publish.

    Args:
        epoch: Tells this run's messages from those of any other.
        listen: Whether the `command` module obeys the `cmd_vel` topic.
        clock: Whether the simulated time goes on /clock, or on a topic in the namespace.
    """

    def __init__(
        self, engine: Engine, stop: Stop, *, namespace: str, epoch: str, listen: bool, clock: bool
    ) -> None:
        self._keeps_time = clock
        self._engine, self._stop, self._epoch, self._listen = engine, stop, epoch, listen
        self._tick = engine.graph.modules[BODY].dt
        # A slow module's process may be this many ticks behind with its reading.
        self._qos = _kept(max(engine.graph.every.values()) + 3)
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        self._nodes = {
            name: Node(name, namespace=f"/{namespace}", enable_rosout=False)
            for name in engine.local
        }
        self._receivers: dict[str, Receiver] = {}
        self._inboxes: list[Inbox] = []
        engine.stages = self._plan()
        self._executor = SingleThreadedExecutor()
        for name, node in self._nodes.items():
            parameters.declare(node, engine.graph.modules[name].params)
            self._executor.add_node(node)
        self._services = threading.Thread(target=self._answer, daemon=True)
        self._services.start()

    def _answer(self) -> None:
        with suppress(ExternalShutdownException):
            self._executor.spin()

    def _plan(self) -> list[Stage]:
        engine, local = self._engine, self._engine.local
        leads = BODY in local
        stages = [] if leads else self._receive(BODY, local[0])
        for name in local:
            for link in engine.graph.links:
                if link.target == name and not link.delayed:
                    stages += self._receive(link.source, name)
            stages += [*self._listener(name), *engine.plan([name]), *self._senders(name)]
        if leads:
            for name in engine.order:
                stages += self._receive(name, BODY)
            stages += self._robot_senders()
        else:
            # By the time the body sends again, all delayed inputs are here: one wake-up, not many.
            stages.append(self._receivers[BODY].await_next)
            for link in engine.graph.links:
                if link.target in local:
                    stages += self._receive(link.source, link.target)
        return stages + engine.plan([], end_tick=True)

    def _receive(self, source: str, user: str) -> list[Stage]:
        """Return the stage that brings a module's outputs here, unless they are here by then."""
        if source in self._nodes or source in self._receivers:
            return []
        topic, node = topics.outputs_topic(source), self._nodes[user]
        receiver = Receiver(node, topic, self._qos, self._stop, *self._outputs_of(source))
        new = {source: receiver}
        for name, signal in self._images_of(source).items():
            if BODY in self._nodes or self._is_needed(source, name):
                end = topics.image(signal), self._engine, self._tick, signal.every
                new[name] = ImageReceiver(
                    node, topics.image_topic(name), self._qos, self._stop, *end
                )
        self._receivers |= new
        self._inboxes += [receiver.inbox for receiver in new.values()]
        return list(new.values())

    def _images_of(self, module: str) -> dict[str, Signal]:
        own = topics.signals_of(module, self._engine.signals)
        return {f"{module}.{port}": signal for port, signal in own.items() if signal.is_image}

    def _is_needed(self, module: str, image: str) -> bool:
        return self._engine.graph.is_used(module, image.partition(".")[2], by=self._nodes)

    def _outputs_of(self, name: str) -> tuple[object, ...]:
        template = topics.module_outputs(name, self._engine.signals, self._epoch)
        return template, self._engine, self._tick, self._engine.graph.every[name]

    def _senders(self, module: str) -> list[Stage]:
        node, stages = self._nodes[module], list[Stage]()
        for name, signal in self._images_of(module).items():
            end = topics.image(signal), self._engine, self._tick, signal.every
            stages.append(ArraySender(node, topics.image_topic(name), self._qos, *end))
        if isinstance(own := self._engine.graph.modules[module], Publisher):
            stages.append(Sending(node, own, self._engine.graph.every[module]))
        topic = topics.outputs_topic(module)
        return [*stages, Sender(node, topic, self._qos, *self._outputs_of(module))]

    def _listener(self, name: str) -> list[Stage]:
        command = self._engine.graph.modules[name]
        if isinstance(command, Subscriber):
            listening = Listening(self._nodes[name], command)
            self._inboxes.append(listening.inbox)
            return [listening]
        if not (isinstance(command, Command) and self._listen):
            return []
        used = {port for port in command.output_ports if self._engine.graph.is_used(name, port)}
        listener = Listener(self._nodes[name], command, used)
        self._inboxes += listener.inboxes
        return [listener]

    def _robot_senders(self) -> list[Stage]:
        engine, node = self._engine, self._nodes[BODY]
        robot = engine.graph.modules[BODY].robot
        description = topics.robot_description(robot)
        text_type = message_class(description.type_name)
        node.create_publisher(text_type, topics.ROBOT_DESCRIPTION, _kept(1)).publish(
            description.data
        )
        ticking = topics.robot_topics(robot, engine.signals)
        if not self._keeps_time:
            logger.info(
                "Another run has %s, so this one's time is on %s.", topics.CLOCK, _OWN_CLOCK
            )
            ticking[_OWN_CLOCK] = ticking.pop(topics.CLOCK)
        slow = topics.sensor_topics(robot, engine.signals, self._tick)
        return [
            kind(node, topic, _STANDARD_DEPTH, template, engine, self._tick, template.every)
            for kind, templates in ((Sender, ticking), (ArraySender, slow))
            for topic, template in templates.items()
        ]

    def await_peers(self) -> None:
        """Return once every module that this process needs has been discovered."""
        deadline = time.monotonic() + _DISCOVERY_SECONDS
        while missing := [n for n, r in self._receivers.items() if not r.inbox.has_publisher()]:
            self._stop.check()
            if time.monotonic() > deadline:
                raise RunError(
                    f"found no node {', '.join(missing)} in {_DISCOVERY_SECONDS:g} s. "
                    "Check that no firewall blocks UDP on this machine."
                )
            time.sleep(0.02)

    def close(self) -> None:
        self._executor.shutdown()
        self._services.join()
        for inbox in self._inboxes:
            inbox.close()
        for node in self._nodes.values():
            node.destroy_node()
        rclpy.shutdown()
