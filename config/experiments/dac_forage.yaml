format: 1
description: DAC learns to forage, on wheels or on the robot given by --robot
robot: disc
world: {terrain: arena}

# On the disc a step takes one tick, so this is five cycles of stimulation and recall.
duration: 2000
planar:
  tick: 0.1
  body: {turn_noise: 0.11}

start:
  scatter: 0.5

sensors:
  # One row, which looks a little upward so that it misses the floor when a trunk sways.
  camera: {link: null, xyz: [0, 0, 0.05], rpy: [0, -0.1, 0], width: 64, height: 1, fov: 2.094}
  light: {}
  contact: {}
  reward: {}

modules:
  protocol:
    type: forage_protocol
    process: body
  dac:
    type: dac
  drive:
    type: locomotion

connections:
  - {from: body.light, to: protocol.light}
  - {from: body.reward, to: protocol.reward}
  - {from: reactive.step, to: protocol.event, delayed: true}
  - {from: protocol.light, to: dac.light}
  - {from: protocol.reward, to: dac.reward}
  - {from: body.image, to: dac.image}
  - {from: body.contact, to: dac.contact}
  - {from: odometry.position, to: dac.position}
  - {from: odometry.orientation, to: dac.orientation}
  - {from: dac.cmd_vel, to: drive.cmd_vel}
