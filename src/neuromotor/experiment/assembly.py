"""A checked experiment. Every error names the place in the file that caused it."""

import math
import platform
import zlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import neuromotor
from neuromotor.control.command import Command, as_numbers
from neuromotor.control.outside import Publisher, Subscriber
from neuromotor.core import files
from neuromotor.core.document import Document, dump_yaml
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.graph import Graph
from neuromotor.core.module import Plot
from neuromotor.experiment import schema
from neuromotor.experiment.entries import Entries
from neuromotor.experiment.stage import robot_and_world
from neuromotor.experiment.wiring import Wiring
from neuromotor.messages.topics import BODY, COMMAND
from neuromotor.recording import commands

DEFAULT_DURATION = 20.0
_LIBRARIES = ("numpy", "numba", "mujoco")


class Experiment:
    """A checked experiment, from `load`.

    Attributes:
        name: The file's name without its suffix.
        settings: The file's content.
        robot: The robot, in its starting posture.
        sim: The simulator.
        learned, resume: The folders of earlier runs, if it names any.
        plots: Those that the file adds, each with its module.
        measured: The outputs that become metrics, from `Graph.elements_of`.
        script: The events, by the tick on which they take effect.
        goal: The metres ahead at which the run is completed, or infinity.
        sources: The other files that it was built from.
    """

    def __init__(self, document: Document) -> None:
        self._entries = entries = Entries(document)
        self.name = document.path.stem
        self.robot, self.world = robot_and_world(entries)
        self.settings, self.sources = entries.settings, entries.sources
        self.sim: str = entries.values["sim"]
        wiring = Wiring(entries, self.robot, self.world)
        self._graph, self._processes = wiring.graph, wiring.processes
        self.command: Command.Params = self._graph.modules[COMMAND].params
        self.plots: list[tuple[str, Plot]] = []
        for title, outputs in self.settings.plots.items():
            with document.at("plots", title):
                self.plots += [p for text in outputs for p in self._graph.plots_of(title, text)]
        with document.at("measure", "metrics"):
            texts = self.settings.measure.metrics
            self.measured = [each for text in texts for each in self._graph.elements_of(text)]
        self.script = self._read_script()
        self._own_sources = list(self.sources)
        self.learned, self.resume = self._earlier_run("learned"), self._earlier_run("resume")
        with document.at("learned"):
            if self.learned and self.resume:
                raise ConfigError("a run that resumes has learned already. Add --set resume=null.")
        with document.at("measure", "goal"):
            self.goal = self._goal()

    def graph(self) -> Graph:
        """Return the graph, with modules of its own."""
        return self._graph.clone()

    def tick_at(self, seconds: float) -> int:
        """Return the first tick that is not before a time."""
        return math.ceil(seconds / self.settings.tick - 1e-6)

    def duration(self, listening: bool) -> float:
        """Return the simulated seconds to run for, where 0 means no end."""
        if self.settings.duration is None:
            return 0.0 if listening else DEFAULT_DURATION
        return self.settings.duration

    def values(self, **changes: Any) -> dict[str, Any]:
        """Return every effective value, with some top-level keys changed."""
        return {**self._entries.values, "versions": _versions(), **changes}

    def to_yaml(self, **changes: Any) -> str:
        """Return the same as an experiment file."""
        return dump_yaml(self.values(**changes))

    def to_repeat(self, listened: bool, seconds: float) -> str:
        """Return the experiment file that repeats a run without any outside input."""
        command = {**self._entries.values[COMMAND], "listen": False}
        if not listened:
            return self.to_yaml(duration=seconds, command=command)
        command["replay"] = commands.FILE_NAME
        disturbances = [e for e in self.settings.script if e.push or e.disable_leg]
        script = [e.model_dump(mode="json", exclude=set(e.commands)) for e in disturbances]
        return self.to_yaml(duration=seconds, command=command, script=script)

    def identity(self) -> dict[str, str]:
        """Return what a run must share with one whose checkpoint it takes."""
        contents = "".join(sorted(map(files.digest, self._own_sources))).encode()
        return {
            "robot": f"{self.robot.name} in sim {self.sim}",
            "time": f"a tick of {self.settings.tick:g} s and the seed {self.settings.seed}",
            "version": f"neuromotor {neuromotor.__version__}",
            "files": f"robot, world and module files with the checksum {zlib.crc32(contents):x}",
        }

    def _earlier_run(self, key: str) -> Path | None:
        if (given := getattr(self.settings, key)) is None:
            return None
        folder = (self._entries.base(key) / Path(given).expanduser()).resolve()
        with self._entries.document.at(key):
            if not folder.is_dir():
                raise ConfigError(f"{folder} is no folder. Give that of a run.")
        self._entries.values[key] = str(folder)
        self.sources += [*sorted(folder.glob("*.npz")), *sorted(folder.glob("learned/*.npz"))]
        return folder

    def _goal(self) -> float:
        if (goal := self.settings.measure.goal) != "beyond":
            return float(goal or math.inf)
        start = self._graph.modules[BODY].params
        ahead = math.cos(start.heading), math.sin(start.heading)
        solids = self.world.footprints()
        way = max((np.max((np.array(s) - start.position) @ ahead) for s in solids), default=0)
        if way <= 0:
            raise ConfigError("the world has no solid ahead of the robot to get beyond.")
        return float(way)

    def outside_topics(self) -> list[str]:
        """Return the topics of other nodes that it listens or sends to."""
        modules = self._graph.modules.values()
        return [m.params.topic for m in modules if isinstance(m, Subscriber | Publisher)]

    def process_of(self, module: str) -> str:
        """Return the name of the ROS host's process that runs a module."""
        return self._processes.get(module) or module

    def _read_script(self) -> dict[int, list[schema.Event]]:
        events = []
        for port in Command.output_ports:
            with self._entries.document.at(COMMAND, port):
                self._require_use({port} if np.any(as_numbers(getattr(self.command, port))) else ())
        if self.command.replay is not None:
            with self._entries.document.at(COMMAND, "replay"):
                path = files.existing_file(
                    self.command.replay, self._entries.base(COMMAND, "replay")
                )
                events = [schema.Event(**row) for row in commands.read_commands(path)]
            self._entries.values[COMMAND]["replay"] = str(path)
            self.sources.append(path)
        for index, event in enumerate(self.settings.script):
            with self._entries.document.at("script", index):
                self._require_use(event.commands)
                if event.push and not self.robot.legs:
                    raise ConfigError("sim planar has no forces, and so no push.")
                if (leg := event.disable_leg) and leg not in self.robot.legs:
                    raise ConfigError(
                        f"the robot has no leg '{leg}'. {suggest(leg, self.robot.legs)}"
                    )
        script: dict[int, list[schema.Event]] = {}
        for event in sorted([*events, *self.settings.script], key=lambda event: event.at):
            script.setdefault(self.tick_at(event.at), []).append(event)
        return script

    def _require_use(self, ports: Iterable[str]) -> None:
        for port in ports:
            if not self._graph.is_used(COMMAND, port):
                raise ConfigError(f"this has no effect: {COMMAND}.{port} is connected to nothing.")


@cache
def _versions() -> dict[str, str]:
    ours = {"neuromotor": neuromotor.__version__, "python": platform.python_version()}
    return ours | {name: version(name) for name in _LIBRARIES}
