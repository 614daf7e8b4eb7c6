"""Contact sensors for a simulator that cannot report contacts within the tick.

Gazebo's contact messages sometimes arrive a tick late, which would make runs unrepeatable.
Here geometry says what touches, and statics says how hard.
"""

from typing import Any

import mujoco
import numpy as np

from neuromotor.bodies.scene import Scene
from neuromotor.core.fusion import compiled, jitable
from neuromotor.core.port import Floats
from neuromotor.robots.kinematics import solve_gram
from neuromotor.robots.vectors import ZERO, add, cross, dot, norm, scale, store, sub

_TOUCHING = 5e-4
"""Metres, or less for a robot with small feet."""
_TRUNK = 1
_LEAST_SHARE = 1e-3


@jitable
def _foot_loads(
    geoms: Any, points: Floats, frames: Floats, torques: Floats, loads: Floats, pose: Any, legs: Any
) -> bool:
    """Write the normal force on each foot, and tell whether the trunk touches anything.

    The force on a foot solves Jᵀ·F = g − τ, where g holds up the leg's own weight.
    """
    axes, anchors, centres, sites = pose
    in_trunk, geom_legs, feet, radii, starts, joints, links, weights, jacobian = legs
    loads[:], trunk = 0.0, False
    for contact in range(len(geoms)):
        for end in range(2):
            geom, point = geoms[contact, end], points[contact]
            trunk, leg = trunk or in_trunk[geom], geom_legs[geom]
            if leg < 0 or norm(sub(point, sites[feet[leg]])) > radii[leg]:
                continue
            first, last, total = starts[leg], starts[leg + 1], ZERO
            for index in range(first, last):
                axis, anchor, held = axes[joints[index]], anchors[joints[index]], torques[index]
                for outer in range(index, last):
                    held += dot(cross(axis, sub(centres[links[outer]], anchor)), weights[outer])
                # The force acts on the foot's surface, where friction has a lever about its centre.
                store(jacobian[index], cross(axis, sub(point, anchor)))
                total = add(total, scale(jacobian[index], -held))
            force = solve_gram(jacobian[first:last], 1e-12, total)
            # A contact's normal points from its first geom to its second.
            loads[leg] = max(loads[leg], (2 * end - 1) * dot(frames[contact], force))
    return trunk


# Between two of Gazebo's steps the processor's caches are cold, which makes NumPy calls dear.
_compiled = compiled(_foot_loads)


class ContactSensors:
    """Derives foot loads and trunk contact from the pose that `scene` was put in."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        model, data, robot = scene.model, scene.data, scene.robot
        legs = list(robot.legs.values())
        model.geom_margin = min(_TOUCHING, *(0.04 * leg.foot_radius for leg in legs)) / 2
        feet = np.array([model.site(f"foot_{leg.name}").id for leg in legs])
        leg_of_body = np.full(model.nbody, -1)
        leg_of_body[model.site_bodyid[feet]] = range(len(legs))
        joints = np.array([model.joint(name).id for leg in legs for name in leg.joint_names])
        links = model.jnt_bodyid[joints]
        self._pose = data.xaxis, data.xanchor, data.xipos, data.site_xpos
        self._legs = (
            *(
                np.isin(model.geom_bodyid, [model.body(name).id for name in robot.trunk]),
                leg_of_body[model.geom_bodyid],
            ),
            *(feet, np.array([leg.foot_radius for leg in legs])),
            *(np.cumsum([0, *(len(leg.joints) for leg in legs)]), joints, links),
            *(np.outer(model.body_mass[links], model.opt.gravity), np.zeros((len(joints), 3))),
        )

    def _collide(self) -> tuple[Any, Floats, Floats]:
        model, data = self._scene.model, self._scene.data
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        contact = data.contact
        # MuJoCo's views are strided, except for one contact or none, which would compile twice.
        return contact.geom.copy(), contact.pos.copy(), contact.frame.copy()

    def from_torques(self, torques: Floats, loads: Floats) -> bool:
        """Write each foot's normal force in N, and tell whether the trunk touches anything."""
        return bool(_compiled(*self._collide(), torques, loads, self._pose, self._legs))

    def from_weight(self, upward: float, torques: Floats, loads: Floats) -> bool:
        """Do the same where the torques are unknown, and write those too.

        The feet that touch share the weight as evenly as balance allows, and the torques hold
        them still. Friction and the limbs' inertia are left out.

        Args:
            upward: The trunk's acceleration less gravity, in m/s².
        """
        scene, (geoms, points, _) = self._scene, self._collide()
        model, data = scene.model, scene.data
        in_trunk, geom_legs, feet, radii = self._legs[:4]
        legs, places = geom_legs[geoms].max(axis=1, initial=-1), data.site_xpos[feet]
        on_foot = (legs >= 0) & (np.linalg.norm(points - places[legs], axis=1) <= radii[legs])
        standing = np.unique(legs[on_foot])
        mujoco.mj_comPos(model, data)
        holding = np.zeros(model.nv)
        mujoco.mj_rne(model, data, 0, holding)
        loads[:] = 0.0
        if len(standing):
            levers = (places[standing] - data.subtree_com[_TRUNK])[:, :2] / model.stat.extent
            balance = np.vstack([np.ones(len(standing)), levers.T])
            shares = np.linalg.lstsq(balance, (1, 0, 0), rcond=1e-3)[0].clip(_LEAST_SHARE)
            loads[standing] = shares / shares.sum() * scene.robot.mass * max(upward, 0.0)
        for leg in standing:
            body, force = model.site_bodyid[feet[leg]], np.array([0, 0, -loads[leg]])
            mujoco.mj_applyFT(model, data, force, np.zeros(3), places[leg], body, holding)
        torques[:] = holding[scene.joint_dof].clip(*model.actuator_forcerange.T)
        return bool(in_trunk[geoms].any())
