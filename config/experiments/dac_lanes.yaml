format: 1
description: Three lanes end in posts that look alike, so only a chain of memories finds the goal
robot: disc
tick: 0.1
duration: 2000

world:
  terrain: arena
  walls: []
  targets: [[0, 2.5]]
  marker: null
  posts: [[-1.5, 0.2, 180], [0, -0.5, 240], [1.5, 0.2, 300], [-1.5, 1.7, 0], [0, 1, 0], [1.5, 1.7, 0]]

planar:
  body:
    turn_noise: 0.0276
    trials:
      starts: [[-1.5, -2, 1.5708], [0, -2, 1.5708], [1.5, -2, 1.5708]]
      jitter: 0.05
      bounds: [-2.5, -2.5, 2.5, 3]
      seconds: 10

sensors:
  camera: {xyz: [0, 0, 0.05], width: 64, height: 1, fov: 2.094, max_range: 0.5}
  light: {max_range: 2}
  reward: {reach: 0.4}

modules:
  protocol:
    type: forage_protocol
    process: body
    stimulation: 300
    recall: 60
    reward_in_recall: false
  dac:
    type: dac
    # The first posts are never seen with the light, so their prototypes need a low balance.
    adaptive: {rate: 0.05, balance: 0.5, imitation: 1}
    contextual: {onset: 1, priming: 1.1, decay: 0.005}
  drive:
    type: locomotion

connections:
  - {from: body.light, to: protocol.light}
  - {from: body.reward, to: protocol.reward}
  - {from: body.restarted, to: protocol.event}
  - {from: protocol.light, to: dac.light}
  - {from: protocol.reward, to: dac.reward}
  - {from: body.image, to: dac.image}
  - {from: body.restarted, to: dac.restarted}
  - {from: odometry.position, to: dac.position}
  - {from: odometry.orientation, to: dac.orientation}
  - {from: dac.cmd_vel, to: drive.cmd_vel}
