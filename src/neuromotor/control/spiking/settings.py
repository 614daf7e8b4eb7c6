"""The parameters of a brain."""

import importlib.util
from pathlib import Path
from typing import Literal

from pydantic import Field, model_validator

from neuromotor.control.spiking.devices import AnyDevice
from neuromotor.control.spiking.loihi.rule import Rule
from neuromotor.core.errors import ConfigError
from neuromotor.core.parameters import Parameters

GRAPH_SUFFIXES = (".nir", ".h5", ".hdf5")


def require(package: str) -> None:
    if importlib.util.find_spec(package) is None:
        raise ConfigError(f"a brain needs {package}. Install the extra: pip install '.[spiking]'")


class Model(Parameters):
    """What an experiment says about a network, wherever that runs."""

    devices: dict[str, AnyDevice] = Field({}, max_length=1000)
    """By the name of their ports."""
    lesion: list[str] = []
    """Objects of the script to switch off, such as synapses."""
    engine: Literal["auto", "brian2", "compiled", "loihi"] = "auto"
    """`auto` takes the compiled engine where that gives Brian2's spikes."""
    learning: dict[str, Rule] = Field({}, max_length=1000)
    """For the engine `loihi`: the chip's learning rule, by the name of static synapses."""
    step: float | None = Field(None, ge=1e-6, le=1)
    """For a NIR graph: the seconds per step that it was made with. By default, its own `dt`."""

    @model_validator(mode="after")
    def _can_learn(self) -> "Model":
        if self.learning and self.engine != "loihi":
            raise ValueError("only the engine loihi follows `learning`. Add 'engine: loihi'.")
        return self


class BrainParams(Model):
    script: Path | None = None
    """A Brian2 script or a NIR graph (`.nir`), relative to the experiment."""
    socket: str | None = None
    """In place of a script: the Unix socket of a brain server."""
    port: int | None = Field(None, ge=1, le=65535)
    """In place of a script: a brain server's port on this machine."""
    timeout: float = Field(5.0, gt=0, le=1e6)
    """Wall-clock seconds that a server may take for a step."""
    load_timeout: float = Field(600.0, gt=0, le=1e6)
    """The same for building and compiling the network."""

    @model_validator(mode="after")
    def _has_one_network(self) -> "BrainParams":
        if [self.script, self.socket, self.port].count(None) != 2:
            raise ValueError("give one of script, socket and port.")
        return self
