"""The baseline: Hector's graph in lockstep as rclpy is normally used, without recording.

The same kernels run in the same processes. Each output port that is connected is a topic of
ordinary messages, and callbacks on a SingleThreadedExecutor step a module once its inputs are in.

Usage: stock_nodes.py TICKS MODULE...
"""

import os
import sys
import time
from collections import defaultdict
from functools import partial

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState

from neuromotor import Simulation, load
from neuromotor.core.engine import Engine
from neuromotor.core.port import spans

QOS = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def _port_of(engine: Engine, link) -> tuple[str, slice]:
    ports = spans(engine.graph.modules[link.source].output_ports)
    return next((n, s) for n, s in ports.items() if s.start <= link.from_outputs[0] < s.stop)


class StockNode(Node):
    def __init__(self, engine: Engine, name: str, last_tick: int) -> None:
        super().__init__(name)
        self.engine, self.module = engine, engine.graph.modules[name]
        self.tick, self.last_tick, self.started = 0, last_tick, 0.0
        links = engine.graph.links
        self.links = [(link, *_port_of(engine, link)) for link in links if link.target == name]
        sent = dict(_port_of(engine, link) for link in links if link.source == name)
        self.senders = [
            (self.create_publisher(JointState, f"{name}/{port}", QOS), port, span)
            for port, span in sent.items()
        ]
        topics = {f"{link.source}/{port}" for link, port, _ in self.links}
        # The command has no input, so it follows the body.
        self.received = {topic: {} for topic in topics or ["body/foot_load"]}
        self.delays = defaultdict(int, {f"{k.source}/{p}": k.delayed for k, p, _ in self.links})
        for topic in self.received:
            self.create_subscription(JointState, topic, partial(self.receive, topic), QOS)

    def receive(self, topic: str, message: JointState) -> None:
        self.received[topic][message.header.stamp.sec + self.delays[topic]] = message.position
        self.step_if_ready()

    def step_if_ready(self) -> None:
        due = [topic for topic in self.received if self.tick or not self.delays[topic]]
        while all(self.tick in self.received[topic] for topic in due):
            values = {topic: self.received[topic].pop(self.tick) for topic in due}
            for link, port, span in self.links:
                if (value := values.get(f"{link.source}/{port}")) is not None:
                    picked = np.asarray(value)[link.from_outputs - span.start]
                    self.module.input_array[link.to_inputs] = picked
            self.module.step()
            for publisher, port, span in self.senders:
                message = JointState(name=self.module.output_ports[port].fields)
                message.header.stamp.sec = self.tick
                message.position = self.module.output_array[span].tolist()
                publisher.publish(message)
            self.finish_tick()
            due = list(self.received)

    def finish_tick(self) -> None:
        if self.get_name() == "body" and self.tick == 3:
            self.started = time.perf_counter()
        if self.get_name() == "body" and self.tick == self.last_tick:
            seconds = (time.perf_counter() - self.started) * self.tick / (self.tick - 3)
            print(seconds, self.module.outputs.true_position[0], flush=True)
            sys.exit()
        self.tick += 1


def main(last_tick: int, names: list[str]) -> None:
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    engine = Simulation(load("hector_walk", cmd_vel=(0.08, 0, 0)), local=names).engine
    rclpy.init()
    executor = SingleThreadedExecutor()
    for name in names:
        node = StockNode(engine, name, last_tick)
        executor.add_node(node)
        node.step_if_ready()
    try:
        executor.spin()
    except Exception:
        if rclpy.ok():
            raise


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
