"""Scales the step, the speeds and the drives to a robot in a stance."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from neuromotor.robots.geometry import GRAVITY
from neuromotor.robots.importer.stance import Stance
from neuromotor.robots.leg import Leg

_SWING_TIME = 0.7
"""Seconds for a leg of 1 m. Like a pendulum's period, it goes with the root of the length."""
_STIFFNESS = 1.3
"""In robot weights × leg lengths per radian."""
_DAMPING_TIME, _PHYSICS_STEP = 0.005, 0.002
_SLOWEST_SERVO, USUAL_SERVO = 0.9, 6.0
"""In rad/s."""


def _drives(legs: Mapping[str, Leg], weight: float, length: float) -> dict[str, float]:
    """Return the drives, with a speed in place of limits that no walking robot can have."""
    stiffness = _STIFFNESS * weight * length
    damping = _DAMPING_TIME * stiffness
    drives = {"stiffness": stiffness, "damping": damping, "armature": 1.5 * _PHYSICS_STEP * damping}
    joints = [joint for leg in legs.values() for joint in leg.joints]
    if min(joint.speed for joint in joints) < _SLOWEST_SERVO:
        drives["speed"] = USUAL_SERVO
    return drives


def strength(legs: Mapping[str, Leg], stance: Stance, mass: float) -> tuple[float, float]:
    """Return the least share that a joint has of the torque to stand, and an ample torque."""
    slopes = [legs[name].jacobian(hold.angles) for name, hold in stance.footholds.items()]
    needed = np.concatenate([mass * GRAVITY / 6 * np.abs(slope[:, 2]) for slope in slopes])
    limits = np.array([joint.effort for leg in legs.values() for joint in leg.joints])
    return float((limits / np.maximum(needed, 0.01 * needed.max())).min()), 7 * needed.max()


def size(
    legs: Mapping[str, Leg], stance: Stance, mass: float, length: float, belly: float, vigour: float
) -> dict[str, Any]:
    """Return a profile's `drives`, `step`, `seat` and `max_velocity`.

    Args:
        vigour: 1 for the usual step and tempo, and less for a more careful gait.
    """
    holds = stance.footholds
    feet = np.array([hold.foot for hold in holds.values()])
    slopes = [legs[name].jacobian(hold.angles) for name, hold in holds.items()]
    drives = _drives(legs, mass * GRAVITY, length)
    room = min(hold.room for hold in holds.values())
    apart = min(math.dist(*pair) for pair in itertools.combinations(feet, 2))
    step = min(1.15 * room, 0.7 * apart) * math.sqrt(vigour)
    lift = min(0.6 * room, 0.625 * step)

    # The foot moves on in about half of its swing, and rises in a third.
    peaks, seconds = np.array([1.8 * step, 1.8 * step, 3.0 * lift]), _SWING_TIME * math.sqrt(length)
    for leg, slope in zip(legs.values(), slopes, strict=True):
        rates = np.linalg.pinv(slope.T) * peaks
        turns = np.maximum(np.hypot(rates[:, 0], rates[:, 1]), np.abs(rates[:, 2]))
        seconds = max(seconds, *turns / [drives.get("speed", joint.speed) for joint in leg.joints])
    seconds /= math.sqrt(vigour)
    path = math.hypot(step / 3, 1.02 * lift) + math.hypot(2 * step / 3, 1.02 * lift)
    fastest = 0.75 * step / seconds
    clearance = belly - feet[0, 2]
    return {
        "drives": drives,
        "step": {"length": step, "lift": lift, "swing_speed": path / seconds},
        "seat": {"spread": 0.0, "drop": min(0.9 * room, clearance)},
        "max_velocity": {
            "forward": fastest,
            "backward": 0.75 * fastest,
            "sideways": 0.6 * fastest,
            "yaw": 0.9 * fastest / np.linalg.norm(feet[:, :2], axis=1).max(),
        },
    }
