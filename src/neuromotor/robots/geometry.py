"""Poses, shapes and masses, as robots and worlds both use them. A pose is a 4×4 matrix."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from neuromotor.core.port import Floats

Colour = tuple[float, ...]
GREY: Colour = (0.7, 0.7, 0.7, 1.0)
GRAVITY = 9.81
DIMENSIONS = {"box": {"size": 3}, "sphere": {"radius": 1}, "cylinder": {"radius": 1, "length": 1}}
"""What URDF and SDF call the numbers in a solid's `size`, and how many each name holds."""


def pose(xyz: ArrayLike = (0, 0, 0), rpy: ArrayLike = (0, 0, 0)) -> Floats:
    """Return the pose at `xyz` with the rotation Rz(yaw)·Ry(pitch)·Rx(roll)."""
    (cr, cp, cy), (sr, sp, sy) = np.cos(rpy), np.sin(rpy)
    matrix = np.eye(4)
    matrix[:3, :3] = [
        [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
        [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
        [-sp, cp * sr, cp * cr],
    ]
    matrix[:3, 3] = xyz
    return matrix


def roll_pitch_yaw(matrix: Floats) -> tuple[float, float, float]:
    """Return the angles of a pose or a rotation matrix."""
    level = math.hypot(matrix[0, 0], matrix[1, 0])
    pitch = math.atan2(-matrix[2, 0], level)
    if level < 1e-9:
        return math.atan2(-matrix[1, 2], matrix[1, 1]), pitch, 0.0
    return math.atan2(matrix[2, 1], matrix[2, 2]), pitch, math.atan2(matrix[1, 0], matrix[0, 0])


def heading(quaternions: Floats) -> Floats:
    """Return the yaw of quaternions (..., 4) in the order x, y, z, w."""
    x, y, z, w = np.moveaxis(quaternions, -1, 0)
    return np.asarray(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))


def tilt(quaternions: Floats) -> Floats:
    """Return the angle between the z axis and the vertical, for quaternions as in `heading`."""
    return np.asarray(2 * np.arcsin(np.hypot(quaternions[..., 0], quaternions[..., 1]).clip(0, 1)))


@dataclass(frozen=True)
class Shape:
    """A primitive, a height map or a mesh.

    Attributes:
        size: Full lengths for a box, (radius,) for a sphere, (radius, length) for a cylinder
            along z, and the drawn extent of a plane, whose normal is z. For a height map, its
            extent and greatest height; for a mesh, its scale.
        heights: A height map's, from 0 to 1, with rows along +y and columns along +x.
        file: A mesh's.
    """

    kind: str
    size: tuple[float, ...]
    pose: Floats
    colour: Colour = GREY
    friction: float = 1.0
    heights: Floats | None = None
    file: Path | None = None

    def moved(self, by: Floats) -> "Shape":
        """Return the shape as seen from a parent frame."""
        return replace(self, pose=by @ self.pose)


@dataclass(frozen=True)
class Inertial:
    """A mass, its centre, and its inertia tensor about that centre."""

    mass: float
    centre: Floats
    tensor: Floats

    def moved(self, by: Floats) -> "Inertial":
        """Return the mass as seen from a parent frame."""
        rotation = by[:3, :3]
        centre = rotation @ self.centre + by[:3, 3]
        return Inertial(self.mass, centre, rotation @ self.tensor @ rotation.T)

    def __add__(self, other: "Inertial") -> "Inertial":
        if not (self.mass and other.mass):
            return self if self.mass else other
        mass = self.mass + other.mass
        gap = other.centre - self.centre
        parallel_axes = self.mass * other.mass / mass * (gap @ gap * np.eye(3) - np.outer(gap, gap))
        centre = self.centre + gap * other.mass / mass
        return Inertial(mass, centre, self.tensor + other.tensor + parallel_axes)


MASSLESS = Inertial(0.0, np.zeros(3), np.zeros((3, 3)))
TENSOR_ENTRIES = {
    "ixx": (0, 0),
    "iyy": (1, 1),
    "izz": (2, 2),
    "ixy": (0, 1),
    "ixz": (0, 2),
    "iyz": (1, 2),
}


def symmetric_tensor(entries: dict[str, float]) -> Floats:
    """Build an inertia tensor from the six entries that URDF and SDF name."""
    tensor = np.zeros((3, 3))
    for name, (row, column) in TENSOR_ENTRIES.items():
        tensor[row, column] = tensor[column, row] = entries[name]
    return tensor


@dataclass
class RigidBody:
    """A link: its mass and shapes, in its own frame."""

    name: str
    inertial: Inertial
    collisions: list[Shape]
    visuals: list[Shape]

    def absorb(self, other: "RigidBody", at: Floats) -> None:
        """Weld another body on, at a pose in this one's frame."""
        self.inertial += other.inertial.moved(at)
        self.collisions += [shape.moved(at) for shape in other.collisions]
        self.visuals += [shape.moved(at) for shape in other.visuals]
