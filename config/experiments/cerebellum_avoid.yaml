format: 1
description: A cerebellum learns to stop the wheeled robot, or any given by --robot, before walls
robot: disc
world: {terrain: arena, size: 8, scale: 1, targets: []}
duration: 1800

start:
  scatter: 0.5

sensors:
  camera: false
  # Wide enough to see a wall that a broad robot would only graze.
  scan: {xyz: [0, 0, 0.05], count: 7, fov: 2.1, rate: 100}
  contact: {}

modules:
  avoidance:
    type: avoidance
  cerebellum:
    type: cerebellum
    depression: 0.85
    potentiation: 1.0e-6
  drive:
    type: locomotion

connections:
  - {from: body.ranges, to: avoidance.ranges}
  - {from: body.contact, to: avoidance.contact}
  - {from: avoidance.cs, to: cerebellum.cs}
  - {from: avoidance.us, to: cerebellum.us}
  - {from: cerebellum.response, to: avoidance.response, delayed: true}
  - {from: avoidance.cmd_vel, to: drive.cmd_vel}

measure:
  metrics: [avoidance.encounters, avoidance.collision_rate]
