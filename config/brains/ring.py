"""A rhythm generator: one spike that goes round a ring, the faster the stronger the drive.

A spike starts a plateau in the next neuron, which then charges from the drive until it fires. At a
drive of 1 the ring turns about once a second, and without one it waits.
"""

from brian2 import NeuronGroup, Synapses

equations = """
dv/dt = plateau * drive / (10*ms) - v / (200*ms) : 1
plateau : 1
drive : 1
"""
ring = NeuronGroup(100, equations, threshold="v > 1", reset="v = 0; plateau = 0", method="euler")
ring.plateau[0] = 1

onward = Synapses(ring, ring, on_pre="plateau_post = 1")
onward.connect(j="(i + 1) % 100")
