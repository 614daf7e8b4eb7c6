"""Builds an experiment's graph. Every error names the place in the file that caused it."""

import math
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

import neuromotor
from neuromotor.bodies.world import load_world
from neuromotor.control.command import Command
from neuromotor.control.safety import Safety
from neuromotor.core import files
from neuromotor.core.document import Document, dump_yaml
from neuromotor.core.errors import ConfigError, explain, suggest
from neuromotor.core.graph import Graph
from neuromotor.core.module import Connection, Group, Module
from neuromotor.experiment import catalogue, schema
from neuromotor.messages.topics import BODY, COMMAND, SAFETY
from neuromotor.recording import commands
from neuromotor.robots.robot import Robot, load_robot

DEFAULT_DURATION = 20.0
_LIBRARIES = ("numpy", "numba", "mujoco")


class Experiment:
    """A checked experiment, from `load`.

    Attributes:
        name: The file's name without its suffix.
        settings: The file's content.
        robot: The robot, in its starting posture.
        script: The command that takes effect at a tick, by tick.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self.name = document.path.stem
        self.settings = settings = document.validate(schema.Settings, schema.FORMAT)
        # These are the effective values: every default filled in, and every path absolute.
        self._values = settings.model_dump(mode="json", by_alias=True)
        with document.at("robot"):
            robot = load_robot(self._locate("robot"))
        with document.at("world"):
            self.world = load_world(self._locate("world"))
        self.robot = self._at_start(robot)
        self._graph = Graph()
        self._add_fixed_modules()
        for name, entry in settings.modules.items():
            self._add_module(name, entry)
        self._connect()
        self.command: Command.Params = self._graph.modules[COMMAND].params
        self.script = self._read_script()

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

    def to_yaml(self, **changes: Any) -> str:
        """Return every effective value as an experiment file, with some top-level keys changed."""
        versions = {"neuromotor": neuromotor.__version__, "python": platform.python_version()}
        versions.update({name: version(name) for name in _LIBRARIES})
        return dump_yaml({**self._values, "versions": versions, **changes})

    def to_repeat(self, listened: bool, seconds: float) -> str:
        """Return the experiment file that repeats a run without any outside input."""
        command = {**self._values[COMMAND], "listen": False}
        if not listened:
            return self.to_yaml(duration=seconds, command=command)
        command["replay"] = commands.FILE_NAME
        return self.to_yaml(duration=seconds, command=command, script=[])

    def _base(self, *key: str) -> Path:
        """Return the folder that a path is relative to: the file's, or for an option, this one."""
        return Path() if self._document.is_overridden(key) else self._document.path.parent

    def _locate(self, kind: str) -> Path:
        path = files.find(kind, self._values[kind], self._base(kind))
        if self._values[kind] not in files.bundled(kind):
            self._values[kind] = str(path)
        return path

    def _at_start(self, robot: Robot) -> Robot:
        start, generator = self.settings.start, np.random.default_rng(self.settings.seed)
        for name in start.feet.keys() - robot.legs.keys():
            with self._document.at("start", "feet", name):
                raise ConfigError(f"the robot has no such leg. {suggest(name, robot.legs)}")
        for name, leg in robot.legs.items():
            foot = leg.mount + start.feet[name] if name in start.feet else leg.stance
            jitter = np.array([start.jitter * generator.uniform(-1, 1), 0, 0])
            with self._document.at(
                "start", *(("feet", name) if name in start.feet else ["jitter"])
            ):
                robot = robot.standing_at({name: foot + jitter})
        return robot

    def _add_fixed_modules(self) -> None:
        settings = self.settings
        kinds: dict[str, Any] = {SAFETY: Safety, COMMAND: Command}
        for name, kind in {BODY: catalogue.body_class(settings.sim), **kinds}.items():
            extra = {"world": self.world} if name == BODY else {}
            with self._document.at(name):
                module = kind(getattr(settings, name), dt=settings.tick, robot=self.robot, **extra)
            self._graph.add(name, module)
            self._values[name] = _dump(module)
        self._graph.connect(Connection(f"{SAFETY}.joint_command", f"{BODY}.joint_command", True))

    def _add_module(self, name: str, entry: schema.ModuleEntry) -> None:
        with self._document.at("modules", name, "type"):
            type_name = catalogue.locate(entry.type, self._base("modules", name, "type"))
            kind = catalogue.module_class(type_name)
        with self._document.at("modules", name):
            dt = self.settings.tick * entry.every
            try:
                module = kind(entry.model_extra, dt=dt, robot=self.robot)
                values = _dump(module)
            except (ConfigError, ValidationError):
                raise
            except Exception as error:
                raise ConfigError(explain(error, type_name.rpartition(":")[0])) from None
            self._graph.add(name, module, entry.every)
        self._values["modules"][name] = {"type": type_name, "every": entry.every, **values}

    def _connect(self) -> None:
        for index, entry in enumerate(self.settings.connections):
            with self._document.at("connections", index):
                if entry.target.strip().startswith(f"{BODY}."):
                    raise ConfigError(
                        f"commands reach the body only through safety. Use {SAFETY}.joint_command."
                    )
                self._graph.connect(Connection(**entry.model_dump()))
        with self._document.at("connections"):
            self._graph.order()

    def _read_script(self) -> dict[int, tuple[float, ...]]:
        timed: list[commands.Timed] = []
        if self.command.replay is not None:
            with self._document.at(COMMAND, "replay"):
                path = files.existing_file(self.command.replay, self._base(COMMAND, "replay"))
                timed = commands.read_commands(path)
            self._values[COMMAND]["replay"] = str(path)
        timed += [(event.at, event.cmd_vel) for event in self.settings.script]
        return {self.tick_at(at): cmd_vel for at, cmd_vel in sorted(timed, key=lambda e: e[0])}


def _dump(module: Module | Group) -> dict[str, Any]:
    return dict(module.params.model_dump(mode="json", by_alias=True))
