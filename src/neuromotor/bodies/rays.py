"""Casts rays into a world's shapes, for cameras and range sensors in every simulator.

A *solid* is a record with `kind`, `centre`, `axes` (its own x, y and z as rows), `half` (its half
extents), `reach` (the radius of a sphere around it) and `colour`. A height map also has `first`
and `count`, its place and side in one flat array of heights, and `slope`, its steepest.

Neighbouring rays form a *bundle* with a cone around it, so that most solids are tried against a
few cones and no ray. A bundle holds its rays' `x`, `y` and `z` in the sensor's frame, their
`index` in the image, and what they met: `distance`, and `surface`, which is 4 · solid + face or −1.
The loops over its rays have no branches, so that the processor takes several rays at once.
"""

import math

import numpy as np

from neuromotor.bodies import relief
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record
from neuromotor.core.port import Floats, Pixels
from neuromotor.robots.vectors import ZERO, Vec, VecLike, add, clip, dot, norm, scale, sub, vec

KINDS = ("box", "plane", "sphere", "cylinder", "heightmap")
BOX, PLANE, SPHERE, CYLINDER, HEIGHTMAP = range(len(KINDS))
_CURVED = 3
"""The face that is not square to one of a solid's axes 0, 1 and 2."""
SIDE = 8
SIZE = SIDE * SIDE
"""Rays per bundle. Spare ones repeat the last."""

_SKY = (0.6, 0.75, 0.9)
_AMBIENT = 0.45

Frame = tuple[Vec, Vec, Vec]


def _record(integers: str, numbers: str, vectors: str, *more: Record) -> Record:
    fields = [(name, "i8") for name in integers.split()] + [(n, "f8") for n in numbers.split()]
    return np.dtype((np.record, [*fields, *((name, "f8", 3) for name in vectors.split()), *more]))


SOLID = _record("kind first count", "reach slope", "centre half colour", ("axes", "f8", (3, 3)))
BUNDLE = _record(
    *("", "cos sin", "axis"),
    *((name, "f8", SIZE) for name in ("x", "y", "z", "distance", "surface")),
    ("index", "i8", SIZE),
)
LAMP = _record("", "placed", "towards colour")
"""`towards` is a lamp's position if `placed` is 1, or else the direction to it."""


@jitable
def _frame(axes: Floats) -> Frame:
    return vec(axes[0]), vec(axes[1]), vec(axes[2])


@jitable
def _into(frame: Frame, a: VecLike) -> Vec:
    return dot(frame[0], a), dot(frame[1], a), dot(frame[2], a)


@jitable
def _out_of(frame: Frame, a: VecLike) -> Vec:
    return add(add(scale(frame[0], a[0]), scale(frame[1], a[1])), scale(frame[2], a[2]))


Stretch = tuple[float, float, float]
"""Where a ray enters and leaves a solid, and the face through which it enters."""


@jitable
def _slab(half: float, start: float, way: float, face: float, inside: Stretch) -> Stretch:
    """Narrow a stretch of a ray to where one coordinate lies within ±half."""
    near, far, near_face = inside
    inverse = 1.0 / (way + 1e-300)
    middle, spread = -start * inverse, half * abs(inverse)
    enters, leaves = middle - spread, middle + spread
    return (
        enters if enters > near else near,
        leaves if leaves < far else far,
        face if enters > near else near_face,
    )


@jitable
def _box(half: Vec, start: Vec, way: Vec) -> Stretch:
    inside = _slab(half[2], start[2], way[2], 2.0, (-math.inf, math.inf, 2.0))
    return _slab(half[0], start[0], way[0], 0.0, _slab(half[1], start[1], way[1], 1.0, inside))


@jitable
def _ball(radius: float, start: Vec, way: Vec) -> Stretch:
    a, b, c = dot(way, way) + 1e-30, dot(start, way), dot(start, start) - radius * radius
    square = b * b - a * c
    # A negative root makes the stretch empty.
    root = math.copysign(math.sqrt(abs(square)), square)
    return (-b - root) / a, (-b + root) / a, float(_CURVED)


@jitable
def _keep(bundle: Record, ray: int, first_face: float, inside: Stretch) -> None:
    """Note the surface that a ray meets first, unless it has met a nearer one.

    As in a renderer, a solid cannot be seen from within.
    """
    distance, far, face = inside
    nearer = (distance <= far) & (distance >= 0.0) & (distance < bundle.distance[ray])
    bundle.distance[ray] = distance if nearer else bundle.distance[ray]
    bundle.surface[ray] = first_face + face if nearer else bundle.surface[ray]


@jitable
def _way(bundle: Record, ray: int, turn: Frame) -> Vec:
    return _out_of(turn, (bundle.x[ray], bundle.y[ray], bundle.z[ray]))


@jitable
def _meet(
    solid: Record, faces: float, heights: Floats, bundle: Record, start: Vec, turn: Frame
) -> None:
    """Try a bundle against a solid, in whose frame `start` and `turn` place the sensor."""
    half = vec(solid.half)
    if solid.kind <= PLANE:
        for ray in range(SIZE):
            _keep(bundle, ray, faces, _box(half, start, _way(bundle, ray, turn)))
    elif solid.kind == SPHERE:
        for ray in range(SIZE):
            _keep(bundle, ray, faces, _ball(half[0], start, _way(bundle, ray, turn)))
    elif solid.kind == CYLINDER:
        for ray in range(SIZE):
            x, y, z = _way(bundle, ray, turn)
            tube = _ball(half[0], (start[0], start[1], 0.0), (x, y, 0.0))
            _keep(bundle, ray, faces, _slab(half[2], start[2], z, 2.0, tube))
    else:
        for ray in range(SIZE):
            way = _way(bundle, ray, turn)
            near, far, _ = _box(half, start, way)
            near, far = max(near, 0.0), min(far, bundle.distance[ray])
            if near <= far:
                at = relief.march(solid, heights, start, way, near, far)
                _keep(bundle, ray, faces, (at, at, float(_CURVED)))


@jitable
def cast(solids: Record, heights: Floats, pose: Floats, bundles: Record, limit: float) -> None:
    """Write each ray's `surface` and `distance`, up to a limit in metres.

    Args:
        pose: The sensor's x, y and z axes and its position, as rows.
    """
    sensor = _frame(pose)
    for at in range(len(bundles)):
        for ray in range(SIZE):
            bundles[at].surface[ray], bundles[at].distance[ray] = -1.0, limit
    for number in range(len(solids)):
        solid = solids[number]
        offset, reach, axes = sub(solid.centre, pose[3]), solid.reach, _frame(solid.axes)
        away = norm(offset)
        if away - reach > limit:
            continue
        seen, start = _into(sensor, offset), _into(axes, scale(offset, -1.0))
        tangent = math.sqrt(max(away * away - reach * reach, 0.0))
        turn = _into(axes, sensor[0]), _into(axes, sensor[1]), _into(axes, sensor[2])
        for at in range(len(bundles)):
            bundle = bundles[at]
            # The cone misses the sphere if its axis is further off than both half-angles together.
            edge = bundle.cos * tangent - bundle.sin * reach
            if tangent > 0.0 and bundle.cos > 0.0 and dot(bundle.axis, seen) < edge:
                continue
            _meet(solid, 4.0 * number, heights, bundle, start, turn)


@jitable
def ranges(bundles: Record, metres: Floats) -> None:
    """Write the distances of rays that were cast, or infinity."""
    for at in range(len(bundles)):
        bundle = bundles[at]
        for ray in range(SIZE):
            met = bundle.surface[ray] >= 0.0
            metres[bundle.index[ray]] = bundle.distance[ray] if met else math.inf


@jitable
def _colour(solid: Record, face: int, heights: Floats, lamps: Record, eye: Vec, way: Vec) -> Vec:
    """Light the point `way` from the eye: ambient and Lambert, without shadows."""
    point, axes, light = add(eye, way), _frame(solid.axes), ZERO
    local = _into(axes, sub(point, solid.centre))
    if face != _CURVED:
        normal = vec(solid.axes[face])
    elif solid.kind == HEIGHTMAP:
        normal = _out_of(axes, relief.normal(solid, heights, local))
    else:
        normal = _out_of(axes, (local[0], local[1], local[2] if solid.kind == SPHERE else 0.0))
    normal = scale(normal, -1.0 if dot(normal, way) > 0.0 else 1.0)
    for at in range(len(lamps)):
        towards = sub(lamps[at].towards, scale(point, lamps[at].placed))
        facing = dot(normal, towards) / math.sqrt(dot(normal, normal) * dot(towards, towards))
        light = add(light, scale(lamps[at].colour, facing if facing > 0.0 else 0.0))
    light = add(scale(light, 1.0 - _AMBIENT), (_AMBIENT, _AMBIENT, _AMBIENT))
    return solid.colour[0] * light[0], solid.colour[1] * light[1], solid.colour[2] * light[2]


@jitable
def _byte(level: float) -> int:
    return int(255.0 * clip(level, 0.0, 1.0) + 0.5)


@jitable
def shade(
    solids: Record, heights: Floats, lamps: Record, pose: Floats, bundles: Record, image: Pixels
) -> None:
    """Colour the pixels of rays that were cast."""
    pixels = image[:].reshape(-1, 3)
    sensor, eye, even = _frame(pose), vec(pose[3]), True
    for at in range(len(lamps)):
        even = even and lamps[at].placed == 0.0
    # Under distant lamps, a flat face has one colour, which its next pixel can take over.
    known, red, green, blue = -2.0, 0, 0, 0
    for at in range(len(bundles)):
        bundle = bundles[at]
        for ray in range(SIZE):
            if bundle.surface[ray] != known:
                known, colour = bundle.surface[ray], _SKY
                if known >= 0.0:
                    solid, face = solids[int(known) // 4], int(known) % 4
                    way = scale(_way(bundle, ray, sensor), bundle.distance[ray])
                    colour = _colour(solid, face, heights, lamps, eye, way)
                    known = known if even and face != _CURVED else -2.0
                red, green, blue = _byte(colour[0]), _byte(colour[1]), _byte(colour[2])
            pixel = bundle.index[ray]
            pixels[pixel, 0], pixels[pixel, 1], pixels[pixel, 2] = red, green, blue
