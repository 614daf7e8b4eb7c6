"""Builds an experiment's graph from its modules, transfer functions and connections."""

import inspect
import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from neuromotor.bodies.world import World
from neuromotor.control.command import Command
from neuromotor.control.safety import Safety
from neuromotor.control.transfer import Transfer
from neuromotor.control.wheels import WheelSafety
from neuromotor.core import files
from neuromotor.core.errors import ConfigError, explain
from neuromotor.core.graph import Graph
from neuromotor.core.module import Connection, Group, Module
from neuromotor.core.port import ImagePort
from neuromotor.experiment import catalogue, locomotion, schema
from neuromotor.experiment.entries import Entries
from neuromotor.experiment.stage import scattered
from neuromotor.messages.topics import ALWAYS_PRESENT, BODY, COMMAND, ODOMETRY, SAFETY, image_topic
from neuromotor.robots.robot import Robot


class Wiring:
    """The graph, and under the ROS host, the process that each module asks for."""

    def __init__(self, entries: Entries, robot: Robot, world: World) -> None:
        self._entries, self._robot, self._world = entries, robot, world
        self.graph = Graph()
        self.processes: dict[str, str | None] = dict.fromkeys(ALWAYS_PRESENT, BODY)
        self._add_fixed_modules()
        for name, entry in entries.settings.modules.items():
            self._add_module(name, entry)
        for name, transfer in entries.settings.transfer.items():
            self._add_transfer(name, transfer)
        self._connect()

    def _add_fixed_modules(self) -> None:
        entries = self._entries
        settings = entries.settings
        kinds: dict[str, Any] = {
            SAFETY: Safety if self._robot.legs else WheelSafety,
            COMMAND: Command,
        }
        for name, kind in {BODY: catalogue.body_class(entries.values["sim"]), **kinds}.items():
            extra = {"world": self._world} if name == BODY else {}
            with entries.document.at(name):
                given = kind.Params.model_validate(getattr(settings, name))
                params = scattered(given, settings) if name == BODY else given
                module = kind(params, dt=settings.tick, robot=self._robot, **extra)
            self.graph.add(name, module)
            entries.values[name] = given.model_dump(mode="json")
        (self._mode,) = self.graph.modules[BODY].input_ports
        self.graph.connect(Connection(f"{SAFETY}.{self._mode}", f"{BODY}.{self._mode}", True))

    def _class_of(self, type_name: str) -> type[Module | Group]:
        if type_name == locomotion.TYPE:
            return locomotion.controller(self._robot)
        if type_name in catalogue.NEED_LEGS and not self._robot.legs:
            raise ConfigError(
                f"{type_name} needs legs, and in sim planar the robot has wheels. "
                f"The type {locomotion.TYPE} moves either, as the experiment 'drive' shows."
            )
        return catalogue.module_class(type_name)

    def _add_module(self, name: str, entry: schema.ModuleEntry) -> None:
        entries = self._entries
        with entries.document.at("modules", name, "type"):
            type_name = catalogue.locate(entry.type, entries.base("modules", name, "type"))
            kind = self._class_of(type_name)
        if file := type_name.rpartition(":")[0]:
            entries.sources.append(Path(file))
        params = dict(entry.model_extra or {})
        for key, field in getattr(kind.Params, "model_fields", {}).items():
            if field.annotation in (Path, Path | None) and isinstance(params.get(key), str):
                with entries.document.at("modules", name, key):
                    params[key] = files.existing_file(
                        params[key], entries.base("modules", name, key)
                    )
                entries.sources.append(params[key])
        with entries.document.at("modules", name):
            dt = entries.settings.tick * entry.every
            if entries.document.is_overridden(("modules", name, "preset")):
                # An option outranks the file, which for a saved run spells out every value.
                for key in kind.preset_keys:
                    if not entries.document.is_overridden(("modules", name, key)):
                        params.pop(key, None)
            if "dt" not in (takes := inspect.signature(kind).parameters) and len(takes) < 2:
                raise ConfigError("a module needs no __init__. Create its state in reset(seed).")
            try:
                module = kind(params, dt=dt, robot=self._robot)
                values = _dump(module)
            except (ConfigError, ValidationError):
                raise
            except Exception as error:
                raise ConfigError(explain(error, type_name.rpartition(":")[0])) from None
            self.graph.add(name, module, entry.every)
            if type_name == locomotion.TYPE:
                locomotion.wire(self.graph, name, self._robot)
                self.processes[ODOMETRY] = BODY
            for owner, added in self.graph.modules.items():
                for port in (n for n, p in added.output_ports.items() if isinstance(p, ImagePort)):
                    image_topic(f"{owner}.{port}")
        self.processes = dict.fromkeys(self.graph.modules, entry.process) | self.processes
        placement = {"every": entry.every, "process": entry.process}
        entries.values["modules"][name] = {"type": type_name, **placement, **values}

    def _add_transfer(self, name: str, entry: schema.TransferEntry) -> None:
        entries = self._entries
        graph, key = self.graph, ("transfer", name)
        with entries.document.at(*key, "function"):
            located = catalogue.locate(entry.function, entries.base(*key, "function"))
            function = catalogue.function(located)
        entries.sources.append(Path(located.rpartition(":")[0]))
        entries.values["transfer"][name]["function"] = located
        with entries.document.at(*key):
            # Its ports are named after their other ends, and are shaped like them.
            reads, writes = (
                {"_".join(re.findall(r"[^\W_]+", end)): end for end in ends}
                for ends in (entry.reads, entry.writes)
            )
            if len(reads) + len(writes) < len(entry.reads) + len(entry.writes):
                raise ConfigError("it names a port twice.")
            inputs = {port: graph.port_like(end, "output") for port, end in reads.items()}
            outputs = {port: graph.port_like(end, "input") for port, end in writes.items()}
            dt = entries.settings.tick * entry.every
            graph.add(name, Transfer(function, inputs, outputs, entry.params, dt), entry.every)
            for port, end in reads.items():
                self._wire(Connection(end, f"{name}.{port}", entry.delayed))
            for port, end in writes.items():
                self._wire(Connection(f"{name}.{port}", end))
        self.processes[name] = entry.process

    def _wire(self, connection: Connection) -> None:
        if connection.target.strip().startswith(f"{BODY}."):
            raise ConfigError(
                f"commands reach the body only through safety. Use {SAFETY}.{self._mode}."
            )
        self.graph.connect(connection)

    def _connect(self) -> None:
        entries = self._entries
        for index, entry in enumerate(entries.settings.connections):
            with entries.document.at("connections", index):
                self._wire(Connection(**entry.model_dump()))
        with entries.document.at("connections"):
            self.graph.order()
            for name, module in self.graph.modules.items():
                drives = "joint_command" in module.output_ports
                if drives and not self.graph.is_used(name, "joint_command"):
                    raise ConfigError(
                        f"{name}.joint_command goes nowhere. Connect it to {SAFETY}.joint_command."
                    )


def _dump(module: Module | Group) -> dict[str, Any]:
    return dict(module.params.model_dump(mode="json", by_alias=True))
