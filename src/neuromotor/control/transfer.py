"""A plain Python function as a module."""

import copy
import inspect
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from neuromotor.core.errors import ConfigError, RunError, explain, suggest
from neuromotor.core.module import Module
from neuromotor.core.port import Port

_EXTRAS = ("t", "memory", "random")


class Transfer(Module):
    """Calls a function with its inputs, in order, and takes its outputs from the result.

    The function may also name the arguments `t` (the time in seconds), `memory` (an object that
    keeps its attributes between calls) and `random` (a seeded NumPy generator).
    """

    def __init__(
        self,
        function: Callable[..., Any],
        reads: Mapping[str, Port],
        writes: Mapping[str, Port],
        keywords: Mapping[str, Any],
        dt: float,
    ) -> None:
        self._function, self.input_ports, self.output_ports = function, reads, writes
        code, signature = inspect.unwrap(function).__code__, inspect.signature(function)
        self._file = code.co_filename
        self._place = f"{self._file}:{code.co_firstlineno}: {function.__name__}"
        self._extras = [name for name in _EXTRAS if name in signature.parameters]
        own = [p for name, p in signature.parameters.items() if name not in _EXTRAS]
        self._keywords, further = keywords, [parameter.name for parameter in own[len(reads) :]]
        for name in keywords.keys() - further:
            raise ConfigError(f"{self._place} has no argument '{name}'. {suggest(name, further)}")
        try:
            inspect.Signature(own).bind(*reads, **keywords)
        except TypeError:
            raise ConfigError(
                f"{self._place}{signature} needs one argument for each of its {len(reads)} reads."
            ) from None
        # Extras that stand before a read are passed in their place, and the rest by name.
        names = list(signature.parameters)
        last = names.index(own[: len(reads)][-1].name) if reads else 0
        self._leading = [(at, name) for at, name in enumerate(names[:last]) if name in _EXTRAS]
        super().__init__(dt=dt)

    def clone(self) -> Self:
        return type(self)(
            self._function, self.input_ports, self.output_ports, self._keywords, self.dt
        )

    def reset(self, seed: int) -> None:
        self._steps = 0
        self._kept = {"memory": SimpleNamespace(), "random": np.random.default_rng(seed)}

    def snapshot(self) -> Any:
        return self._steps, copy.deepcopy(self._kept)

    def restore(self, snapshot: Any) -> None:
        self._steps, self._kept = copy.deepcopy(snapshot)

    def step(self) -> None:
        # Copies, so that the function can keep or change them.
        values = [copy.copy(getattr(self.inputs, port)) for port in self.input_ports]
        offered = {"t": round(self._steps * self.dt, 9), **self._kept}
        extras = {name: offered[name] for name in self._extras}
        for at, name in self._leading:
            values.insert(at, extras.pop(name))
        self._steps += 1
        try:
            result = self._function(*values, **extras, **self._keywords)
        except (Exception, SystemExit) as error:
            raise RunError(explain(error, self._file)) from None
        if result is not None and self.output_ports:
            self._write([result] if len(self.output_ports) == 1 else result)

    def _write(self, results: Any) -> None:
        try:
            for (name, port), value in zip(self.output_ports.items(), results, strict=True):
                array = np.asarray(value)
                # One number for a whole velocity would be a mistake that moves the robot.
                spread = array.ndim == 0 and (port.size == 1 or not port.named)
                if array.dtype.kind not in "biuf" or not (spread or array.shape == port.shape):
                    raise ValueError
                setattr(self.outputs, name, array)
        except (ValueError, TypeError):
            shapes = ", ".join(f"{name} {port.shape}" for name, port in self.output_ports.items())
            raise RunError(
                f"{self._place} should return numbers for: {shapes}. It returned {results!r:.80}."
            ) from None
