format: 1
description: Eight spiking neurons steer the mouse to a red screen
robot: mouse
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
  legs:
    type: quadruped

transfer:
  eyes: {function: "../brains/transfer.py:eyes", reads: [body.image], writes: [brain.eyes], every: 10}
  wheels:
    function: "../brains/transfer.py:wheels"
    reads: [brain.motors]
    writes: [legs.cmd_vel]
    every: 2

connections:
  - {from: body.orientation, to: legs.orientation}
  - {from: legs.joint_command, to: safety.joint_command}
