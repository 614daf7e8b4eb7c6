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

connections:
  - {from: command.cmd_vel, to: walknet.cmd_vel}
  - {from: body.motor_position, to: walknet.motor_position}
  - {from: body.foot_load, to: walknet.foot_load}
  - {from: body.orientation, to: walknet.orientation}
  - {from: walknet.joint_command, to: safety.joint_command}
