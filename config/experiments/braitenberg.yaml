format: 1
description: Eight spiking neurons steer the wheeled robot, or any given by --robot, to a red screen
robot: disc
world: screens
duration: 60

sensors:
  camera: {}

modules:
  brain:
    type: brain
    script: ../brains/braitenberg.py
    every: 2
    devices:
      eyes: {type: poisson, neurons: "cells[0:5]", channels: 5, variable: excited, weight: 0.15 nS}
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
