"""The MuJoCo body."""

from typing import Any

import mujoco
import numpy as np

from neuromotor.bodies.body import Body
from neuromotor.core.errors import RunError

_STATE = mujoco.mjtState.mjSTATE_INTEGRATION


class MujocoBody(Body):
    """The robot in MuJoCo. Foot load comes from touch sensors."""

    def _restart(self) -> None:
        scene, data = self.scene, self.scene.data
        scene.stand()
        self._motor = self.robot.posture.copy()
        self._ticks = 0
        drives = self.robot.profile.drives
        self._lead = drives.damping / drives.stiffness + self.params.physics_step
        self._act, self._ctrl = data.act, data.ctrl

        # One concatenation and one gather fill every output.
        self._parts = (self._motor, data.qpos, data.qvel, data.actuator_force, data.sensordata)
        self._raw = np.concatenate(self._parts)
        ends = np.cumsum([len(part) for part in self._parts])
        motor, qpos, qvel, force, sensed = np.split(np.arange(ends[-1]), ends[:-1])

        def sensor(name: str) -> Any:
            found = scene.model.sensor(name)
            return sensed[found.adr[0] : found.adr[0] + found.dim[0]]

        sources = {
            "motor_position": motor,
            "joint_position": qpos[scene.joint_qpos],
            "joint_velocity": qvel[scene.joint_dof],
            "joint_effort": force,
            "foot_load": np.concatenate([sensor(f"foot_{leg}") for leg in self.robot.legs]),
            "orientation": qpos[[4, 5, 6, 3]],
            "angular_velocity": sensor("gyro"),
            "linear_acceleration": sensor("accelerometer"),
            "true_position": qpos[:3],
            "true_velocity": sensor("velocimeter"),
            "trunk_contact": sensor("trunk_contact"),
        }
        self._gather = np.concatenate([sources[port] for port in self.output_ports])

    def _advance(self) -> None:
        scene, speed = self.scene, self._ctrl
        np.subtract(self.input_array, self._motor, speed)
        speed /= self.dt
        # The damper also acts on the motor's speed: k·θ + c·θ̇ is a spring whose end leads.
        np.multiply(speed, self._lead, self._act)
        self._act += self._motor
        mujoco.mj_step(scene.model, scene.data, self.substeps)
        self._motor[:] = self.input_array
        self._ticks += 1
        # MuJoCo answers a blow-up by quietly going back to time zero.
        if scene.data.time < (self._ticks - 0.01) * self.dt:
            raise RunError("the simulation became unstable. Try a smaller body.physics_step.")

    def _sense(self) -> None:
        np.concatenate(self._parts, out=self._raw).take(
            self._gather, None, self.output_array, "clip"
        )

    def snapshot(self) -> Any:
        state = np.empty(mujoco.mj_stateSize(self.scene.model, _STATE))
        mujoco.mj_getState(self.scene.model, self.scene.data, state, _STATE)
        return state, self._motor.copy(), self._ticks, self.started

    def restore(self, snapshot: Any) -> None:
        state, self._motor[:], self._ticks, self.started = snapshot
        if self.started:
            mujoco.mj_setState(self.scene.model, self.scene.data, state, _STATE)
        else:
            self.scene.stand()
