"""A robot standing in a world, as a MuJoCo model. Other simulators use it for geometry."""

import math
from collections.abc import Iterator
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from neuromotor.bodies import mjcf
from neuromotor.bodies.body import Placement
from neuromotor.bodies.world import World
from neuromotor.core.errors import ConfigError
from neuromotor.core.port import Floats
from neuromotor.robots import geometry
from neuromotor.robots.markup import child, serialise
from neuromotor.robots.robot import Robot

_SETTLING_TIME = 1.0
_FAR_ABOVE = 100.0


class BodyParams(Placement):
    physics_step: float = Field(0.002, ge=1e-5, le=0.01)
    """Seconds per physics step. The tick must be a multiple of it."""


class Scene:
    """The compiled model and one state of it, which starts in the standing pose.

    Attributes:
        standing: The generalised positions at which the springs carry the robot, at rest.
        joint_qpos, joint_dof: Where the robot's joints are in `data.qpos` and `data.qvel`.
    """

    def __init__(self, robot: Robot, world: World, params: BodyParams) -> None:
        self.robot, self._world, self._step = robot, world, params.physics_step
        self.model = self.compiled(visuals=False)
        self.data = mujoco.MjData(self.model)
        joints = [self.model.joint(name) for name in robot.joint_names]
        self.joint_qpos = np.array([joint.qposadr[0] for joint in joints])
        self.joint_dof = np.array([joint.dofadr[0] for joint in joints])
        self._set_down(params)
        self.standing = self._settle()
        self.stand()

    def compiled(self, visuals: bool) -> Any:
        """Return a new model of the scene."""
        root = mjcf.scene_mjcf(self.robot, self._world, self._step, visuals)
        try:
            return mujoco.MjModel.from_xml_string(serialise(root))
        except ValueError as error:
            what, problem = f"{self.robot.name} in {self._world.name}", " ".join(str(error).split())
            raise ConfigError(f"MuJoCo refuses {what}: {problem}") from None

    def stand(self) -> None:
        """Go to the standing pose."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos, self.data.act = self.standing, self.robot.posture
        mujoco.mj_forward(self.model, self.data)

    def place(self, position: ArrayLike, orientation: ArrayLike, angles: ArrayLike) -> None:
        """Pose the robot, with the orientation as w, x, y, z."""
        qpos = self.data.qpos
        qpos[:3], qpos[3:7], qpos[self.joint_qpos] = position, orientation, angles

    def mjcf(self) -> str:
        """Return the model as MJCF, with the standing pose as its first keyframe."""
        root = mjcf.scene_mjcf(self.robot, self._world, self._step, visuals=True)
        child(root, "keyframe/key", name="stand", qpos=self.standing, act=self.robot.posture)
        return serialise(root)

    def _surfaces(self, x: float, y: float, start: float) -> Iterator[float]:
        """Yield the heights of the static world's surfaces at a place, from `start` down."""
        solid = np.array([group == mjcf.STATIC_GROUP for group in range(6)], np.uint8)
        point, down, hit = np.array([x, y, start]), np.array([0.0, 0, -1]), np.zeros(1, np.int32)
        while (drop := mujoco.mj_ray(self.model, self.data, point, down, solid, 1, -1, hit)) >= 0:
            yield point[2] - drop
            point[2] -= drop + 1e-4

    def _set_down(self, params: BodyParams) -> None:
        """Put the level robot just above the lowest floor that has room for it."""
        robot, model, data = self.robot, self.model, self.data
        mujoco.mj_kinematics(model, data)
        frame = geometry.pose((*params.position, 0), (0, 0, params.heading))
        feet = [leg.foot(robot.posture[robot.indices(leg)]) for leg in robot.legs.values()]
        points = [(frame @ (*foot, 1))[:3] for foot in feet]
        turn = (math.cos(params.heading / 2), 0, 0, math.sin(params.heading / 2))
        gap = 0.3 * min(leg.foot_radius for leg in robot.legs.values())
        floors = {z for x, y, _ in points for z in self._surfaces(x, y, _FAR_ABOVE)}
        tall = max(float(np.linalg.norm(leg.stance - leg.mount)) for leg in robot.legs.values())
        for floor in sorted(floors):
            below = [(next(self._surfaces(x, y, floor + tall), -math.inf), z) for x, y, z in points]
            # Thick feet need some more height.
            for extra in gap * np.arange(1, 9):
                height = max(ground - z for ground, z in below) + extra
                self.place((*params.position, height), turn, robot.posture)
                mujoco.mj_forward(model, data)
                if not (model.body_rootid[model.geom_bodyid[data.contact.geom]] == 1).any():
                    data.act = robot.posture
                    return
        problem = "no room for the robot" if floors else "no ground"
        raise ConfigError(f"the world has {problem} at body.position {list(params.position)}.")

    def _settle(self) -> Floats:
        """Let the robot sink onto its springs through treacle, so that it starts without a jolt."""
        model, data = self.model, self.data
        props = data.qpos[7 + len(self.joint_qpos) :].copy()
        for _ in range(round(_SETTLING_TIME / model.opt.timestep)):
            mujoco.mj_step(model, data)
            data.qvel *= math.exp(-40.0 * model.opt.timestep)
        return np.concatenate([data.qpos[: 7 + len(self.joint_qpos)], props])
