"""An ordinary Brian2 script: two eyes excite two motor pools through synapses that learn."""

import matplotlib.pyplot as plt
from brian2 import NeuronGroup, SpikeMonitor, Synapses, defaultclock, ms, mV, run, second

defaultclock.dt = 0.5 * ms
equations = """
dv/dt = (-70*mV - v + g * (0*mV - v)) / (10*ms) : volt (unless refractory)
dg/dt = -g / (5*ms) : 1
"""
cell = {"threshold": "v > -54*mV", "reset": "v = -70*mV", "refractory": 2 * ms, "method": "euler"}
eyes = NeuronGroup(40, equations, **cell)
motors = NeuronGroup(20, equations, **cell)
eyes.v = motors.v = -70 * mV

learning = Synapses(
    eyes,
    motors,
    """
    w : 1
    dbefore/dt = -before / (20*ms) : 1 (event-driven)
    dafter/dt = -after / (20*ms) : 1 (event-driven)
    """,
    on_pre="g_post += w; before += 0.002; w = clip(w - after, 0.02, 0.15)",
    on_post="after += 0.001; w = clip(w + before, 0.02, 0.15)",
)
# The first half of each group is its left side.
learning.connect("i // 20 == j // 10")
learning.w = "0.05 + 0.02 * rand()"

spikes = SpikeMonitor(motors)
run(1 * second)
plt.plot(spikes.t, spikes.i, ".")
plt.show()
