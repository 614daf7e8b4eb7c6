"""Expands xacro, and applies a profile's changes to the URDF before it is read."""

import contextlib
import io
import re
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import xacro
from xacro import substitution_args

from neuromotor.core.errors import ConfigError, suggest
from neuromotor.robots import geometry
from neuromotor.robots.markup import child
from neuromotor.robots.packages import Packages
from neuromotor.robots.profile import Frame, Model


def expand(
    path: Path, packages: Packages, arguments: Mapping[str, str]
) -> tuple[Element, list[Path]]:
    """Return a xacro file's URDF, and the files that it includes."""
    xacro.all_includes.clear()
    # xacro has no hook for $(find …), which it would ask ROS about.
    original = substitution_args._eval_find
    substitution_args._eval_find = packages.for_xacro
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            text = xacro.process_file(str(path), mappings=dict(arguments)).toxml()
    # It passes on whatever its parser and the file's expressions raise.
    except Exception as error:
        problem = " ".join(str(error).split())
        for name in re.findall(r"package:/+([\w-]+)", problem):
            packages.find(name)
        place = "".join(f" in {name}" for name in xacro.filestack[1:][-1:])
        raise ConfigError(f"xacro{place}: {problem}") from None
    finally:
        substitution_args._eval_find = original
    return ElementTree.fromstring(text), [Path(name).resolve() for name in xacro.all_includes]


def adjust(root: Element, model: Model) -> None:
    """Lock joints, and add the trunk's own frame."""
    joints = {joint.get("name", ""): joint for joint in root.findall("joint")}
    for name in model.locked:
        if name not in joints:
            raise ConfigError(f"there is no joint '{name}' to lock. {suggest(name, joints)}")
        joints[name].set("type", "fixed")
    if model.trunk:
        _add_root(root, model.trunk)


def _add_root(root: Element, frame: Frame) -> None:
    taken = {element.get("name") for element in root}
    children = {element.get("link") for element in root.iterfind("joint/child")}
    tops = [
        link.get("name", "") for link in root.findall("link") if link.get("name") not in children
    ]
    name = "trunk"
    while name in taken:
        name += "_"
    inverse = np.asarray(np.linalg.inv(geometry.pose(frame.xyz, frame.rpy)), float)
    child(root, "link", name=name)
    for top in tops[:1]:
        joint = child(root, "joint", name=name, type="fixed")
        child(joint, "parent", link=name)
        child(joint, "child", link=top)
        child(joint, "origin", xyz=inverse[:3, 3], rpy=geometry.roll_pitch_yaw(inverse))
