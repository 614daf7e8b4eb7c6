format: 1
description: The same in the Loihi chip's fixed-point arithmetic
robot: disc
world: screens
duration: 60

sensors:
  camera: {}

modules:
  brain:
    type: brain
    script: ../brains/braitenberg_loihi.py
    engine: loihi
    every: 2
    devices:
      eyes: {type: poisson, neurons: "cells[0:5]", channels: 5, variable: excited, weight: 4.8}
      motors: {type: integrator, neurons: "cells[6:8]", channels: 2}
      spikes: {type: recorder, neurons: cells, capacity: 16}
  drive:
    type: locomotion

transfer:
  eyes: {function: "../brains/transfer.py:eyes", reads: [body.image], writes: [brain.eyes], every: 10}
  wheels:
    function: "../brains/transfer.py:wheels"
    reads: [brain.motors]
    writes: [drive.cmd_vel]
    every: 2
