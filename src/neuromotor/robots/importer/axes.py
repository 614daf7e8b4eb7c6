"""Finds which way is up and forward, and which leg is which."""

import re

import numpy as np

from neuromotor.core.errors import ConfigError
from neuromotor.core.port import Floats
from neuromotor.robots.importer.limbs import Limb

RING = ("fl", "ml", "hl", "hr", "mr", "fr")
"""The legs counter-clockwise from the front."""
_SNAP = np.cos(np.radians(25))


def _snapped(direction: Floats) -> Floats:
    """Return the coordinate axis near a direction, or failing that the direction itself."""
    nearest = int(np.argmax(np.abs(direction)))
    return np.eye(3)[nearest] if abs(direction[nearest]) > _SNAP else direction


def _spots(legs: list[Limb]) -> Floats:
    """Return each leg's place about the middle: its hip, moved a little along the leg."""
    spots = np.array([0.9 * leg.points[0] + 0.1 * leg.points[1:].mean(axis=0) for leg in legs])
    return np.asarray(spots - spots.mean(axis=0))


def _given(name: str, up: Floats) -> Floats:
    if not re.fullmatch("[+-]?[xyz]", name):
        raise ConfigError(f"--forward {name}: give an axis, such as x or -y.")
    axis = np.eye(3)["xyz".index(name[-1])] * (-1 if name[0] == "-" else 1)
    if abs(axis @ up) > _SNAP:
        raise ConfigError(f"--forward {name}: that axis is vertical on this robot.")
    level = axis - axis @ up * up
    return np.asarray(level / np.linalg.norm(level))


def frames(legs: list[Limb], ahead: str | None) -> list[Floats]:
    """Return the trunk's frame in the root link's, either way up, the likelier one first.

    Args:
        ahead: The root link's axis that points forward, such as '-y', if the user knows it.
    """
    spots = _spots(legs)
    _, spread, (longest, _, normal) = np.linalg.svd(spots)
    if spread[1] < 1e-3 * spread[0]:
        raise ConfigError("the six legs lie in one line, so left cannot be told from right.")
    up = _snapped(normal)
    if up[2] < 0.99 and np.mean([(leg.points[-1] - leg.points[0]) @ up for leg in legs]) > 0:
        up = -up

    level = [axis - axis @ up * up for axis in (*np.eye(3), longest) if abs(axis @ up) < 0.7]
    level = [axis / np.linalg.norm(axis) for axis in level]
    sides = [spots @ np.cross(up, axis) / np.abs(spots).max() for axis in level]
    splits = [min((side > 0.02).sum(), (side < -0.02).sum()) == 3 for side in sides]
    # A round robot has no front but the URDF's x axis, even where a leg lies on it.
    round_ = spread[1] > 0.95 * spread[0]
    forward = level[0] if round_ else level[splits.index(True) if any(splits) else -1]
    if ahead:
        forward = _given(ahead, up)

    hips = np.array([leg.points[0] for leg in legs])
    middle, found = hips.mean(axis=0), []
    for z in (up, -up):
        frame = np.eye(4)
        frame[:3, :3] = np.column_stack([forward, np.cross(z, forward), z])
        # The robot turns about its origin, which only moves if it is far from the middle.
        offset = np.abs(middle @ frame[:3, :3])
        if (offset > np.abs(hips - middle).max() * np.array([0.25, 0.1, 1])).any():
            frame[:3, 3] = middle
        found.append(frame)
    return found


def by_name(legs: list[Limb], frame: Floats) -> dict[str, Limb]:
    """Name the legs by their places around the trunk."""
    x, y, _ = (_spots(legs) @ frame[:3, :3]).T
    order = np.argsort((np.arctan2(y, x) - 1e-3) % (2 * np.pi))
    named = {name: legs[index] for name, index in zip(RING, order, strict=True)}
    return {name: named[name] for name in ("fl", "fr", "ml", "mr", "hl", "hr")}
