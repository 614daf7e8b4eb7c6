"""Writes robots and worlds as SDF, with joint and link names as in the URDF."""

from xml.etree.ElementTree import Element

import numpy as np

from neuromotor.bodies.world import World
from neuromotor.core.port import Floats
from neuromotor.robots import geometry
from neuromotor.robots.geometry import RigidBody, Shape
from neuromotor.robots.markup import child
from neuromotor.robots.robot import Robot

_ROBOT_FRICTION = 10.0
"""Gazebo takes the lower friction of two shapes, so this lets the world's apply."""


def sdf_root() -> Element:
    return Element("sdf", version="1.9")


def add_pose(parent: Element, pose: Floats) -> None:
    child(parent, "pose", (*pose[:3, 3], *geometry.roll_pitch_yaw(pose)))


def _add_shape(link: Element, tag: str, number: int, shape: Shape) -> Element:
    element = child(link, tag, name=f"{tag}_{number}")
    add_pose(element, shape.pose)
    form = child(element, f"geometry/{shape.kind}")
    size = list(shape.size)
    for name, count in geometry.DIMENSIONS.get(shape.kind, {"size": 2}).items():
        child(form, name, size[:count])
        del size[:count]
    return element


def _add_link(
    model: Element, body: RigidBody, pose: Floats, visuals: bool, friction: float | None = None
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
        surface = child(_add_shape(link, "collision", number, shape), "surface/friction/ode")
        for direction in ("mu", "mu2"):
            child(surface, direction, shape.friction if friction is None else friction)
    for number, shape in enumerate(body.visuals if visuals else ()):
        material = child(_add_shape(link, "visual", number, shape), "material")
        for light in ("ambient", "diffuse"):
            child(material, light, shape.colour)


def add_robot(parent: Element, robot: Robot, visuals: bool = True) -> Element:
    """Add the robot as a model with all angles at zero, and return the model."""
    description = robot.description
    model = child(parent, "model", name=robot.name)
    for name, body in description.bodies.items():
        _add_link(model, body, description.rest_poses[name], visuals, _ROBOT_FRICTION)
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


def add_world(parent: Element, world: World, visuals: bool = True) -> Element:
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
        _add_link(model, body, np.eye(4), visuals)
    return element


def prop_name(number: int) -> str:
    return f"prop_{number}"
