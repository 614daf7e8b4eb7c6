format: 1
description: The mouse trots open-loop, as in the authors' model
robot: mouse
world: {terrain: flat, friction: 1.4}
duration: 12

start:
  jitter: 0.001

modules:
  quadruped:
    type: quadruped
    preset: published
    open_loop: {frequency: 0.8}

connections:
  - {from: command.gait, to: quadruped.gait}
  - {from: quadruped.joint_command, to: safety.joint_command}
