format: 1
description: 5,100 neurons fuse sight and sound, and the mouse's head follows a target behind a screen
robot: mouse
world: flat
duration: 10

sensors:
  camera: false

modules:
  brain:
    type: brain
    script: ../brains/fusion.py
    every: 5
    devices:
      vision: &sense
        {type: encoder, neurons: layer, channels: 51, span: [0, 50], width: 3, variable: kicked, weight: 500 pA}
      sound: *sense
      estimate: {type: decoder, neurons: layer, channels: 51, span: [0, 50]}
  quadruped:
    type: quadruped
    open_loop: {frequency: 0, left: 0, right: 0}

# As in the thesis, both cues are made up from the target's place. It is not in the world.
transfer:
  cues: {function: "../brains/transfer.py:cues", writes: [brain.vision, brain.sound], every: 5}
  look: {function: "../brains/transfer.py:look", reads: [brain.estimate], writes: [quadruped.gaze], every: 5}

connections:
  - {from: quadruped.joint_command, to: safety.joint_command}

plots:
  The target's true place, and the fused estimate: ["cues.brain_vision[value]", "brain.estimate[value]"]
  The senses' gains: ["cues.brain_vision[gain]", "cues.brain_sound[gain]"]
  The head's angle: ["body.joint_position[head_pan]"]
