"""Writes robots and worlds for other tools."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from neuromotor.bodies import generators, sdf
from neuromotor.bodies.scene import BodyParams, Scene
from neuromotor.bodies.world import load_world
from neuromotor.core import files
from neuromotor.core.document import checked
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
    if not loaded.legs:
        raise ConfigError(f"{loaded.name} is on wheels, and has no physics. Use --format urdf.")
    if format == "mjcf":
        return Scene(loaded, load_world(world), BodyParams()).mjcf()
    root = sdf.sdf_root()
    sdf.add_robot(root, loaded)
    return serialise(root)


def write_terrain(
    kind: str, out: str | Path, force: bool = False, values: Mapping[str, Any] | None = None
) -> list[Path]:
    """Write a generated world as SDF, and return its files: a height map has an image too."""
    with checked(lambda key: ".".join(map(str, (kind, *key)))):
        world = generators.parse({**(values or {}), "terrain": kind}).world()
    path, root = Path(out).expanduser(), sdf.sdf_root()
    assets = sdf.Assets(path.stem)
    sdf.add_world(root, world, assets)
    contents = {path: serialise(root).encode()}
    contents |= {path.with_name(name): content for name, content in assets.files.items()}
    files.write_new(contents, force)
    return list(contents)
