"""Writes a network as a NIR graph, for the forward Euler steps that `nir_reading` describes."""

import io
import logging
from typing import Any

import nir
import numpy as np
from scipy import sparse

from neuromotor.control.spiking.lif import LifNetwork, Population
from neuromotor.control.spiking.nir_reading import MAX_NUMBERS
from neuromotor.core.errors import ConfigError

logger = logging.getLogger(__name__)


def _neurons(cells: Population, dt: float) -> Any:
    """Return the node whose Euler step is the population's own step."""
    leak, decay = (np.maximum(1 - keep, 1e-12) for keep in (cells.keep_v, cells.keep_u))
    extras = {"refractory": cells.refractory * dt, "v_initial": cells.v}
    shared = {"r": 1 / leak, "v_leak": cells.bias / leak, "v_reset": cells.reset}
    shared |= {"v_threshold": np.array(cells.threshold)}
    metadata = extras | {"i_initial": cells.arriving}
    if not cells.keep_u.any():
        return nir.LIF(tau=dt / leak, metadata=metadata, **shared)
    return nir.CubaLIF(dt / decay, dt / leak, w_in=1 / decay, metadata=metadata, **shared)


class _Graph:
    def __init__(self) -> None:
        self.nodes: dict[str, Any] = {}
        self.edges: list[tuple[str, str]] = []
        self._numbers = 0

    def add(self, name: str, node: Any, after: str | None = None) -> str:
        while name in self.nodes:
            name += "_"
        self.nodes[name] = node
        self.edges += [(after, name)] if after else []
        return name

    def linear(self, name: str, after: str, entries: Any, shape: tuple[int, int]) -> str:
        self._numbers += shape[0] * shape[1]
        if self._numbers > 0.9 * MAX_NUMBERS:
            raise ConfigError(
                "NIR stores a full matrix for each delay of each projection, which here comes to "
                f"more than the limit of {MAX_NUMBERS} numbers."
            )
        return self.add(name, nir.Linear(sparse.coo_array(entries, shape).toarray()), after)


def as_nir(network: LifNetwork) -> bytes:
    """Return the file's content. Sources become Input nodes, and other devices Output nodes."""
    graph, populations = _Graph(), network.populations
    if all(tap.gain is None for tap in network.taps.values()):
        raise ConfigError("a NIR graph needs an input. Give the brain a source device.")
    for caveat in network.caveats:
        logger.warning(caveat)
    for name, cells in populations.items():
        graph.add(name, _neurons(cells, network.dt))
        if cells.refractory.max() > 1:
            logger.warning("NIR has no refractory period. Other tools will ignore %s's.", name)
    for name, tap in network.taps.items():
        cells, size = populations[tap.population], len(tap.neurons)
        places = np.array(tap.neurons), np.arange(size)
        if tap.gain is None:
            entries = np.ones(size), places[::-1]
            picked = graph.linear(f"{name}_neurons", tap.population, entries, (size, len(cells)))
            graph.add(name, nir.Output(np.array([size])), picked)
            continue
        # In NIR, a current too passes the synapse's filter, which would multiply it.
        gain = tap.gain * (1 - tap.current * cells.keep_u[places[0]])
        inlet = graph.add(name, nir.Input(np.array([size])))
        weights = graph.linear(f"{name}_weights", inlet, (gain, places), (len(cells), size))
        graph.edges.append((weights, tap.population))
    for name, each in network.projections.items():
        shape = len(populations[each.target]), len(populations[each.source])
        for delay in np.unique(each.delay):
            source, some = each.source, each.delay == delay
            if delay:
                pause = nir.Delay(np.full(shape[1], delay * network.dt))
                source = graph.add(f"{name}_delay_{delay}", pause, source)
            entries = each.weight[some], (each.post[some], each.pre[some])
            graph.edges.append(
                (graph.linear(f"{name}_{delay}", source, entries, shape), each.target)
            )
    content = io.BytesIO()
    nir.write(content, nir.NIRGraph(graph.nodes, graph.edges, metadata={"dt": network.dt}))
    return content.getvalue()
