"""Modules whose step is one compiled function."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from neuromotor.core.fusion import Call, Signature, compiled_loop, stage
from neuromotor.core.module import Module
from neuromotor.core.port import Floats, Port, spans

Record = Any
"""A NumPy record, whose fields are attributes both in Python and in compiled code."""

Values = Mapping[str, Any]


def _record_type(values: Values) -> np.dtype[Any]:
    fields: list[Any] = []
    for name, value in values.items():
        if isinstance(value, Mapping):
            fields.append((name, _record_type(value)))
        else:
            array = np.asarray(value)
            exact = isinstance(value, np.ndarray | np.generic) or array.dtype.kind == "b"
            kind = {"f": "f8", "u": "u8"}.get(array.dtype.kind, "i8") if exact else "f8"
            fields.append((name, array.dtype if array.dtype.names else kind, array.shape))
    # Numba cannot view memory as a record of no size.
    return np.dtype((np.record, fields or [("unused", "f8")]))


def _fill(target: Record, values: Values) -> None:
    for name, value in values.items():
        if isinstance(value, Mapping):
            _fill(target[name], value)
        else:
            target[name] = value


def as_record(values: Values) -> Record:
    """Pack nested values into a record.

    Python's numbers become float64, so that a state which starts at 0 can hold 0.5. Booleans and
    NumPy's integers become 64-bit integers.
    """
    array = np.zeros(1, _record_type(values))
    _fill(array, values)
    return array[0]


def _port_type(ports: Mapping[str, Port]) -> np.dtype[Any]:
    if not ports:
        return _record_type({})
    layout: Any = {
        "names": list(ports),
        "formats": [(port.view(np.zeros(port.size)).dtype, port.shape) for port in ports.values()],
        "offsets": [8 * span.start for span in spans(ports).values()],
        "itemsize": 8 * sum(port.size for port in ports.values()),
    }
    return np.dtype((np.record, np.dtype(layout)))


def ports_as_record(ports: Mapping[str, Port], words: Floats) -> Record:
    """Return a module's inputs or outputs as a kernel sees them."""
    return words.view(_port_type(ports))[0]


class KernelModule(Module):
    """A module around `kernel(params, state, inputs, outputs)`, a `jitable` function of records.

    All state is in the `state` record, so snapshots and copies need no code of their own.
    Only the records' field names and shapes are compiled in; their values are data.
    """

    kernel: Callable[..., None]
    """A `staticmethod`, or set by `declare`."""

    @abstractmethod
    def constants(self) -> Values:
        """Return the content of the kernel's `params`."""

    @abstractmethod
    def initial_state(self, seed: int) -> Values:
        """Return the content of the kernel's `state` after a reset."""

    def _reserve(self) -> int:
        self._constants = as_record(self.constants())
        self.signature = Signature(
            self.kernel,
            (
                self._constants.dtype,
                _record_type(self.initial_state(0)),
                _port_type(self.input_ports),
                _port_type(self.output_ports),
            ),
        )
        return sum(self.signature.words[:2])

    def bind(self, memory: Floats, outputs_at: int, inputs_at: int) -> None:
        super().bind(memory, outputs_at, inputs_at)
        params_at = inputs_at + self.input_size
        state_at = params_at + self.signature.words[0]
        memory[params_at:state_at].view(self._constants.dtype)[0] = self._constants
        self._memory = memory
        self._state_array = memory[state_at : state_at + self.signature.words[1]]
        self.state: Record = self._state_array.view(self.signature.records[1])[0]
        self.offsets = (params_at, state_at, inputs_at, outputs_at)
        vars(self).pop("_alone", None)

    def reset(self, seed: int) -> None:
        _fill(self.state, self.initial_state(seed))

    @cached_property
    def _alone(self) -> Callable[[], None]:
        return stage(compiled_loop([self.signature]), self._memory, [Call(0, self.offsets)])

    def step(self) -> None:
        self._alone()

    def snapshot(self) -> Floats:
        return self._state_array.copy()

    def restore(self, snapshot: Floats) -> None:
        self._state_array[:] = snapshot
