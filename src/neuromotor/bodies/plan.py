"""A world seen from above, for bumpers, light sensors and the planar body's collisions.

An *outline* is a rectangle with rounded corners, so a circle is one without sides. It stands from
`bottom` to `top`.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from neuromotor.bodies.world import World
from neuromotor.core.errors import ConfigError
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record, Values
from neuromotor.robots.geometry import DIMENSIONS, Shape
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import Vec, clip, wrapped

_FIELDS = ("x", "y", "cos", "sin", "half_x", "half_y", "rounding", "bottom", "top")
_OUTLINE = np.dtype((np.record, [(name, "f8") for name in _FIELDS]))
GROUND_CLEARANCE = 0.005
"""In m. Wheels roll over what is lower."""


def padded(items: Any) -> Values:
    """Return an array for a kernel, in a length that many worlds share, and the part in use."""
    room = np.zeros((32 * 4 ** max(math.ceil(math.log(len(items) / 32 or 1, 4)), 0),), items.dtype)
    room[: len(items)] = items
    return {"rows": room, "count": np.int64(len(items))}


def outline(shape: Shape) -> tuple[float, ...] | None:
    """Return the fields of a solid's outline, unless it is tilted or of another kind."""
    (x, y, z), axes = shape.pose[:3, 3], shape.pose[:3, :3]
    up = 2 if shape.kind == "sphere" else int(np.argmax(np.abs(axes[2])))
    if shape.kind not in DIMENSIONS or (shape.kind != "sphere" and abs(axes[2, up]) < 1 - 1e-4):
        return None
    if shape.kind != "box" and up == 2:
        rise = shape.size[0] if shape.kind == "sphere" else shape.size[1] / 2
        return x, y, 1, 0, 0, 0, shape.size[0], z - rise, z + rise
    sides = shape.size if shape.kind == "box" else (2 * shape.size[0],) * 2 + shape.size[1:]
    half, (along, across) = np.array(sides) / 2, (axis for axis in range(3) if axis != up)
    return x, y, *axes[:2, along], half[along], half[across], 0, z - half[up], z + half[up]


def solids(world: World) -> list[Shape]:
    """Return the static shapes that a robot collides with."""
    return [s.moved(prop.pose) for prop in world.props if prop.static for s in prop.body.collisions]


def outlines(shapes: Sequence[Shape]) -> Values:
    return padded(np.array([fields for fields in map(outline, shapes) if fields], _OUTLINE))


@jitable
def gap(solid: Record, x: float, y: float) -> Vec:
    """Return the distance from a point to an outline, and a vector towards it."""
    x, y = x - solid.x, y - solid.y
    along, across = solid.cos * x + solid.sin * y, solid.cos * y - solid.sin * x
    along = clip(along, -solid.half_x, solid.half_x) - along
    across = clip(across, -solid.half_y, solid.half_y) - across
    x, y = solid.cos * along - solid.sin * across, solid.sin * along + solid.cos * across
    return math.sqrt(x * x + y * y) - solid.rounding, x, y


@jitable
def nearest(walls: Record, place: Vec, height: float, radius: float, way: Vec) -> Vec:
    """Return the `gap` to the nearest outline within a radius that lies towards `way`.

    Without one, the distance is the radius. Only those count that reach into a height above
    `place`.
    """
    best = (radius, 0.0, 0.0)
    for at in range(walls.count):
        wall = walls.rows[at]
        if wall.top > place[2] + GROUND_CLEARANCE and wall.bottom < place[2] + height:
            found = gap(wall, place[0], place[1])
            if found[0] < best[0] and found[1] * way[0] + found[2] * way[1] >= 0.0:
                best = found
    return best


@jitable
def _feel(params: Record, place: Vec, heading: float, outputs: Record) -> None:
    ahead = (math.cos(heading), math.sin(heading), 0.0)
    distance, x, y = nearest(params.walls, place, params.height, params.bumper, ahead)
    touches, left = distance < params.bumper, ahead[0] * y - ahead[1] * x >= 0.0
    outputs.contact[0], outputs.contact[1] = touches and left, touches and not left


@jitable
def _reach(params: Record, place: Vec, outputs: Record) -> int:
    """Reward the robot for reaching a lamp. Return the one that is dark."""
    outputs.reward = 0.0
    for at in range(params.lamps.count):
        lamp = params.lamps.rows[at]
        x, y = lamp.x - place[0], lamp.y - place[1]
        if x * x + y * y < params.reach**2 and at != outputs.true_target and not outputs.reward:
            outputs.reward, outputs.true_target = 1.0, at
    return int(outputs.true_target)


@jitable
def _see(params: Record, dark: int, place: Vec, heading: float, outputs: Record) -> None:
    least, bearing = params.light_range, 0.0
    for at in range(params.lamps.count):
        lamp = params.lamps.rows[at]
        x, y = lamp.x - place[0], lamp.y - place[1]
        distance = math.sqrt(x * x + y * y)
        if distance < least and at != dark:
            angle = wrapped(math.atan2(y, x) - heading)
            if abs(angle) < params.light_fov / 2.0:
                least, bearing = distance, angle
    outputs.light[0], outputs.light[1] = 1.0 - least / params.light_range, bearing


@jitable
def unfitted(a: Any, b: Any, c: Any, d: Any = None, e: Any = None) -> int:
    """Stands in for a sensor that the robot lacks."""
    return -1


@cache
def _senses(light: bool, contact: bool, reward: bool) -> Callable[..., None]:
    see, feel = _see if light else unfitted, _feel if contact else unfitted
    reach = _reach if reward else unfitted

    @jitable
    def sense(params: Record, place: Vec, pressed: Vec, heading: float, outputs: Record) -> None:
        see(params, reach(params, place, outputs), place, heading, outputs)
        feel(params, pressed, heading, outputs)

    return sense


def fitted(robot: Robot) -> tuple[bool, ...]:
    return tuple(map(bool, (robot.sensors.light, robot.sensors.contact, robot.sensors.reward)))


def senses(robot: Robot) -> Callable[..., None]:
    """Return what writes `light` and `reward` at a place, and `contact` where it is pressed to."""
    return _senses(*fitted(robot))


def constants(robot: Robot, world: World) -> Values:
    """Return the `params` of `senses`."""
    light, reward = robot.sensors.light, robot.sensors.reward
    lamps = [tuple(lamp.position[:2]) for lamp in world.lights if lamp.kind != "directional"]
    reach = (reward and reward.reach) or 4 / 3 * robot.radius
    gaps = itertools.starmap(math.dist, itertools.combinations(lamps, 2))
    if reward and (apart := min(gaps, default=math.inf)) < 2 * reach:
        raise ConfigError(
            f"two lamps are {apart:.3g} m apart, and the robot reaches one from {reach:.3g} m. "
            "Use a larger world, or lower sensors.reward.reach."
        )
    return {
        "walls": outlines(solids(world)),
        "height": robot.height,
        "bumper": robot.bumper,
        "reach": reach,
        "lamps": padded(np.array(lamps, np.dtype((np.record, [("x", "f8"), ("y", "f8")])))),
        "light_range": (light and light.max_range) or 8 * robot.radius,
        "light_fov": light.fov if light else 0,
    }
