"""The Gazebo body."""

from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from neuromotor.bodies import sdf
from neuromotor.bodies.body import Body
from neuromotor.bodies.contacts import ContactSensors
from neuromotor.bodies.gazebo_server import Server, bindings
from neuromotor.bodies.scene import Scene
from neuromotor.bodies.world import World
from neuromotor.core.errors import RunError
from neuromotor.core.port import Floats
from neuromotor.robots.markup import child


def standing_sdf(scene: Scene, world: World) -> Element:
    """Return the world with the robot's trunk where it stands, and springs in its joints.

    A drive gives τ = k·(θ − q) + c·(θ̇ − q̇) for a motor at θ. The terms in q are a spring and
    a damper that the physics engine integrates implicitly, which is stable however light the
    link, and leaves k·θ + c·θ̇ to apply without reading the joint on every step.
    """
    root, drives = sdf.sdf_root(), scene.robot.profile.drives
    model = sdf.add_robot(sdf.add_world(root, world, visuals=False), scene.robot, visuals=False)
    scene.stand()
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = scene.data.xmat[1].reshape(3, 3), scene.standing[:3]
    sdf.add_pose(model, pose)
    for axis in model.iterfind("joint/axis"):
        dynamics = child(axis, "dynamics")
        child(dynamics, "spring_stiffness", drives.stiffness)
        child(dynamics, "damping", drives.damping)
        # These limit the motor, which the body models itself, and not the joint.
        for limit in axis.iterfind("limit"):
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
    """The robot in Gazebo. Foot load is derived from the drives' torques."""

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
        root = standing_sdf(self.scene, self.world)
        self._motor = self.robot.posture.copy()
        self._motor_speed = np.zeros_like(self._motor)
        self._max_effort = self.robot.limits("effort")
        self._times = self.params.physics_step * np.arange(1, self.substeps + 1)[:, None]
        self._forces = iter([(self.robot.profile.drives.stiffness * self._motor)[:, None].tolist()])
        self._velocity: Floats | None = None
        self._ecm: Any = None
        self._server = Server(root, self.params.physics_step, self._drive)

    def _find_entities(self, ecm: Any) -> None:
        gz, robot = bindings(), self.robot
        world = gz.World(gz.world_entity(ecm))
        model = gz.Model(world.model_by_name(ecm, robot.name))
        names = [sdf.joint_name(robot, name) for name in robot.joint_names]
        self._joints = [gz.Joint(model.joint_by_name(ecm, name)) for name in names]
        for joint, angle in zip(
            self._joints, self.scene.standing[self.scene.joint_qpos], strict=True
        ):
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)
            joint.reset_position(ecm, [angle])
        self._setters = [joint.set_force for joint in self._joints]
        self._trunk = gz.Link(model.link_by_name(ecm, robot.description.root))
        self._trunk.enable_velocity_checks(ecm, True)
        free = [number for number, prop in enumerate(self.world.props) if not prop.static]
        props = [gz.Model(world.model_by_name(ecm, sdf.prop_name(number))) for number in free]
        self._moving = [self._trunk, *(gz.Link(prop.canonical_link(ecm)) for prop in props)]
        self._ecm = ecm

    def _drive(self, ecm: Any) -> None:
        if self._ecm is None:
            self._find_entities(ecm)
        for set_force, force in zip(self._setters, next(self._forces), strict=True):
            set_force(ecm, force)

    def _advance(self) -> None:
        assert self._server is not None
        drives, sensed = self.robot.profile.drives, self.outputs
        self._motor_speed = (self.input_array - self._motor) / self.dt
        motor = self._motor + self._motor_speed * self._times
        force = drives.stiffness * motor + drives.damping * self._motor_speed
        # The torque limit needs the joint's path through the tick, which is extrapolated.
        joint = sensed.joint_position + sensed.joint_velocity * self._times
        passive = drives.stiffness * joint + drives.damping * sensed.joint_velocity
        force = force.clip(passive - self._max_effort, passive + self._max_effort)
        self._forces = iter(force[:, :, None].tolist())
        self._server.run(self.substeps)
        self._motor[:] = self.input_array

    def _sense(self) -> None:
        ecm, out, drives = self._ecm, self.outputs, self.robot.profile.drives
        out.motor_position = self._motor
        out.joint_position = [joint.position(ecm)[0] for joint in self._joints]
        out.joint_velocity = [joint.velocity(ecm)[0] for joint in self._joints]
        torque = drives.stiffness * (self._motor - out.joint_position)
        torque += drives.damping * (self._motor_speed - out.joint_velocity)
        out.joint_effort = torque.clip(-self._max_effort, self._max_effort)

        trunk, *props = (_pose(link, ecm) for link in self._moving)
        out.true_position, out.orientation = trunk[:3], (*trunk[4:], trunk[3])
        data = self.scene.data
        self.scene.place(trunk[:3], trunk[3:], out.joint_position)
        data.qpos[7 + len(self._joints) :] = np.ravel(props)
        if not np.isfinite(data.qpos).all():
            raise RunError("the simulation became unstable. Try a smaller body.physics_step.")
        out.foot_load, out.trunk_contact = self._contacts.read(out.joint_effort)

        rotation = data.xmat[1].reshape(3, 3)
        velocity = np.array(_triple(self._trunk.world_linear_velocity(ecm)))
        change = 0.0 if self._velocity is None else (velocity - self._velocity) / self.dt
        self._velocity = velocity
        out.true_velocity = velocity @ rotation
        out.angular_velocity = _triple(self._trunk.world_angular_velocity(ecm)) @ rotation
        out.linear_acceleration = np.subtract(change, self.world.gravity) @ rotation

    def snapshot(self) -> Any:
        raise RunError("Gazebo cannot save its state exactly. Use MuJoCo for snapshots and copies.")

    def close(self) -> None:
        self._ecm = self._server = None
