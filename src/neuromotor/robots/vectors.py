"""Three-vectors as tuples, which compiled code keeps in registers and never allocates.

Arguments may be tuples or arrays.
"""

import math

from neuromotor.core.fusion import jitable
from neuromotor.core.port import Floats

Vec = tuple[float, float, float]
VecLike = Vec | Floats


@jitable
def vec(a: VecLike) -> Vec:
    return a[0], a[1], a[2]


@jitable
def store(target: Floats, a: VecLike) -> None:
    target[0], target[1], target[2] = a[0], a[1], a[2]


@jitable
def add(a: VecLike, b: VecLike) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@jitable
def sub(a: VecLike, b: VecLike) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@jitable
def scale(a: VecLike, factor: float) -> Vec:
    return a[0] * factor, a[1] * factor, a[2] * factor


@jitable
def dot(a: VecLike, b: VecLike) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@jitable
def cross(a: VecLike, b: VecLike) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@jitable
def norm(a: VecLike) -> float:
    return math.sqrt(dot(a, a))


@jitable
def clip(value: float, lower: float, upper: float) -> float:
    return lower if value < lower else upper if value > upper else value


@jitable
def rotate(a: Vec, axis: Vec, cos: float, sin: float) -> Vec:
    """Turn `a` about a unit axis (Rodrigues' formula)."""
    along = scale(axis, dot(axis, a) * (1.0 - cos))
    return add(add(scale(a, cos), scale(cross(axis, a), sin)), along)


@jitable
def point_velocity(twist: VecLike, point: VecLike) -> Vec:
    """Return the velocity of a point on a trunk that moves with a planar twist (x, y, yaw)."""
    return twist[0] - twist[2] * point[1], twist[1] + twist[2] * point[0], 0.0
