"""Brian2 scripts for the tests, and a way to run one without a robot."""

from pathlib import Path

import numpy as np

from neuromotor.control.spiking.brain import Brain

HEAD = "from brian2 import *\nprefs.codegen.target = 'numpy'\n"
CELLS = """
cells = NeuronGroup(20, '''dv/dt = (I - v) / (10*ms) : 1 (unless refractory)
                           I : 1''', threshold='v > 1', reset='v = 0', refractory=2*ms)
"""
RELAYS = "relays = NeuronGroup(COUNT, 'v : 1', threshold='v > 0.5', reset='v -= 1')\n"
"""One spike out for each spike in."""

MODELS = (
    ("dv/dt = (g + I - v) / tau : 1 (unless refractory)\ndg/dt = -g / (3*ms) : 1", "exact"),
    ("dv/dt = (I - v + g * (4 - v)) / tau : 1\ndg/dt = -g / (2*ms) : 1", "exponential_euler"),
    (
        "dv/dt = (J - v) / tau : 1 (unless refractory)\nJ = I + g : 1\ndg/dt = -g / tau : 1",
        "rk2",
    ),
)


def generated(seed):
    """Return a random recurrent network, in which `a` and `b` start at rest."""
    random = np.random.default_rng(seed)
    equations, method = MODELS[seed % 3]
    effect = ("g_post += w", "v_post += w")[seed // 3 % 2]
    return f"""{HEAD}
seed({seed})
defaultclock.dt = {random.choice([0.1, 0.5, 1])} * ms
tau = {random.uniform(8, 20)} * ms
model = '''{equations}\nI : 1'''
options = dict(threshold='v > 1', reset='v = 0', method='{method}')
options['refractory'] = {random.integers(1, 4)} * ms
a, b = NeuronGroup({random.integers(20, 60)}, model, **options), NeuronGroup(30, model, **options)
a.v, b.I = 'rand()', '0.8 + 0.4 * rand()'
there = Synapses(a[5:], b[:25], 'w : 1', on_pre='{effect}')
there.connect(p=0.3)
there.w, there.delay = '0.3 * rand() - 0.1', '15 * ms * rand()'
back = Synapses(b, a, 'w : 1', on_pre='{effect}', delay={random.choice([0, 1.5])}*ms)
back.connect(p=0.2)
back.w = '-0.2 * rand()'
"""


def brain(script, engine="auto", seed=0, dt=0.01, learning=None, **devices):
    Path("net.py").write_text(script)
    params = {"script": "net.py", "engine": engine, "devices": devices, "learning": learning or {}}
    module = Brain(params, dt=dt)
    module.reset(seed)
    return module


def advance(module, seconds, **inputs):
    """Hold some inputs, and return each output on every tick."""
    for name, value in inputs.items():
        setattr(module.inputs, name, value)
    rows = []
    for _ in range(round(seconds / module.dt)):
        module.step()
        rows.append({port: np.copy(getattr(module.outputs, port)) for port in module.output_ports})
    return {port: np.array([row[port] for row in rows]) for port in module.output_ports}


def spikes(recorded):
    """Return rows of neuron and time."""
    rows = recorded.reshape(-1, 2)
    return rows[rows[:, 0] >= 0]
