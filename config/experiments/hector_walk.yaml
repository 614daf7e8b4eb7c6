format: 1
description: Walknet walks Hector, or the hexapod given by --robot
robot: hector
world: flat

# Under the ROS host, `listen` makes the robot obey the cmd_vel topic instead of this value.
command:
  cmd_vel: [0.08, 0, 0]
  listen: true

start:
  jitter: 0.004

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
