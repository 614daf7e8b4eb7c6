"""Writes a robot in a world as MJCF."""

from xml.etree.ElementTree import Element

import numpy as np

from neuromotor.bodies.world import World
from neuromotor.core.errors import ConfigError
from neuromotor.core.port import Floats
from neuromotor.robots import geometry, meshes
from neuromotor.robots.geometry import TENSOR_ENTRIES, RigidBody, Shape
from neuromotor.robots.markup import as_text, child
from neuromotor.robots.robot import Robot

# The robot collides with the world but not with itself, and the world's friction applies.
_ROBOT = {"contype": 0, "conaffinity": 1, "group": 3}
_WORLD = {"contype": 1, "conaffinity": 1, "group": 4, "priority": 1}
_VISUAL = {"contype": 0, "conaffinity": 0, "group": 2}
_FREE = {**_WORLD, "group": 5}
STATIC_GROUP = _WORLD["group"]
_CONTACT_TIME = 0.005
"""Seconds. MuJoCo's default of 0.02 lets a loaded foot sink in and creep."""


def scene_mjcf(robot: Robot, world: World, physics_step: float, visuals: bool) -> Element:
    """Return the scene. The robot's bodies come first, and drives are in the robot's order.

    Visuals change nothing but the time that it takes to load and step.
    """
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
    shapes = _Shapes(assets, visuals)
    _add_robot(root, top, robot, shapes)
    _add_world(top, world, shapes)
    return root


def _span(robot: Robot) -> float:
    return max(float(np.linalg.norm(leg.stance)) for leg in robot.legs.values())


def _placed(pose: Floats) -> dict[str, Floats]:
    return {"pos": pose[:3, 3], "xyaxes": pose[:3, :2].T}


class _Shapes:
    """Writes geoms, with their meshes and height fields inside the document."""

    def __init__(self, assets: Element, visuals: bool) -> None:
        self._assets, self._visuals = assets, visuals
        self._meshes: dict[tuple[object, ...], str] = {}

    def add(self, element: Element, body: RigidBody, role: dict[str, int]) -> None:
        for shape in body.collisions:
            self._geom(element, shape, role).set("friction", str(shape.friction))
        if self._visuals:
            try:
                for shape in body.visuals or body.collisions * (role is _ROBOT):
                    self._geom(element, shape, _VISUAL).set("rgba", as_text(shape.colour))
            except ConfigError:
                # A visual mesh that cannot be read is no reason not to show the robot.
                for shape in body.collisions:
                    self._geom(element, shape, _VISUAL)

    def _geom(self, parent: Element, shape: Shape, role: dict[str, int]) -> Element:
        form: dict[str, object] = {"type": shape.kind, "size": np.divide(shape.size, 2)}
        pose = shape.pose
        if shape.file:
            form = {"type": "mesh", "mesh": self._mesh(shape, role is _VISUAL)}
        elif shape.heights is not None:
            form = {"type": "hfield", "hfield": self._field(shape.size, shape.heights)}
            pose = pose @ geometry.pose((0, 0, shape.heights.min() * shape.size[2]))
        elif shape.kind == "plane":
            form.update(size=(shape.size[0] / 2, shape.size[1] / 2, 1), material="tiles")
        elif shape.kind != "box":
            form["size"] = (shape.size[0], *np.divide(shape.size[1:], 2))
        return child(parent, "geom", **form, **_placed(pose), **role)

    def _mesh(self, shape: Shape, whole: bool) -> str:
        assert shape.file
        if (key := (shape.file, shape.size, whole)) not in self._meshes:
            if whole:
                vertices, faces = meshes.read_mesh(shape.file)
                mirrored = np.prod(shape.size) < 0
                data = {"vertex": vertices * shape.size, "face": faces[:, :: -1 if mirrored else 1]}
            else:
                data = {"vertex": meshes.hull(shape)}
            self._meshes[key] = name = f"mesh_{len(self._assets)}"
            child(self._assets, "mesh", name=name, inertia="shell", **data)
        return self._meshes[key]

    def _field(self, size: tuple[float, ...], heights: Floats) -> str:
        """Add a height field. As in Gazebo, a pixel is the height in the middle of its cell."""
        name, count = f"field_{len(self._assets)}", len(heights)
        half = np.multiply(size[:2], (count - 1) / count / 2)
        extent = (*half, max(np.ptp(heights), 1e-9) * size[2], size[2])
        child(self._assets, "hfield", name=name, nrow=count, ncol=count, size=extent)
        self._assets[-1].set("elevation", as_text(heights[::-1].round(7)))
        return name


def _add_body(parent: Element, name: str, body: RigidBody, pose: Floats) -> Element:
    element = child(parent, "body", name=name, **_placed(pose))
    mass = body.inertial
    tensor = [mass.tensor[entry] for entry in TENSOR_ENTRIES.values()]
    child(element, "inertial", pos=mass.centre, mass=mass.mass, fullinertia=tensor)
    return element


def _add_robot(root: Element, top: Element, robot: Robot, shapes: _Shapes) -> None:
    description, drives = robot.description, robot.profile.drives
    trunk = _add_body(top, description.root, description.bodies[description.root], np.eye(4))
    child(trunk, "freejoint")
    child(trunk, "site", name="trunk", group=5)
    elements = {description.root: trunk}
    actuators = child(root, "actuator")
    for joint in description.joints:
        body = description.bodies[joint.child]
        elements[joint.child] = _add_body(elements[joint.parent], body.name, body, joint.origin)
        limits = (joint.lower, joint.upper)
        child(
            elements[joint.child],
            "joint",
            name=joint.name,
            axis=joint.axis,
            range=limits,
            armature=drives.armature,
        )
    for joint in robot.joints:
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
        shapes.add(element, description.bodies[name], _ROBOT)

    sensors = child(root, "sensor")
    for name, leg in robot.legs.items():
        site, radius = f"foot_{name}", leg.foot_radius
        child(elements[leg.foot_body], "site", name=site, pos=leg.foot_offset, size=radius, group=5)
        child(sensors, "touch", name=site, site=site)
    for kind in ("gyro", "accelerometer", "velocimeter"):
        child(sensors, kind, name=kind, site="trunk")
    for number, name in enumerate(robot.trunk):
        site = f"trunk_contact_{number}"
        child(elements[name], "site", name=site, size=10 * _span(robot), group=5)
        child(sensors, "touch", name=site, site=site, cutoff=1)


def _add_world(top: Element, world: World, shapes: _Shapes) -> None:
    for prop in world.props:
        if prop.static:
            placed = RigidBody("", prop.body.inertial, [], [])
            placed.absorb(prop.body, prop.pose)
            shapes.add(top, placed, _WORLD)
        else:
            element = _add_body(top, f"world/{prop.body.name}", prop.body, prop.pose)
            child(element, "freejoint")
            shapes.add(element, prop.body, _FREE)
    for light in world.lights:
        direction = light.direction if light.direction.any() else (0, 0, -1)
        lamp = {"dir": direction, "diffuse": light.colour[:3]}
        if light.kind == "directional":
            # Shadows are drawn only near the light, so it goes along with the trunk.
            above = -2 * np.divide(direction, np.linalg.norm(direction))
            child(top[0], "light", type="directional", mode="track", pos=above, **lamp)
        else:
            child(top, "light", type="spot", pos=light.position, **lamp)
