"""The Gazebo body."""

import math
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from neuromotor.bodies import sdf
from neuromotor.bodies.contacts import ContactSensors
from neuromotor.bodies.gazebo_drives import Drives, TorqueDrives, VelocityDrives
from neuromotor.bodies.gazebo_server import Server, bindings, geometry_types
from neuromotor.bodies.legged import LeggedBody
from neuromotor.bodies.scene import Scene
from neuromotor.bodies.world import World
from neuromotor.core.errors import RunError
from neuromotor.robots.markup import child
from neuromotor.robots.vectors import Vec, scale, sub


def standing_sdf(scene: Scene, world: World, assets: sdf.Assets) -> Element:
    """Return the world with the robot's trunk where it stands, and its joints free."""
    root = sdf.sdf_root()
    model = sdf.add_robot(sdf.add_world(root, world, assets, visuals=False), scene.robot, assets)
    scene.stand()
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = scene.data.xmat[1].reshape(3, 3), scene.standing[:3]
    sdf.add_pose(model, pose)
    _turn_friction(model, scene)
    if scene.robot.profile.drives.gazebo == "torque":
        # Speed and torque limit the drive, which the body models itself, and not the joint.
        for limit in model.iterfind("joint/axis/limit"):
            limit[:] = [part for part in limit if part.tag in ("lower", "upper")]
    return root


def _turn_friction(model: Element, scene: Scene) -> None:
    """Put the friction of feet that cannot step aside at 45° to the trunk.

    DART's friction is a square along the world's axes. Such feet must slip for the robot to turn on
    the spot, and facing along an axis they would slip straight back, which turns nothing.
    """
    links = {link.get("name"): link for link in model.iterfind("link")}
    for leg in (leg for leg in scene.robot.legs.values() if len(leg.joints) == 2):
        trunk, foot = (scene.data.body(body).xmat.reshape(3, 3) for body in (1, leg.foot_body))
        # Mirrored, so that the errors of a tilted foot cancel.
        diagonal = trunk @ (1, math.copysign(1, leg.stance[1]), 0) @ foot / math.sqrt(2)
        for friction in links[leg.foot_body].iterfind("collision/surface/friction/ode"):
            child(friction, "fdir1", diagonal)


def _triple(vector: Any) -> tuple[float, float, float]:
    return vector.x(), vector.y(), vector.z()


def _pose(link: Any, ecm: Any) -> tuple[float, ...]:
    """Return a link's position and its quaternion in MuJoCo's order."""
    pose = link.world_pose(ecm)
    turn = pose.rot()
    return *_triple(pose.pos()), turn.w(), *_triple(turn)


class GazeboBody(LeggedBody):
    """The robot in Gazebo. Foot load is derived from geometry and statics."""

    _server: Server | None = None

    def preflight(self) -> None:
        super().preflight()
        bindings()

    @cached_property
    def _contacts(self) -> ContactSensors:
        return ContactSensors(self.scene)

    def _restart(self) -> None:
        # Gazebo's own reset acts two steps late and voids every handle. A new server is exact.
        self.close()
        assets = sdf.Assets("shape")
        root = standing_sdf(self.scene, self.world, assets)
        robot, angles = self.robot, self.scene.standing[self.scene.joint_qpos].tolist()
        kind = TorqueDrives if robot.profile.drives.gazebo == "torque" else VelocityDrives
        self._drives: Drives = kind(robot, angles, self.params.physics_step, self.substeps)
        self._motor = robot.posture.copy()
        self._gravity = np.array(self.world.gravity)
        self._velocity: Vec | None = None
        self._ecm: Any = None
        self._disturb()
        self._server = Server(root, assets.files, self.params.physics_step, self._drive)

    def _find_entities(self, ecm: Any) -> None:
        gz, robot = bindings(), self.robot
        world = gz.World(gz.world_entity(ecm))
        model = gz.Model(world.model_by_name(ecm, robot.name))
        names = [sdf.joint_name(robot, name) for name in robot.joint_names]
        self._drives.attach([gz.Joint(model.joint_by_name(ecm, name)) for name in names], ecm)
        self._trunk = gz.Link(model.link_by_name(ecm, robot.description.root))
        self._trunk.enable_velocity_checks(ecm, True)
        free = [number for number, prop in enumerate(self.world.props) if not prop.static]
        props = [gz.Model(world.model_by_name(ecm, sdf.prop_name(number))) for number in free]
        self._moving = [self._trunk, *(gz.Link(prop.canonical_link(ecm)) for prop in props)]
        self._ecm = ecm

    def _disturb(self) -> None:
        self._drives.fail(self._faults)
        self._force = geometry_types().Vector3d(*self._push) if self._push.any() else None

    def _drive(self, ecm: Any) -> None:
        if first := self._ecm is None:
            self._find_entities(ecm)
        self._drives.apply(ecm, first)
        if self._force is not None:
            self._trunk.add_world_force(ecm, self._force)

    def _advance(self) -> None:
        assert self._server is not None
        self._drives.plan(self._motor, self.input_array)
        self._server.run(self.substeps)
        self._motor[:] = self.input_array

    def _sense(self) -> None:
        ecm = self._ecm
        angles, speeds = self._drives.read(ecm)
        trunk, *props = (_pose(link, ecm) for link in self._moving)
        if not math.isfinite(sum(trunk) + sum(angles)):
            raise RunError("the simulation became unstable. Try a smaller body.physics_step.")
        self.scene.place(trunk[:3], trunk[3:], angles)
        if props:
            self.scene.data.qpos[7 + len(angles) :] = np.ravel(props)

        velocity = _triple(self._trunk.world_linear_velocity(ecm))
        change = scale(sub(velocity, self._velocity or velocity), 1 / self.dt)
        self._velocity = velocity
        spin = _triple(self._trunk.world_angular_velocity(ecm))
        out = self.outputs
        out.motor_position, out.joint_position = self._motor, angles
        out.joint_velocity, out.drive_fault = speeds, self._faults
        out.true_position, out.orientation = trunk[:3], (*trunk[4:], trunk[3])
        felt = sub(change, self._gravity)
        if isinstance(self._drives, TorqueDrives):
            out.joint_effort = np.array(self._drives.torques)
            out.trunk_contact = self._contacts.from_torques(out.joint_effort, out.foot_load)
        else:
            out.trunk_contact = self._contacts.from_weight(felt[2], out.joint_effort, out.foot_load)
            out.joint_effort *= 1 - self._faults
        in_world = np.array([velocity, spin, felt])
        in_trunk = in_world.dot(self.scene.data.xmat[1].reshape(3, 3))
        out.true_velocity, out.angular_velocity, out.linear_acceleration = in_trunk

    def snapshot(self) -> Any:
        raise RunError("Gazebo cannot save its state exactly. Use MuJoCo for snapshots and copies.")

    def close(self) -> None:
        self._ecm = self._server = None
