format: 1
description: The mouse finds its way through a maze, by its range sensor
robot: mouse
world: maze
duration: 300
measure: {goal: beyond}

# Further away, the rays of a rocking mouse meet the floor.
sensors:
  scan: {max_range: 0.5}

start:
  jitter: 0.001

modules:
  navigator:
    type: wall_follower
  quadruped:
    type: quadruped
  odometry:
    type: leg_odometry
    process: body

connections:
  - {from: body.ranges, to: navigator.ranges}
  - {from: navigator.cmd_vel, to: quadruped.cmd_vel}
  - {from: command.gait, to: quadruped.gait}
  - {from: body.orientation, to: quadruped.orientation}
  - {from: body.joint_position, to: odometry.joint_position}
  - {from: body.orientation, to: odometry.orientation}
  - {from: body.foot_load, to: odometry.foot_load}
  - {from: quadruped.stance, to: odometry.stance}
  - {from: quadruped.joint_command, to: safety.joint_command}
