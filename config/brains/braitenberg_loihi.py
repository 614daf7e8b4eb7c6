"""The Braitenberg brain with currents in place of conductances, so that it fits on Loihi.

Neurons 0 to 3 see red, left and right in turn, and 4 the rest. 5 fires by itself, and so turns the
robot until red silences it. 6 and 7 are the left and the right motor.
"""

from brian2 import NeuronGroup, Synapses, defaultclock, ms

defaultclock.dt = 1 * ms
equations = """
dv/dt = (rest + excited - v) / (10*ms) : 1 (unless refractory)
dexcited/dt = -excited / (5*ms) : 1
rest : 1 (constant)
"""
cells = NeuronGroup(
    8, equations, threshold="v > 1", reset="v = 0", refractory=10 * ms, method="exact"
)
cells.rest[5] = 1.02

exciting = Synapses(cells, cells, "w : 1", on_pre="excited_post += w")
exciting.connect(i=[2, 3, 4, 5], j=[7, 6, 7, 7])
exciting.w = [4.8, 4.8, 3.4, 4.5]

inhibiting = Synapses(cells, cells, on_pre="excited_post -= 10")
inhibiting.connect(i=[0, 0, 1, 1], j=[4, 5, 4, 5])
