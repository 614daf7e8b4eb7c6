format: 1
description: A ring of spiking neurons makes the mouse trot, as fast as it is driven
robot: mouse
world: flat

command:
  cmd_vel: [0.1, 0, 0]
  listen: true

modules:
  brain:
    type: brain
    script: ../brains/ring.py
    devices:
      drive: {type: dc, neurons: ring, variable: drive}
      spikes: {type: recorder, neurons: ring, capacity: 100}
  quadruped:
    type: quadruped
    rhythm: external
    open_loop: {}

transfer:
  drive: {function: "../brains/transfer.py:ring_drive", reads: [command.cmd_vel], writes: [brain.drive]}
  trot: {function: "../brains/transfer.py:trot", reads: [brain.spikes], writes: [quadruped.phase]}

connections:
  - {from: quadruped.joint_command, to: safety.joint_command}
