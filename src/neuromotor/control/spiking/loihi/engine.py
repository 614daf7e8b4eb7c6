"""Runs a program as the chip would. Its integers are kept in floats, which hold them exactly."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuromotor.control.spiking import delivery
from neuromotor.control.spiking.delivery import Integers, ahead, due, gather
from neuromotor.control.spiking.exchange import DEVICE, exchange
from neuromotor.control.spiking.lif import LifNetwork, Population
from neuromotor.control.spiking.loihi import learning
from neuromotor.control.spiking.loihi.chip import MAX_STATE, Program, nearest_bias
from neuromotor.core.fusion import announced, compiled, jitable
from neuromotor.core.kernel import Record
from neuromotor.core.port import Floats

_WRAP = 2.0**24
_WRAPPED = "a current overflowed and changed its sign, as it would on Loihi. Weaken that input"


class Neurons(NamedTuple):
    """All of the chip's neurons, as in a `Population`. `wait` counts refractory steps down."""

    keep_u: Floats
    keep_v: Floats
    bias: Floats
    threshold: Floats
    refractory: Floats
    v: Floats
    u: Floats
    wait: Floats


@jitable
def _update(neurons: tuple[Floats, ...], arriving: Floats, fired: NDArray[np.uint8]) -> int:
    """Step every neuron, and count the currents that wrap round.

    Each loop has so few arrays that the processor takes several neurons at once.
    """
    wraps = 0
    keep_u, keep_v, bias, threshold, _, v, u, wait = neurons
    for at in range(len(u)):
        current = np.trunc(np.float64(u[at]) * keep_u[at]) + arriving[at]
        turns = np.ceil(current / _WRAP - 0.5)
        u[at], arriving[at] = current - _WRAP * turns, 0.0
        wraps += turns != 0.0
    for at in range(len(u)):
        # Every threshold is below the upper limit, so a v beyond that is reset anyway.
        new = np.trunc(np.float64(v[at]) * keep_v[at]) + u[at] + bias[at]
        v[at] = 0.0 if wait[at] > 0.0 else (new if new > -MAX_STATE else -float(MAX_STATE))
    for at in range(len(u)):
        fired[at] = v[at] > threshold[at]
        wait[at] -= np.float32(1)
    return wraps


@jitable
def _feed(mail: Floats, taps: tuple[Any, ...], bias: Floats, arriving: Floats) -> None:
    """Pass on what the devices have written: first counts of spikes, and then currents."""
    targets, gains, spiking, driven, own_bias, levels = taps
    for at in range(spiking):
        arriving[targets[at]] += mail[at] * gains[at]
        mail[at] = 0.0
    for at in range(spiking, len(targets)):
        levels[targets[at]] += mail[at] * gains[at]
    for neuron in driven:
        bias[neuron], levels[neuron] = nearest_bias(own_bias[neuron] + levels[neuron]), 0.0


@jitable
def _advance(
    around: tuple[Any, ...],
    cells: tuple[Any, ...],
    taps: tuple[Any, ...],
    static: tuple[Any, ...],
    plastic: tuple[Any, ...],
) -> int:
    devices, arena, ports, clock = around
    neurons, sums, fired, spikes = cells
    _, _, bias, _, refractory, v, _, wait = neurons
    routes, targets, weights = static
    reached, mail, wraps = routes[3], arena.view(np.float64), 0
    for step in range(int(clock[1])):
        exchange(devices, arena, ports, clock, step)
        now = int(clock[0]) + step
        present, coming = now * len(v) % len(sums), (now + 1) * len(v) % len(sums)
        arriving = sums[present : present + len(v)]
        _feed(mail, taps, bias, arriving)
        wraps += _update(neurons, arriving, fired)
        gather(fired, spikes)
        for neuron in spikes[: spikes[-1]]:
            v[neuron], wait[neuron] = 0.0, refractory[neuron] - 1.0
        for event in range(due(routes, spikes, 0, now)):
            sums[ahead(sums, coming, targets[reached[event]])] += weights[reached[event]]
        if len(plastic[1][0]):
            hit = plastic[0][3][: due(plastic[0], spikes, 0, now)]
            learning.learn(plastic[1], hit, fired, sums[coming:], now + 1)
    exchange(devices, arena, ports, clock, int(clock[1]))
    return wraps


_compiled_advance = compiled(_advance)


class LoihiEngine:
    """Runs a whole tick in one call.

    Args:
        arguments: Those of `exchange`, but for the step. The devices are moved to the chip.

    Attributes:
        sums: The ring of weights that are on their way.
        spikes: Those of the last step, with their count last.
        plasticity: The synapses that learn.
    """

    def __init__(self, program: Program, arguments: tuple[Any, ...], seed: int) -> None:
        self._program, self._firsts = program, program.firsts()
        self._count = sum(map(len, program.network.populations.values()))
        # Single precision holds the chip's 24 bits, and halves the wait for memory.
        narrow = [self._joined(name).astype(np.float32) for name in Neurons._fields[:6]]
        zeros = np.zeros((2, self._count), np.float32)
        self.neurons = Neurons._make([*narrow, *zeros])
        devices, _, ports, clock = arguments
        arena, self.spikes, taps = self._move(devices)
        table = self._synapses([n for n, w in program.weights.items() if not w.rule])
        pre, post, steps = table[1:4].astype(np.int64)
        order, routes = delivery.route(pre, 0 * steps, self._count)
        self.sums, places = delivery.ring(post, steps, self._count)
        self.sums[: self._count] = self._joined("arriving")
        static = routes, places[order], table[4, order].astype(np.float32)
        names = [name for name, weights in program.weights.items() if weights.rule]
        table = self._synapses(names)
        pre, _, steps = table[1:4].astype(np.int64)
        order, learners = delivery.route(pre, steps, self._count)
        table = table[:, order]
        self.plasticity = learning.plasticity([program.weights[n] for n in names], table, seed)
        cells = tuple(self.neurons), self.sums, delivery.flags(self._count), self.spikes
        around = devices, arena, ports, clock
        self._arguments = around, cells, taps, static, (learners, self.plasticity)
        self._state = [arena, *self.neurons, self.sums, learners[0], *self.plasticity[:4]]
        with announced("the Loihi engine"):
            _compiled_advance((devices[:0], arena, ports, 0 * clock), *self._arguments[1:])

    def _joined(self, name: str) -> Floats:
        populations = self._program.network.populations.values()
        return np.concatenate([getattr(cells, name) for cells in populations], dtype=float)

    def _move(self, devices: Record) -> tuple[NDArray[np.uint8], Integers, tuple[Any, ...]]:
        """Point the sources at mail of their own, and the other devices at the chip's spikes."""
        pairs = list(zip(devices, self._program.network.taps.values(), strict=True))
        targets, gains, spiking = list[int](), list[float](), 0
        for device, tap in sorted(pairs, key=lambda pair: pair[1].current):
            device.first = self._firsts[tap.population] + tap.neurons.start
            if tap.gain is not None:
                device.target, device.weight, device.awake = len(targets), 1, -1
                targets += range(device.first, device.first + device.neurons)
                gains += tap.gain.tolist()
                spiking = spiking if tap.current else len(targets)
        devices["spikes"], devices["group"] = 2 * len(targets), self._count
        arena = np.zeros(len(targets) + self._count // 2 + 1).view(np.uint8)
        spikes = arena.view(np.int32)[2 * len(targets) :][: self._count + 1]
        neurons = np.array(targets, np.uint32)
        driven = np.unique(neurons[spiking:]).astype(np.int64)
        biases = self._joined("bias"), np.zeros(self._count)
        return arena, spikes, (neurons, np.array(gains, float), spiking, driven, *biases)

    def _synapses(self, names: list[str]) -> Floats:
        """Return the rows number of the name, pre, post, delay, weight and mantissa."""
        parts: list[Floats] = [np.zeros((6, 0))]
        for number, name in enumerate(names):
            each = self._program.network.projections[name]
            ends = each.pre + self._firsts[each.source], each.post + self._firsts[each.target]
            values = each.delay, each.weight, self._program.weights[name].mantissa
            parts.append(np.array([np.full(len(each.pre), number), *ends, *values]))
        return np.hstack(parts)

    def advance(self) -> str | None:
        """Run one tick, and return anything that the user should know."""
        return _WRAPPED if _compiled_advance(*self._arguments) else None

    def state(self) -> list[Any]:
        """Return the arrays that change."""
        return self._state


def lone_neuron(
    keep_u: float, keep_v: float, threshold: int, refractory: int = 1, bias: int = 0
) -> Callable[[float], tuple[int, int, int]]:
    """Return what steps one neuron with a summed weight, and tells its u, v and spike."""
    values = np.array([keep_u, keep_v, bias, threshold, 0, refractory, 0, 0], float)
    program = Program(LifNetwork(1.0, {"cell": Population(*values[:, None])}, {}, {}), {})
    ports, clock = (np.zeros(0),) * 3, np.array([0, 1, 1.0])
    engine = LoihiEngine(program, (np.zeros(0, DEVICE), None, ports, clock), 0)

    def step(weight: float) -> tuple[int, int, int]:
        engine.sums[0] = weight
        engine.advance()
        return int(engine.neurons.u[0]), int(engine.neurons.v[0]), int(engine.spikes[-1])

    return step
