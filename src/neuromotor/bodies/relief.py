"""Rays against a height map, in its own frame. It is bilinear between its pixels."""

import math

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record
from neuromotor.core.port import Floats
from neuromotor.robots.vectors import Vec, clip


@jitable
def _density(solid: Record) -> tuple[float, float, float]:
    """Return the cells per metre along x and y, and the cells from the middle to the rim."""
    middle = (solid.count - 1) / 2.0
    return middle / solid.half[0], middle / solid.half[1], middle


@jitable
def _surface(solid: Record, heights: Floats, u: float, v: float) -> Vec:
    """Return the height at a place in cells, and its rise per cell along x and y."""
    last = solid.count - 1.0 - 1e-9
    u, v = clip(u, 0.0, last), clip(v, 0.0, last)
    column, row = int(u), int(v)
    low = solid.first + row * solid.count + column
    high, u, v = low + solid.count, u - column, v - row
    south, north = heights[low + 1] - heights[low], heights[high + 1] - heights[high]
    rise = heights[high] - heights[low] + u * (north - south)
    return heights[low] + u * south + v * rise, south + v * (north - south), rise


@jitable
def march(solid: Record, heights: Floats, start: Vec, way: Vec, near: float, far: float) -> float:
    """Return where a stretch of a ray meets the surface, or infinity.

    Each step is as long as the steepest slope could not come up to the ray in, or one cell.
    """
    along, across, middle = _density(solid)
    u, v = middle + along * start[0], middle + across * start[1]
    du, dv, cell = along * way[0], across * way[1], 1.0 / max(along, across)
    safe = 1.0 / (solid.slope * math.sqrt(way[0] * way[0] + way[1] * way[1]) - way[2])
    gap = start[2] + near * way[2] - _surface(solid, heights, u + near * du, v + near * dv)[0]
    while gap > 0.0 and near < far and safe > 0.0:
        to = min(near + max(gap * safe, cell), far)
        after = start[2] + to * way[2] - _surface(solid, heights, u + to * du, v + to * dv)[0]
        if after <= 1e-12:
            return near + (to - near) * gap / (gap - after)
        near, gap = to, after
    return near if gap <= 0.0 else math.inf


@jitable
def normal(solid: Record, heights: Floats, point: Vec) -> Vec:
    """Return a vector that stands on the surface."""
    along, across, middle = _density(solid)
    _, east, north = _surface(solid, heights, middle + along * point[0], middle + across * point[1])
    return -east * along, -north * across, 1.0
