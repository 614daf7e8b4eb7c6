"""Brian2 scripts in the loop: both engines against plain Brian2, and real scripts' habits."""

import logging
from pathlib import Path

import numpy as np
import pytest

from neuromotor import ConfigError, RunError

from brains import CELLS, HEAD, advance, brain, generated, spikes

DRIVE = {"type": "dc", "neurons": "cells", "variable": "I"}
RECORD = {"type": "recorder", "neurons": "cells", "capacity": 400}
PLASTIC = """
learning = Synapses(cells[:10], cells[10:], '''w : 1
    dtag/dt = -tag / (20*ms) : 1 (event-driven)''',
    on_pre='v_post += w; tag += 0.01', on_post='w += tag', delay=1*ms)
learning.connect(p=0.5)
cells.v = 'rand()'
slow = cells.run_regularly('v += 0.05 * sin(t / ms)', dt=3*ms)
"""
MODULATED = """
s = Synapses(cells, cells, 'w : 1', on_pre='v += w'); s.connect(j='i')
m = Synapses(cells, s, on_pre='w_post += 1'); m.connect(j='i')
"""


def plain_run(script, group, seconds):
    import brian2

    brian2.start_scope()
    names = {}
    exec(f"{script}\nmonitor = SpikeMonitor({group})\nrun({seconds} * second)", names)
    brian2.prefs.codegen.target = "auto"
    return np.column_stack([names["monitor"].i[:], names["monitor"].t_[:]])


@pytest.mark.parametrize("seed", range(6))
def test_both_engines_give_the_spikes_of_one_plain_run(seed):
    script = generated(seed)
    expected = plain_run(f"{script}\na.I = 1.6", "b", 0.3)
    assert len(expected) > 100
    devices = {"drive": {**DRIVE, "neurons": "a"}, "out": {**RECORD, "neurons": "b"}}
    for engine in ("brian2", "compiled"):
        found = spikes(advance(brain(script, engine, **devices), 0.3, drive=1.6)["out"])
        np.testing.assert_array_equal(found, expected, err_msg=engine)


def test_a_plastic_network_with_a_second_clock_goes_to_brian2_and_gives_its_spikes(caplog):
    script = f"{HEAD}seed(1)\ndefaultclock.dt = 0.5*ms{CELLS}{PLASTIC}"
    expected = plain_run(f"{script}\ncells.I = 1.3", "cells", 0.3)
    with caplog.at_level(logging.INFO, "neuromotor"):
        module = brain(script, drive=DRIVE, out=RECORD)
    assert "Brian2 runs net.py, and not the compiled engine: " in caplog.text
    np.testing.assert_array_equal(spikes(advance(module, 0.3, drive=1.3)["out"]), expected)


@pytest.mark.parametrize(
    ("more", "why"),
    [
        (PLASTIC, "plastic|time step of its own"),
        ("noise = PoissonGroup(3, 5*Hz)", "PoissonGroup"),
        ("cells.run_regularly('I = 2')", "CodeRunner"),
        ("x = NeuronGroup(1, 'dv/dt = v**2/ms : 1', threshold='v>1', reset='v=0')", "not of leaky"),
        ("s = Synapses(cells, cells, on_pre='v += rand()'); s.connect()", r"calls rand\(\)"),
        ("s = Synapses(cells, cells, 'w : 1', on_pre='w += 1'); s.connect()", "plastic"),
        (MODULATED, "does not end on neurons"),
        ("s = Synapses(cells, cells, on_pre='v_pre += 1'); s.connect()", "other neurons"),
    ],
)
def test_the_compiled_engine_says_why_it_cannot_run_a_network(more, why):
    with pytest.raises(ConfigError, match=f"only the brian2 engine .*({why})"):
        brain(HEAD + CELLS + more, "compiled")


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "m = StateMonitor(cells, 'v', True)\nrun(100*second)\nplot(m.t)\n1 / 0",
        "net = Network(cells)\nunused = NeuronGroup(1, 'dv/dt = missing : 1')\nnet.run(1*second)",
        "import matplotlib.pyplot as plt\nnet = Network(cells)\nplt.show()",
        "def main():\n    run(1*second, report='text')\nif __name__ == '__main__':\n    main()",
    ],
)
def test_a_script_is_taken_at_its_first_run_whatever_its_habits(ending):
    script = f"{HEAD}set_device('cpp_standalone', build_on_run=False){CELLS}{ending}"
    module = brain(script, "compiled", drive=DRIVE, out={**RECORD, "neurons": "cells[-1]"})
    times = spikes(advance(module, 0.1, drive=2)["out"])[:, 1]
    assert np.diff(times) == pytest.approx(0.002 + 0.01 * np.log(2), abs=2e-4)


def test_two_noisy_brains_keep_their_own_random_numbers_in_compiled_brian2():
    script = "from brian2 import *\ncells = PoissonGroup(50, 100*Hz, dt=1*ms, name='cells')"
    alone = advance(brain(script, seed=1, out=RECORD), 1)["out"]
    first, second = (brain(script, seed=seed, out=RECORD) for seed in (1, 2))
    turns = [[advance(module, 0.1)["out"] for module in (first, second)] for _ in range(10)]
    ours, theirs = (np.concatenate(parts) for parts in zip(*turns, strict=True))
    np.testing.assert_array_equal(ours, alone)
    assert not np.array_equal(theirs, alone)


def test_a_compiled_brain_is_copied_with_its_wiring_and_its_spikes_in_flight():
    noise = {"type": "poisson", "neurons": "a", "variable": "v", "weight": 0.5}
    script, out = generated(0).replace("seed(0)", ""), {**RECORD, "neurons": "b"}
    module, twin = (brain(script, seed=seed, noise=noise, out=out) for seed in (1, 2))
    advance(module, 0.1, noise=300)
    twin.restore(module.snapshot())
    ours, theirs = (advance(each, 0.2, noise=300)["out"] for each in (module, twin))
    np.testing.assert_array_equal(ours, theirs)


def test_the_compiled_engine_knows_the_time_and_neurons_that_never_spike():
    script = f"""{HEAD}
cells = NeuronGroup(3, 'v : 1', threshold='t_in_timesteps % 70 == i and t > 10*ms', reset='v = 0')
sums = NeuronGroup(1, 'dv/dt = -v / (5*ms) : 1')
wires = Synapses(cells, sums, on_pre='v_post += 1')
wires.connect()
"""
    found = spikes(advance(brain(script, "compiled", out=RECORD), 0.05)["out"])
    np.testing.assert_array_equal(found, plain_run(script, "cells", 0.05))
    assert len(found) == 18


@pytest.mark.parametrize("engine", ["auto", "brian2"])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cells = = 3", "SyntaxError"),
        ("cells = NeuronGrop(1)", "NameError"),
        (
            "cells = NeuronGroup(1, 'dv/dt = -v / tau : 1', threshold='v>1', reset='v=0')",
            "KeyError.*tau",
        ),
        ("cells = NeuronGroup(1, 'dv/dt = -v : 1', threshold='v>1', reset='v=0')", "DimensionMis"),
        ("cells = NeuronGroup(1, 'v : volt', threshold='v>1*mV', reset='v=1')", "DimensionMis"),
    ],
)
def test_an_error_in_a_script_is_shown_at_its_line(line, message, engine):
    with pytest.raises(ConfigError, match=f"{Path('net.py').resolve()}:3: {message}"):
        brain(HEAD + line, engine)


def test_helper_files_run_anew_for_every_brain():
    counts = []
    for level in (1.5, 3.25, 1.5):
        Path("model.py").write_text(
            f"{HEAD}defaultclock.dt = 1*ms{CELLS}cells.I = {level} + rand()"
        )
        module = brain("from model import cells", out=RECORD)
        counts.append(len(spikes(advance(module, 0.1)["out"])))
    assert counts[0] == counts[2] < counts[1]


def test_a_trained_network_goes_on_from_its_stored_time():
    script = f"{HEAD}{CELLS}cells.I = 2".replace("2*ms", "2*ms, name='cells'")
    script += "\nnet = Network(cells)"
    exec(f"{script}\nnet.run(0.1*second)\nnet.store(filename='trained')", {})
    module = brain(f"{script}\nnet.restore(filename='trained')\nnet.run(1*second)", out=RECORD)
    found = spikes(advance(module, 0.1)["out"])
    whole = plain_run(script.rpartition("\n")[0], "cells", 0.2)
    np.testing.assert_allclose(found, whole[whole[:, 1] >= 0.1] - (0, 0.1), atol=1e-12)


def test_a_network_operation_can_read_a_monitor_and_a_slow_group_is_heard_once():
    script = f"""{HEAD}{CELLS.replace("2*ms", "2*ms, dt=1*ms")}
counter = SpikeMonitor(cells)
@network_operation
def tire():
    cells.I = 3 - 0.2 * counter.count[:]
"""
    found = spikes(advance(brain(script, out=RECORD), 0.1)["out"])
    np.testing.assert_allclose(found, plain_run(script, "cells", 0.1))
    with pytest.raises(ConfigError, match="level is a view of a group's I"):
        brain(f"{script}level = cells.I[:]")


def test_an_error_while_it_runs_is_shown_at_its_line():
    module = brain(f"{HEAD}@network_operation\ndef check(t):\n    assert t < 5*ms{CELLS}")
    with pytest.raises(RunError, match=r"net\.py:5: AssertionError"):
        module.step()


def test_a_step_that_does_not_fit_the_tick_is_refused():
    with pytest.raises(ConfigError, match=r"no multiple of the script's step of 0\.003 s"):
        brain(f"{HEAD}defaultclock.dt = 3*ms{CELLS}")
