format: 1
description: The quadruped controller walks the mouse
robot: mouse
world: flat

# Under the ROS host, `listen` makes the robot obey the cmd_vel topic instead of this value.
command:
  cmd_vel: [0.08, 0, 0]
  listen: true

start:
  jitter: 0.001

modules:
  quadruped:
    type: quadruped
  odometry:
    type: leg_odometry
    process: body

connections:
  - {from: command.cmd_vel, to: quadruped.cmd_vel}
  - {from: command.gait, to: quadruped.gait}
  - {from: command.gaze, to: quadruped.gaze}
  - {from: body.orientation, to: quadruped.orientation}
  - {from: body.joint_position, to: odometry.joint_position}
  - {from: body.orientation, to: odometry.orientation}
  - {from: body.foot_load, to: odometry.foot_load}
  - {from: quadruped.stance, to: odometry.stance}
  - {from: odometry.velocity, to: quadruped.odometry, delayed: true}
  - {from: quadruped.joint_command, to: safety.joint_command}
