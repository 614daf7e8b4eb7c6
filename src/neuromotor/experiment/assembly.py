"""Builds an experiment's graph. Every error names the place in the file that caused it."""

import inspect
import math
import platform
import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

import neuromotor
from neuromotor.bodies import terrain
from neuromotor.bodies.world import World, load_world
from neuromotor.control.command import Command, as_numbers
from neuromotor.control.safety import Safety
from neuromotor.control.transfer import Transfer
from neuromotor.core import files
from neuromotor.core.document import Document, dump_yaml
from neuromotor.core.errors import ConfigError, explain, suggest
from neuromotor.core.graph import Graph
from neuromotor.core.module import Connection, Group, Module
from neuromotor.core.port import ImagePort
from neuromotor.experiment import catalogue, schema
from neuromotor.messages.topics import ALWAYS_PRESENT, BODY, COMMAND, SAFETY, image_topic
from neuromotor.recording import commands
from neuromotor.robots.robot import Robot, load_robot
from neuromotor.robots.sensors import Camera, Scan

DEFAULT_DURATION = 20.0
_LIBRARIES = ("numpy", "numba", "mujoco")


class Experiment:
    """A checked experiment, from `load`.

    Attributes:
        name: The file's name without its suffix.
        settings: The file's content.
        robot: The robot, in its starting posture.
        script: The events, by the tick on which they take effect.
        goal: The metres ahead at which the run is completed, or infinity.
        sources: The other files that it was built from.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self.name = document.path.stem
        self.settings = settings = document.validate(schema.Settings, schema.FORMAT)
        # These are the effective values: every default filled in, and every path absolute.
        self._values = settings.model_dump(mode="json", by_alias=True)
        self.sources: list[Path] = []
        with document.at("robot"):
            robot = load_robot(self._locate("robot"))
            self.sources += robot.description.sources
        with document.at("world"):
            self.world = self._world()
        self.robot = self._at_start(self._with_sensors(robot))
        self._graph = Graph()
        self._processes: dict[str, str | None] = dict.fromkeys(ALWAYS_PRESENT, BODY)
        self._add_fixed_modules()
        for name, entry in settings.modules.items():
            self._add_module(name, entry)
        for name, transfer in settings.transfer.items():
            self._add_transfer(name, transfer)
        self._connect()
        self.command: Command.Params = self._graph.modules[COMMAND].params
        self.script = self._read_script()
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
        return {**self._values, "versions": _versions(), **changes}

    def to_yaml(self, **changes: Any) -> str:
        """Return the same as an experiment file."""
        return dump_yaml(self.values(**changes))

    def to_repeat(self, listened: bool, seconds: float) -> str:
        """Return the experiment file that repeats a run without any outside input."""
        command = {**self._values[COMMAND], "listen": False}
        if not listened:
            return self.to_yaml(duration=seconds, command=command)
        command["replay"] = commands.FILE_NAME
        disturbances = [e for e in self.settings.script if e.push or e.disable_leg]
        script = [e.model_dump(mode="json", exclude=set(e.commands)) for e in disturbances]
        return self.to_yaml(duration=seconds, command=command, script=script)

    def _base(self, *key: str) -> Path:
        """Return the folder that a path is relative to: the file's, or for an option, this one."""
        return Path() if self._document.is_overridden(key) else self._document.path.parent

    def _locate(self, kind: str) -> Path:
        path = files.find(kind, self._values[kind], self._base(kind))
        if self._values[kind] not in files.bundled(kind):
            self._values[kind] = str(path)
        self.sources.append(path)
        return path

    def _world(self) -> World:
        given = self.settings.world
        if isinstance(given, str):
            world = load_world(self._locate("world"))
            self.sources += world.sources
            return world
        if not isinstance(given, dict):
            raise ConfigError("expected a name, a path, or entries such as {terrain: rubble}.")
        ground = terrain.parse(given)
        self._values["world"] = {"terrain": given["terrain"], **ground.model_dump(mode="json")}
        return ground.world(self.settings.seed)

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

    def process_of(self, module: str) -> str:
        """Return the name of the ROS host's process that runs a module."""
        return self._processes.get(module) or module

    def _with_sensors(self, robot: Robot) -> Robot:
        for name, changes in self.settings.sensors.items():
            own, kind = getattr(robot.sensors, name), Camera if name == "camera" else Scan
            with self._document.at("sensors", name):
                if not isinstance(changes, bool | dict):
                    raise ConfigError("expected true, false, or entries such as {rate: 20}.")
                values = (dict(own) if own else {}) | (changes if isinstance(changes, dict) else {})
                robot = robot.fitted(name, None if changes is False else kind(**values))
        fitted = robot.sensors.model_dump(mode="json")
        self._values["sensors"] = {name: values or False for name, values in fitted.items()}
        return robot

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
        if file := type_name.rpartition(":")[0]:
            self.sources.append(Path(file))
        params = dict(entry.model_extra or {})
        for key, field in getattr(kind.Params, "model_fields", {}).items():
            if field.annotation in (Path, Path | None) and isinstance(params.get(key), str):
                with self._document.at("modules", name, key):
                    params[key] = files.existing_file(params[key], self._base("modules", name, key))
                self.sources.append(params[key])
        with self._document.at("modules", name):
            dt = self.settings.tick * entry.every
            if self._document.is_overridden(("modules", name, "preset")):
                # An option outranks the file, which for a saved run spells out every value.
                for key in kind.preset_keys:
                    if not self._document.is_overridden(("modules", name, key)):
                        params.pop(key, None)
            if "dt" not in (takes := inspect.signature(kind).parameters) and len(takes) < 2:
                raise ConfigError("a module needs no __init__. Create its state in reset(seed).")
            try:
                module = kind(params, dt=dt, robot=self.robot)
                values = _dump(module)
            except (ConfigError, ValidationError):
                raise
            except Exception as error:
                raise ConfigError(explain(error, type_name.rpartition(":")[0])) from None
            self._graph.add(name, module, entry.every)
            for owner, added in self._graph.modules.items():
                for port in (n for n, p in added.output_ports.items() if isinstance(p, ImagePort)):
                    image_topic(f"{owner}.{port}")
        self._processes = dict.fromkeys(self._graph.modules, entry.process) | self._processes
        placement = {"every": entry.every, "process": entry.process}
        self._values["modules"][name] = {"type": type_name, **placement, **values}

    def _add_transfer(self, name: str, entry: schema.TransferEntry) -> None:
        graph, key = self._graph, ("transfer", name)
        with self._document.at(*key, "function"):
            located = catalogue.locate(entry.function, self._base(*key, "function"))
            function = catalogue.function(located)
        self.sources.append(Path(located.rpartition(":")[0]))
        self._values["transfer"][name]["function"] = located
        with self._document.at(*key):
            # Its ports are named after their other ends, and are shaped like them.
            reads, writes = (
                {"_".join(re.findall(r"[^\W_]+", end)): end for end in ends}
                for ends in (entry.reads, entry.writes)
            )
            if len(reads) + len(writes) < len(entry.reads) + len(entry.writes):
                raise ConfigError("it names a port twice.")
            inputs = {port: graph.port_like(end, "output") for port, end in reads.items()}
            outputs = {port: graph.port_like(end, "input") for port, end in writes.items()}
            dt = self.settings.tick * entry.every
            graph.add(name, Transfer(function, inputs, outputs, entry.params, dt), entry.every)
            for port, end in reads.items():
                self._wire(Connection(end, f"{name}.{port}", entry.delayed))
            for port, end in writes.items():
                self._wire(Connection(f"{name}.{port}", end))
        self._processes[name] = entry.process

    def _wire(self, connection: Connection) -> None:
        if connection.target.strip().startswith(f"{BODY}."):
            raise ConfigError(
                f"commands reach the body only through safety. Use {SAFETY}.joint_command."
            )
        self._graph.connect(connection)

    def _connect(self) -> None:
        for index, entry in enumerate(self.settings.connections):
            with self._document.at("connections", index):
                self._wire(Connection(**entry.model_dump()))
        with self._document.at("connections"):
            self._graph.order()
            for name, module in self._graph.modules.items():
                drives = "joint_command" in module.output_ports
                if drives and not self._graph.is_used(name, "joint_command"):
                    raise ConfigError(
                        f"{name}.joint_command goes nowhere. Connect it to {SAFETY}.joint_command."
                    )

    def _read_script(self) -> dict[int, list[schema.Event]]:
        events = []
        for port in Command.output_ports:
            with self._document.at(COMMAND, port):
                self._require_use({port} if np.any(as_numbers(getattr(self.command, port))) else ())
        if self.command.replay is not None:
            with self._document.at(COMMAND, "replay"):
                path = files.existing_file(self.command.replay, self._base(COMMAND, "replay"))
                events = [schema.Event(**row) for row in commands.read_commands(path)]
            self._values[COMMAND]["replay"] = str(path)
            self.sources.append(path)
        for index, event in enumerate(self.settings.script):
            with self._document.at("script", index):
                self._require_use(event.commands)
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


def _dump(module: Module | Group) -> dict[str, Any]:
    return dict(module.params.model_dump(mode="json", by_alias=True))
