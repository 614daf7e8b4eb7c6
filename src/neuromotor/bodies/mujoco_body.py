"""The MuJoCo body."""

from typing import Any

import mujoco
import numpy as np

from neuromotor.bodies.legged import LeggedBody
from neuromotor.core.errors import RunError

_STATE = mujoco.mjtState.mjSTATE_INTEGRATION


class MujocoBody(LeggedBody):
    """The robot in MuJoCo. Foot load comes from touch sensors."""

    def _restart(self) -> None:
        scene, data = self.scene, self.scene.data
        self._disturb()
        scene.stand()
        self._motor = self.robot.posture.copy()
        drives = self.robot.profile.drives
        self._lead = drives.damping / drives.stiffness + self.params.physics_step
        self._act, self._ctrl = data.act, data.ctrl

        # One concatenation and one gather fill every output.
        self._parts: tuple[Any, ...] = (self._motor, self._faults, data.qpos, data.qvel)
        self._parts += (data.actuator_force, data.sensordata)
        self._raw = np.concatenate(self._parts)
        ends = np.cumsum([len(part) for part in self._parts])
        motor, faults, qpos, qvel, force, sensed = np.split(np.arange(ends[-1]), ends[:-1])

        def sensor(name: str) -> Any:
            found = scene.model.sensor(name)
            return sensed[found.adr[0] : found.adr[0] + found.dim[0]]

        sources = {
            "motor_position": motor,
            "joint_position": qpos[scene.joint_qpos],
            "joint_velocity": qvel[scene.joint_dof],
            "joint_effort": force,
            "drive_fault": faults,
            "foot_load": np.concatenate([sensor(f"foot_{leg}") for leg in self.robot.legs]),
            "orientation": qpos[[4, 5, 6, 3]],
            "angular_velocity": sensor("gyro"),
            "linear_acceleration": sensor("accelerometer"),
            "true_position": qpos[:3],
            "true_velocity": sensor("velocimeter"),
            "trunk_contact": sensor("trunk_contact_0"),
        }
        self._gather = np.concatenate([sources[p] for p in self.output_ports if p in sources])
        self._spine_contacts = data.sensordata[len(sensed) + 1 - len(self.robot.trunk) :].data
        self._sensed = self.output_array[: len(self._gather)]

    def _disturb(self) -> None:
        model = self.scene.model
        stiffness = self.robot.profile.drives.stiffness * (1 - self._faults)
        model.actuator_gainprm[:, 0], model.actuator_biasprm[:, 1] = stiffness, -stiffness
        self.scene.data.xfrc_applied[1, :3] = self._push

    def _advance(self) -> None:
        scene, speed = self.scene, self._ctrl
        np.subtract(self.input_array, self._motor, speed)
        speed /= self.dt
        # The damper also acts on the motor's speed: k·θ + c·θ̇ is a spring whose end leads.
        np.multiply(speed, self._lead, self._act)
        self._act += self._motor
        mujoco.mj_step(scene.model, scene.data, self.substeps)
        self._motor[:] = self.input_array
        # MuJoCo answers a blow-up by quietly going back to time zero.
        if scene.data.time < (self._ticks - 0.01) * self.dt:
            raise RunError("the simulation became unstable. Try a smaller body.physics_step.")

    def _sense(self) -> None:
        np.concatenate(self._parts, out=self._raw).take(self._gather, None, self._sensed, "clip")
        if any(self._spine_contacts):
            self.outputs.trunk_contact = 1

    def snapshot(self) -> Any:
        state = np.empty(mujoco.mj_stateSize(self.scene.model, _STATE))
        mujoco.mj_getState(self.scene.model, self.scene.data, state, _STATE)
        disturbances = self._faults.copy(), self._push, self._push_ticks
        return state, self._motor.copy(), self._ticks, disturbances

    def restore(self, snapshot: Any) -> None:
        state, self._motor[:], self._ticks, disturbances = snapshot
        self._faults[:], self._push, self._push_ticks = disturbances
        if self._ticks >= 0:
            mujoco.mj_setState(self.scene.model, self.scene.data, state, _STATE)
        else:
            self.scene.stand()
        self._disturb()
