"""Contact sensors for a simulator that cannot report contacts within the tick.

Gazebo's contact messages sometimes arrive a tick late, which would make runs unrepeatable.
Here geometry says what touches, and statics says how hard.
"""

import mujoco
import numpy as np

from neuromotor.bodies.scene import Scene
from neuromotor.core.port import Floats

_TOUCHING = 5e-4
"""Metres."""
_TRUNK = 1
_REGULARISER = 1e-12 * np.eye(3)


class ContactSensors:
    """Derives foot loads and trunk contact from the pose that `scene` was put in."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        model, robot = scene.model, scene.robot
        model.geom_margin = _TOUCHING / 2
        legs = list(robot.legs.values())
        self._sites = np.array([model.site(f"foot_{leg.name}").id for leg in legs])
        self._radii = np.array([leg.foot_radius for leg in legs])
        self._leg_of_body = np.full(model.nbody, -1)
        self._leg_of_body[model.site_bodyid[self._sites]] = range(len(legs))
        self._gravity = np.zeros(model.nv)

    def read(self, torques: Floats) -> tuple[Floats, bool]:
        """Return each foot's normal force in N, and whether the trunk touches anything.

        The force on a foot solves Jᵀ·F = g − τ, where g holds up the leg's own weight.
        """
        model, data, dof = self._scene.model, self._scene.data, self._scene.joint_dof
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_collision(model, data)
        mujoco.mj_rne(model, data, 0, self._gravity)
        contact, feet = data.contact, data.site_xpos[self._sites]
        bodies, points, normals = model.geom_bodyid[contact.geom], contact.pos, contact.frame[:, :3]
        legs = self._leg_of_body[bodies]
        rows, ends = np.nonzero(legs >= 0)
        legs = legs[rows, ends]
        at_foot = ((points[rows] - feet[legs]) ** 2).sum(axis=1) < self._radii[legs] ** 2
        rows, ends, legs = rows[at_foot], ends[at_foot], legs[at_foot]

        # The force acts on the foot's surface, where friction has a lever about its centre.
        jacobians = np.zeros((len(rows), 3, model.nv))
        for jacobian, point, body in zip(jacobians, points[rows], bodies[rows, ends], strict=True):
            mujoco.mj_jac(model, data, jacobian, None, point, body)
        jacobians = jacobians[:, :, dof]
        gram = jacobians @ jacobians.transpose(0, 2, 1) + _REGULARISER
        forces = np.linalg.solve(gram, jacobians @ (self._gravity[dof] - torques)[:, None])[..., 0]
        loads = np.zeros(len(self._sites))
        # A contact's normal points from its first geom to its second.
        np.maximum.at(loads, legs, (2 * ends - 1) * (normals[rows] * forces).sum(axis=1))
        return loads, bool((bodies == _TRUNK).any())
