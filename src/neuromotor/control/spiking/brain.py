"""A Brian2 script as a module, whose devices are its ports."""

import importlib.util
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from neuromotor.control.spiking.devices import AnyDevice, Device, Source
from neuromotor.core.errors import ConfigError, RunError
from neuromotor.core.module import Module, Plot
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import spans

_MAX_INPUT = 1e6


def _plot(name: str, device: Device) -> Plot:
    spikes = device.type == "recorder"
    return Plot(f"Brain: {name}, of {device.neurons}", name, recent=spikes, raster=spikes)


class Brain(Module):
    """Runs a spiking network. Its sources are input ports, and its other devices output ports."""

    class Params(Parameters):
        script: Path
        """A Brian2 script, relative to the experiment."""
        devices: dict[str, AnyDevice] = Field({}, max_length=1000)
        """By the name of their ports."""
        lesion: list[str] = []
        """Objects of the script to switch off, such as synapses."""
        engine: Literal["auto", "brian2", "compiled"] = "auto"
        """`auto` takes the compiled engine where that gives Brian2's spikes."""

    def declare(self) -> None:
        if importlib.util.find_spec("brian2") is None:
            raise ConfigError("a brain needs Brian2. Install the extra: pip install '.[spiking]'")
        declared = self.params.devices
        sources = {name for name, device in declared.items() if isinstance(device, Source)}
        self.input_ports = {name: declared[name].port() for name in declared if name in sources}
        self.output_ports = {n: declared[n].port() for n in declared if n not in sources}
        self.plots = [_plot(name, declared[name]) for name in self.output_ports]

    def reset(self, seed: int) -> None:
        # Brian2 takes a second to import, and under ROS only the brain's own process needs it.
        from neuromotor.control.spiking.network import Network

        self.close()
        self._seed = seed
        ports = self.input_array, self.output_array
        places = spans(self.input_ports) | spans(self.output_ports)
        self._network: Any = Network(self.params, self.dt, seed, ports, places)

    def step(self) -> None:
        if not np.abs(self.input_array).max(initial=0) <= _MAX_INPUT:
            worst = int(np.argmax(~(np.abs(self.input_array) <= _MAX_INPUT)))
            name = next(n for n, span in spans(self.input_ports).items() if worst < span.stop)
            value = self.input_array[worst]
            raise RunError(f"{name} got {value:g}. Inputs must be within ±{_MAX_INPUT:g}.")
        self._network.advance()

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
        self._network = None
