"""The module contract, for plain Python modules and for groups of modules."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from neuromotor.core.errors import ConfigError
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Floats, ImagePort, Port, PortValues, spans


@dataclass(frozen=True)
class Plot:
    """A plot in the report of one output port against time.

    Modules that declare the same title share one plot. With `bands`, each element is a row
    that is filled while the element is above one half. With `recent`, it shows the end of the
    run tick by tick; otherwise the whole run, averaged over neighbouring ticks if that is long.
    With `raster`, the port holds rows of a neuron and a time, each of which is a dot. With
    `smoothed`, it shows a running mean. `fields` picks some of the port's.
    """

    title: str
    port: str
    bands: bool = False
    recent: bool = False
    raster: bool = False
    smoothed: bool = False
    fields: Sequence[str] = ()


class Configurable:
    """Something that an experiment names: built from parameters, a time step and a robot."""

    Params: type[Parameters] = Parameters
    preset_keys: Collection[str] = ()
    """The parameters that a `preset` parameter stands for."""

    def __init__(self, params: Any = None, *, dt: float = 0.01, robot: Any = None) -> None:
        if not issubclass(self.Params, Parameters):
            raise ConfigError("its Params must be declared as 'class Params(Parameters)'.")
        self.params: Any = self.Params.model_validate(params or {})
        self.dt = dt
        self.robot = robot


class Module(Configurable, ABC):
    """A stateful block with parameters and ports, which knows nothing of its host.

    Attributes:
        params: The validated `Params`.
        dt: Seconds between two steps of this module.
        robot: The experiment's `Robot`.
        inputs, outputs: The ports' values, as attributes.
        notices: Warnings that it has logged, for the run's summary.
    """

    input_ports: Mapping[str, Port] = {}
    output_ports: Mapping[str, Port] = {}
    plots: Sequence[Plot] = ()
    absent: Mapping[str, str] = {}
    """For a port that the module does not always have, how to get it."""

    def __init__(self, params: Any = None, *, dt: float = 0.01, robot: Any = None) -> None:
        super().__init__(params, dt=dt, robot=robot)
        self.notices: list[str] = []
        self.declare()
        for name, port in (*self.input_ports.items(), *self.output_ports.items()):
            if not isinstance(port, Port):
                raise ConfigError(f"its port '{name}' must be a Port, such as Port(3, unit='m').")
        # The numbers stay in one stretch, which travels as one message.
        by_kind = sorted(self.output_ports.items(), key=lambda item: isinstance(item[1], ImagePort))
        self.output_ports = dict(by_kind)
        self.output_size = sum(port.size for port in self.output_ports.values())
        self.input_size = sum(port.size for port in self.input_ports.values())
        self.private_size = self.input_size + self._reserve()
        self.bind(np.zeros(self.output_size + self.private_size), 0, self.output_size)

    def declare(self) -> None:
        """Set ports that depend on the parameters or the robot.

        Every process of a run declares every module, so leave costly set-up to `reset`.
        """

    def reset(self, seed: int) -> None:
        """Go to the initial state. All randomness must follow from `seed`."""

    @abstractmethod
    def step(self) -> None:
        """Advance by `dt`: read `inputs` and write `outputs`, which hold until rewritten."""

    def _period(self, port: str) -> int:
        """Return the steps from one value of an output to the next. Only a body's differ."""
        return 1

    def rehearse(self) -> float:
        """Return the wall-clock seconds of a step, if that may be long. It must leave no trace."""
        return 0.0

    def close(self) -> None:
        """Release what `reset` acquired."""

    def snapshot(self) -> Any:
        """Return the state: by default, a deep copy of the attributes that the subclass set."""
        own = {name: value for name, value in vars(self).items() if name not in _FRAME}
        return copy.deepcopy(own, {id(self.robot): self.robot})

    def restore(self, snapshot: Any) -> None:
        """Go back to a snapshot, which stays usable."""
        for name in vars(self).keys() - _FRAME:
            delattr(self, name)
        vars(self).update(copy.deepcopy(snapshot, {id(self.robot): self.robot}))

    def learned(self) -> Mapping[str, Any]:
        """Return what it has learned, as arrays of fixed shapes by name. A run saves them.

        A text among them says what they stand for, and must be the same when they are loaded.
        """
        return {}

    def take_learned(self, arrays: Mapping[str, Any]) -> None:
        """Take over what `learned` gave in another run, just after a reset."""

    def clone(self) -> Self:
        """Return a new module with the same configuration."""
        return type(self)(self.params, dt=self.dt, robot=self.robot)

    def _reserve(self) -> int:
        """Return how many words of memory are needed after the inputs."""
        return 0

    def bind(self, memory: Floats, outputs_at: int, inputs_at: int) -> None:
        """Move into an engine's memory, with every port at its default."""
        self.output_array = memory[outputs_at : outputs_at + self.output_size]
        self.input_array = memory[inputs_at : inputs_at + self.input_size]
        self.outputs = PortValues(self.output_ports, self.output_array)
        self.inputs = PortValues(self.input_ports, self.input_array)
        self.clear_ports()

    def clear_ports(self) -> None:
        """Put every port at its default, or zero."""
        sides = (self.input_ports, self.input_array), (self.output_ports, self.output_array)
        for ports, array in sides:
            for port, span in zip(ports.values(), spans(ports).values(), strict=True):
                array[span] = 0.0 if port.default is None else port.default.ravel()


_FRAME = {
    *("params", "dt", "robot", "plots", "notices", "private_size"),
    *(f"{side}put{part}" for side in ("in", "out") for part in ("s", "_ports", "_size", "_array")),
}


@dataclass(frozen=True)
class Connection:
    """A wire between two ports, each written 'module.port' or 'module.port[field, …]'.

    A delayed connection delivers last tick's value. On the first tick it delivers `initial`,
    or else the output's default.
    """

    source: str
    target: str
    delayed: bool = False
    initial: float | Sequence[float] | None = None


class Group(Configurable, ABC):
    """Several modules behind one name. 'group.port' stands for that port of its members."""

    exposed: Sequence[str] = ()
    borrowed: Sequence[str] = ()
    """Modules that are in the graph already, and whose exposed ports count as the group's."""

    @abstractmethod
    def members(self) -> dict[str, Module]:
        """Build the members, by name."""

    @abstractmethod
    def connections(self) -> list[Connection]:
        """Return the connections among the members."""
