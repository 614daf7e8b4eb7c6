"""The commands that write robots and worlds."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import neuromotor
from neuromotor.cli.options import ForceOption, SetOption, assignments, pairs
from neuromotor.core import files


def import_robot(
    file: Annotated[Path, Argument(help="A hexapod's URDF or xacro file.")],
    out: Annotated[Path, Option(metavar="PROFILE.yaml", help="The profile to write.")],
    package_path: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Where to look for ROS packages.")
    ] = None,
    xacro_arg: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="An argument of the xacro file.")
    ] = None,
    forward: Annotated[
        str | None, Option(metavar="AXIS", help="Which way the robot faces, such as -y.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Find a hexapod's legs, stance and speeds, try them, and write its profile."""
    arguments = pairs(xacro_arg, "--xacro-arg")
    for line in neuromotor.import_robot(file, out, package_path or (), arguments, forward, force):
        print(line)


def export(
    robot: Annotated[str, Argument(help="A bundled name, or a profile.")],
    format: Annotated[str, Option(metavar="urdf|sdf|mjcf", help="MJCF is the whole scene.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: standard output.")] = None,
    world: Annotated[str, Option(metavar="NAME|FILE", help="The MJCF scene's world.")] = "flat",
    force: ForceOption = False,
) -> None:
    """Write a robot for other tools."""
    text = neuromotor.export(robot, format, world)
    if out is None:
        print(text, end="")
    else:
        files.write_new({out: text.encode()}, force)
        print(f"Wrote {out}")


def terrain(
    kind: Annotated[str, Argument(help="rubble, hills, steps, slope, gap, maze or arena.")],
    out: Annotated[Path, Option(metavar="FILE.sdf", help="The world to write.")],
    seed: Annotated[int, Option(help="Every random choice follows from it.")] = 0,
    set_: SetOption = None,
    force: ForceOption = False,
) -> None:
    """Generate a world, as in: terrain rubble --set relief=0.15 --out rough.sdf."""
    for path in neuromotor.write_terrain(kind, out, force, {"seed": seed, **assignments(set_)}):
        print(f"Wrote {path}")
