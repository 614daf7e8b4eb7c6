"""A Brian2 script as a module, whose devices are its ports."""

import logging
import time
from typing import Any

import numpy as np

from neuromotor.control.spiking.client import RemoteNetwork
from neuromotor.control.spiking.devices import Device, Source
from neuromotor.control.spiking.settings import BrainParams, require
from neuromotor.core.errors import RunError
from neuromotor.core.module import Module, Plot
from neuromotor.core.port import spans

logger = logging.getLogger(__name__)

_MAX_INPUT = 1e6
_REHEARSED_STEPS = 50


def _plot(name: str, device: Device) -> Plot:
    spikes = device.type == "recorder"
    return Plot(
        f"Brain: {name}, of {device.neurons}",
        name,
        recent=spikes,
        raster=spikes,
        fields=("value",) * (device.type == "decoder"),
    )


class Brain(Module):
    """Runs a spiking network. Its sources are input ports, and its other devices output ports."""

    Params = BrainParams
    _network: Any = None

    def declare(self) -> None:
        if self.params.script:
            require("brian2")
        declared, self._told = self.params.devices, set[str]()
        sources = {name for name, device in declared.items() if isinstance(device, Source)}
        self.input_ports = {name: declared[name].port() for name in declared if name in sources}
        self.output_ports = {n: declared[n].port() for n in declared if n not in sources}
        self.plots = [_plot(name, declared[name]) for name in self.output_ports]

    def reset(self, seed: int) -> None:
        self.close()
        self._seed, ports = seed, (self.input_array, self.output_array)
        if not self.params.script:
            self._network = RemoteNetwork(self.params, self.dt, seed, ports, self._tell)
            return
        # Brian2 takes a second to import, and only the process that runs the script needs it.
        from neuromotor.control.spiking.network import Network

        places = spans(self.input_ports) | spans(self.output_ports)
        self._network = Network(self.params, self.dt, seed, ports, places, self._tell)

    def _tell(self, text: str, warning: bool) -> None:
        if text not in self._told:
            self._told.add(text)
            self.notices += [text.rstrip(".")] * warning
            logger.log(logging.WARNING if warning else logging.INFO, text)

    def step(self) -> None:
        if not np.abs(self.input_array).max(initial=0) <= _MAX_INPUT:
            worst = int(np.argmax(~(np.abs(self.input_array) <= _MAX_INPUT)))
            name = next(n for n, span in spans(self.input_ports).items() if worst < span.stop)
            value = self.input_array[worst]
            raise RunError(f"{name} got {value:g}. Inputs must be within ±{_MAX_INPUT:g}.")
        self._network.advance()

    def rehearse(self) -> float:
        """Time some steps with every input at its default, and build the network again."""
        times, outputs = list[float](), self.output_array.copy()
        while len(times) < 3 or (len(times) < _REHEARSED_STEPS and sum(times) < 1):
            began = time.perf_counter()
            self.step()
            times.append(time.perf_counter() - began)
        self.reset(self._seed)
        self.output_array[:] = outputs
        return float(np.median(times))

    def snapshot(self) -> Any:
        return self._seed, [array.copy() for array in self._network.state()]

    def restore(self, snapshot: Any) -> None:
        seed, arrays = snapshot
        if seed != self._seed:
            # The wiring follows from the seed.
            self.reset(seed)
        for array, saved in zip(self._network.state(), arrays, strict=True):
            array[:] = saved

    def close(self) -> None:
        if isinstance(self._network, RemoteNetwork):
            self._network.close()
        self._network = None
