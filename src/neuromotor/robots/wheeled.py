"""Round robots on two wheels, for the planar body."""

from typing import Literal
from xml.etree.ElementTree import Element

from pydantic import Field

from neuromotor.core.parameters import Parameters
from neuromotor.robots import geometry
from neuromotor.robots.markup import child, serialise
from neuromotor.robots.profile import Envelope
from neuromotor.robots.sensors import Sensors
from neuromotor.robots.urdf import Description


class Disc(Parameters):
    radius: float = Field(ge=0.005, le=100)
    """In m."""
    height: float = Field(ge=0.01, le=100)
    """In m. It passes under what is higher."""


class WheeledProfile(Parameters):
    format: Literal[1] = 1
    """The version of this file format."""
    description: str = ""
    """One line, shown by `neuromotor list`."""
    wheeled: Disc
    """The robot's size. Its frame is on the floor, under its middle."""
    sensors: Sensors = Field(default_factory=Sensors)
    """An experiment can change them."""
    max_velocity: Envelope
    """Commands beyond this are scaled down. Wheels cannot move sideways."""


def describe(name: str, disc: Disc) -> Description:
    """Return a robot that is one cylinder."""
    root, middle = Element("robot", name=name), (0, 0, disc.height / 2)
    visual = child(child(root, "link", name="base_link"), "visual")
    child(visual, "origin", xyz=middle)
    child(visual, "geometry/cylinder", radius=disc.radius, length=disc.height)
    shapes = [geometry.Shape("cylinder", (disc.radius, disc.height), geometry.pose(middle))]
    body = geometry.RigidBody("base_link", geometry.MASSLESS, shapes, shapes)
    return Description(
        name,
        serialise(root),
        bodies={body.name: body},
        frames={body.name: (body.name, geometry.pose())},
        rest_poses={body.name: geometry.pose()},
    )
