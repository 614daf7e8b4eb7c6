robot: mouse
world: post.sdf
duration: 15

modules:
  brain:
    type: brain
    script: network.py
    devices:
      light: {type: poisson, neurons: eyes, channels: 2, variable: g, weight: 0.1}
      activity: {type: rate, neurons: motors, channels: 2}
      spikes: {type: recorder, neurons: motors}
  quadruped:
    type: quadruped

transfer:
  see: {function: "transfer.py:see", reads: [body.image], writes: [brain.light], every: 10}
  drive: {function: "transfer.py:drive", reads: [brain.activity], writes: [quadruped.cmd_vel]}

connections:
  - {from: body.orientation, to: quadruped.orientation}
  - {from: quadruped.joint_command, to: safety.joint_command}
