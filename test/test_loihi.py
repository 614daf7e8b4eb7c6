"""The Loihi engine: its arithmetic, quantisation, limits and learning."""

import numpy as np
import pytest
from pydantic import ValidationError

from neuromotor import ConfigError
from neuromotor.control.spiking.loihi import chip
from neuromotor.control.spiking.loihi.engine import lone_neuron
from neuromotor.control.spiking.loihi.rule import Rule

from brains import HEAD, advance, brain, generated, spikes

NATIVE = f"{HEAD}from brian2_loihi import *\nimport numpy as np\n"
LEAKY = f"""{HEAD}
defaultclock.dt = 1*ms
cells = NeuronGroup(4, '''dv/dt = (-65*mV - v + ge + gi + 100*Mohm*I) / (20*ms) : volt (unless refractory)
                          dge/dt = -ge / (5*ms) : volt
                          dgi/dt = -gi / (5*ms) : volt
                          I : amp''', threshold='v > -50*mV', reset='v = -60*mV', refractory=3*ms)
cells.v = -60*mV
wires = Synapses(cells, cells, 'w : volt', on_pre='ge += w', delay=2*ms)
wires.connect(i=[0, 1], j=[2, 2])
wires.w = [30, 31]*mV
brakes = Synapses(cells, cells, on_pre='gi -= 2*mV')
brakes.connect(i=2, j=3)
"""  # noqa: E501


def recorder(neurons, capacity=2000):
    return {"type": "recorder", "neurons": neurons, "capacity": capacity}


def test_the_current_wraps_and_the_voltage_stops_at_its_limit():
    step = lone_neuron(1, 1, 64 * 131071, bias=-5)
    assert step(2**23) == (2**23, 0, 1)
    assert step(64) == (64 - 2**23, 59 - 2**23, 0)
    assert step(0) == (64 - 2**23, 1 - 2**23, 0)
    assert step(-64)[0] == 2**23


def test_a_bias_is_a_mantissa_and_an_exponent():
    wanted = np.array([4095, 4097.2, -4096, 100_001, 1e9, -1e9])
    assert chip.nearest_bias(wanted).tolist() == [4095, 4098, -4096, 100_000, 524160, -524288]


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_brian2_loihi(seed):
    script = f"""{NATIVE}
random = np.random.default_rng({seed})
groups = a, b = [
    LoihiNeuronGroup(n, refractory=int(random.integers(1, 5)), threshold_v_mant=400,
                     decay_v=int(random.integers(100, 900)), decay_I=int(random.integers(500, 4096)))
    for n in (21, 30)]
net = LoihiNetwork(groups)
for source, target, mode, low, high in [(a, b, 2, 0, 255), (b, a, 3, -256, 0), (b, b, 1, -256, 254)]:
    wires = LoihiSynapses(source, target, delay=int(random.integers(0, 9)), sign_mode=mode,
                          w_exp=int(random.integers(-3, 0)) * (mode != 2),
                          num_weight_bits=int(random.integers(4, 9)))
    wires.connect(p=0.3)
    wires.w = random.integers(low, high, len(wires))
    net.add(wires)
net.run(100)
"""  # noqa: E501
    feed = {"type": "poisson", "neurons": "a", "variable": "I", "weight": 200 * 64}
    theirs, ours = (
        advance(brain(script, engine, feed=feed, a=recorder("a"), b=recorder("b")), 0.5, feed=150)
        for engine in ("brian2", "loihi")
    )
    for group in "ab":
        assert len(spikes(ours[group])) > 100
        assert np.array_equal(ours[group], theirs[group])


PAIRS = f"""{NATIVE}
pre, post = (LoihiNeuronGroup(300, threshold_v_mant=300, decay_v=4096) for _ in range(2))
wires = LoihiSynapses(pre, post, w_exp=-8, delay=2, RULE)
wires.connect(j='i')
wires.w = np.full(300, 128)
LoihiNetwork(pre, post, wires).run(1)
"""


@pytest.mark.parametrize(
    "rule",
    [
        "dw='2^-2*x1*y0 - 2^-3*y1*x0', imp_x1=100, tau_x1=8, imp_y1=100, tau_y1=4",
        "dw='2^-2*y0*x2 - 2^-5*u3*w - y2*x0*2^-4', imp_x2=70, tau_x2=20, imp_y2=90, tau_y2=9",
    ],
)
def test_learning_agrees_with_brian2_loihi_on_average(rule):
    kick = {"type": "poisson", "variable": "I", "weight": 400 * 64}
    learned = []
    for engine in ("brian2", "loihi"):
        devices = {name: {**kick, "neurons": name} for name in ("pre", "post")}
        module = brain(PAIRS.replace("RULE", rule), engine, **devices)
        advance(module, 0.2, pre=40, post=40)
        inner = module._network._engine
        if engine == "loihi":
            learned.append(inner.plasticity[3]["mantissa"])
        else:
            learned.append(inner._script.namespace["wires"].variables["w"].get_value())
    theirs, ours = learned
    assert theirs.std() > 8
    assert abs(ours.mean() - theirs.mean()) < 2
    assert np.corrcoef(ours, theirs)[0, 1] > 0.95


def test_a_change_below_the_precision_is_made_that_often():
    module = brain(PAIRS.replace("RULE", "dw='2^-1*u0', num_weight_bits=5"), "loihi")
    advance(module, 0.04)
    learned = module._network._engine.plasticity[3]["mantissa"]
    assert not np.any(learned % 8)
    assert learned.mean() == pytest.approx(128 + 40, abs=3)


@pytest.mark.parametrize(("dw", "grows"), [("2^-1*x1*y0", True), ("-2^-1*y1*x0", False)])
def test_a_rule_in_the_experiment_changes_static_synapses(dw, grows):
    trace = {"impulse": 100, "tau": 10}
    learning = {"wires": {"dw": dw, "x1": trace, "y1": trace}}
    drive = {"type": "dc", "neurons": "cells[:2]", "variable": "I", "weight": "1 nA"}
    module = brain(LEAKY, "loihi", learning=learning, drive=drive, out=recorder("cells[2]"))
    before = module.snapshot()
    counts = [len(spikes(advance(module, 1, drive=0.3)["out"])) for _ in range(3)]
    module.restore(before)
    assert len(spikes(advance(module, 1, drive=0.3)["out"])) == counts[0]
    fixed = brain(LEAKY, "loihi", drive=drive, out=recorder("cells[2]"))
    usual = len(spikes(advance(fixed, 1, drive=0.3)["out"]))
    assert counts[-1] > 1.3 * usual if grows else counts[-1] < 0.7 * usual


@pytest.mark.parametrize(
    ("dw", "cause"),
    [
        ("x1*y1", "needs x0"),
        ("x0*y2", "give the trace: y2"),
        ("x0*z", "no 'z'"),
        ("__import__('os')", "no sum of products"),
        ("x0 / 2", "no sum of products"),
        ("x0 *", "no sum of products"),
    ],
)
def test_a_rule_that_the_chip_lacks_is_refused(dw, cause):
    trace = {"impulse": 1, "tau": 1}
    with pytest.raises(ValidationError, match=cause):
        Rule(dw=dw, x1=trace, y1=trace)


@pytest.mark.parametrize("seed", [0, 6, 12])
def test_a_quantised_network_fires_as_the_script_does(seed):
    drive = {"type": "dc", "neurons": "a", "variable": "I"}
    script = generated(seed) + "there.delay = 'clip(delay, 0*ms, 60*dt)'"
    exact, rounded = (
        advance(brain(script, engine, drive=drive, a=recorder("a"), b=recorder("b")), 2, drive=1.5)
        for engine in ("compiled", "loihi")
    )
    for group in "ab":
        counts = [np.bincount(spikes(run[group])[:, 0].astype(int)) for run in (exact, rounded)]
        assert counts[0].sum() > 500
        assert np.abs(counts[0] - counts[1]).mean() < 0.03 * counts[0].mean()


def test_units_a_reset_above_rest_and_two_currents_carry_over(caplog):
    drive = {"type": "dc", "neurons": "cells", "channels": 4, "variable": "I", "weight": "1 nA"}
    with caplog.at_level("INFO", "neuromotor"):
        exact, rounded = (
            spikes(advance(module, 0.1, drive=[0.3, 0.21, 0.1, 0.4])["out"])
            for module in (
                brain(LEAKY, e, drive=drive, out=recorder("cells")) for e in ("compiled", "loihi")
            )
        )
    assert set(exact[:, 0]) == {0, 1, 2, 3}
    assert np.array_equal(exact, rounded)
    assert "1 of the chip's 128 cores. Rounding changes the" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("v + ge", "v + ge * v / mV", "conductances"),
        ("v + ge", "v + sin(t / ms) * mV + ge", "depends on t"),
        ("v + ge", "v + int(t > 9 * second) * mV + ge", "depends on t"),
        ("v + ge", "v + clip(ge, 0 * mV, 9 * volt)", "not linear in ge"),
        ("-gi / (5", "-gi / (10", "ge and gi, which decay at different rates"),
        ("'v = -60*mV'", "'v -= 10*mV'", "needs a reset"),
        ("'v > -50*mV'", "'v > -50*mV + ge'", "depends on ge"),
        (" (unless refractory)", "", "unless refractory"),
        ("'ge += w'", "'ge += w; w *= 0.9'", "wires is plastic"),
        ("'ge += w'", "'ge += w * rand()'", "depends on rand"),
        ("delay=2*ms", "delay=63*ms", "wires is delayed for 63 steps"),
        ("refractory=3*ms", "refractory=65*ms", "cells is refractory for 65 steps"),
        ("NeuronGroup(4", "NeuronGroup(131073", "131073 neurons"),
        ("cells.v =", "noise = PoissonGroup(1, 5*Hz); cells.v =", "PoissonGroup, noise"),
    ],
)
def test_what_the_chip_cannot_do_is_refused_with_its_cause(old, new, cause):
    with pytest.raises(ConfigError, match=cause):
        brain(LEAKY.replace(old, new), "loihi")


def test_a_neuron_cannot_hear_more_than_a_core_does():
    script = LEAKY.replace("NeuronGroup(4", "NeuronGroup(5000")
    with pytest.raises(ConfigError, match="hears 5000 others"):
        brain(script + "brakes.connect(i=arange(5000), j=0)", "loihi")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("100*Mohm*I", "100*Mohm*clip(I, 0*nA, 1*nA)", "not linear in I"),
        ("'v > -50*mV'", "'v > -50*mV + I*ohm'", "depends on I"),
        ("'ge += w'", "'ge += w * I_post / nA'", "depends on I_post"),
    ],
)
def test_what_a_device_sets_may_only_be_a_current(old, new, cause):
    drive = {"type": "dc", "neurons": "cells", "variable": "I", "weight": "1 nA"}
    with pytest.raises(ConfigError, match=cause):
        brain(LEAKY.replace(old, new), "loihi", drive=drive)


@pytest.mark.parametrize(
    ("step", "rest", "weight"), [(0.1, 1.02, 0), (1, 1.5, 0.02)], ids=["barely", "in synchrony"]
)
def test_tonic_neurons_keep_their_rate(step, rest, weight):
    script = f"""{HEAD}
defaultclock.dt = {step}*ms
cells = NeuronGroup(100, 'dv/dt = ({rest} - v) / (30*ms) : 1', threshold='v > 1', reset='v = 0')
wires = Synapses(cells, cells, on_pre='v += {weight}')
wires.connect('i != j')
"""
    exact, rounded = (
        len(spikes(advance(brain(script, engine, out=recorder("cells")), 2)["out"]))
        for engine in ("compiled", "loihi")
    )
    assert exact > 1000
    assert rounded == pytest.approx(exact, rel=0.07)


def test_the_step_that_a_driven_group_misses_is_reported():
    drive = {"type": "dc", "neurons": "a", "variable": "I"}
    assert "a misses one step" in brain(generated(3), "loihi", drive=drive).notices[0]


def test_an_overflow_is_reported():
    feed = {"type": "poisson", "neurons": "cells", "variable": "gi", "weight": "-50 mV"}
    module = brain(LEAKY, "loihi", feed=feed)
    advance(module, 0.1, feed=100)
    assert module.notices == []
    advance(module, 0.1, feed=50_000)
    assert "overflowed" in module.notices[0]
