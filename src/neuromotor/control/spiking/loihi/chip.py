"""What the chip can hold: its number formats and its limits (Davies et al. 2018)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from neuromotor.control.spiking.lif import LifNetwork
from neuromotor.control.spiking.loihi.rule import Rule
from neuromotor.core.errors import ConfigError
from neuromotor.core.fusion import jitable
from neuromotor.core.port import Floats

DECAY_UNIT = 4096
MANTISSA_UNIT = 64
MAX_STATE = 2**23 - 1
MAX_WEIGHT = 2**21 - 64
MAX_BIAS = 4095 * 2**7
MAX_DELAY, MAX_REFRACTORY = 62, 64
CORES, NEURONS_PER_CORE, AXONS_PER_CORE, BITS_PER_CORE = 128, 1024, 4096, 2**20
_BITS_PER_SYNAPSE = 24
"""Our estimate: 8 for the weight, 6 for the delay and 10 for the target."""
EXCITATORY, INHIBITORY, MIXED = (0, 255), (-256, 0), (-256, 254)


@jitable
def effective(mantissa: float, factor: float) -> float:
    """Return W = clip(64·floor(w′·2^x)), where `factor` is 2^x."""
    weight = MANTISSA_UNIT * np.floor(mantissa * factor)
    return np.minimum(np.maximum(weight, -MAX_WEIGHT), MAX_WEIGHT)  # type: ignore[no-any-return]


@jitable
def nearest_bias(wanted: float) -> float:
    """Return the nearest m·2^e, with m from −4096 to 4095 and e from 0 to 7."""
    unit = 1.0
    for _ in range(7):
        unit = unit * (1.0 + (np.abs(wanted) > 4095.0 * unit))
    mantissa = np.minimum(np.maximum(np.rint(wanted / unit), -4096.0), 4095.0)
    return mantissa * unit  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Weights:
    """A projection's weights as the chip stores them.

    Attributes:
        span: The least and the greatest mantissa of the sign mode.
    """

    mantissa: Floats
    exponent: int
    span: tuple[int, int]
    bits: int = 8
    rule: Rule | None = None

    @property
    def precision(self) -> int:
        return int(2 ** (8 - self.bits + (self.span == MIXED)))

    def effective(self) -> Floats:
        kept = self.precision * np.trunc(self.mantissa / self.precision)
        return np.asarray(effective(kept, 2.0**self.exponent))


@dataclass(frozen=True)
class Program:
    """A network whose every number is one that the chip has, and its projections' weights."""

    network: LifNetwork
    weights: dict[str, Weights]

    def firsts(self) -> dict[str, int]:
        """Return each population's first neuron, when all are numbered in a row."""
        sizes = map(len, self.network.populations.values())
        return dict(zip(self.network.populations, np.cumsum([0, *sizes]).tolist(), strict=False))

    def cores(self) -> int:
        """Return the cores that it fills in order, or raise if the chip cannot hold it at all."""
        network, firsts = self.network, self.firsts()
        count = sum(map(len, network.populations.values()))
        _check(network, count)
        ends = [
            (each.post + firsts[each.target], each.pre + firsts[each.source])
            for each in network.projections.values()
        ]
        post, pre = np.hstack([np.zeros((2, 0), int), *ends])
        sources = sparse.csr_array((np.ones(len(pre)), (post, pre)), (count, count))
        bits = _BITS_PER_SYNAPSE * np.bincount(post, minlength=count)
        if (most := np.diff(sources.indptr).max()) > AXONS_PER_CORE:
            raise ConfigError(f"a neuron hears {most} others, and a core only {AXONS_PER_CORE}.")
        if bits.sum() > CORES * BITS_PER_CORE:
            limit = CORES * BITS_PER_CORE // _BITS_PER_SYNAPSE
            raise ConfigError(f"it has {len(pre)} synapses, and the chip about {limit}.")
        limits = np.array([NEURONS_PER_CORE, AXONS_PER_CORE, BITS_PER_CORE])
        cores, used, heard_by = 1, np.zeros(3), np.zeros(count, int)
        for neuron, own in enumerate(np.split(sources.indices, sources.indptr[1:-1])):
            used += 1, np.count_nonzero(heard_by[own] != cores), bits[neuron]
            if (used > limits).any():
                cores, used[:] = cores + 1, (1, len(own), bits[neuron])
            heard_by[own] = cores
        return cores


def _check(network: LifNetwork, neurons: int) -> None:
    if neurons > CORES * NEURONS_PER_CORE:
        raise ConfigError(f"it has {neurons} neurons, and the chip {CORES * NEURONS_PER_CORE}.")
    times = [
        *((n, "refractory", p.refractory, MAX_REFRACTORY) for n, p in network.populations.items()),
        *((n, "delayed", p.delay, MAX_DELAY) for n, p in network.projections.items()),
    ]
    for name, what, steps, limit in times:
        if steps.max(initial=0) > limit:
            raise ConfigError(
                f"{name} is {what} for {steps.max():.0f} steps of {network.dt:g} s, and the chip "
                f"counts to {limit}. Shorten that, or take a longer step."
            )
