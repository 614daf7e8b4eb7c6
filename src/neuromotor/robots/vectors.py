"""Three-vectors as tuples, which compiled code keeps in registers and never allocates.

Arguments may be tuples or arrays.
"""

import math

from neuromotor.core.fusion import jitable
from neuromotor.core.port import Floats

Vec = tuple[float, float, float]
VecLike = Vec | Floats
ZERO = (0.0, 0.0, 0.0)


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


@jitable
def approach(value: float, goal: float, step: float) -> float:
    """Move a value towards a goal by at most `step`."""
    return clip(goal, value - step, value + step)


@jitable
def smoothstep(part: float) -> float:
    """Go from 0 to 1 as `part` does, starting and ending at rest."""
    part = clip(part, 0.0, 1.0)
    return part * part * (3.0 - 2.0 * part)


@jitable
def wrapped(angle: float) -> float:
    """Return the same direction, from −π to π."""
    return angle - math.tau * math.floor(angle / math.tau + 0.5) if math.isfinite(angle) else angle


@jitable
def attitude(quaternion: Floats) -> Vec:
    """Return roll, pitch and yaw of x, y, z, w. All zeros stand for no IMU, and give NaN."""
    x, y, z, w = quaternion[0], quaternion[1], quaternion[2], quaternion[3]
    if not (x or y or z or w):
        return math.nan, math.nan, math.nan
    return (
        math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
        math.asin(clip(2 * (w * y - z * x), -1.0, 1.0)),
        math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
    )


@jitable
def turned(a: Vec, angles: Vec) -> Vec:
    """Apply Rz(yaw)·Ry(pitch)·Rx(roll)."""
    a = rotate(a, (1.0, 0.0, 0.0), math.cos(angles[0]), math.sin(angles[0]))
    a = rotate(a, (0.0, 1.0, 0.0), math.cos(angles[1]), math.sin(angles[1]))
    return rotate(a, (0.0, 0.0, 1.0), math.cos(angles[2]), math.sin(angles[2]))


@jitable
def turned_back(a: Vec, angles: Vec) -> Vec:
    """Undo `turned`."""
    a = rotate(a, (0.0, 0.0, -1.0), math.cos(angles[2]), math.sin(angles[2]))
    a = rotate(a, (0.0, -1.0, 0.0), math.cos(angles[1]), math.sin(angles[1]))
    return rotate(a, (-1.0, 0.0, 0.0), math.cos(angles[0]), math.sin(angles[0]))
