"""NIR graphs as brains, and brains as NIR graphs."""

from pathlib import Path

import brian2
import nir
import numpy as np
import pytest

import neuromotor
from neuromotor import ConfigError
from neuromotor.control.spiking.brain import Brain

from brains import advance, brain, generated, spikes

DT = 1e-3
RANDOM = np.random.default_rng(5)
FORWARD, BIAS = RANDOM.uniform(0, 0.5, (6, 4)), RANDOM.uniform(0, 0.1, 6)
BACK, OUT = RANDOM.uniform(-0.3, 0.1, (6, 6)), RANDOM.uniform(0, 0.4, (3, 6))
TAU = RANDOM.uniform(0.005, 0.02, 6)


def trained():
    """Return a graph of two layers, with a recurrent layer as an inner graph."""
    six, three = np.ones(6), np.ones(3)
    hidden = nir.CubaLIF(0.004 * six, TAU, TAU / DT, 0.1 * six, six, w_in=4 * six)
    inner = nir.NIRGraph(
        {"in": nir.Input([6]), "lif": hidden, "w": nir.Linear(BACK), "out": nir.Output([6])},
        [("in", "lif"), ("lif", "w"), ("w", "lif"), ("lif", "out")],
    )
    nodes = {
        "input": nir.Input([4]),
        "fc1": nir.Affine(FORWARD, BIAS),
        "rnn": inner,
        "late": nir.Delay(np.array([0, 0, 1, 1, 3, 3]) * DT),
        "fc2": nir.Linear(OUT),
        "2": nir.LIF(0.01 * three, 10 * three, 0 * three, three),
        "output": nir.Output([3]),
    }
    return nir.NIRGraph(nodes, list(zip(nodes, list(nodes)[1:], strict=False)))


def by_hand(inputs):
    """Return the last layer's spikes, from Euler steps in which each layer takes one step."""
    current, v, out, hidden, fired = np.zeros(6), np.zeros(6), np.zeros(3), [np.zeros(6)] * 4, []
    for step, x in enumerate([np.zeros(4), *inputs[:-1]]):
        late = np.array([hidden[-1 - d][at] for at, d in enumerate([0, 0, 1, 1, 3, 3])])
        out += DT / 0.01 * (-out + 10 * OUT @ late)
        current += DT / 0.004 * (-current + 4 * (FORWARD @ x + BIAS + BACK @ hidden[-1]))
        v += DT / TAU * (0.1 - v + TAU / DT * current)
        hidden.append(v > 1)
        fired += [(neuron, step * DT) for neuron in np.flatnonzero(out > 1)]
        v[v > 1], out[out > 1] = 0, 0
    return np.array(fired)


def from_graph(graph, engine="auto", step=DT, **devices):
    nir.write("net.nir", graph)
    module = Brain({"script": "net.nir", "engine": engine, "step": step, "devices": devices})
    module.reset(0)
    return module


FEED = {"type": "poisson", "neurons": "input", "variable": "x"}
LAST = {"type": "recorder", "neurons": "2"}


def test_a_trained_graph_gives_the_spikes_of_its_euler_steps():
    sent = {"type": "recorder", "neurons": "input"}
    run = advance(from_graph(trained(), "compiled", feed=FEED, sent=sent, out=LAST), 1, feed=60)
    inputs, (neurons, times) = np.zeros((1000, 4)), spikes(run["sent"]).T
    inputs[np.rint(times / DT).astype(int), neurons.astype(int)] = 1
    assert len(expected := by_hand(inputs)) > 100
    assert spikes(run["out"]) == pytest.approx(expected)
    on_chip = advance(from_graph(trained(), "loihi", feed=FEED, out=LAST), 1, feed=60)
    assert len(spikes(on_chip["out"])) == pytest.approx(len(expected), rel=0.05)


def test_a_current_into_an_input_passes_as_a_value(monkeypatch):
    monkeypatch.setitem(brian2.prefs.prefs, "codegen.target", "numpy")
    level = np.array([0.1, 0.02, 0.2, 0])
    module = from_graph(trained(), feed={**FEED, "type": "dc", "channels": 4}, out=LAST)
    expected = by_hand([level] * 500)
    assert spikes(advance(module, 0.5, feed=level)["out"]) == pytest.approx(expected)


@pytest.mark.parametrize("seed", [0, 6])
def test_an_exported_brain_gives_the_same_spikes_again(seed):
    script = generated(seed) + "a.I = '1 + rand()'"
    out = {"type": "recorder", "neurons": "b", "capacity": 500}
    original = advance(brain(script, out=out), 0.5)["out"]
    feed = {"type": "poisson", "neurons": "a[3:7]", "variable": "g"}
    entry = {"type": "brain", "script": "net.py", "devices": {"out": out, "feed": feed}}
    experiment = neuromotor.load("mouse_walk", set={"modules.brain": entry})
    neuromotor.export_brain(experiment, "out.nir")
    graph = nir.read("out.nir")
    assert isinstance(graph.nodes["out"], nir.Output)
    again = advance(from_graph(graph, step=None, out=out), 0.5)["out"]
    assert len(spikes(original)) > 100
    assert np.array_equal(again, original)


def _with(**nodes):
    graph = trained()
    return nir.NIRGraph(graph.nodes | nodes, graph.edges, type_check=False)


@pytest.mark.parametrize(
    ("graph", "step", "cause"),
    [
        (trained(), None, "Give the brain a `step`"),
        (trained(), 0.01, "rnn_lif has a time constant below the step"),
        (_with(fc2=nir.Linear(np.ones((3, 5)))), DT, "fc2 takes 5 values, not 6"),
        (_with(fc2=nir.Linear(np.full((3, 6), np.nan))), DT, "fc2 holds NaN"),
        (_with(fc2=nir.Threshold(np.ones(6))), DT, "fc2 is a Threshold"),
    ],
)
def test_a_graph_that_cannot_run_is_refused_with_its_cause(graph, step, cause):
    with pytest.raises(ConfigError, match=cause):
        from_graph(graph, step=step)


def test_a_truncated_file_is_refused():
    nir.write("net.nir", trained())
    Path("net.nir").write_bytes(Path("net.nir").read_bytes()[:3000])
    with pytest.raises(ConfigError, match="no NIR graph"):
        Brain({"script": "net.nir", "step": DT}).reset(0)
