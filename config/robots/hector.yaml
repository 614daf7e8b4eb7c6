format: 1
description: Hector, Bielefeld's 11.8 kg stick-insect robot with series-elastic drives
urdf: ../../urdf/hector.urdf.xacro

# stance: where the foot is in the middle of a step, in metres from the leg's first joint.
legs:
  fl: {foot: fl_foot, stance: [0.13, 0.235, -0.24]}
  fr: {foot: fr_foot, stance: [0.13, -0.235, -0.24]}
  ml: {foot: ml_foot, stance: [0.01, 0.235, -0.24]}
  mr: {foot: mr_foot, stance: [0.01, -0.235, -0.24]}
  hl: {foot: hl_foot, stance: [-0.11, 0.235, -0.24]}
  hr: {foot: hr_foot, stance: [-0.11, -0.235, -0.24]}

# The real spring is progressive, τ = 855·Δ·|Δ|. This linear one deflects as much at 11.7 N·m,
# about what a middle leg carries in a tripod gait.
drives: {stiffness: 100, damping: 0.4}

step: {length: 0.18, lift: 0.10, swing_speed: 0.45}
seat: {spread: 0.155, drop: 0.238}
contact: load
max_velocity: {forward: 0.20, backward: 0.10, sideways: 0.10, yaw: 0.3}
