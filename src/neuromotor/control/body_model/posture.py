"""The trunk's pose over its feet: commanded height and tilt, and sitting down.

Legs walk in the *gait frame*, in which the nominal stance is fixed. The trunk's pose in that frame
is (x, y, z, roll, pitch), about the middle of the feet, so none of it disturbs the gait.
"""

import math

import numpy as np

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record, Values
from neuromotor.core.port import Floats
from neuromotor.robots.vectors import (
    Vec,
    add,
    approach,
    clip,
    norm,
    smoothstep,
    sub,
    turned,
    turned_back,
)

POSE = ("x", "y", "z", "roll", "pitch")
_SITTING_TIME = 2.0
_CHANGE_TIME = 1.0
"""Seconds from the neutral posture to a limit."""
_QUIET_TICKS = 5
"""The legs have finished stepping when none has wished to for this long."""


def initial_posture() -> Values:
    return {"held": np.zeros(3), "lowered": 0.0, "spread": False, "busy": False, "quiet_ticks": 0}


@jitable
def to_gait_frame(point: Vec, pose: Floats, middle: Floats) -> Vec:
    tilted = turned(sub(point, middle), (pose[3], pose[4], 0.0))
    return add(add(tilted, middle), pose)


@jitable
def to_trunk_frame(point: Vec, pose: Floats, middle: Floats) -> Vec:
    return add(turned_back(sub(sub(point, pose), middle), (pose[3], pose[4], 0.0)), middle)


@jitable
def sit_or_stand(params: Record, state: Record, inputs: Record, velocity: Floats) -> None:
    """Stop, step into a wide stance, and lower the trunk; or do the same backwards."""
    quiet = True
    for leg in range(6):
        quiet = quiet and inputs.wish[leg] == 0.0 and inputs.stance[leg] >= inputs.working[leg]
    state.quiet_ticks = state.quiet_ticks + 1 if quiet else 0
    sit, settled = inputs.sit > 0.5, state.quiet_ticks > _QUIET_TICKS
    if sit != state.spread and state.lowered == 0.0 and norm(velocity) == 0.0:
        state.spread, state.quiet_ticks, settled = sit, 0, False
    down = sit and state.spread and (settled or state.lowered > 0.0)
    state.lowered = approach(state.lowered, 1.0 if down else 0.0, params.dt / _SITTING_TIME)
    state.busy = sit or state.spread or (state.busy and not settled)


@jitable
def hold(params: Record, state: Record, inputs: Record, outputs: Record, extra: float) -> None:
    """Ramp to the commanded height and tilt, and write the last three values of the pose.

    Args:
        extra: Metres of height on top of the command.
    """
    outputs.posture_limited = 0.0
    for axis in range(3):
        wanted, most = inputs.posture[axis], params.max_posture[axis]
        allowed = clip(wanted, -most, most) if math.isfinite(wanted) else 0.0
        if allowed != wanted:
            outputs.posture_limited = 1.0
        goal = 0.0 if state.busy else clip(allowed + (extra if axis == 0 else 0.0), -most, most)
        state.held[axis] = approach(state.held[axis], goal, most * params.dt / _CHANGE_TIME)
        outputs.pose[2 + axis] = state.held[axis]
    outputs.pose[2] -= params.seat_drop * smoothstep(state.lowered)
    outputs.spread, outputs.lowered = state.spread, state.lowered
