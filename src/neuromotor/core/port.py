"""Ports: the named, typed values that modules exchange."""

import itertools
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neuromotor.core.errors import ConfigError, suggest

Floats = NDArray[np.float64]
Pixels = NDArray[np.uint8]
Axis = int | Sequence[str]
XYZ = ("x", "y", "z")
XYZW = (*XYZ, "w")


class Port:
    """A fixed-shape array of floats, with a unit.

    Args:
        axes: Each axis as a length or as the names of its elements. None gives a scalar.
        unit: SI unit, compared as text when ports are connected. Empty for pure numbers.
        doc: One sentence for the reference.
        default: An input's value while unconnected, or an output's before the first step.
            An input without one must be connected.
        notice: Makes a scalar output a notice: the first time it is not zero, the user is
            shown this text, formatted with the value.
        at_end: Shows the notice only if the value is not zero on the last tick.
        pulse: Marks an output that lasts for one step, and so only suits a module that is as fast.
        truth: Marks simulator ground truth, which is recorded but cannot be connected.
    """

    def __init__(
        self,
        *axes: Axis,
        unit: str = "",
        doc: str = "",
        default: ArrayLike | None = None,
        notice: str = "",
        at_end: bool = False,
        pulse: bool = False,
        truth: bool = False,
    ) -> None:
        if not all(
            axis > 0
            if isinstance(axis, int)
            else not isinstance(axis, str) and all(isinstance(name, str) for name in axis)
            for axis in axes
        ):
            raise ConfigError(
                "each axis of a Port is a length or a list of names, "
                "as in Port(3, unit='m') or Port(['x', 'y'], unit='m')."
            )
        self.axes = axes
        self.shape = tuple(axis if isinstance(axis, int) else len(axis) for axis in axes)
        self.size = math.prod(self.shape)
        self.named = any(not isinstance(axis, int) for axis in axes)
        self.unit = unit
        self.doc = doc
        self.default = (
            None if default is None else np.broadcast_to(np.asarray(default, float), self.shape)
        )
        try:
            notice.format(0.0)
        except (LookupError, ValueError, AttributeError, TypeError):
            raise ConfigError(f"a notice can only hold one {{}}, for its value: {notice}") from None
        self.notice, self.at_end = notice, at_end
        self.pulse, self.truth = pulse, truth

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """The elements' names."""
        labels = (range(axis) if isinstance(axis, int) else axis for axis in self.axes)
        return tuple("_".join(map(str, index)) for index in itertools.product(*labels))

    def view(self, words: NDArray[Any]) -> NDArray[Any]:
        """Return the value that some words (..., size) hold, without copying."""
        return words.reshape((*words.shape[:-1], *self.shape))

    def labels(self, name: str) -> list[str]:
        """Return a label for each element of this port, when it is called `name`."""
        return [f"{name}.{field}" if field else name for field in self.fields]


class ImagePort(Port):
    """A colour image: bytes of shape (height, width, 3), from the top left, as red, green, blue.

    Its bytes are packed into the words that a graph copies, and it has a topic of its own.
    """

    def __init__(self, height: int, width: int, *, doc: str = "") -> None:
        super().__init__(height, width, 3, unit="rgb8", doc=doc)
        self.size = -(-self.size // 8)

    @cached_property
    def fields(self) -> tuple[str, ...]:
        return tuple(f"word {index}" for index in range(self.size))

    def view(self, words: NDArray[Any]) -> NDArray[Any]:
        return super().view(words.view(np.uint8)[..., : math.prod(self.shape)])


def twist_port(doc: str = "", default: ArrayLike | None = None) -> Port:
    """Return a planar velocity port: forward and left in m/s, counter-clockwise in rad/s."""
    return Port(("x", "y", "yaw"), unit="m/s, rad/s", doc=doc, default=default)


def spans(ports: Mapping[str, Port], start: int = 0) -> dict[str, slice]:
    """Lay ports out end to end."""
    ends = itertools.accumulate((port.size for port in ports.values()), initial=start)
    return {name: slice(*pair) for name, pair in zip(ports, itertools.pairwise(ends), strict=True)}


class PortValues:
    """A module's inputs or outputs as attributes. Assigning to one writes into its array."""

    def __init__(self, ports: Mapping[str, Port], flat: Floats) -> None:
        views = {name: ports[name].view(flat[span]) for name, span in spans(ports).items()}
        vars(self).update({name: view for name, view in views.items() if view.ndim}, _views=views)

    def _view(self, name: str) -> Floats:
        views: dict[str, Floats] = vars(self).get("_views", {})
        if name not in views:
            raise AttributeError(f"there is no port '{name}'. {suggest(name, views)}")
        return views[name]

    def __getattr__(self, name: str) -> Any:
        return float(self._view(name))

    def __setattr__(self, name: str, value: ArrayLike) -> None:
        view = self._view(name)
        # Bytes would wrap around.
        view[...] = np.clip(value, 0, 255) if view.itemsize == 1 else value
