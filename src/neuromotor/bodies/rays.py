"""Casts rays into a world's shapes, for cameras and range sensors in every simulator.

A *solid* is a record with `kind`, `centre`, `axes` (its own x, y and z as rows), `half` (its half
extents), `reach` (the radius of a sphere around it) and `colour`. A height map also has `first`
and `count`, its place and side in one flat array of heights, and `slope`, its steepest.

Neighbouring rays form a *bundle* with a cone around it, so that most solids are tried against a
few cones and no ray.
"""

import math

import numpy as np

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record
from neuromotor.core.port import Floats, Pixels
from neuromotor.robots.vectors import ZERO, Vec, VecLike, add, clip, dot, norm, scale, sub

KINDS = ("box", "sphere", "cylinder", "plane", "heightmap")
BOX, SPHERE, CYLINDER, PLANE, HEIGHTMAP = range(len(KINDS))
SOLID = np.dtype(
    [
        *((name, "i8") for name in ("kind", "first", "count")),
        *((name, "f8") for name in ("reach", "slope")),
        *((name, "f8", 3) for name in ("centre", "half", "colour")),
        ("axes", "f8", (3, 3)),
    ]
)
BUNDLE = np.dtype(
    [("start", "i8"), ("stop", "i8"), ("cos", "f8"), ("sin", "f8"), ("axis", "f8", 3)]
)
RAY = np.dtype([("index", "i8"), ("solid", "i8"), ("distance", "f8"), ("direction", "f8", 3)])
LAMP = np.dtype([("placed", "f8"), ("towards", "f8", 3), ("colour", "f8", 3)])
"""`towards` is a lamp's position if `placed` is 1, or else the direction to it."""

_SKY = (0.6, 0.75, 0.9)
_AMBIENT = 0.45


@jitable
def _into(axes: Floats, a: VecLike) -> Vec:
    return dot(axes[0], a), dot(axes[1], a), dot(axes[2], a)


@jitable
def _out_of(axes: Floats, a: VecLike) -> Vec:
    return add(add(scale(axes[0], a[0]), scale(axes[1], a[1])), scale(axes[2], a[2]))


@jitable
def _slab(half: float, start: float, way: float, near: float, far: float) -> tuple[float, float]:
    """Narrow a stretch of a ray to where one coordinate lies within ±half."""
    if way == 0.0:
        return (near, far) if abs(start) <= half else (math.inf, -math.inf)
    middle, spread = -start / way, half / abs(way)
    return max(near, middle - spread), min(far, middle + spread)


@jitable
def _round(radius: float, start: Vec, way: Vec) -> tuple[float, float]:
    """Return the stretch of a ray that lies within a radius of the origin."""
    a, b, c = dot(way, way), dot(start, way), dot(start, start) - radius * radius
    if a == 0.0 and c <= 0.0:
        return -math.inf, math.inf
    if a == 0.0 or b * b < a * c:
        return math.inf, -math.inf
    root = math.sqrt(b * b - a * c)
    return (-b - root) / a, (-b + root) / a


@jitable
def _above(solid: Record, heights: Floats, point: Vec) -> float:
    """Return how far a point is above a height map, which is bilinear between its pixels."""
    last = solid.count - 1
    u = clip((point[0] / solid.half[0] + 1.0) / 2.0, 0.0, 1.0 - 1e-12) * last
    v = clip((point[1] / solid.half[1] + 1.0) / 2.0, 0.0, 1.0 - 1e-12) * last
    low = solid.first + int(v) * solid.count + int(u)
    high, u, v = low + solid.count, u - int(u), v - int(v)
    south = heights[low] + u * (heights[low + 1] - heights[low])
    north = heights[high] + u * (heights[high + 1] - heights[high])
    return float(point[2] - south - v * (north - south))


@jitable
def _march(solid: Record, heights: Floats, start: Vec, way: Vec, near: float, far: float) -> float:
    """Step along a ray, as far each time as the steepest slope could not come up to it."""
    cell = min(solid.half[0], solid.half[1]) / solid.count
    closing = solid.slope * math.hypot(way[0], way[1]) - way[2]
    gap = _above(solid, heights, add(start, scale(way, near)))
    while gap > 0.0 and near < far and closing > 0.0:
        step = min(max(gap / closing, cell), far - near)
        after = _above(solid, heights, add(start, scale(way, near + step)))
        if after <= 1e-12:
            return float(near + step * gap / (gap - after))
        near, gap = near + step, after
    return near if gap <= 0.0 else math.inf


@jitable
def _distance(solid: Record, heights: Floats, start: Vec, way: Vec) -> float:
    """Return how far along a ray, in the solid's frame, its surface is first met."""
    near, far = -math.inf, math.inf
    if solid.kind == SPHERE:
        near, far = _round(solid.half[0], start, way)
    else:
        if solid.kind == CYLINDER:
            near, far = _round(solid.half[0], (start[0], start[1], 0.0), (way[0], way[1], 0.0))
        else:
            near, far = _slab(solid.half[0], start[0], way[0], near, far)
            near, far = _slab(solid.half[1], start[1], way[1], near, far)
        near, far = _slab(solid.half[2], start[2], way[2], near, far)
    if far < max(near, 0.0):
        return math.inf
    if solid.kind == HEIGHTMAP:
        return _march(solid, heights, start, way, max(near, 0.0), far)
    return near if near >= 0.0 else far


@jitable
def cast(
    solids: Record, heights: Floats, pose: Floats, bundles: Record, rays: Record, limit: float
) -> None:
    """Write each ray's nearest `solid` (or −1) and `distance`, up to a limit in metres.

    Args:
        pose: The sensor's x, y and z axes and its position, as rows.
    """
    for index in range(len(rays)):
        rays[index].solid, rays[index].distance = -1, limit
    for number in range(len(solids)):
        solid = solids[number]
        offset = sub(solid.centre, pose[3])
        away = norm(offset)
        if away - solid.reach > limit:
            continue
        seen, start = _into(pose, offset), _into(solid.axes, scale(offset, -1.0))
        tangent = math.sqrt(max(away * away - solid.reach * solid.reach, 0.0))
        x, y, z = _into(solid.axes, pose[0]), _into(solid.axes, pose[1]), _into(solid.axes, pose[2])
        for at in range(len(bundles)):
            bundle = bundles[at]
            # The cone misses the sphere if its axis is further off than both half-angles together.
            edge = bundle.cos * tangent - bundle.sin * solid.reach
            if tangent > 0.0 and bundle.cos > 0.0 and dot(bundle.axis, seen) < edge:
                continue
            for index in range(bundle.start, bundle.stop):
                ray = rays[index]
                if ray.distance < away - solid.reach:
                    continue
                d = ray.direction
                way = add(add(scale(x, d[0]), scale(y, d[1])), scale(z, d[2]))
                distance = _distance(solid, heights, start, way)
                if distance < ray.distance:
                    ray.solid, ray.distance = number, distance


@jitable
def _normal(solid: Record, heights: Floats, point: Vec) -> Vec:
    """Return a vector that stands on the surface at a point, both in the solid's frame."""
    x, y, z = point
    if solid.kind == SPHERE:
        return point
    if solid.kind == PLANE:
        return 0.0, 0.0, 1.0
    if solid.kind == HEIGHTMAP:
        step, here = solid.half[0] / solid.count, _above(solid, heights, point)
        east, north = (
            _above(solid, heights, (x + step, y, z)),
            _above(solid, heights, (x, y + step, z)),
        )
        return east - here, north - here, step
    along, across, up = abs(x) / solid.half[0], abs(y) / solid.half[1], abs(z) / solid.half[2]
    if solid.kind == CYLINDER:
        return (x, y, 0.0) if math.hypot(along, across) > up else (0.0, 0.0, z)
    if along > max(across, up):
        return x, 0.0, 0.0
    return (0.0, y, 0.0) if across > up else (0.0, 0.0, z)


@jitable
def shade(
    solids: Record, heights: Floats, lamps: Record, pose: Floats, rays: Record, pixels: Pixels
) -> None:
    """Colour the pixels (count, 3) of rays that were cast: ambient and Lambert, without shadows."""
    for index in range(len(rays)):
        ray, colour = rays[index], _SKY
        if ray.solid >= 0:
            solid, light = solids[ray.solid], ZERO
            point = add(pose[3], scale(_out_of(pose, ray.direction), ray.distance))
            normal = _out_of(
                solid.axes, _normal(solid, heights, _into(solid.axes, sub(point, solid.centre)))
            )
            for at in range(len(lamps)):
                towards = sub(lamps[at].towards, scale(point, lamps[at].placed))
                facing = dot(normal, towards) / math.sqrt(
                    dot(normal, normal) * dot(towards, towards)
                )
                light = add(light, scale(lamps[at].colour, facing if facing > 0.0 else 0.0))
            light = add(scale(light, 1.0 - _AMBIENT), (_AMBIENT, _AMBIENT, _AMBIENT))
            colour = (
                solid.colour[0] * light[0],
                solid.colour[1] * light[1],
                solid.colour[2] * light[2],
            )
        for channel in range(3):
            pixels[ray.index, channel] = int(255.0 * clip(colour[channel], 0.0, 1.0) + 0.5)
