"""Rounds a network to the chip's numbers, and tells how far that moves them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from neuromotor.control.spiking.lif import LifNetwork, Population
from neuromotor.control.spiking.loihi import chip
from neuromotor.control.spiking.loihi.chip import Program, Weights
from neuromotor.control.spiking.loihi.rule import Rule
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.port import Floats

_LOWEST, _HIGHEST = 2**18, 2**21
"""Where a threshold is put. Lower ones blur small weights, and higher ones clip inhibition."""


_BUSY = 100.0
"""In Hz."""


@dataclass(frozen=True)
class Rounding:
    """The root mean square change of some values, as a share of their own."""

    what: str
    error: float


def _peak(values: Floats) -> float:
    return max(float(np.abs(values).max(initial=0)), 1e-100)


def _scale(network: LifNetwork, name: str, rooms: Mapping[str, float]) -> float:
    """Return the chip's units for one of a population's own."""
    cells = network.populations[name]
    if np.any(cells.threshold <= cells.reset):
        raise ConfigError(f"{name} is reset to its threshold or above. The chip resets below it.")
    incoming = [
        replace(each, weight=each.weight * rooms.get(key, 1))
        for key, each in network.projections.items()
        if each.target == name
    ]
    taps = [t for t in network.taps.values() if t.population == name and t.gain is not None]
    peaks = [_peak(each.weight) for each in incoming]
    peaks += [_peak(tap.gain) for tap in taps if not tap.current and tap.gain is not None]
    span = _peak(cells.threshold - cells.reset)
    finest = 254 * chip.MANTISSA_UNIT / min(peaks, default=1)
    wanted = np.clip(finest, _LOWEST / span, _HIGHEST / span)
    volley = sum(np.bincount(p.post, np.abs(p.weight), len(cells)) for p in incoming)
    volley = volley * np.maximum(_BUSY * network.dt / np.maximum(1 - cells.keep_u, 1e-4), 1)
    limits = (
        254 * 2**7 * chip.MANTISSA_UNIT / max(peaks, default=1e-100),
        chip.MAX_BIAS / _peak(_bias(cells) * _leak_ratio(cells)),
        # A current from a device must be able to fire a neuron within one step.
        chip.MAX_BIAS / span if any(tap.current for tap in taps) else math.inf,
        # All synapses at once, or all of them busy, must not make u wrap round.
        chip.MAX_STATE / 2 / _peak(np.asarray(volley)),
    )
    return float(min(wanted, *limits))


def _bias(cells: Population) -> Floats:
    """Return the bias once v is counted from its reset."""
    return cells.bias - (1 - cells.keep_v) * cells.reset


def _decay(name: str, keep: Floats) -> Floats:
    if not np.all((keep > -1e-9) & (keep < 1 + 1e-9)):
        raise ConfigError(f"{name} has a variable that grows, or that decays within one step.")
    return np.asarray(np.rint(keep * chip.DECAY_UNIT) / chip.DECAY_UNIT)


def _leak_ratio(cells: Population) -> Floats:
    """Return the factor on a bias that keeps v's resting level when its decay is rounded."""
    rounded = 1 - _decay("", cells.keep_v.clip(0, 1))
    return np.where(rounded > 0, rounded / np.maximum(1 - cells.keep_v, 1e-12), 1)


def _population(name: str, cells: Population, scale: float) -> Population:
    mantissa = np.floor(scale * (cells.threshold - cells.reset) / chip.MANTISSA_UNIT)
    return replace(
        cells,
        keep_u=_decay(name, cells.keep_u),
        keep_v=_decay(name, cells.keep_v),
        bias=np.asarray(chip.nearest_bias(scale * _bias(cells) * _leak_ratio(cells))),  # type: ignore[arg-type]
        threshold=chip.MANTISSA_UNIT * mantissa,
        reset=np.zeros(len(cells)),
        v=np.rint(scale * (cells.v - cells.reset)).clip(-chip.MAX_STATE, chip.MAX_STATE),
        arriving=np.rint(scale * cells.arriving),
    )


def _weights(wanted: Floats, rule: Rule | None = None) -> Weights:
    span = chip.MIXED if np.any(wanted > 0) else chip.INHIBITORY
    span = span if np.any(wanted < 0) else chip.EXCITATORY
    needed = _peak(wanted) * (rule.room if rule else 1) / chip.MANTISSA_UNIT / 254
    weights = Weights(wanted, int(np.clip(np.ceil(np.log2(needed)), 0, 7)), span, rule=rule)
    step = chip.MANTISSA_UNIT * 2**weights.exponent * weights.precision
    return replace(weights, mantissa=(np.rint(wanted / step) * weights.precision).clip(*span))


def quantise(network: LifNetwork, rules: Mapping[str, Rule]) -> tuple[Program, list[Rounding]]:
    """Return the nearest network that the chip can run, and the errors, largest first."""
    for name in rules.keys() - network.projections.keys():
        hint = suggest(name, network.projections)
        raise ConfigError(f"learning: there are no synapses '{name}'. {hint}")
    for name in (name for name in rules if not network.projections[name].weight.any()):
        raise ConfigError(f"learning: the weights of {name} are all 0, which gives them no scale.")
    rooms = {name: rule.room for name, rule in rules.items()}
    scales = {name: _scale(network, name, rooms) for name in network.populations}
    populations = {n: _population(n, cells, scales[n]) for n, cells in network.populations.items()}
    weights, projections, taps = {}, {}, dict(network.taps)
    for name, each in network.projections.items():
        weights[name] = _weights(scales[each.target] * each.weight, rules.get(name))
        projections[name] = replace(each, weight=weights[name].effective())
    for name, tap in network.taps.items():
        if tap.gain is not None:
            gain = scales[tap.population] * tap.gain
            ratio = _leak_ratio(network.populations[tap.population])[tap.neurons]
            gain = gain * ratio if tap.current else _weights(gain).effective()
            taps[name] = replace(tap, gain=gain)
    rounded = replace(network, populations=populations, projections=projections, taps=taps)
    errors = [
        Rounding(what, float(np.linalg.norm(got - wanted) / np.linalg.norm(wanted)))
        for what, wanted, got in _pairs(network, rounded, scales)
        if np.any(np.abs(wanted) > 1e-9)
    ]
    return Program(rounded, weights), sorted(errors, key=lambda each: -each.error)


def _pairs(
    exact: LifNetwork, rounded: LifNetwork, scales: Mapping[str, float]
) -> Iterator[tuple[str, Floats, Floats]]:
    for name, cells in exact.populations.items():
        other, scale = rounded.populations[name], scales[name]
        yield f"the membrane decay of {name}", 1 - cells.keep_v, 1 - other.keep_v
        yield f"the current decay of {name}", 1 - cells.keep_u, 1 - other.keep_u
        yield f"the bias of {name}", scale * _bias(cells) * _leak_ratio(cells), other.bias
        yield f"the threshold of {name}", scale * (cells.threshold - cells.reset), other.threshold
    for name, each in exact.projections.items():
        wanted = scales[each.target] * each.weight
        yield f"the weights of {name}", wanted, rounded.projections[name].weight
    for name, tap in exact.taps.items():
        if not (tap.current or tap.gain is None or (gain := rounded.taps[name].gain) is None):
            yield f"the weight of the device {name}", scales[tap.population] * tap.gain, gain
