"""Messages that are serialised once. After that, only their numbers and stamps are rewritten."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from neuromotor.core.port import Floats
from neuromotor.core.trace import Signal

NANO = 1_000_000_000
PREFIX = 4
"""Bytes before the content, from whose start CDR aligns each float64."""
_MARK = np.uint64(0x7FE05EED << 32)
"""The high half of a float64 whose low half is a column's number."""
_STAMPED = ("header", "clock")


@cache
def typestore() -> Typestore:
    """Return ROS 2's standard message types, which needs no ROS installation."""
    return get_typestore(Stores.ROS2_JAZZY)


def columns(span: slice) -> Floats:
    """Return placeholders for these columns of a row of outputs, to use as a message's fields."""
    return (np.arange(span.start, span.stop, dtype=np.uint64) | _MARK).view(np.float64)


def _kind(element: Any) -> str:
    return "f4" if element[1][0] == "float32" else "f8"


def _message(type_name: str, values: Mapping[str, Any]) -> Any:
    """Build a message from nested values, with zeros for the rest."""
    fields = {}
    description: Any
    for name, (kind, description) in typestore().fielddefs[type_name][1]:
        if kind == Nodetype.NAME:
            fields[name] = _message(description, values.get(name, {}))
        elif kind == Nodetype.BASE:
            fields[name] = values.get(name, "" if description[0] == "string" else 0)
        else:
            fields[name] = values.get(name, np.zeros(description[1], _kind(description[0])))
    return typestore().types[type_name](**fields)


@dataclass(frozen=True)
class Slots:
    """Views of the stamps (n, 2) and the float64 words (n, m) of n serialised messages."""

    stamps: NDArray[np.int32]
    words: Floats


class Template:
    """A serialised message in which some fields stand for columns of a row of outputs.

    Attributes:
        words, columns: The float64 at `words[i]` carries the column `columns[i]`.
        every: The ticks from one message to the next.
    """

    def __init__(self, type_name: str, values: Mapping[str, Any], every: int = 1) -> None:
        self.type_name, self.every = type_name, every
        message = _message(type_name, values)
        self.data = bytes(typestore().serialize_cdr(message, type_name, little_endian=True))
        self._stamped = typestore().fielddefs[type_name][1][0][0] in _STAMPED
        bits = np.frombuffer(self.data, np.uint64, (len(self.data) - PREFIX) // 8, PREFIX)
        self.words = np.flatnonzero(bits >> np.uint64(32) == _MARK >> np.uint64(32))
        self.columns = (bits[self.words] ^ _MARK).astype(np.int64)

    def slots(self, messages: NDArray[np.uint8]) -> Slots:
        """Return the changing parts of copies of `data`, one per row of `messages`."""
        content = messages[:, PREFIX:]
        stamps = content[:, :8].view(np.int32)
        words = content[:, : content.shape[1] // 8 * 8].view(np.float64)
        return Slots(stamps if self._stamped else stamps.copy(), words)

    def write(self, messages: NDArray[np.uint8], rows: Floats) -> None:
        """Put each row's values into a copy of `data`."""
        self.slots(messages).words[:, self.words] = rows[:, self.columns]

    def read(self, messages: NDArray[np.uint8], rows: Floats) -> None:
        """Undo `write`."""
        rows[:, self.columns] = self.slots(messages).words[:, self.words]


class ArrayTemplate(Template):
    """A message whose last array that is not empty holds one whole signal, in another type.

    Args:
        array: That array's name and type.
        after: The bytes that follow it.
    """

    def __init__(
        self,
        type_name: str,
        values: Mapping[str, Any],
        signal: Signal,
        array: tuple[str, DTypeLike],
        after: int = 0,
    ) -> None:
        field, self._kind = array
        empty = np.zeros(math.prod(signal.port.shape), self._kind)
        super().__init__(type_name, {**values, field: empty}, signal.every)
        self.signal = signal
        # Counted from the start, because DDS pads a message's end.
        end = len(self.data) - after
        self._bytes = slice(end - empty.nbytes, end)

    def write(self, messages: NDArray[np.uint8], rows: Floats) -> None:
        array = messages[:, self._bytes].view(self._kind)
        array[:] = self.signal.values(rows).reshape(array.shape)

    def read(self, messages: NDArray[np.uint8], rows: Floats) -> None:
        values = self.signal.values(rows)
        values[:] = messages[:, self._bytes].view(self._kind).reshape(values.shape)
