"""The Gazebo body."""

import math
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from neuromotor.bodies import sdf
from neuromotor.bodies.body import Body
from neuromotor.bodies.contacts import ContactSensors
from neuromotor.bodies.gazebo_server import Server, bindings, geometry_types
from neuromotor.bodies.scene import Scene
from neuromotor.bodies.world import World
from neuromotor.core.errors import RunError
from neuromotor.robots.vectors import Vec, scale, sub


def standing_sdf(scene: Scene, world: World, assets: sdf.Assets) -> Element:
    """Return the world with the robot's trunk where it stands, and its joints free."""
    root = sdf.sdf_root()
    model = sdf.add_robot(sdf.add_world(root, world, assets, visuals=False), scene.robot, assets)
    scene.stand()
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = scene.data.xmat[1].reshape(3, 3), scene.standing[:3]
    sdf.add_pose(model, pose)
    # Speed and torque limit the drive, which the body models itself, and not the joint.
    for limit in model.iterfind("joint/axis/limit"):
        limit[:] = [part for part in limit if part.tag in ("lower", "upper")]
    return root


def _triple(vector: Any) -> tuple[float, float, float]:
    return vector.x(), vector.y(), vector.z()


def _pose(link: Any, ecm: Any) -> tuple[float, ...]:
    """Return a link's position and its quaternion in MuJoCo's order."""
    pose = link.world_pose(ecm)
    turn = pose.rot()
    return *_triple(pose.pos()), turn.w(), *_triple(turn)


class GazeboBody(Body):
    """The robot in Gazebo. Foot load is derived from the drives' torques.

    A drive applies τ = k·(θ − q) + c·(θ̇ − q̇), for a motor at θ, before each physics step. SDF's
    own joint springs would save that work, but DART makes them about 9% too soft under load.
    """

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
        self._ends = np.array([self.robot.posture] * 2)
        self._motor = self._ends[0]
        self._max_efforts = self.robot.limits("effort").tolist()
        # On each physics step, k·θ + c·θ̇ is a weighted sum of the tick's first and last angles.
        drives, shares = self.robot.profile.drives, np.arange(self.substeps) / self.substeps
        late = drives.stiffness * shares + drives.damping / self.dt
        self._weights = np.column_stack([drives.stiffness - late, late])
        self._angles = self.scene.standing[self.scene.joint_qpos].tolist()
        self._torques = [0.0] * len(self._angles)
        self._pulls = iter([(self.robot.profile.drives.stiffness * self._motor).tolist()])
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
        self._joints = [gz.Joint(model.joint_by_name(ecm, name)) for name in names]
        for joint, angle in zip(self._joints, self._angles, strict=True):
            joint.enable_position_check(ecm, True)
            joint.reset_position(ecm, [angle])
        self._setters = [joint.set_force for joint in self._joints]
        self._getters = [joint.position for joint in self._joints]
        self._trunk = gz.Link(model.link_by_name(ecm, robot.description.root))
        self._trunk.enable_velocity_checks(ecm, True)
        free = [number for number, prop in enumerate(self.world.props) if not prop.static]
        props = [gz.Model(world.model_by_name(ecm, sdf.prop_name(number))) for number in free]
        self._moving = [self._trunk, *(gz.Link(prop.canonical_link(ecm)) for prop in props)]
        self._ecm = ecm

    def _disturb(self) -> None:
        self._working = 1 - self._faults
        self._stiffnesses = (self.robot.profile.drives.stiffness * self._working).tolist()
        self._force = geometry_types().Vector3d(*self._push) if self._push.any() else None

    def _drive(self, ecm: Any) -> None:
        before = self._angles
        if self._ecm is None:
            self._find_entities(ecm)
        else:
            self._angles = [position(ecm)[0] for position in self._getters]
        # DART's new position is the old one plus the new velocity's step, so q̇ needs no call.
        c = self.robot.profile.drives.damping / self.params.physics_step
        joints = next(self._pulls), self._stiffnesses, self._angles, before, self._max_efforts
        for index, (pull, k, angle, old_angle, limit) in enumerate(zip(*joints, strict=True)):
            torque = pull - k * angle - c * (angle - old_angle)
            torque = limit if torque > limit else -limit if torque < -limit else torque
            self._torques[index] = torque
            self._setters[index](ecm, [torque])
        if self._force is not None:
            self._trunk.add_world_force(ecm, self._force)

    def _advance(self) -> None:
        assert self._server is not None
        self._ends[1] = self.input_array
        self._pulls = iter((self._weights.dot(self._ends) * self._working).tolist())
        self._server.run(self.substeps)
        self._motor[:] = self.input_array

    def _sense(self) -> None:
        ecm, step = self._ecm, self.params.physics_step
        angles = [position(ecm)[0] for position in self._getters]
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
        out.joint_velocity = [
            (new - old) / step for new, old in zip(angles, self._angles, strict=True)
        ]
        out.joint_effort, out.drive_fault = self._torques, self._faults
        out.true_position, out.orientation = trunk[:3], (*trunk[4:], trunk[3])
        out.trunk_contact = self._contacts.read(np.array(self._torques), out.foot_load)
        in_world = np.array([velocity, spin, sub(change, self._gravity)])
        in_trunk = in_world.dot(self.scene.data.xmat[1].reshape(3, 3))
        out.true_velocity, out.angular_velocity, out.linear_acceleration = in_trunk

    def snapshot(self) -> Any:
        raise RunError("Gazebo cannot save its state exactly. Use MuJoCo for snapshots and copies.")

    def close(self) -> None:
        self._ecm = self._server = None
