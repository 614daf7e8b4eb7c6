"""Writes robots and worlds as SDF, with joint and link names as in the URDF."""

import io
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from neuromotor.bodies.world import World
from neuromotor.core.port import Floats
from neuromotor.robots import geometry, meshes
from neuromotor.robots.geometry import RigidBody, Shape
from neuromotor.robots.markup import child
from neuromotor.robots.robot import Robot

_ROBOT_FRICTION = 10.0
"""Gazebo takes the lower friction of two shapes, so this lets the world's apply."""


class Assets:
    """The files that belong beside an SDF document, by name."""

    def __init__(self, stem: str) -> None:
        self._stem = stem
        self.files: dict[str, bytes] = {}

    def add(self, content: bytes, suffix: str) -> str:
        """Return the name of the file with this content."""
        known = (name for name, other in self.files.items() if other == content)
        name = next(known, f"{self._stem}_{len(self.files)}{suffix}")
        self.files[name] = content
        return name


def _image(heights: Floats) -> bytes:
    from PIL import Image

    content = io.BytesIO()
    Image.fromarray(np.rint(heights[::-1] * 65535).astype(np.uint16)).save(content, "png")
    return content.getvalue()


def sdf_root() -> Element:
    return Element("sdf", version="1.9")


def add_pose(parent: Element, pose: Floats) -> None:
    child(parent, "pose", (*pose[:3, 3], *geometry.roll_pitch_yaw(pose)))


def _add_shape(
    link: Element, tag: str, number: int, shape: Shape, assets: Assets | None
) -> Element:
    element = child(link, tag, name=f"{tag}_{number}")
    add_pose(element, shape.pose)
    form = child(element, f"geometry/{shape.kind}")
    if shape.heights is not None:
        assert assets
        child(form, "uri", assets.add(_image(shape.heights), ".png"))
        child(form, "size", shape.size)
        if tag == "visual":
            # Gazebo's renderer places a height map by this alone, and its physics by the pose.
            child(form, "pos", shape.pose[:3, 3])
    elif shape.file and assets:
        child(form, "uri", assets.add(meshes.hull_as_stl(shape), ".stl"))
    elif shape.file:
        child(form, "uri", str(shape.file))
        child(form, "scale", shape.size)
    else:
        size = list(shape.size)
        for name, count in geometry.DIMENSIONS.get(shape.kind, {"size": 2}).items():
            child(form, name, size[:count])
            del size[:count]
    return element


def _add_link(
    model: Element,
    body: RigidBody,
    pose: Floats,
    assets: Assets | None,
    visuals: bool,
    friction: float | None = None,
) -> None:
    link = child(model, "link", name=body.name)
    add_pose(link, pose)
    inertial = child(link, "inertial")
    add_pose(inertial, geometry.pose(body.inertial.centre))
    child(inertial, "mass", body.inertial.mass)
    tensor = child(inertial, "inertia")
    for name, entry in geometry.TENSOR_ENTRIES.items():
        child(tensor, name, body.inertial.tensor[entry])
    for number, shape in enumerate(body.collisions):
        surface = child(
            _add_shape(link, "collision", number, shape, assets), "surface/friction/ode"
        )
        for direction in ("mu", "mu2"):
            child(surface, direction, shape.friction if friction is None else friction)
    for number, shape in enumerate(body.visuals if visuals else ()):
        material = child(_add_shape(link, "visual", number, shape, assets), "material")
        for light in ("ambient", "diffuse"):
            child(material, light, shape.colour)


def add_robot(parent: Element, robot: Robot, hulls: Assets | None = None) -> Element:
    """Add the robot as a model with all angles at zero, and return the model.

    Given `hulls`, it is for physics alone: without visuals, and with convex meshes.
    """
    description = robot.description
    model = child(parent, "model", name=robot.name)
    for name, body in description.bodies.items():
        if name != description.root and robot.profile.drives.gazebo == "torque":
            # SDF has no armature, so the link carries it, about every axis.
            tensor = body.inertial.tensor + robot.profile.drives.armature * np.eye(3)
            body = replace(body, inertial=replace(body.inertial, tensor=tensor))
        _add_link(model, body, description.rest_poses[name], hulls, not hulls, _ROBOT_FRICTION)
    for joint in robot.joints:
        element = child(model, "joint", name=joint_name(robot, joint.name), type="revolute")
        child(element, "parent", joint.parent)
        child(element, "child", joint.child)
        axis = child(element, "axis")
        child(axis, "xyz", joint.axis)
        limit = child(axis, "limit")
        for tag, value in zip(
            ("lower", "upper", "effort", "velocity"),
            (joint.lower, joint.upper, joint.effort, joint.speed),
            strict=True,
        ):
            child(limit, tag, value)
    return model


def joint_name(robot: Robot, name: str) -> str:
    """Return a joint's name in SDF, which gains '_joint' if a link has the same."""
    return f"{name}_joint" if name in robot.description.bodies else name


def add_world(parent: Element, world: World, assets: Assets, visuals: bool = True) -> Element:
    """Add the world, and return it."""
    element = child(parent, "world", name=world.name)
    child(element, "gravity", world.gravity)
    for light in world.lights if visuals else ():
        lamp = child(element, "light", name=f"light_{len(element)}", type=light.kind)
        add_pose(lamp, geometry.pose(light.position))
        child(lamp, "direction", light.direction)
        child(lamp, "diffuse", light.colour)
    for number, prop in enumerate(world.props):
        model = child(element, "model", name=prop_name(number))
        child(model, "static", str(prop.static).lower())
        add_pose(model, prop.pose)
        body = RigidBody("link", prop.body.inertial, prop.body.collisions, prop.body.visuals)
        _add_link(model, body, np.eye(4), assets, visuals)
    return element


def prop_name(number: int) -> str:
    return f"prop_{number}"
