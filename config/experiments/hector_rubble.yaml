format: 1
description: Walknet crosses rubble that is made anew for each seed
robot: hector
world: {terrain: rubble, relief: 0.10}
command: {cmd_vel: [0.10, 0, 0]}
start: {jitter: 0.004}

# The rubble begins 1 m ahead, so the goal is 5 m into it. The time allows half the speed.
measure: {goal: 6}
duration: 120

modules:
  walknet:
    type: walknet
  odometry:
    type: leg_odometry
    process: body

connections:
  - {from: command.cmd_vel, to: walknet.cmd_vel}
  - {from: command.posture, to: walknet.posture}
  - {from: command.sit, to: walknet.sit}
  - {from: body.joint_effort, to: walknet.joint_effort}
  - {from: body.drive_fault, to: walknet.drive_fault}
  - {from: body.motor_position, to: walknet.motor_position}
  - {from: body.foot_load, to: walknet.foot_load}
  - {from: body.orientation, to: walknet.orientation}
  - {from: body.joint_position, to: odometry.joint_position}
  - {from: body.orientation, to: odometry.orientation}
  - {from: walknet.stance, to: odometry.stance}
  - {from: body.foot_load, to: odometry.foot_load}
  - {from: odometry.velocity, to: walknet.odometry, delayed: true}
  - {from: walknet.joint_command, to: safety.joint_command}
