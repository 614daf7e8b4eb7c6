"""A layer that adds two population codes, by passing on each spike once (Walter 2021, A.2).

It has 100 neurons for each of 51 places. The synapses are alpha-shaped: `kicked` is their peak.
"""

from brian2 import NeuronGroup, ms, mV

equations = """
dv/dt = (-70*mV - v) / (10*ms) + current / (80*pF) : volt (unless refractory)
dcurrent/dt = (e * kicked - current) / (2*ms) : amp
dkicked/dt = -kicked / (2*ms) : amp
"""
layer = NeuronGroup(
    5100, equations, threshold="v > -55*mV", reset="v = -70*mV", refractory=1 * ms, method="exact"
)
layer.v = -70 * mV
