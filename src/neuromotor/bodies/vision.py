"""A robot's camera and range sensor in a scene. They see the world, and not the robot itself."""

import math
from dataclasses import replace
from typing import Any

import mujoco
import numpy as np

from neuromotor.bodies import rays
from neuromotor.bodies.scene import Scene
from neuromotor.bodies.world import Prop, World
from neuromotor.core.fusion import announced, compiled
from neuromotor.core.port import Floats, Pixels
from neuromotor.robots.geometry import Shape
from neuromotor.robots.sensors import Camera, Scan

_ENDLESS = 1e6
"""Metres: a plane that only collides has no edge."""

_cast, _shade, _ranges = compiled(rays.cast), compiled(rays.shade), compiled(rays.ranges)


def _looks(prop: Prop) -> list[Shape]:
    """Return a model's visuals, or if it has none, what it collides with."""
    solid = [
        replace(shape, size=(_ENDLESS, _ENDLESS)) if shape.kind == "plane" else shape
        for shape in prop.body.collisions
    ]
    return [shape for shape in prop.body.visuals or solid if shape.colour[3] > 0]


def _half_extents(shape: Shape) -> tuple[float, ...]:
    size = shape.size
    if shape.heights is not None:
        # A pixel is the height in the middle of its cell.
        inner = 1 - 1 / len(shape.heights)
        return size[0] * inner / 2, size[1] * inner / 2, size[2] * (1 + 1e-9)
    if shape.kind in ("sphere", "cylinder"):
        return size[0], size[0], size[1] / 2 if size[1:] else size[0]
    return size[0] / 2, size[1] / 2, size[2] / 2 if size[2:] else 0.0


class Scenery:
    """A world as the arrays that `rays` takes.

    Attributes:
        free: For each model that moves, its solids' indices and their poses in it.
    """

    def __init__(self, world: World) -> None:
        shapes, heights, self.free = list[Shape](), [np.zeros(0)], []
        for prop in world.props:
            own = _looks(prop)
            if not prop.static:
                poses = np.reshape([shape.pose for shape in own], (-1, 4, 4))
                self.free.append((slice(len(shapes), len(shapes) + len(own)), poses))
            shapes += [shape.moved(prop.pose) for shape in own]
        self.solids: Any = np.zeros(len(shapes), rays.SOLID)
        solid: Any
        for solid, shape in zip(self.solids, shapes, strict=True):
            half = solid["half"] = _half_extents(shape)
            solid["kind"], solid["colour"] = rays.KINDS.index(shape.kind), shape.colour[:3]
            solid["reach"] = half[0] if shape.kind == "sphere" else math.hypot(*half)
            if shape.heights is not None:
                levels, count = shape.heights * shape.size[2], len(shape.heights)
                rises = (np.abs(np.diff(levels, axis=1 - a)).max() / shape.size[a] for a in (0, 1))
                solid["first"], solid["count"] = sum(map(len, heights)), count
                solid["slope"] = count * math.hypot(*rises)
                heights.append(levels.ravel())
        self.heights = np.concatenate(heights)
        self.place(slice(None), np.reshape([shape.pose for shape in shapes], (-1, 4, 4)))
        lamps = [
            (0, -light.direction, light.colour[:3])
            if light.kind == "directional"
            else (1, light.position, light.colour[:3])
            for light in world.lights
            if any(light.colour[:3])
        ]
        self.lamps = np.array(lamps, rays.LAMP)

    def place(self, solids: slice, poses: Floats) -> None:
        self.solids["centre"][solids] = poses[:, :3, 3]
        self.solids["axes"][solids] = poses[:, :3, :3].transpose(0, 2, 1)


def bundled(directions: Floats) -> Any:
    """Group a grid of directions (rows, columns, 3) into bundles of neighbours."""
    grid = np.arange(directions.size // 3).reshape(directions.shape[:2])
    high = min(len(grid), rays.SIDE)
    wide = rays.SIZE // high
    tiles = [
        grid[row : row + high, column : column + wide].ravel()
        for row in range(0, grid.shape[0], high)
        for column in range(0, grid.shape[1], wide)
    ]
    bundles: Any = np.zeros(len(tiles), rays.BUNDLE)
    bundles["index"] = [tile.take(np.arange(rays.SIZE), mode="clip") for tile in tiles]
    ways = directions.reshape(-1, 3)[bundles["index"]]
    bundles["x"], bundles["y"], bundles["z"] = np.moveaxis(ways, 2, 0)
    sums = ways.sum(axis=1)
    bundles["axis"] = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
    bundles["cos"] = np.einsum("brk,bk->br", ways, bundles["axis"]).min(axis=1) - 1e-12
    bundles["sin"] = np.sqrt(np.maximum(1 - bundles["cos"] ** 2, 0))
    return bundles


class RaySensor:
    """A camera or a range sensor, which reads from the pose that `scene` is in."""

    def __init__(self, scene: Scene, scenery: Scenery, settings: Camera | Scan) -> None:
        self._scene, self._scenery = scene, scenery
        body, self._mount = scene.robot.mount(settings)
        self._body = scene.model.body(body).id
        self._first_free = scene.model.nbody - len(scenery.free)
        self._bundles = bundled(settings.rays())
        self._limit = settings.max_range or math.inf
        self._pose = np.zeros((4, 3))
        with announced("the camera and range sensor"):
            self.photograph(np.zeros(settings.rays().shape, np.uint8))
            self.measure(np.zeros(settings.rays().size // 3))

    def _frame(self, body: int) -> Floats:
        data, frame = self._scene.data, np.eye(4)
        frame[:3, :3], frame[:3, 3] = data.xmat[body].reshape(3, 3), data.xpos[body]
        return frame

    def _cast(self) -> None:
        scenery = self._scenery
        mujoco.mj_kinematics(self._scene.model, self._scene.data)
        for body, (solids, poses) in enumerate(scenery.free, self._first_free):
            scenery.place(solids, self._frame(body) @ poses)
        self._pose[:] = (self._frame(self._body) @ self._mount)[:3].T
        _cast(scenery.solids, scenery.heights, self._pose, self._bundles, self._limit)

    def photograph(self, image: Pixels) -> None:
        """Write red, green and blue for each ray."""
        self._cast()
        scenery = self._scenery
        _shade(scenery.solids, scenery.heights, scenery.lamps, self._pose, self._bundles, image)

    def measure(self, ranges: Floats) -> None:
        """Write the metres along each ray, or infinity."""
        self._cast()
        _ranges(self._bundles, ranges)
