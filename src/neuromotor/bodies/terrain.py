"""Seeded terrains. The robot starts on level ground at the origin, and meets them along +x."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from pydantic import Field, NonNegativeInt

from neuromotor.bodies.world import MAX_SHAPES, Light, Prop, World
from neuromotor.core.errors import ConfigError
from neuromotor.core.parameters import Parameters
from neuromotor.robots import geometry
from neuromotor.robots.geometry import Inertial, RigidBody, Shape

_GROUND, _STONE = (0.62, 0.66, 0.7, 1.0), (0.72, 0.64, 0.52, 1.0)
_TAIL_ROOM = 0.2
"""How far a maze's origin lies ahead of its first cell's middle, in cells."""
_RED = (0.85, 0.1, 0.1, 1.0)
_SUN = Light("directional", np.array([0, 0, 10.0]), np.array([-0.4, 0.2, -0.9]), (0.8, 0.8, 0.8, 1))
PLANE = Shape("plane", (2000, 2000), np.eye(4), _GROUND)


def _slab(start: float, end: float, width: float, top: float, bottom: float = 0.0) -> Shape:
    at = geometry.pose(((start + end) / 2, 0, (top + bottom) / 2))
    return Shape("box", (end - start, width, top - bottom), at, _STONE)


class Terrain(Parameters):
    friction: float = Field(1.0, ge=0, le=10)
    """The coefficient of every surface."""
    seed: NonNegativeInt | None = None
    """By default, the experiment's."""

    @abstractmethod
    def _shapes(self, random: np.random.Generator) -> Iterator[Shape]:
        """Yield everything solid, the ground included."""

    def for_robot(self, radius: float) -> "Terrain":
        """Return it with any sizes filled in that depend on the robot's, in m."""
        return self

    def world(self, seed: int = 0) -> World:
        random = np.random.default_rng([seed if self.seed is None else self.seed, 1])
        shapes = [replace(shape, friction=self.friction) for shape in self._shapes(random)]
        body = RigidBody("terrain", Inertial(1.0, np.zeros(3), np.eye(3)), shapes, shapes)
        return World(
            type(self).__name__.lower(), props=[Prop(body, np.eye(4), True)], lights=[_SUN]
        )


class Flat(Terrain):
    """Level ground."""

    def _shapes(self, random: np.random.Generator) -> Iterator[Shape]:
        yield PLANE


class Maze(Terrain):
    """Walls with one way between any two cells. The origin is in the first cell, and the way out
    is in the far wall along x, which is red."""

    rows: int = Field(3, ge=1, le=50)
    """Cells along y."""
    columns: int = Field(3, ge=1, le=50)
    """Cells along x."""
    cell: float = Field(0.6, ge=0.05, le=20)
    """A cell's side, in m."""
    height: float = Field(0.15, gt=0, le=10)
    """Of the walls, in m."""

    def _doors(self, random: np.random.Generator) -> set[tuple[float, float]]:
        """Return the middles of the open walls in cells, from a random depth-first search."""
        unseen = set(np.ndindex(self.columns, self.rows)) - {(0, 0)}
        path, doors = [(0, 0)], {(self.columns - 0.5, self.rows - 1.0)}
        while path:
            x, y = path[-1]
            beside = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
            if ways := [cell for cell in beside if cell in unseen]:
                path.append(ways[random.integers(len(ways))])
                unseen.remove(path[-1])
                doors.add(((x + path[-1][0]) / 2, (y + path[-1][1]) / 2))
            else:
                path.pop()
        return doors

    def _shapes(self, random: np.random.Generator) -> Iterator[Shape]:
        yield PLANE
        doors, thin, long = self._doors(random), 0.03 * self.cell, 1.03 * self.cell
        for i, j in np.ndindex(2 * self.columns + 1, 2 * self.rows + 1):
            x, y = (i - 1) / 2, (j - 1) / 2
            if (i + j) % 2 and (x, y) not in doors:
                at = geometry.pose(((x - _TAIL_ROOM) * self.cell, y * self.cell, self.height / 2))
                sides = (long, thin) if i % 2 else (thin, long)
                yield Shape(
                    "box", (*sides, self.height), at, _RED if x > self.columns - 1 else _STONE
                )


class Patch(Terrain):
    """A terrain that lies ahead of the robot, on level ground."""

    start: float = Field(1.0, ge=0, le=100)
    """Where it begins, in m ahead of the origin."""
    length: float = Field(6.5, gt=0, le=100)
    """In m."""
    width: float = Field(4.0, gt=0, le=100)
    """In m."""


class Rubble(Patch):
    """Blocks of random size, height and heading, which cover most of the ground."""

    relief: float = Field(0.1, gt=0, le=10)
    """The greatest height, in m. Heights are uniform from 0 to this."""
    smallest: float = Field(0.1, ge=0.005)
    """The least length of a block's side, in m."""
    largest: float = Field(0.35, ge=0.005)
    """The greatest."""

    def _shapes(self, random: np.random.Generator) -> Iterator[Shape]:
        if self.smallest > self.largest:
            raise ConfigError("smallest must not be above largest.")
        spacing = (self.smallest + self.largest) / 2
        if self.length * self.width / spacing**2 > MAX_SHAPES / 2:
            raise ConfigError(f"that is more than the limit of {MAX_SHAPES // 2} blocks.")
        yield PLANE
        for x in self.start + np.arange(spacing / 2, self.length, spacing):
            for y in np.arange(spacing / 2, self.width, spacing) - self.width / 2:
                height = self.relief * random.uniform(1e-3, 1)
                shift = random.uniform(-spacing / 4, spacing / 4, 2)
                at = geometry.pose(
                    (x + shift[0], y + shift[1], height / 2), (0, 0, random.uniform(0, math.pi))
                )
                sides = random.uniform(self.smallest, self.largest, 2)
                shade = 0.75 + 0.35 * height / self.relief
                yield Shape("box", (*sides, height), at, (*np.multiply(_STONE[:3], shade), 1.0))


class Hills(Patch):
    """A height map of fractal noise, which rises from the level ground at its rim."""

    relief: float = Field(0.15, gt=0, le=10)
    """The greatest height, in m."""
    feature: float = Field(0.8, ge=0.02)
    """The size of the largest bumps, in m. Each halving of the size halves the height."""

    def _shapes(self, random: np.random.Generator) -> Iterator[Shape]:
        count = 129
        sides = (self.width, self.length)
        waves = np.hypot(
            *np.meshgrid(*(np.fft.fftfreq(count, s / count) for s in sides), indexing="ij")
        )
        spectrum = np.fft.fft2(random.normal(size=waves.shape)) / (waves**2 + self.feature**-2 / 4)
        heights = np.fft.ifft2(spectrum).real
        rims = [np.minimum(np.arange(count), np.arange(count)[::-1]) * s / count for s in sides]
        heights = (heights - heights.min()) * np.outer(
            *(np.clip(r / self.feature, 0, 1) for r in rims)
        )
        yield PLANE
        at = geometry.pose((self.start + self.length / 2, 0, 0))
        levels = np.rint(heights / heights.max() * 65535) / 65535
        yield Shape("heightmap", (self.length, self.width, self.relief), at, _STONE, heights=levels)


class Steps(Patch):
    """Stairs up to a platform."""

    height: float = Field(0.12, gt=0, le=10)
    """Of each step, in m."""
    count: int = Field(1, ge=1, le=100)
    """How many there are."""
    tread: float = Field(0.6, gt=0, le=100)
    """The depth of each, in m."""

    def _shapes(self, random: np.random.Generator) -> Iterator[Shape]:
        yield PLANE
        end = self.start + max(self.length, self.count * self.tread)
        for step in range(self.count):
            top = (step + 1) * self.height
            yield _slab(self.start + step * self.tread, end, self.width, top, top - self.height)


class Slope(Patch):
    """A ramp up to a platform."""

    degrees: float = Field(15.0, gt=0, le=60)
    """Its angle."""

    def _shapes(self, random: np.random.Generator) -> Iterator[Shape]:
        angle, thickness = math.radians(self.degrees), 0.2
        surface = self.length / math.cos(angle)
        at = geometry.pose((self.start, 0, 0), (0, -angle, 0))
        at = at @ geometry.pose((surface / 2, 0, -thickness / 2))
        end = self.start + self.length
        yield from (PLANE, Shape("box", (surface, self.width, thickness), at, _STONE))
        yield _slab(end, end + self.width, self.width, self.length * math.tan(angle))


class Gap(Patch):
    """Two platforms with a gap between them that is too deep to stand in."""

    gap: float = Field(0.15, gt=0, le=100)
    """In m."""

    def _shapes(self, random: np.random.Generator) -> Iterator[Shape]:
        yield PLANE.moved(geometry.pose((0, 0, -1)))
        yield _slab(-self.length, self.start, self.width, 0, -1)
        yield _slab(self.start + self.gap, self.start + self.gap + self.length, self.width, 0, -1)
