"""The eight-neuron Braitenberg brain of the Neurorobotics Platform.

Neurons 0 to 3 see red, left and right in turn, and 4 the rest. 5 fires by itself, and so turns the
robot until red silences it. 6 and 7 are the left and the right motor.
"""

from brian2 import NeuronGroup, Synapses, ms, mV, nS

equations = """
dv/dt = (-60.5*mV - v) / (10*ms) + current / (0.025*nF) : volt (unless refractory)
current = ge * (0*mV - v) + gi * (-75*mV - v) : amp
dge/dt = (e * excited - ge) / (2.5*ms) : siemens
dgi/dt = (e * inhibited - gi) / (2.5*ms) : siemens
dexcited/dt = -excited / (2.5*ms) : siemens
dinhibited/dt = -inhibited / (2.5*ms) : siemens
top : volt (constant)
bottom : volt (constant)
"""
cells = NeuronGroup(
    8, equations, threshold="v > top", reset="v = bottom", refractory=10 * ms, method="rk2"
)
cells.v, cells.top, cells.bottom = -60.5 * mV, -60 * mV, -60.5 * mV
cells.top[5], cells.bottom[5] = -60.51 * mV, -61.6 * mV

exciting = Synapses(cells, cells, "w : siemens", on_pre="excited_post += w", delay=0.1 * ms)
exciting.connect(i=[2, 3, 4, 5], j=[7, 6, 7, 7])
exciting.w = [0.15, 0.15, 0.105, 0.14] * nS

inhibiting = Synapses(cells, cells, on_pre="inhibited_post += 1.2*nS", delay=0.1 * ms)
inhibiting.connect(i=[0, 0, 1, 1], j=[4, 5, 4, 5])
