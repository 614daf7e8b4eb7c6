"""The devices between a graph's ports and a network's neurons, as an experiment declares them.

They follow those of the Neurorobotics Platform.
"""

from abc import abstractmethod
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, SerializeAsAny, model_validator
from pydantic_core import PydanticCustomError

from neuromotor.core.errors import suggest
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port


class Device(Parameters):
    type: str
    """Which device this is."""
    neurons: str
    """A group of the script, or a part of one, as in `motor[0]` or `motor[10:20]`."""
    channels: int = Field(1, ge=1, le=100_000)
    """Splits the neurons into this many equal runs, each with a value of its own."""

    @abstractmethod
    def port(self) -> Port:
        """Return the port that the brain has for it."""

    def _port(self, *fields: str, **options: Any) -> Port:
        axes = [self.channels] * (self.channels > 1), [fields] * bool(fields)
        return Port(*axes[0], *axes[1], doc=f"Of {self.neurons}.", **options)


class Source(Device):
    variable: str
    """The neurons' variable that it acts on."""
    weight: float | str = 1.0
    """With that variable's unit, as in `2 nS`: what a spike adds, or what an input of 1 sets."""

    @property
    def is_current(self) -> bool:
        return isinstance(self, Dc | Ac | Noise)

    @property
    def group(self) -> str:
        return self.neurons.partition("[")[0].strip()


class Poisson(Source):
    """Gives each neuron a random spike train of its own, at the port's rate."""

    def port(self) -> Port:
        return self._port(unit="Hz", default=0)


class Regular(Poisson):
    """Gives the neurons one regular spike train, at the port's rate or at most 500 Hz."""


class Code(Parameters):
    span: tuple[float, float]
    """The values that the first and the last channel stand for."""

    @model_validator(mode="after")
    def _has_channels(self) -> "Code":
        if getattr(self, "channels", 0) < 2:
            raise ValueError("a population code needs 2 or more channels, one for each value.")
        return self


class Encoder(Code, Source):
    """Codes a value as Poisson rates: gain·exp(−(value − v)²/2σ²)/√(2πσ²) for the channel of v."""

    width: PositiveFloat
    """σ, in the value's unit."""

    def port(self) -> Port:
        return Port(("value", "gain"), doc=f"For {self.neurons}.", default=0)


class Dc(Source):
    """Holds the variable at the port's value. Currents into the same variable add up."""

    def port(self) -> Port:
        return self._port(default=0)


class Ac(Source):
    """Sets the variable to offset + amplitude·sin(2π·frequency·t + phase), in Hz and rad."""

    def port(self) -> Port:
        return self._port("amplitude", "offset", "frequency", "phase", default=(0, 0, 10, 0))


class Noise(Source):
    """Sets each neuron's variable to a new Gaussian number on every step."""

    def port(self) -> Port:
        return self._port("mean", "sd", default=(0, 1))


class Integrator(Device):
    """A cell that does not spike: dV/dt = −V/τm + I/C with C = 1 nF, fed by all of its neurons.

    A spike gives I = w·(t/τs)·e^(1 − t/τs) for the shape `alpha`, or else w·e^(−t/τs).
    """

    shape: Literal["alpha", "exponential"] = "alpha"
    """Of a spike's current."""
    weight: float = 0.01
    """w, in nA."""
    tau_m: PositiveFloat | None = None
    """In seconds. By default 0.01 for `alpha`, or else 0.02."""
    tau_s: PositiveFloat | None = None
    """In seconds. By default 0.002 for `alpha`, or else 0.0005."""

    def port(self) -> Port:
        return self._port(unit="mV")


class Rate(Device):
    """The summed rate of its neurons, through a kernel of unit area: e^(−t/fall) − e^(−t/rise)."""

    rise: PositiveFloat = 0.01
    """In seconds."""
    fall: PositiveFloat = 0.02
    """In seconds."""

    def port(self) -> Port:
        return self._port(unit="Hz")


class Decoder(Code, Device):
    """Reads a population code: the mean of the channels' values, weighted by their spikes.

    While there are none, `value` holds and `count` is 0.
    """

    window: float = Field(0.0, ge=0)
    """Older spikes fade with this time constant, in seconds. With 0, only this step's count."""

    def port(self) -> Port:
        return Port(("value", "count"), doc=f"Of {self.neurons}.")


class Recorder(Device):
    """The spikes of this step, as rows of a neuron's number in `neurons` and the time in seconds.

    The other rows are −1. The report shows them as a raster.
    """

    capacity: int = Field(100, ge=1, le=100_000)
    """The most spikes in one step of the module. More are an error."""

    def port(self) -> Port:
        return Port(self.capacity, ("neuron", "time"), doc=f"Of {self.neurons}.", default=-1)


DEVICES: dict[str, type[Device]] = {
    kind.__name__.lower(): kind
    for kind in (Poisson, Regular, Encoder, Dc, Ac, Noise, Integrator, Rate, Decoder, Recorder)
}


def _choose(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    if (name := str(entry.get("type"))) not in DEVICES:
        problem = f"there is no device '{name}'. {suggest(name, DEVICES)}"
        raise PydanticCustomError("at_key", "{problem}", {"key": "type", "problem": problem})
    return DEVICES[name].model_validate(entry)


AnyDevice = Annotated[SerializeAsAny[Device], BeforeValidator(_choose)]
