"""What the devices do between two steps of a network. Every engine calls this same code.

A device is a record. It acts on its `neurons` in `channels` equal runs. Its values are at `port`
in the module's inputs or outputs, and it keeps four numbers per channel from `state` on. A source
writes to the floats from `target` on, unless the flag from `awake` on says that the neuron is
refractory. A sink reads the list of spikes at `spikes`, whose length follows `group` entries later.
That list stays for `every` steps, if the group has a slower clock.
"""

import math

import numpy as np
from numpy.typing import NDArray

from neuromotor.control.spiking.devices import DEVICES
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record
from neuromotor.core.port import Floats
from neuromotor.core.randomness import normal, uniform

POISSON, REGULAR, ENCODER, DC, AC, NOISE, INTEGRATOR, RATE, DECODER, RECORDER = range(len(DEVICES))
_INTEGERS = "kind channels neurons port state target awake spikes group first every capacity count"
DEVICE = np.dtype(
    (
        np.record,
        [
            *((name, "i8") for name in _INTEGERS.split()),
            *((name, "f8") for name in ("weight", "low", "spacing", "width", "fading")),
            ("filter", "f8", (3, 3)),
            ("kick", "f8", 3),
            ("random", "u8"),
        ],
    )
)
STATE = 4
_FASTEST_REGULAR = 500.0

Bytes = NDArray[np.uint8]


@jitable
def _spike(device: Record, floats: Floats, flags: Bytes, neuron: int) -> None:
    if device.awake < 0 or flags[device.awake + neuron]:
        floats[device.target + neuron] += device.weight


@jitable
def _rate(device: Record, inputs: Floats, channel: int) -> float:
    if device.kind != ENCODER:
        return float(max(inputs[device.port + channel], 0.0))
    off = (inputs[device.port] - device.low - channel * device.spacing) / device.width
    peak = max(inputs[device.port + 1], 0.0) / (math.sqrt(math.tau) * device.width)
    return float(peak * math.exp(-0.5 * off * off))


@jitable
def _send_spikes(device: Record, floats: Floats, flags: Bytes, state: Floats, dt: float) -> None:
    """Spend each channel's expected spikes on the gaps between them, so that silence is free."""
    each = device.neurons // device.channels
    for channel in range(device.channels):
        at = device.state + STATE * channel
        if device.kind == REGULAR:
            state[at] += min(state[at + 1], _FASTEST_REGULAR) * dt
            while state[at] >= 1.0 - 1e-9:
                state[at] -= 1.0
                for neuron in range(channel * each, (channel + 1) * each):
                    _spike(device, floats, flags, neuron)
            continue
        chance, place = state[at + 1] * dt, state[at] or -math.log(uniform(device))
        while place < chance * each:
            _spike(device, floats, flags, channel * each + min(int(place / chance), each - 1))
            place -= math.log(uniform(device))
        state[at] = place - chance * each


@jitable
def _add_current(device: Record, floats: Floats, inputs: Floats, time: float) -> None:
    each = device.neurons // device.channels
    for channel in range(device.channels):
        spread = 0.0
        if device.kind == DC:
            level = inputs[device.port + channel]
        elif device.kind == AC:
            at = device.port + 4 * channel
            angle = math.tau * inputs[at + 2] * time + inputs[at + 3]
            level = inputs[at + 1] + inputs[at] * math.sin(angle)
        else:
            level, spread = inputs[device.port + 2 * channel], inputs[device.port + 2 * channel + 1]
        for neuron in range(device.target + channel * each, device.target + (channel + 1) * each):
            value = level
            if spread != 0.0:
                value += spread * normal(device)
            floats[neuron] += device.weight * value


@jitable
def _listen(
    device: Record, lists: NDArray[np.int32], state: Floats, outputs: Floats, step: float, dt: float
) -> None:
    each, time = device.neurons // device.channels, step * dt
    fired = lists[device.spikes + device.group] if step % device.every == 0.0 else 0
    for entry in range(device.spikes, device.spikes + fired):
        neuron = lists[entry] - device.first
        if not 0 <= neuron < device.neurons:
            continue
        if device.kind != RECORDER:
            state[device.state + STATE * (neuron // each) + 3] += 1.0
            continue
        if device.count < device.capacity:
            row = device.port + 2 * device.count
            outputs[row], outputs[row + 1] = neuron, time
        device.count += 1
    for channel in range(device.channels if device.kind < DECODER else 0):
        at = device.state + STATE * channel
        a, b, c, spikes = state[at], state[at + 1], state[at + 2], state[at + 3]
        for row in range(3):
            weights = device.filter[row]
            value = weights[0] * a + weights[1] * b + weights[2] * c + device.kick[row] * spikes
            # Numbers that fade away for ever become slow to compute with.
            state[at + row] = value if abs(value) > 1e-200 else 0.0
        state[at + 3] = 0.0
        outputs[device.port + channel] = state[at + 2]


@jitable
def _decode(device: Record, state: Floats, outputs: Floats) -> None:
    total = moment = 0.0
    for channel in range(device.channels):
        at = device.state + STATE * channel + 3
        total, moment = total + state[at], moment + channel * state[at]
        state[at] = state[at] * device.fading if state[at] > 1e-200 else 0.0
    outputs[device.port + 1] = total
    if total > 0.0:
        outputs[device.port] = device.low + device.spacing * moment / total


@jitable
def exchange(
    devices: Record, arena: Bytes, ports: tuple[Floats, Floats, Floats], clock: Floats, step: int
) -> None:
    """Read the spikes of the step before, and feed the next one.

    Args:
        ports: The module's inputs and outputs, and the devices' state.
        clock: The steps before this tick, the steps in a tick, and the seconds in a step.
        step: From 0, before a tick's first, to the number in a tick, after its last.
    """
    floats, lists, (inputs, outputs, state) = arena.view(np.float64), arena.view(np.int32), ports
    dt, last, changing = clock[2], step == clock[1], step == 0
    for number in range(len(devices)):
        device = devices[number]
        changing = changing or device.kind == AC or device.kind == NOISE
        if step == 0 and device.kind <= ENCODER:
            for channel in range(device.channels):
                state[device.state + STATE * channel + 1] = _rate(device, inputs, channel)
        elif step == 0 and device.kind == RECORDER:
            outputs[device.port : device.port + 2 * device.capacity] = -1.0
            device.count = 0
        elif step > 0 and device.kind >= INTEGRATOR:
            _listen(device, lists, state, outputs, clock[0] + step - 1, dt)
            if last and device.kind == DECODER:
                _decode(device, state, outputs)
    if last:
        return
    for number in range(len(devices) if changing else 0):
        if DC <= devices[number].kind <= NOISE:
            floats[devices[number].target : devices[number].target + devices[number].neurons] = 0.0
    for number in range(len(devices)):
        if devices[number].kind <= ENCODER:
            _send_spikes(devices[number], floats, arena, state, dt)
        elif changing and devices[number].kind <= NOISE:
            _add_current(devices[number], floats, inputs, (clock[0] + step) * dt)
