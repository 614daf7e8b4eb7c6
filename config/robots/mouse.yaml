format: 1
description: NeRmo, TUM's 338 g robot mouse with a flexing spine
urdf: ../../urdf/mouse.urdf.xacro

# stance: where the foot is in the middle of a step, in metres from the leg's first joint.
legs:
  fl: {foot: fl_foot, stance: [-0.014, 0, -0.043], angles: [-0.9, 1.5]}
  fr: {foot: fr_foot, stance: [-0.014, 0, -0.043], angles: [-0.9, 1.5]}
  hl: {foot: hl_foot, stance: [-0.007, 0, -0.0496], angles: [0.9, -2.1]}
  hr: {foot: hr_foot, stance: [-0.007, 0, -0.0496], angles: [0.9, -2.1]}
spine: [spine_1, spine_2, spine_3, spine_4]
tail: [tail]
head: {pan: head_pan, tilt: head_tilt}

drives: {stiffness: 5, damping: 0.04, armature: 0.00065, gazebo: velocity}

# The hardware's servos that do not turn a joint directly.
transmissions:
  fl_reel: {joints: [fl_knee], tendon: &fore {reel: 0.008, anchors: [0.0295, 0.0145], length: 0.033}}
  fr_reel: {joints: [fr_knee], tendon: *fore}
  hl_reel: {joints: [hl_knee], tendon: &hind {reel: 0.008, anchors: [0.0317, 0.02], length: 0.032}}
  hr_reel: {joints: [hr_knee], tendon: *hind}
  spine_reel: {joints: [spine_1, spine_2, spine_3, spine_4], ratio: 0.9}

sensors:
  camera: {link: eyes}

step: {length: 0.06, lift: 0.005, swing_speed: 0.19}
max_velocity: {forward: 0.15, backward: 0.10, sideways: 0, yaw: 0.4}
