"""A robot: its URDF joined with its profile."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from neuromotor.core import files
from neuromotor.core.document import Document
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.kernel import as_record
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Floats, ImagePort, Port
from neuromotor.robots import kinematics, meshes, profile, repair, wheeled
from neuromotor.robots.geometry import GRAVITY, Shape, pose, roll_pitch_yaw
from neuromotor.robots.leg import Leg, filled, make_leg
from neuromotor.robots.profile import Profile
from neuromotor.robots.sensors import Sensor, Sensors
from neuromotor.robots.transmission import Servos
from neuromotor.robots.urdf import Description, Joint, read_urdf
from neuromotor.robots.vectors import vec


@dataclass(frozen=True)
class Robot:
    """Everything that bodies and controllers know about a robot.

    Attributes:
        joints: Leg by leg from the trunk outwards, then any others. Every port has this order.
        posture: The motors' angles at the start.
    """

    profile: Profile
    description: Description
    legs: Mapping[str, Leg]
    joints: tuple[Joint, ...]
    posture: Floats

    @property
    def name(self) -> str:
        return self.description.name

    @property
    def mass(self) -> float:
        """In kg."""
        return sum(body.inertial.mass for body in self.description.bodies.values())

    @property
    def leg_mass(self) -> float:
        """The mean mass of a leg's outer two links, which follow its foot, in kg."""
        outer = [joint.child for leg in self.legs.values() for joint in leg.joints[-2:]]
        return sum(self.description.bodies[name].inertial.mass for name in outer) / len(self.legs)

    @cached_property
    def _extent(self) -> Floats:
        """Points round the standing robot, in the trunk's frame."""
        bodies, poses = self.description.bodies, self.description.rest_poses
        shapes = [s.moved(poses[name]) for name in self.trunk for s in bodies[name].collisions]
        return np.vstack([meshes.outline(shapes), *(leg.stance for leg in self.legs.values())])

    @property
    def radius(self) -> float:
        """Of a circle round its trunk and feet, in m."""
        return float(np.hypot(*self._extent.T[:2]).max())

    @property
    def bumper(self) -> float:
        """The bumper's radius, in m. On legs it is further out than the feet, which step."""
        contact = self.sensors.contact
        return (contact and contact.radius) or self.radius * (1.15 if self.legs else 1)

    @property
    def height(self) -> float:
        """From the ground to the top of its trunk, in m."""
        return float(np.ptp(self._extent[:, 2]))

    @property
    def joint_names(self) -> list[str]:
        return [joint.name for joint in self.joints]

    @property
    def trunk(self) -> list[str]:
        """The root body, and those that the spine moves."""
        bent = (joint.child for joint in self.joints if joint.name in self.profile.spine)
        return [self.description.root, *bent]

    @property
    def sensors(self) -> Sensors:
        return self.profile.sensors

    @cached_property
    def servos(self) -> Servos:
        """The hardware's servos, and the conversion to their angles."""
        return Servos(self.joints, self.profile.transmissions)

    def limits(self, which: str) -> Floats:
        """Return each joint's 'lower', 'upper', 'effort' or 'speed' limit."""
        return np.array([getattr(joint, which) for joint in self.joints])

    def indices(self, leg: Leg) -> list[int]:
        """Return the positions of a leg's joints in `joints`."""
        return [self.joint_names.index(name) for name in leg.joint_names]

    def ball_radius(self, leg: Leg) -> float:
        """Return the radius of the sphere that a foot rolls on, or 0 for any other shape."""
        shapes = self.description.bodies[leg.foot_body].collisions
        balls = [(s.size[0], s.pose[:3, 3] - leg.foot_offset) for s in shapes if s.kind == "sphere"]
        return max((radius for radius, gap in balls if gap @ gap < radius**2 / 4), default=0.0)

    def all_chains(self, order: Sequence[str] | None = None, spine: bool = False) -> dict[str, Any]:
        """Return the legs for a kernel that loops over them.

        `chains` are the records, `joints` their joints' indices and `counts` their lengths.
        With `spine`, a chain begins with the joints of the spine that carry the leg.
        """
        legs = [self.legs[name] for name in order or self.legs]
        legs = [leg.from_trunk(self.description) if spine else leg for leg in legs]
        most = max(len(leg.joints) for leg in legs)
        return {
            "chains": np.array([leg.padded(most) for leg in legs]),
            "joints": np.array([filled(self.indices(leg), most) for leg in legs]),
            "counts": np.array([len(leg.joints) for leg in legs]),
        }

    def _masses(self, leg: Leg, angles: Floats) -> Iterator[tuple[float, Floats, Floats]]:
        """Yield the mass of each link of a leg, with its centre and that centre's Jacobian."""
        chain, description = as_record(leg.chain), self.description
        for count, joint in enumerate(leg.joints, 1):
            mass = description.bodies[joint.child].inertial.moved(
                description.rest_poses[joint.child]
            )
            jacobian = np.zeros((len(angles), 3))
            centre = kinematics.carried(chain, vec(mass.centre), angles[:count], jacobian)
            yield mass.mass, np.array(centre), jacobian

    def holding_torques(self, leg: Leg, angles: Floats) -> Floats:
        """Return the torques that hold a leg's own weight in the air, under a level trunk."""
        moments = [mass * slopes[:, 2] for mass, _, slopes in self._masses(leg, angles)]
        return np.asarray(GRAVITY * np.sum(moments, axis=0))

    def centre_of_mass(self) -> Floats:
        """Return it in the trunk's frame, at the starting posture."""
        description = self.description
        in_legs = {joint.child for leg in self.legs.values() for joint in leg.joints}
        rest = (n for n in description.bodies if n not in in_legs)
        inertials = [description.bodies[n].inertial.moved(description.rest_poses[n]) for n in rest]
        moments = [inertial.mass * inertial.centre for inertial in inertials]
        for leg in self.legs.values():
            moments += [m * at for m, at, _ in self._masses(leg, self.posture[self.indices(leg)])]
        return np.asarray(np.sum(moments, axis=0) / self.mass)

    def angle_port(
        self, doc: str, part: Leg | Sequence[str] | None = None, at_posture: bool = False
    ) -> Port:
        """Return a port for the angles of all joints, of one leg's, or of those named."""
        names = part.joint_names if isinstance(part, Leg) else list(part or self.joint_names)
        default = self.posture[list(map(self.joint_names.index, names))] if at_posture else None
        return Port(names, unit="rad", doc=doc, default=default)

    def image_port(self, doc: str = "") -> ImagePort:
        """Return a port for images of the camera's size."""
        if (camera := self.sensors.camera) is None:
            raise ConfigError(f"{self.name} has no camera. Add 'sensors: {{camera: {{}}}}'.")
        return ImagePort(camera.height, camera.width, doc=doc)

    def standing_at(self, feet: Mapping[str, Floats]) -> "Robot":
        """Return this robot with some feet starting at other positions in the trunk's frame."""
        posture = self.posture.copy()
        for name, foot in feet.items():
            posture[self.indices(self.legs[name])] = self.legs[name].angles(foot)
        return replace(self, posture=posture)

    def mount(self, sensor: Sensor) -> tuple[str, Floats]:
        """Return the body that carries a sensor, and the sensor's pose in it."""
        description = self.description
        link = sensor.link or description.root
        if link not in description.frames:
            raise ConfigError(f"the URDF has no link '{link}'. {suggest(link, description.frames)}")
        body, offset = description.frames[link]
        place = np.array(sensor.xyz or (0.0, 0.0, 0.0))
        if not (sensor.link or sensor.xyz):
            outline = np.vstack([place, meshes.outline(description.bodies[body].collisions)])
            place = (outline.min(axis=0) + outline.max(axis=0)) / 2
            place[0] = outline[:, 0].max()
        return body, offset @ pose(place, sensor.rpy)

    def fitted(self, name: str, sensor: Parameters | None) -> "Robot":
        """Return this robot with another sensor of this name, or without one."""
        if isinstance(sensor, Sensor):
            self.mount(sensor)
        sensors = self.sensors.model_copy(update={name: sensor})
        return replace(self, profile=self.profile.model_copy(update={"sensors": sensors}))

    def on_wheels(self) -> "Robot":
        """Return a disc with this robot's size, speeds and sensors, as they are when it stands."""
        floor, sensors = pose((0, 0, -self._extent[:, 2].min())), {}
        for name, sensor in self.sensors:
            if isinstance(sensor, Sensor):
                body, offset = self.mount(sensor)
                at = floor @ self.description.rest_poses[body] @ offset
                place = {"link": None, "xyz": tuple(at[:3, 3]), "rpy": roll_pitch_yaw(at)}
                sensors[name] = sensor.model_copy(update=place)
        disc = wheeled.Disc(radius=self.radius, height=self.height)
        return _wheeled(self.name, disc, self.sensors.model_copy(update=sensors), self.profile)


def _wheeled(name: str, disc: wheeled.Disc, sensors: Sensors, given: Any) -> Robot:
    """Return a robot without legs or joints, whose profile has only what wheels need."""
    shared = {"description": given.description, "max_velocity": given.max_velocity}
    settings = Profile.model_construct(legs={}, sensors=sensors, **shared)
    return Robot(settings, wheeled.describe(name, disc), {}, (), np.zeros(0))


def load_robot(name: str | Path) -> Robot:
    """Load a bundled robot by name, or a profile by path."""
    path = files.find("robot", name)
    if path.suffix in (".urdf", ".xacro"):
        raise ConfigError(f"{path} is a URDF. Give the robot's YAML profile, which names it.")
    return build_robot(Document.read(path))


def build_robot(document: Document) -> Robot:
    """Join a profile with its URDF."""
    if "wheeled" in document.data:
        given = document.validate(wheeled.WheeledProfile, profile.FORMAT)
        return _with_own_sensors(
            document, _wheeled(document.path.stem, given.wheeled, given.sensors, given)
        )
    settings = document.validate(Profile, profile.FORMAT)
    with document.at("urdf"):
        description = read_urdf(settings, document.path.parent)
        if settings.repair:
            repair.repair_masses(description)
        limits = settings.drives.model_dump(include={"effort", "speed"}, exclude_none=True)
        description.joints = [replace(joint, **limits) for joint in description.joints]
        _check_physical(description)
        if settings.repair or limits:
            description.urdf = repair.rewritten(description)
    parts = _parts(document, settings, description)
    legs: dict[str, Leg] = {}
    angles: dict[str, float] = {}
    for leg_name, leg_settings in settings.legs.items():
        with document.at("legs", leg_name, "foot"):
            leg = legs[leg_name] = make_leg(
                leg_name, leg_settings, description, settings.foot_radius, settings.spine
            )
            if radius := leg_settings.ball:
                ball = Shape("sphere", (radius,), pose(leg.foot_offset))
                description.bodies[leg.foot_body].collisions.append(ball)
            if shared := angles.keys() & leg.joint_names:
                raise ConfigError(
                    f"joint '{min(shared)}' already belongs to another leg. "
                    "If it bends the trunk, list it under spine."
                )
            if shared := parts.keys() & leg.joint_names:
                raise ConfigError(f"joint '{min(shared)}' is listed under {parts[min(shared)]}.")
        with document.at("legs", leg_name, "stance"):
            angles.update(zip(leg.joint_names, leg.angles(leg.stance), strict=True))
    joints = [joint for leg in legs.values() for joint in leg.joints]
    joints += [joint for joint in description.joints if joint.name not in angles]
    posture = [angles.get(j.name, np.clip(0.0, j.lower, j.upper)) for j in joints]
    robot = Robot(settings, description, legs, tuple(joints), np.array(posture))
    with document.at("transmissions"):
        robot.servos.from_joints(robot.posture)
    return _with_own_sensors(document, robot)


def _with_own_sensors(document: Document, robot: Robot) -> Robot:
    for name, sensor in robot.sensors:
        with document.at("sensors", name, "link"):
            robot = robot.fitted(name, sensor)
    return robot


def _parts(document: Document, settings: Profile, description: Description) -> dict[str, str]:
    """Return 'spine', 'tail' or 'head' for each joint that the profile lists under one."""
    known, parts = [joint.name for joint in description.joints], dict[str, str]()
    head = [settings.head.pan, settings.head.tilt] if settings.head else []
    for part, names in {"spine": settings.spine, "tail": settings.tail, "head": head}.items():
        for name in names:
            with document.at(part):
                if name not in known:
                    raise ConfigError(f"no joint '{name}' turns. {suggest(name, known)}")
                if name in parts:
                    raise ConfigError(f"joint '{name}' is already listed under {parts[name]}.")
            parts[name] = part
    return parts


def _check_physical(description: Description) -> None:
    for joint in description.joints:
        if joint.effort <= 0 or joint.speed <= 0:
            raise ConfigError(f"joint '{joint.name}' needs an effort and a velocity limit above 0.")
    for name, body in description.bodies.items():
        if not repair.is_solid(body.inertial):
            raise ConfigError(f"link '{name}' needs a mass and an inertia that a solid can have.")
