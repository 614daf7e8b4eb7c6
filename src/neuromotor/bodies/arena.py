"""A walled floor with coloured posts, each of which carries a lamp for a robot to find."""

import colorsys
import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field, model_validator

from neuromotor.bodies.terrain import PLANE, Terrain
from neuromotor.bodies.world import Light, Prop, World
from neuromotor.robots import geometry
from neuromotor.robots.geometry import Colour, RigidBody, Shape

Metres = Annotated[float, Field(ge=-1000, le=1000)]
_DISC_RADIUS = 0.15
_HEIGHT, _THICKNESS = 1.5, 0.05


def _colour(hue: float) -> Colour:
    return *colorsys.hsv_to_rgb(hue / 360 % 1, 1, 0.9), 1.0


class Arena(Terrain):
    """A square of coloured walls round the origin, with posts that robots pass through. Its lamps
    are beacons, which a light sensor finds but a camera does not see."""

    size: float = Field(4.0, ge=0.5, le=1000)
    """The side, in m."""
    walls: list[float] = Field(
        [60, 60, 120, 120, 120, 180, 180, 240, 240, 240, 300, 300], max_length=400
    )
    """The hues of equal panels in degrees, counter-clockwise from the corner at −x, −y. Without
    any, there are no walls."""
    targets: list[tuple[Metres, Metres]] = Field(
        [(0.8, 0.8), (-0.8, 0.8), (-0.8, -0.8), (0.8, -0.8)], max_length=100
    )
    """The lamps' places."""
    marker: float | None = 0.0
    """The hue of a post on each target, or null for none."""
    posts: list[tuple[Metres, Metres, float]] = Field([], max_length=100)
    """More posts, as x, y and hue."""
    post_radius: float = Field(0.2, gt=0, le=100)
    """In m."""
    scale: float | None = Field(None, ge=0.01, le=100)
    """Multiplies every length. By default, the robot's radius over 0.15 m."""

    @model_validator(mode="after")
    def _holds_its_targets(self) -> "Arena":
        if self.walls and np.abs([(0, 0), *self.targets]).max() >= self.size / 2:
            raise ValueError("a target lies outside the walls. Move it, or raise the size.")
        return self

    def for_robot(self, radius: float) -> "Arena":
        return self.model_copy(update={"scale": self.scale or round(radius / _DISC_RADIUS, 6)})

    def _shapes(self, random: np.random.Generator) -> Iterator[Shape]:
        yield PLANE
        scale, count = self.scale or 1, len(self.walls)
        ends = np.unique([*np.linspace(0, 4, count + 1).round(9), *range(5)]) if count else []
        for start, end in itertools.pairwise(ends):
            side, middle = divmod((start + end) / 2, 1)
            place = (middle - 0.5) * self.size, -(self.size + _THICKNESS) / 2, _HEIGHT / 2
            at = geometry.pose(rpy=(0, 0, side * math.pi / 2)) @ geometry.pose(np.dot(scale, place))
            size = np.dot(scale, ((end - start) * self.size, _THICKNESS, _HEIGHT))
            yield Shape("box", tuple(size), at, _colour(self.walls[int((start + end) * count / 8)]))

    def world(self, seed: int = 0) -> World:
        world, scale = super().world(seed), self.scale or 1
        marked = [] if self.marker is None else [(*at, self.marker) for at in self.targets]
        post = Shape("cylinder", (scale * self.post_radius, scale * _HEIGHT), np.eye(4))
        posts = [
            replace(post, pose=geometry.pose(np.dot(scale, (x, y, _HEIGHT / 2))), colour=_colour(h))
            for x, y, h in (*marked, *self.posts)
        ]
        if posts:
            body = RigidBody("posts", world.props[0].body.inertial, [], posts)
            world.props.append(Prop(body, np.eye(4), static=True))
        down, unseen = np.array([0, 0, -1.0]), (0, 0, 0, 1)
        for x, y in self.targets:
            world.lights.append(Light("point", np.dot(scale, (x, y, 0.1)), down, unseen))
        return world
