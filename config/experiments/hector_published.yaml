format: 1
description: Hector with Walknet's published parameters, from the published posture
robot: hector
world: flat
duration: 60

# 0.10 m/s stands for the paper's fastest pull, v = 0.020.
command:
  cmd_vel: [0.10, 0, 0]

start:
  feet:
    fl: [0.12, 0.243, -0.22]
    fr: [0.0, -0.243, -0.22]
    ml: [-0.04, 0.243, -0.20]
    mr: [0.08, -0.243, -0.20]
    hl: [0.0, 0.243, -0.20]
    hr: [-0.12, -0.243, -0.20]

modules:
  walknet:
    type: walknet
    preset: published

connections:
  - {from: command.cmd_vel, to: walknet.cmd_vel}
  - {from: body.motor_position, to: walknet.motor_position}
  - {from: body.foot_load, to: walknet.foot_load}
  - {from: walknet.joint_command, to: safety.joint_command}
