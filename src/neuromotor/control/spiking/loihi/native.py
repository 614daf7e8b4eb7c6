"""Takes a script that is written in the chip's own numbers, with the package brian2-loihi."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import brian2
import numpy as np
from pydantic import ValidationError

from neuromotor.control.spiking import attaching, devices, probing
from neuromotor.control.spiking.lif import LifNetwork, Population, Tap
from neuromotor.control.spiking.loihi import chip
from neuromotor.control.spiking.loihi.chip import Program, Weights
from neuromotor.control.spiking.loihi.rule import TRACES, Rule
from neuromotor.control.spiking.script import Script
from neuromotor.core.errors import ConfigError

_SIGN_MODES = {1: chip.MIXED, 2: chip.EXCITATORY, 3: chip.INHIBITORY}


def is_native(script: Script) -> bool:
    return any("loihi_parameters" in vars(item) for item in script.objects)


def _given(name: str, item: Any) -> dict[str, Any]:
    if "loihi_parameters" not in vars(item):
        raise ConfigError(f"{name} is not of brian2-loihi, though other objects are.")
    return dict(item.loihi_parameters)


def _population(name: str, group: Any) -> Population:
    given, ones = _given(name, group), np.ones(len(group))
    keep_u, keep_v = (ones - given[key] / chip.DECAY_UNIT for key in ("decay_I", "decay_v"))
    return Population(
        *(keep_u, keep_v, 0 * ones, given["v_th"] * ones, 0 * ones, given["refractory"] * ones),
        *(np.rint(group.variables[variable].get_value()) for variable in "vI"),
    )


def _weights(name: str, synapses: Any) -> Weights:
    given = _given(name, synapses)
    traces = {t: {"impulse": given[f"imp_{t}"], "tau": given[f"tau_{t}"]} for t in TRACES}
    traces = {key: trace for key, trace in traces.items() if all(trace.values())}
    try:
        rule = Rule.model_validate({"dw": given["dw"], **traces}) if given["dw"] else None
    except ValidationError as error:
        raise ConfigError(f"the rule of {name}: {error.errors()[0]['msg']}") from None
    mantissa, span = synapses.variables["w"].get_value(), _SIGN_MODES[given["sign_mode"]]
    return Weights(mantissa, given["w_exp"], span, given["num_weight_bits"], rule)


def _tap(script: Script, device: devices.Device) -> Tap:
    group, neurons = attaching.neurons_of(script, device)
    tap = Tap(script.name_of(group), neurons)
    if not isinstance(device, devices.Source):
        return tap
    weight = attaching.weight_of(device, group)
    if device.variable != "I" or weight % chip.MANTISSA_UNIT or abs(weight) > chip.MAX_WEIGHT:
        raise ConfigError("spikes go to I, with a weight that is a multiple of 64 below 2^21.")
    return replace(tap, gain=np.full(len(neurons), weight))


def read(script: Script, declared: Mapping[str, devices.Device]) -> Program:
    """Return the network as it is, since nothing needs rounding."""
    groups, synapses = (
        dict(probing.members(script, kind)) for kind in (brian2.NeuronGroup, brian2.Synapses)
    )
    weights = {name: _weights(name, each) for name, each in synapses.items()}
    network = LifNetwork(
        script.dt,
        {name: _population(name, group) for name, group in groups.items()},
        {n: probing.wiring(script, each, weights[n].effective()) for n, each in synapses.items()},
        attaching.each_device(declared, lambda device: _tap(script, device)),
    )
    return Program(network, weights)
