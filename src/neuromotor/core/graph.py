"""Modules and the connections between their ports, checked and put in order."""

import graphlib
import itertools
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.module import Connection, Group, Module, Plot
from neuromotor.core.port import Floats, ImagePort, Port, spans

_NAME = re.compile(r"[A-Za-z](_?[A-Za-z0-9])*")
_ENDPOINT = re.compile(r"\s*(\w+)\.(\w+)\s*(?:\[([^\]]+)\])?\s*")


@dataclass(frozen=True)
class Link:
    """A resolved connection, as positions in one module's outputs and in another's inputs."""

    source: str
    target: str
    from_outputs: NDArray[np.int64]
    to_inputs: NDArray[np.int64]
    delayed: bool
    initial: Floats | None


@dataclass(frozen=True)
class _Endpoint:
    module: str
    name: str
    port: Port
    start: int
    picked: tuple[str, ...] | None

    @property
    def fields(self) -> tuple[str, ...]:
        return self.picked or self.port.fields

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.picked),) if self.picked else self.port.shape or (1,)

    def positions(self, fields: tuple[str, ...]) -> NDArray[np.int64]:
        index = {field: self.start + at for at, field in enumerate(self.port.fields)}
        return np.array([index[field] for field in fields], np.int64)

    def __str__(self) -> str:
        return f"{self.module}.{self.name}"


class Graph:
    """A graph under construction. Each method refuses what is wrong with its own argument."""

    def __init__(self) -> None:
        self.modules: dict[str, Module] = {}
        self.every: dict[str, int] = {}
        self.links: list[Link] = []
        self._groups: dict[str, tuple[Group, list[str]]] = {}
        self._feeders: dict[tuple[str, int], str] = {}
        self._needs: dict[str, dict[str, None]] = {}

    def add(self, name: str, module: Module | Group, every: int = 1) -> None:
        """Add a module, or a group's members, to run on every `every`-th tick."""
        if name in self.modules or name in self._groups:
            raise ConfigError(f"there is already a module called '{name}'. Rename one of them.")
        _check_name(name)
        if isinstance(module, Group):
            members = module.members()
            self._groups[name] = module, [*members, *module.borrowed]
            for member_name, member in members.items():
                self.add(member_name, member, every)
            for connection in module.connections():
                self.connect(connection)
            return
        for port in (*module.input_ports, *module.output_ports):
            _check_name(port)
        for plot in module.plots:
            if isinstance(module.output_ports.get(plot.port), ImagePort):
                raise ConfigError(f"'{plot.port}' is an image, which the report shows by itself.")
            if plot.port not in module.output_ports:
                hint = suggest(plot.port, module.output_ports)
                raise ConfigError(f"the plot '{plot.title}' names no output of {name}. {hint}")
        self.modules[name] = module
        self.every[name] = every
        self._needs[name] = {}

    def connect(self, connection: Connection) -> None:
        """Add a connection. Named fields are matched by name, others by position."""
        sources = self._endpoints(connection.source, "output")
        targets = self._endpoints(connection.target, "input")
        if connection.initial is not None and not connection.delayed:
            raise ConfigError(
                "only a delayed connection has an initial value. Add 'delayed: true'."
            )
        for source, target in itertools.product(sources, targets):
            self._link(source, target, connection)

    def order(self) -> list[str]:
        """Return the modules in dependency order, having checked that every input is fed."""
        for name, module in self.modules.items():
            for port_name, span in spans(module.input_ports).items():
                port = module.input_ports[port_name]
                unfed = [
                    label
                    for at, label in enumerate(port.labels(port_name), span.start)
                    if (name, at) not in self._feeders
                ]
                if unfed and port.default is None:
                    what = port_name if len(unfed) == port.size else unfed[0]
                    raise ConfigError(f"nothing is connected to {name}.{what}. Add a connection.")
        return list(graphlib.TopologicalSorter(self._needs).static_order())

    def is_used(self, module: str, port: str, by: Container[str] | None = None) -> bool:
        """Tell whether an output is connected to anything, or to one of some modules."""
        span = spans(self.modules[module].output_ports)[port]
        users = self.modules if by is None else by
        own = (link for link in self.links if link.source == module and link.target in users)
        return any(span.start <= link.from_outputs[0] < span.stop for link in own)

    def port_like(self, text: str, side: str) -> Port:
        """Return a port that fits the other end of a wire to an 'input' or from an 'output'."""
        ends = self._endpoints(text, side)
        port = ends[0].port
        if isinstance(port, ImagePort):
            return ImagePort(*port.shape[:2])
        fields = tuple(dict.fromkeys(field for end in ends for field in end.fields))
        if fields != port.fields:
            return Port(fields, unit=port.unit, default=_defaults(ends, fields))
        return Port(*port.axes, unit=port.unit, default=_defaults(ends, fields).reshape(port.shape))

    def elements_of(self, text: str) -> list[tuple[str, str, int]]:
        """Return each number of an output: its label, its 'module.port', and its place in that."""
        return [
            (f"{end}.{field}".rstrip("."), str(end), end.port.fields.index(field))
            for end in self._numbers(text)
            for field in end.fields
        ]

    def _numbers(self, text: str) -> list[_Endpoint]:
        ends = self._endpoints(text, "output")
        if isinstance(ends[0].port, ImagePort):
            raise ConfigError(f"'{text}' is an image, and no number.")
        return ends

    def plots_of(self, title: str, text: str) -> list[tuple[str, Plot]]:
        """Return the modules behind an output, each with a plot of it."""
        ends = self._numbers(text)
        return [(end.module, Plot(title, end.name, fields=end.picked or ())) for end in ends]

    def clone(self) -> "Graph":
        """Return the same graph with new modules."""
        other = Graph()
        for name, module in self.modules.items():
            other.add(name, module.clone(), self.every[name])
            other._needs[name] = dict(self._needs[name])
        other.links, other._feeders = list(self.links), dict(self._feeders)
        other._groups = dict(self._groups)
        return other

    def _ports(self, module: str, side: str) -> Mapping[str, Port]:
        found = self.modules[module]
        return found.output_ports if side == "output" else found.input_ports

    def _endpoints(self, text: str, side: str) -> list[_Endpoint]:
        if not (match := _ENDPOINT.fullmatch(text)):
            raise ConfigError(f"'{text}' is not a port. Write module.port or module.port[field].")
        owner, name, selection = match.groups()
        if owner in self._groups:
            group, members = self._groups[owner]
            offered = [p for m in members for p in self._ports(m, side) if p in group.exposed]
        elif owner in self.modules:
            members, offered = [owner], list(self._ports(owner, side))
        else:
            hint = suggest(owner, [*self._groups, *self.modules])
            raise ConfigError(f"there is no module '{owner}'. {hint}")
        if name not in offered:
            hint = suggest(name, dict.fromkeys(offered))
            hint = self.modules[owner].absent.get(name, hint) if owner in self.modules else hint
            raise ConfigError(f"{owner} has no {side} '{name}'. {hint}")
        picked = tuple(field.strip() for field in selection.split(",")) if selection else None
        endpoints = []
        for member in members:
            ports = self._ports(member, side)
            if name in ports:
                for field in set(picked or ()) - set(ports[name].fields):
                    hint = suggest(field, ports[name].fields)
                    raise ConfigError(f"{member}.{name} has no field '{field}'. {hint}")
                start = spans(ports)[name].start
                endpoints.append(_Endpoint(member, name, ports[name], start, picked))
        return endpoints

    def _link(self, source: _Endpoint, target: _Endpoint, connection: Connection) -> None:
        if source.port.truth:
            raise ConfigError(
                f"{source} is the simulator's ground truth, which no real robot has. "
                "Connect a sensor instead."
            )
        if source.port.pulse and self.every[source.module] != self.every[target.module]:
            raise ConfigError(
                f"{source} is a pulse, which {target.module} would miss or count twice. "
                "Give both modules the same `every`."
            )
        from_fields, to_fields = _match(source, target)
        if source.port.unit != target.port.unit:
            raise ConfigError(
                f"{source} is in '{source.port.unit}' but {target} takes '{target.port.unit}'. "
                "Connect ports of one unit, or convert in a module between them."
            )
        inputs = target.positions(to_fields)
        for at in inputs.tolist():
            if feeder := self._feeders.get((target.module, at)):
                raise ConfigError(f"{target} is already fed by {feeder}. Remove one connection.")
        initial = None if connection.initial is None else np.ravel(connection.initial).astype(float)
        if initial is not None and initial.size not in (1, inputs.size):
            raise ConfigError(f"'initial' has {initial.size} values; give 1 or {inputs.size}.")
        if not connection.delayed:
            self._depend(target.module, source.module)
        self._feeders.update({(target.module, at): str(source) for at in inputs.tolist()})
        outputs = source.positions(from_fields)
        self.links.append(
            Link(source.module, target.module, outputs, inputs, connection.delayed, initial)
        )

    def _depend(self, target: str, source: str) -> None:
        paths = {source: [source, target]}
        frontier = [source]
        for name in frontier:
            if name == target:
                raise ConfigError(
                    f"this closes the cycle {' → '.join(paths[name])}, which has no delay. "
                    "Add 'delayed: true' to one of its connections."
                )
            for need in self._needs[name]:
                if need not in paths:
                    paths[need] = [need, *paths[name]]
                    frontier.append(need)
        self._needs[target][source] = None


def _defaults(ends: list[_Endpoint], fields: tuple[str, ...]) -> Floats:
    known = {
        field: value
        for end in ends
        if end.port.default is not None
        for field, value in zip(end.port.fields, end.port.default.ravel(), strict=True)
    }
    return np.array([known.get(field, 0.0) for field in fields])


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise ConfigError(
            f"'{name}' cannot be a ROS name. Start with a letter, and use letters, digits "
            "and single underscores between them."
        )


def _match(source: _Endpoint, target: _Endpoint) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Pair up the fields of two endpoints."""
    by_position = source.picked and target.picked
    if source.port.named and target.port.named and not by_position:
        for part, whole in ((source, target), (target, source)):
            if set(part.fields) <= set(whole.fields):
                return part.fields, part.fields
        if source.shape == target.shape or set(source.fields) & set(target.fields):
            ours, theirs = (f"{end}[{', '.join(end.fields[:3])}]" for end in (source, target))
            raise ConfigError(
                f"{source} and {target} name their fields differently. Use the same names, "
                f"or pair them yourself, as in {{from: '{ours}', to: '{theirs}'}}."
            )
    if source.shape != target.shape:
        raise ConfigError(
            f"{source} has shape {source.shape} but {target} takes {target.shape}. "
            "Give both ports one shape, or pick fields, as in module.port[0, 1]."
        )
    return source.fields, target.fields
