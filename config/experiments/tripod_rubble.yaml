format: 1
description: The baseline, a tuned fixed tripod, crosses the same rubble
robot: hector
world: {terrain: rubble, relief: 0.10}
command: {cmd_vel: [0.10, 0, 0]}
start: {jitter: 0.004}

# The rubble begins 1 m ahead, so the goal is 5 m into it. The time allows half the speed.
measure: {goal: 6}
duration: 120

modules:
  tripod:
    type: tripod

connections:
  - {from: command.cmd_vel, to: tripod.cmd_vel}
  - {from: body.orientation, to: tripod.orientation}
  - {from: tripod.joint_command, to: safety.joint_command}
