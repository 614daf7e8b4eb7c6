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
    heading_gain: 0.6
    course_gain: 0.4
    step: {lift: 0.2}
    stance: {f: [0.115, 0.256, -0.246], m: [0.005, 0.256, -0.246], h: [-0.105, 0.256, -0.246]}
  odometry:
    type: leg_odometry
    process: body

connections:
  - {from: command.cmd_vel, to: tripod.cmd_vel}
  - {from: body.orientation, to: tripod.orientation}
  - {from: body.joint_position, to: odometry.joint_position}
  - {from: body.orientation, to: odometry.orientation}
  - {from: body.foot_load, to: odometry.foot_load}
  - {from: tripod.stance, to: odometry.stance}
  - {from: odometry.velocity, to: tripod.odometry, delayed: true}
  - {from: tripod.joint_command, to: safety.joint_command}
