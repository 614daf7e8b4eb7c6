"""Attaches declared devices to a script's neurons, as the records that `exchange` takes."""

import math
import re
import zlib
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import brian2
import numpy as np
from scipy.linalg import expm

from neuromotor.control.spiking import devices, exchange
from neuromotor.control.spiking.arena import Arena
from neuromotor.control.spiking.script import Script
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.kernel import Record
from neuromotor.core.port import Floats

Result = TypeVar("Result")
_NEURONS = re.compile(r"\s*(\w+)\s*(?:\[\s*(-?\d*)\s*(:?)\s*(-?\d*)\s*\])?\s*")
_QUANTITY = re.compile(r"\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*\*?\s*(\w*)\s*")


def neurons_of(script: Script, device: devices.Device) -> tuple[Any, range]:
    """Return a device's group, and its neurons in that."""
    text = device.neurons
    if not (match := _NEURONS.fullmatch(text)) or "-" in match.groups():
        raise ConfigError(f"'{text}' names no neurons. Write group, group[3] or group[0:10].")
    name, first, colon, last = match.groups()
    group, whole = script.population(name)
    start, stop = (int(bound) if bound else None for bound in (first, last))
    if start is not None and not colon:
        stop = start + 1 or None
    # Python would quietly cut a slice that goes too far.
    if not whole[start:stop] or max(abs(start or 0), abs(stop or 0)) > len(whole):
        raise ConfigError(f"{text} is not within the {len(whole)} neurons of {name}.")
    return group, whole[start:stop]


def _weight(given: float | str, name: str, dimensions: Any) -> float:
    """Return a weight in SI units, having checked it against its variable's unit."""
    units = {"": 1.0, **brian2.core.namespace.DEFAULT_UNITS}
    match = _QUANTITY.fullmatch(str(given).replace("µ", "u"))
    try:
        weight = float(match[1]) * units[match[2]] if match else math.nan
    except (ValueError, KeyError):
        weight = math.nan
    if not math.isfinite(weight):
        raise ConfigError(f"the weight '{given}' should be a number and a unit, as in '1.5 nS'.")
    if not brian2.have_same_dimensions(weight, dimensions):
        unit = repr(brian2.get_unit(dimensions))
        wanted = "has no unit" if dimensions.is_dimensionless else f"is in {unit}"
        raise ConfigError(f"the weight is '{given}', but {name} {wanted}. Give it the same unit.")
    return float(weight)


def weight_of(device: devices.Source, group: Any) -> float:
    """Return a source's weight in SI units, having checked that it may act on its variable."""
    writable = {
        name: variable
        for name, variable in group.variables.items()
        if type(variable) is brian2.core.variables.ArrayVariable
        and variable.dtype == np.float64
        and variable.owner.name == group.name
        and not (variable.read_only or variable.scalar or name.startswith(("_", "lastspike")))
    }
    if device.variable not in writable:
        hint = suggest(device.variable, writable)
        raise ConfigError(f"{device.neurons} has no variable '{device.variable}' to set. {hint}")
    integrated = getattr(getattr(group, "equations", None), "diff_eq_names", ())
    if device.is_current and device.variable in integrated:
        raise ConfigError(
            f"{device.variable} has a differential equation, which a current would override. "
            "Name a parameter, such as 'I : amp'."
        )
    return _weight(device.weight, device.variable, writable[device.variable].dim)


def _attach_source(record: Record, device: devices.Source, group: Any, arena: Arena) -> None:
    record.weight, variable = weight_of(device, group), group.variables[device.variable]
    record.target = arena.index(variable) + record.first
    flags = variable.conditional_write
    record.awake = -1 if flags is None else arena.index(flags) + record.first


def _linear_cell(device: devices.Device) -> tuple[Floats, Floats]:
    """Return A in ẋ = A·x, and what a spike adds to x, whose last element is the output."""
    if isinstance(device, devices.Rate):
        rise, fall = 1 / device.rise, 1 / device.fall
        return np.array([[0, 0, 0], [0, -rise, 0], [0, fall, -fall]]), np.array([0, rise, 0])
    assert isinstance(device, devices.Integrator)
    alpha = device.shape == "alpha"
    leak = 1 / (device.tau_m or (0.01 if alpha else 0.02))
    decay = 1 / (device.tau_s or (0.002 if alpha else 0.0005))
    # 1 nA charges 1 nF by 1000 mV per second.
    rates = np.array([[-decay, 0, 0], [decay, -decay, 0], [0, 1000, -leak]])
    return rates, device.weight * np.array([math.e, 0, 0] if alpha else [0, 1, 0])


def _attach(record: Record, device: Any, script: Script, arena: Arena, tick: float) -> None:
    group, neurons = neurons_of(script, device)
    if len(neurons) % device.channels:
        raise ConfigError(f"{len(neurons)} neurons do not split into {device.channels} channels.")
    record.kind, record.channels = list(devices.DEVICES).index(device.type), device.channels
    record.first, record.neurons, record.group = neurons.start, len(neurons), len(group)
    if isinstance(device, devices.Code):
        record.low, record.spacing = device.span[0], np.diff(device.span)[0] / (record.channels - 1)
    if isinstance(device, devices.Source):
        record.width = getattr(device, "width", 0)
        _attach_source(record, device, group, arena)
        return
    if "_spikespace" not in group.variables:
        raise ConfigError(f"{device.neurons} has no threshold, so it never spikes.")
    record.every = round(group.clock.dt_ / script.dt)
    record.spikes = arena.index(group.variables["_spikespace"])
    if isinstance(device, devices.Recorder):
        record.capacity = device.capacity
    elif isinstance(device, devices.Decoder):
        record.fading = math.exp(-tick / device.window) if device.window else 0
    else:
        rates, kick = _linear_cell(device)
        record.filter = expm(rates * script.dt)
        record.kick = record.filter @ kick


def each_device(
    declared: Mapping[str, devices.Device], work: Callable[[devices.Device], Result]
) -> dict[str, Result]:
    """Apply a function to each device, and name the one that it refuses."""
    results = {}
    for name, device in declared.items():
        try:
            results[name] = work(device)
        except ConfigError as error:
            raise ConfigError(f"devices.{name}: {error}") from None
    return results


def attach(
    declared: Mapping[str, devices.Device],
    places: Mapping[str, slice],
    script: Script,
    arena: Arena,
    tick: float,
    seed: int,
) -> Record:
    """Return a record for each device, whose port is at `places` in the inputs or outputs."""
    records: Any = np.zeros(len(declared), exchange.DEVICE)
    state, unused = 0, iter(records)
    each_device(declared, lambda device: _attach(next(unused), device, script, arena, tick))
    for record, (name, device) in zip(records, declared.items(), strict=True):
        record.port, record.state = places[name].start, state
        stream = np.random.SeedSequence([seed, zlib.crc32(name.encode())])
        record.random = stream.generate_state(1, np.uint64)[0]
        state += exchange.STATE * device.channels
    return records
