"""Builds a Brian2 network from a NIR graph.

NIR leaves open how its equations are stepped. This follows the libraries that train such graphs:
forward Euler, in which a spike is a 1 that lasts for one step.
"""

import io
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

import brian2
import h5py
import nir
import numpy as np
from scipy import sparse

from neuromotor.control.spiking.script import Script
from neuromotor.core import files
from neuromotor.core.errors import ConfigError
from neuromotor.core.port import Floats

MAX_NUMBERS = 50_000_000
_NEURONS = (nir.LIF, nir.CubaLIF, nir.IF)
_LINEAR = (nir.Linear, nir.Affine, nir.Scale, nir.Delay, nir.Flatten, nir.Input, nir.Output)
_EQUATIONS = """
dv/dt = leak * (v_leak - v) + gain * (I + bias + drive) : 1 (unless refractory)
dI/dt = ({analog} - I) / tau_syn : 1
drive : 1
"""
_CONSTANTS = {"leak": "Hz", "gain": "Hz", "tau_syn": "second", "pause": "second"}
_CONSTANTS |= dict.fromkeys(("v_leak", "v_threshold", "v_reset", "bias", "w_in"), "1")

Signal = dict[tuple[str, int], Any]
"""A sum over sources and delays in steps, each with its matrix. The source '' is the number 1."""


def _read(path: Path) -> Any:
    content = io.BytesIO(files.read_bytes(path, 512 * files.MIB))
    try:
        sizes: list[int] = []
        with h5py.File(content) as file:
            file.visititems(lambda _, item: sizes.append(getattr(item, "size", 0) or 0))
        if sum(sizes) > MAX_NUMBERS:
            raise ConfigError(f"it holds more than the limit of {MAX_NUMBERS} numbers.")
        # The sizes are checked while the network is built, also for graphs of older versions.
        return nir.read(content, type_check=False)
    except (OSError, LookupError, ValueError, TypeError, AssertionError, AttributeError) as error:
        raise ConfigError(f"it is no NIR graph: {error}") from None


def _flattened(graph: Any, prefix: str = "") -> tuple[dict[str, Any], list[tuple[str, str]]]:
    """Return the nodes and edges, with those of inner graphs named `outer_inner`."""
    nodes, edges = dict[str, Any](), list[tuple[str, str]]()

    def named(name: str, side: str = "") -> str:
        if side and isinstance(inner := graph.nodes.get(name), nir.NIRGraph):
            if len(getattr(inner, side)) != 1:
                raise ConfigError(f"the edge at {name} must say which of its {side} it means.")
            name += f".{next(iter(getattr(inner, side)))}"
        return prefix + re.sub(r"\W", "_", name)

    for name, node in graph.nodes.items():
        is_graph = isinstance(node, nir.NIRGraph)
        own, within = _flattened(node, f"{named(name)}_") if is_graph else ({named(name): node}, [])
        for twice in own.keys() & nodes.keys():
            raise ConfigError(f"two nodes come to the name {twice}. Rename one.")
        nodes, edges = nodes | own, edges + within
    return nodes, edges + [(named(a, "outputs"), named(b, "inputs")) for a, b in graph.edges]


def _numbers(name: str, values: Any) -> Floats:
    if not np.isfinite(array := np.asarray(values, float)).all():
        raise ConfigError(f"{name} holds NaN or infinity.")
    return array


class _Builder:
    def __init__(self, graph: Any, dt: float, analog: Collection[str]) -> None:
        self._nodes, edges = _flattened(graph)
        self._clock, self._dt = brian2.Clock(dt * brian2.second), dt
        self._before = defaultdict[str, list[str]](list)
        self._signals: dict[str, Signal | None] = {}
        for source, target in edges:
            for name in {source, target} - self._nodes.keys():
                raise ConfigError(f"an edge names the node {name}, which is missing.")
            self._before[target].append(source)
        self.groups: dict[str, Any] = {}
        self._analog = set[str]()
        for name, node in self._nodes.items():
            if not isinstance(node, _NEURONS + _LINEAR):
                known = ", ".join(kind.__name__ for kind in _NEURONS + _LINEAR)
                raise ConfigError(f"{name} is a {type(node).__name__}. Nodes may be: {known}.")
            if isinstance(node, nir.Input) and not self._before[name]:
                self._analog |= {name} & set(analog)
                relay = {} if name in analog else {"threshold": "x > 0.5", "reset": "x = 0"}
                self.groups[name] = self._group(np.prod(node.input_type["input"]), "x : 1", **relay)
        self._inputs = set(self.groups)

    def _group(self, size: int, equations: str, **options: str) -> Any:
        if not 0 < size <= MAX_NUMBERS // 10:
            raise ConfigError(f"a node has {size} neurons. The limit is {MAX_NUMBERS // 10}.")
        name = f"node_{len(self.groups):05}"
        return brian2.NeuronGroup(int(size), equations, clock=self._clock, name=name, **options)

    def _entering(self, name: str, size: int | None) -> Signal:
        total: Signal = {}
        for source in self._before[name]:
            for key, matrix in self._leaving(source).items():
                if matrix.shape[0] != (size := size or matrix.shape[0]):
                    raise ConfigError(f"{name} takes {size} values, not {matrix.shape[0]}.")
                total[key] = total[key] + matrix if key in total else matrix
        return total

    def _leaving(self, name: str) -> Signal:
        node = self._nodes[name]
        if name in self._inputs or isinstance(node, _NEURONS):
            size = len(self.groups[name]) if name in self._inputs else np.size(node.v_threshold)
            return {(name, 0): sparse.eye_array(size, format="csr")}
        if name not in self._signals:
            self._signals[name] = None
            self._signals[name] = self._through(name, node)
        if (signal := self._signals[name]) is None:
            raise ConfigError(f"{name} is in a cycle without neurons.")
        return signal

    def _through(self, name: str, node: Any) -> Signal:
        if isinstance(node, nir.Delay):
            steps, late = np.rint(_numbers(name, node.delay).ravel() / self._dt), Signal()
            if not 0 <= steps.min() <= steps.max() <= 10_000:
                raise ConfigError(f"{name} must delay by 0 to 10,000 steps.")
            for (source, before), matrix in self._entering(name, len(steps)).items():
                for delay in np.unique(steps):
                    key, part = (source, before + int(delay)), matrix * (steps == delay)[:, None]
                    late[key] = late[key] + part if key in late else part
            return late
        if isinstance(node, nir.Scale):
            weight = sparse.diags_array(_numbers(name, node.scale).ravel())
        elif isinstance(node, nir.Linear | nir.Affine):
            weight = sparse.csr_array(_numbers(name, node.weight))
        else:
            return self._entering(name, None)
        signal = {k: weight @ matrix for k, matrix in self._entering(name, weight.shape[1]).items()}
        if isinstance(node, nir.Affine):
            bias = sparse.csr_array(_numbers(name, node.bias).reshape(weight.shape[0], 1))
            signal["", 0] = signal["", 0] + bias if ("", 0) in signal else bias
        return signal

    def _values(self, name: str, node: Any, signal: Signal) -> dict[str, Any]:
        dt = self._dt
        given = {"v_leak": 0, "w_in": 1, "tau_syn": dt, "refractory": 0, "tau": dt, **vars(node)}
        given = {"tau_mem": given["tau"], "v_initial": 0, "i_initial": 0} | given | node.metadata

        def get(key: str) -> Floats:
            return _numbers(f"{name}.{key}", given[key]).ravel()

        if min(get("tau_mem").min(), get("tau_syn").min()) < dt * (1 - 1e-6):
            raise ConfigError(f"{name} has a time constant below the step of {dt:g} s.")
        constant = sum(m.toarray().ravel() for (source, _), m in signal.items() if not source)
        values = {key: get(key) for key in ("v_leak", "v_threshold", "v_reset", "tau_syn", "w_in")}
        values["leak"] = (not isinstance(node, nir.IF)) / get("tau_mem")
        values["gain"], values["bias"] = get("r") / get("tau_mem"), constant * get("w_in")
        # I is counted from where the bias takes it, so that it decays to 0.
        values["I"] = get("i_initial") - values["bias"] * (1 - dt / get("tau_syn"))
        return values | {"pause": get("refractory"), "v": get("v_initial")}

    def _synapses(self, source: str, target: str, signal: Signal) -> Any:
        parts = {delay: m.tocoo() for (name, delay), m in signal.items() if name == source}
        rows = [(m.col, m.row, m.data, np.full(m.nnz, delay)) for delay, m in parts.items()]
        table = np.hstack(rows)
        pre, post, weight, delay = table[:, table[2] != 0]
        ends, name = (self.groups[source], self.groups[target]), f"edge_{len(self.groups):05}"
        if source in self._analog:
            if delay.any():
                raise ConfigError(f"a current from {source} cannot be delayed.")
            model = {"model": f"w : 1\nfrom_{source}_post = w * x_pre : 1 (summed)"}
        else:
            model = {"model": "w : 1", "on_pre": "I_post += w"}
            weight *= (self._dt * ends[1].w_in_[:] / ends[1].tau_syn_[:])[post.astype(int)]
        if not len(pre):
            return None
        synapses = brian2.Synapses(*ends, clock=self._clock, name=name, **model)
        synapses.connect(i=pre.astype(int), j=post.astype(int))
        synapses.w_ = weight
        if "on_pre" in model:
            synapses.delay_ = delay * self._dt
        return synapses

    def build(self) -> None:
        neurons = {name: node for name, node in self._nodes.items() if isinstance(node, _NEURONS)}
        if not neurons:
            raise ConfigError("it has no LIF, CubaLIF or IF node.")
        signals = {n: self._entering(n, np.size(node.v_threshold)) for n, node in neurons.items()}
        for name, node in neurons.items():
            analog = sorted({f"from_{s}" for s, _ in signals[name] if s in self._analog})
            lines = [f"{key} : {unit} (constant)" for key, unit in _CONSTANTS.items()]
            equations = _EQUATIONS.format(analog=f"w_in * ({' + '.join(analog) or 0})")
            group = self.groups[name] = self._group(
                np.size(node.v_threshold),
                "\n".join([equations, *lines, *(f"{key} : 1" for key in analog)]),
                **{"threshold": "v > v_threshold", "reset": "v = v_reset"},
                **{"refractory": "pause", "method": "euler"},
            )
            for key, values in self._values(name, node, signals[name]).items():
                group.variables[key].set_value(values)
        for target, signal in signals.items():
            for source in sorted({source for source, _ in signal if source}):
                if (synapses := self._synapses(source, target, signal)) is not None:
                    self.groups[f"{source}_to_{target}"] = synapses


def load_graph(path: Path, step: float | None, analog: Collection[str]) -> Script:
    """Build the network, whose groups have the nodes' names.

    Args:
        analog: The groups that devices send currents to. Such an Input passes values, not spikes.
    """
    try:
        graph = _read(path)
        if not 0 < (dt := float(step or graph.metadata.get("dt", 0))) <= 1:
            raise ConfigError(
                "its results depend on the time step that it was made with, which it does not "
                "say. Give the brain a `step` in seconds. snnTorch exports for 0.0001."
            )
        builder = _Builder(graph, dt, analog)
        builder.build()
    except (ConfigError, ValueError, TypeError, RecursionError) as error:
        raise ConfigError(f"{path}: {error}") from None
    network = brian2.Network(*builder.groups.values())
    return Script.of(path, network, builder.groups)
