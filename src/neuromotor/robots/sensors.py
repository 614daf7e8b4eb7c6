"""Cameras, range and light sensors and bumpers, as a profile or an experiment fits them."""

import numpy as np
from pydantic import Field

from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Floats


class Sensor(Parameters):
    link: str | None = None
    """The link that carries it. By default, the trunk."""
    xyz: tuple[float, float, float] | None = None
    """Its place in that link, in m. By default the link's origin, or without a `link`, the
    front of the trunk."""
    rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Its roll, pitch and yaw there, in rad. Unturned, it looks along x, and z is up."""
    rate: float = Field(10.0, ge=0.01, le=10_000)
    """Readings per second, rounded to a whole number of ticks between two."""

    def every(self, dt: float) -> int:
        """Return the ticks from one reading to the next."""
        return max(round(1 / (self.rate * dt)), 1)


class Camera(Sensor):
    width: int = Field(64, ge=1, le=640)
    """In pixels."""
    height: int = Field(48, ge=1, le=480)
    """In pixels, which are square."""
    fov: float = Field(1.5, ge=0.01, le=3)
    """The horizontal field of view, in rad."""
    max_range: float | None = Field(None, gt=0, le=1000)
    """In m. It sees the sky in place of anything further away."""

    @property
    def focal_length(self) -> float:
        """In pixels."""
        return float(self.width / 2 / np.tan(self.fov / 2))

    def rays(self) -> Floats:
        """Return a pinhole's unit directions, shape (height, width, 3), from the top left."""
        rows, columns = np.indices((self.height, self.width))
        left, up = (self.width - 1) / 2 - columns, (self.height - 1) / 2 - rows
        rays = np.dstack([np.full(left.shape, self.focal_length), left, up])
        return np.asarray(rays / np.linalg.norm(rays, axis=2, keepdims=True))


class Scan(Sensor):
    count: int = Field(55, ge=1, le=2000)
    """The number of rays, in the sensor's xy plane, from right to left."""
    fov: float = Field(4.712, ge=0, le=6.284)
    """The angle from the first ray to the last, in rad."""
    max_range: float = Field(5.0, gt=0, le=1000)
    """In m. A ray that meets nothing nearer reads infinity."""

    def angles(self) -> Floats:
        """Return each ray's bearing, counter-clockwise in rad."""
        return np.linspace(-0.5, 0.5, self.count) * self.fov * (self.count > 1)

    def rays(self) -> Floats:
        """Return unit directions, shape (1, count, 3)."""
        angles = self.angles()
        return np.dstack([np.cos(angles), np.sin(angles), np.zeros(self.count)])


class Light(Parameters):
    max_range: float | None = Field(None, gt=0, le=1000)
    """In m from the trunk's middle, seen from above; by default, 8 times the robot's radius. Walls
    cast no shadow."""
    fov: float = Field(3.1416, gt=0, le=6.284)
    """The angle that it takes in, in rad."""


class Contact(Parameters):
    radius: float | None = Field(None, gt=0, le=100)
    """In m from the trunk's middle. By default the robot's radius, or on legs, 1.15 times that."""


class Reward(Parameters):
    reach: float | None = Field(None, gt=0, le=1000)
    """In m from the trunk's middle, seen from above. By default, 4/3 of the robot's radius."""


SENSORS: dict[str, type[Parameters]] = {
    kind.__name__.lower(): kind for kind in (Camera, Scan, Light, Contact, Reward)
}


class Sensors(Parameters):
    camera: Camera | None = None
    """A colour camera."""
    scan: Scan | None = None
    """A range sensor."""
    light: Light | None = None
    """Senses the nearest of the world's point lights and spotlights."""
    contact: Contact | None = None
    """A bumper round the front half, which senses static, upright solids at the trunk's height."""
    reward: Reward | None = None
    """Makes the lamps targets. One that is reached rewards, and is dark until another is."""
