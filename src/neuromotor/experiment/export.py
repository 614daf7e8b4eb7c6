"""Writes a robot for other tools."""

from pathlib import Path

from neuromotor.bodies import sdf
from neuromotor.bodies.scene import BodyParams, Scene
from neuromotor.bodies.world import load_world
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.robots.markup import serialise
from neuromotor.robots.robot import load_robot

FORMATS = ("urdf", "sdf", "mjcf")


def export(robot: str | Path, format: str, world: str | Path = "flat") -> str:
    """Return a robot as plain URDF, as an SDF model, or as the MJCF scene that runs in a world."""
    if format not in FORMATS:
        raise ConfigError(f"there is no format '{format}'. {suggest(format, FORMATS)}")
    loaded = load_robot(robot)
    if format == "urdf":
        return loaded.description.urdf
    if format == "mjcf":
        return Scene(loaded, load_world(world), BodyParams()).mjcf()
    root = sdf.sdf_root()
    sdf.add_robot(root, loaded)
    return serialise(root)
