format: 1
description: The wheeled robot, or any given by --robot, follows cmd_vel
robot: disc

# Under the ROS host, `listen` makes the robot obey the cmd_vel topic instead of this value.
command:
  cmd_vel: [0.08, 0, 0]
  listen: true

modules:
  drive:
    type: locomotion

connections:
  - {from: command.cmd_vel, to: drive.cmd_vel}
