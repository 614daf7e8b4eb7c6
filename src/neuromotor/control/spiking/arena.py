"""One block of memory for the arrays that devices and compiled code reach into."""

import itertools
from collections.abc import Iterable
from typing import Any

import brian2
import numpy as np

from neuromotor.control.spiking.script import Script
from neuromotor.core.errors import ConfigError


class Arena:
    """Brian2 variables of fixed size, moved end to end. Brian2 goes on using them there.

    Attributes:
        bytes: All of them, each at a multiple of 8.
    """

    def __init__(self, variables: Iterable[Any]) -> None:
        arrays = {variable: variable.get_value() for variable in variables}
        sizes = [-(-array.nbytes // 8) * 8 for array in arrays.values()]
        self.bytes = np.zeros(sum(sizes) + 8, np.uint8)
        self._starts = dict(zip(arrays, np.cumsum([0, *sizes]).tolist(), strict=False))
        for variable, array in arrays.items():
            moved = self.bytes[self._starts[variable] :][: array.nbytes].view(array.dtype)
            moved[:] = array
            brian2.get_device().arrays[variable] = moved

    def index(self, variable: Any) -> int:
        """Return where a variable starts, when `bytes` is viewed as its type."""
        return int(self._starts[variable] // np.dtype(variable.dtype).itemsize)

    @classmethod
    def of(cls, script: Script) -> "Arena":
        """Take the arrays of every group that can spike."""
        variables = [
            variable
            for group in script.network.sorted_objects
            if isinstance(group, brian2.SpikeSource)
            for variable in group.variables.values()
            if type(variable) is brian2.core.variables.ArrayVariable
            and variable.owner.name == group.name
        ]
        views = {n: v for n, v in script.namespace.items() if isinstance(v, np.ndarray)}
        for name, variable in itertools.product(views if script.runs_python else (), variables):
            if np.may_share_memory(views[name], variable.get_value()):
                raise ConfigError(
                    f"{script.path}: {name} is a view of a group's {variable.name}, and would go "
                    "stale. Use the group's own variable in the network_operation, or a copy."
                )
        return cls(variables)
