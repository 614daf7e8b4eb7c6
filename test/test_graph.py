import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from neuromotor import ConfigError, KernelModule, Module, Parameters, Port, jitable
from neuromotor.core.engine import Engine
from neuromotor.core.graph import Graph
from neuromotor.core.module import Connection

from user_modules import Echo, Noise


@jitable
def integrate(params, state, inputs, outputs):
    state.total += params.gain * inputs.value[0] + 1.0
    for axis in range(3):
        outputs.value[axis] = state.total


class Integrator(KernelModule):
    class Params(Parameters):
        gain: float = 0.5

    kernel = staticmethod(integrate)
    input_ports = output_ports = {"value": Port(3, unit="m")}

    def constants(self):
        return {"gain": self.params.gain}

    def initial_state(self, seed):
        return {"total": 0.0}


def run(modules, connections, ticks, seed=0, every=None, fuse=True):
    graph = Graph()
    for name, module in modules.items():
        graph.add(name, module, (every or {}).get(name, 1))
    for connection in connections:
        graph.connect(Connection(*connection))
    engine = Engine(graph, fuse=fuse)
    engine.reset(seed)
    rows = np.zeros((ticks, len(engine.outputs)))
    engine.advance(rows)
    return {name.split(".")[0]: rows[:, s.span] for name, s in engine.signals.items()}


def test_modules_run_in_dependency_order_whatever_order_they_were_added_in():
    modules = {"last": Echo(), "middle": Echo(), "first": Noise()}
    out = run(modules, [("first.value", "middle.value"), ("middle.value", "last.value")], 4)
    np.testing.assert_allclose(out["last"], out["first"] + 2)


def test_a_delayed_connection_starts_with_its_initial_value():
    out = run({"a": Echo()}, [("a.value", "a.value", True, [10, 20, 30])], 3)
    assert out["a"].tolist() == [[11, 21, 31], [12, 22, 32], [13, 23, 33]]


def test_a_slow_modules_outputs_hold():
    out = run({"a": Echo()}, [("a.value", "a.value", True)], 7, every={"a": 3})
    assert out["a"][:, 0].tolist() == [1, 1, 1, 2, 2, 2, 3]


@pytest.mark.parametrize("fuse", [True, False])
def test_a_ring_of_kernels_matches_its_recurrence(fuse):
    modules = {"a": Integrator(), "b": Integrator({"gain": -0.25})}
    wires = [("a.value", "b.value"), ("b.value", "a.value", True)]
    out = run(modules, wires, 12, every={"b": 2}, fuse=fuse)
    a = b = 0.0
    for tick in range(12):
        a += 0.5 * b + 1
        b += (-0.25 * a + 1) * (tick % 2 == 0)
        assert (out["a"][tick, 0], out["b"][tick, 0]) == (a, b)


def test_a_modules_random_stream_depends_on_seed_and_name_but_not_on_other_modules():
    alone = run({"a": Noise()}, [], 3, seed=1)
    both = run({"b": Noise(), "a": Noise()}, [], 3, seed=1)
    assert (alone["a"] == both["a"]).all()
    assert (both["a"] != both["b"]).all()
    assert (alone["a"] != run({"a": Noise()}, [], 3, seed=2)["a"]).all()


def test_named_fields_are_matched_by_name():
    class Source(Module):
        output_ports = {"value": Port(["z", "x", "y"], unit="m")}

        def step(self):
            self.outputs.value = (3, 1, 2)

    class Target(Echo):
        input_ports = {"value": Port(["x", "y", "z"], unit="m")}

    out = run({"a": Source(), "b": Target()}, [("a.value", "b.value")], 1)
    assert out["b"].tolist() == [[2, 3, 4]]


def test_two_connections_into_one_port_are_refused():
    with pytest.raises(ConfigError, match=r"c\.value is already fed by a\.value"):
        run({"a": Noise(), "b": Noise(), "c": Echo()}, [(f"{n}.value", "c.value") for n in "ab"], 1)


def test_the_cache_notices_a_change_in_a_function_that_a_kernel_calls(monkeypatch):
    monkeypatch.setenv("NEUROMOTOR_CACHE", "cache")
    Path("main.py").write_text(
        "import logging, neuromotor as nm, helper\n"
        "logging.basicConfig(); logging.getLogger('neuromotor').setLevel('INFO')\n"
        "@nm.jitable\n"
        "def kernel(params, state, inputs, outputs): outputs.value = helper.value()\n"
        "class M(nm.KernelModule):\n"
        "    kernel, output_ports = staticmethod(kernel), {'value': nm.Port()}\n"
        "    def constants(self): return {}\n"
        "    def initial_state(self, seed): return {}\n"
        "m = M(); m.step(); print(m.outputs.value)\n"
    )
    seen = []
    for value in (1.0, 1.0, 2.0):
        source = f"import neuromotor\n@neuromotor.jitable\ndef value(): return {value}"
        Path("helper.py").write_text(source)
        done = subprocess.run([sys.executable, "-B", "main.py"], capture_output=True, text=True)
        seen.append((done.stdout.strip(), "Compiling" in done.stderr))
    assert seen == [("1.0", True), ("1.0", False), ("2.0", True)]
