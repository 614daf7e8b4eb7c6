"""Puts a script on the chip."""

from dataclasses import dataclass

from neuromotor.control.spiking import probing
from neuromotor.control.spiking.loihi import chip, native
from neuromotor.control.spiking.loihi.quantising import Rounding, quantise
from neuromotor.control.spiking.script import Script
from neuromotor.control.spiking.settings import Model
from neuromotor.core.errors import ConfigError


@dataclass(frozen=True)
class Fit:
    """A program, the cores that it takes, and what rounding has done to it, largest first."""

    program: chip.Program
    cores: int
    roundings: list[Rounding]

    def __str__(self) -> str:
        text = f"It takes {self.cores} of the chip's {chip.CORES} cores."
        if self.cores > chip.CORES:
            text = f"It needs about {self.cores} cores, which is more than one chip's {chip.CORES}."
        for worst in self.roundings[:1]:
            text += f" Rounding changes {worst.what} most, by {worst.error:.2%}."
        return text


def fit(script: Script, model: Model) -> Fit:
    try:
        if not native.is_native(script):
            program, roundings = quantise(probing.measure(script, model.devices), model.learning)
        elif model.learning:
            raise ConfigError("brian2-loihi's synapses have their own rules. Remove `learning`.")
        else:
            program, roundings = native.read(script, model.devices), []
        return Fit(program, program.cores(), roundings)
    except ConfigError as error:
        raise ConfigError(f"the loihi engine cannot run {script.path}: {error}") from None
