"""Current-based integrate-and-fire networks as plain arrays, for Loihi and for NIR.

On each step, every neuron does

    u ← keep_u·u + Σ weight, over the spikes that arrive
    v ← keep_v·v + u + bias

If then v > threshold, it spikes, and v stays at `reset` for `refractory` − 1 further steps. A spike
arrives 1 + `delay` steps later.
"""

from dataclasses import dataclass

from neuromotor.control.spiking.delivery import Integers
from neuromotor.core.port import Floats


@dataclass(frozen=True)
class Population:
    """One value per neuron in each array. `v` and `arriving` are those before the first step."""

    keep_u: Floats
    keep_v: Floats
    bias: Floats
    threshold: Floats
    reset: Floats
    refractory: Floats
    v: Floats
    arriving: Floats

    def __len__(self) -> int:
        return len(self.v)


@dataclass(frozen=True)
class Projection:
    """One value per synapse in each array, between two populations."""

    source: str
    target: str
    pre: Integers
    post: Integers
    weight: Floats
    delay: Integers


@dataclass(frozen=True)
class Tap:
    """Where a device meets a population.

    Attributes:
        gain: For a source, each neuron's weight of a spike, or its bias for a current of 1.
    """

    population: str
    neurons: range
    gain: Floats | None = None
    current: bool = False


@dataclass(frozen=True)
class LifNetwork:
    """Everything by name.

    Attributes:
        dt: The seconds in a step.
        caveats: Sentences on how it differs from the script that it was taken from.
    """

    dt: float
    populations: dict[str, Population]
    projections: dict[str, Projection]
    taps: dict[str, Tap]
    caveats: tuple[str, ...] = ()
