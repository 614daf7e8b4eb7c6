"""Writes a robot in a world as MJCF."""

from xml.etree.ElementTree import Element

import numpy as np

from neuromotor.bodies.world import World
from neuromotor.core.port import Floats
from neuromotor.robots.geometry import TENSOR_ENTRIES, RigidBody, Shape
from neuromotor.robots.markup import child
from neuromotor.robots.robot import Leg, Robot

# The robot collides with the world but not with itself, and the world's friction applies.
_ROBOT = {"contype": 0, "conaffinity": 1, "group": 3}
_WORLD = {"contype": 1, "conaffinity": 1, "group": 4, "priority": 1}
_VISUAL = {"contype": 0, "conaffinity": 0, "group": 2}
_FREE = {**_WORLD, "group": 5}
STATIC_GROUP = _WORLD["group"]
_CONTACT_TIME = 0.005
"""Seconds. MuJoCo's default of 0.02 lets a loaded foot sink in and creep."""


def scene_mjcf(robot: Robot, world: World, physics_step: float) -> Element:
    """Return the scene. The robot's bodies come first, and joints are in the robot's order."""
    root = Element("mujoco", model=robot.name)
    child(root, "compiler", angle="radian", inertiafromgeom="false")
    child(root, "option", timestep=physics_step, gravity=world.gravity, integrator="implicitfast")
    child(root, "statistic", extent=3 * _span(robot))
    child(root, "default/geom", solref=(max(_CONTACT_TIME, 2 * physics_step), 1))
    assets = child(root, "asset")
    child(assets, "texture", type="skybox", builtin="gradient", rgb1=(0.6, 0.75, 0.9), width=32)
    tiles = {
        "builtin": "checker",
        "rgb1": (1, 1, 1),
        "rgb2": (0.85,) * 3,
        "width": 64,
        "height": 64,
    }
    child(assets, "texture", name="tiles", type="2d", **tiles)
    child(assets, "material", name="tiles", texture="tiles", texuniform="true", texrepeat=(2, 2))
    top = child(root, "worldbody")
    _add_robot(root, top, robot)
    _add_world(top, world)
    return root


def foot_radius(leg: Leg) -> float:
    """Return the radius around a foot within which a contact counts as the foot's."""
    return 0.12 * float(np.linalg.norm(leg.stance - leg.mount))


def _span(robot: Robot) -> float:
    return max(float(np.linalg.norm(leg.stance)) for leg in robot.legs.values())


def _placed(pose: Floats) -> dict[str, Floats]:
    return {"pos": pose[:3, 3], "xyaxes": pose[:3, :2].T}


def _add_geom(parent: Element, shape: Shape, role: dict[str, int]) -> None:
    size = np.array(shape.size) / 2
    if shape.kind in ("sphere", "cylinder"):
        size[0] = shape.size[0]
    geom = child(parent, "geom", type=shape.kind, size=size, **_placed(shape.pose), **role)
    if role is _VISUAL:
        geom.set("rgba", " ".join(map(str, shape.colour)))
    else:
        geom.set("friction", str(shape.friction))
    if shape.kind == "plane":
        geom.attrib.update(size=f"{size[0]} {size[1]} 1", material="tiles")


def _add_parts(element: Element, body: RigidBody, role: dict[str, int]) -> None:
    for shape in body.collisions:
        _add_geom(element, shape, role)
    for shape in body.visuals:
        _add_geom(element, shape, _VISUAL)


def _add_body(parent: Element, name: str, body: RigidBody, pose: Floats) -> Element:
    element = child(parent, "body", name=name, **_placed(pose))
    mass = body.inertial
    tensor = [mass.tensor[entry] for entry in TENSOR_ENTRIES.values()]
    child(element, "inertial", pos=mass.centre, mass=mass.mass, fullinertia=tensor)
    return element


def _add_robot(root: Element, top: Element, robot: Robot) -> None:
    description, drives = robot.description, robot.profile.drives
    trunk = _add_body(top, description.root, description.bodies[description.root], np.eye(4))
    child(trunk, "freejoint")
    child(trunk, "site", name="trunk", size=10 * _span(robot), group=5)
    elements = {description.root: trunk}
    actuators = child(root, "actuator")
    for joint in robot.joints:
        body = description.bodies[joint.child]
        elements[joint.child] = _add_body(elements[joint.parent], body.name, body, joint.origin)
        limits = (joint.lower, joint.upper)
        child(elements[joint.child], "joint", name=joint.name, axis=joint.axis, range=limits)
        # A series-elastic drive: the control is the motor's speed, the activation its angle.
        child(
            actuators,
            "general",
            name=joint.name,
            joint=joint.name,
            dyntype="integrator",
            gainprm=drives.stiffness,
            biastype="affine",
            biasprm=(0, -drives.stiffness, -drives.damping),
            forcerange=(-joint.effort, joint.effort),
        )
    for name, element in elements.items():
        _add_parts(element, description.bodies[name], _ROBOT)

    sensors = child(root, "sensor")
    for name, leg in robot.legs.items():
        site, radius = f"foot_{name}", foot_radius(leg)
        child(elements[leg.foot_body], "site", name=site, pos=leg.foot_offset, size=radius, group=5)
        child(sensors, "touch", name=site, site=site)
    for kind in ("gyro", "accelerometer", "velocimeter"):
        child(sensors, kind, name=kind, site="trunk")
    child(sensors, "touch", name="trunk_contact", site="trunk", cutoff=1)


def _add_world(top: Element, world: World) -> None:
    for prop in world.props:
        if prop.static:
            placed = RigidBody("", prop.body.inertial, [], [])
            placed.absorb(prop.body, prop.pose)
            _add_parts(top, placed, _WORLD)
        else:
            element = _add_body(top, f"world/{prop.body.name}", prop.body, prop.pose)
            child(element, "freejoint")
            _add_parts(element, prop.body, _FREE)
    for light in world.lights:
        direction = light.direction if light.direction.any() else (0, 0, -1)
        lamp = {"dir": direction, "diffuse": light.colour[:3]}
        if light.kind == "directional":
            # Shadows are drawn only near the light, so it goes along with the trunk.
            above = -2 * np.divide(direction, np.linalg.norm(direction))
            child(top[0], "light", type="directional", mode="track", pos=above, **lamp)
        else:
            child(top, "light", type="spot", pos=light.position, **lamp)
