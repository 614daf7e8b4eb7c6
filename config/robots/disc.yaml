format: 1
description: An ideal round robot on two wheels, for the planar simulator
wheeled: {radius: 0.15, height: 0.2}
max_velocity: {forward: 2, backward: 2, sideways: 0, yaw: 30}
