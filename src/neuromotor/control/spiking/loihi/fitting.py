"""Puts a script on the chip."""

from dataclasses import dataclass

from neuromotor.control.spiking import probing
from neuromotor.control.spiking.loihi import chip, native
from neuromotor.control.spiking.loihi.quantising import Rounding, quantise
from neuromotor.control.spiking.script import Script
from neuromotor.control.spiking.settings import Model
from neuromotor.core.errors import ConfigError

_NOTABLE = 0.02
"""A rounding error that deserves a warning."""


@dataclass(frozen=True)
class Fit:
    """A program, the cores that it takes, and what rounding has done to it, largest first."""

    program: chip.Program
    cores: int
    roundings: list[Rounding]

    @property
    def notable(self) -> bool:
        coarse = any(each.error > _NOTABLE for each in self.roundings)
        return coarse or self.cores > chip.CORES or bool(self.program.network.caveats)

    def __str__(self) -> str:
        text = f"It takes {self.cores} of the chip's {chip.CORES} cores."
        if self.cores > chip.CORES:
            text = f"It needs about {self.cores} cores, which is more than one chip's {chip.CORES}."
        for worst in self.roundings[:1]:
            text += f" Rounding changes {worst.what} most, by {worst.error:.2%}."
            text += " A longer step would round it less." * ("decay" in worst.what and self.notable)
        return " ".join((text, *self.program.network.caveats))


def fit(script: Script, model: Model) -> Fit:
    rules = {name: rule for name, rule in model.learning.items() if name not in model.lesion}
    try:
        if not native.is_native(script):
            program, roundings = quantise(probing.measure(script, model.devices), rules)
        elif model.learning:
            raise ConfigError("brian2-loihi's synapses have their own rules. Remove `learning`.")
        else:
            program, roundings = native.read(script, model.devices), []
        return Fit(program, program.cores(), roundings)
    except ConfigError as error:
        raise ConfigError(f"the loihi engine cannot run {script.path}: {error}") from None
