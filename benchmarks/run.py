"""Runs the benchmarks, or those named, and prints each figure beside its baseline and target."""

import contextlib
import os
import sys
import tempfile

import dac
import embedded
import gazebo
import mouse
import ros_host
import spiking
import start_up
import tools
from measuring import Figure

BENCHMARKS = {
    "tick": embedded.tick,
    "walk": embedded.walk,
    "boxes": embedded.boxes,
    "memory": embedded.memory,
    "mouse": mouse.walk,
    "camera": mouse.camera,
    "brain": spiking.engines,
    "brain-hector": spiking.on_hector,
    "dac": dac.population,
    "recall": dac.recall,
    "gazebo": gazebo.walk,
    "ros": ros_host.lockstep,
    "start": start_up.first_tick,
    "sweep": tools.sweep,
    "import": tools.import_robot,
}


def main(names: list[str]) -> int:
    os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)
    figures: list[Figure] = []
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for figure in BENCHMARKS[name]():
                print(figure, flush=True)
                figures.append(figure)
    return int(not all(figure.met for figure in figures))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
