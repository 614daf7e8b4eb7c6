"""The figures in a run's summary, gathered as it goes."""

import math

import numpy as np

from neuromotor.core.trace import Trace
from neuromotor.messages.topics import ODOMETRY
from neuromotor.recording import foraging, gait
from neuromotor.robots import geometry

METRICS = {
    "distance": ("m", "Straight line from start to end"),
    "forward": ("m", "Travel along the heading at the start"),
    "sideways": ("m", "Travel to the left of that heading"),
    "turn": ("rad", "Change of heading, counter-clockwise"),
    "commanded_distance": ("m", "Integral of the commanded speed"),
    "mean_speed": ("m/s", "Mean velocity along the trunk"),
    "max_tilt": ("rad", "Largest tilt of the trunk"),
    "trunk_contact": ("s", "Time for which the trunk touched anything"),
    "peak_torque": ("N·m", "Largest torque of any drive"),
    "step_period": ("s", "Time per step, at the end of the run"),
    "duty_factor": ("", "Share of a step with the foot loaded, at the end of the run"),
    "success": ("", "1 if the goal was reached, in a run that has one"),
    "odometry_error": ("m", "Distance between the odometry's position and the true one"),
    "late_ticks": ("", "Share of ticks that missed their wall-clock deadline"),
    **foraging.METRICS,
}


class Metrics:
    """Sums and extremes over every tick."""

    def __init__(self, dt: float) -> None:
        self._dt = dt
        self._start: tuple[float, float, float] | None = None
        self._heading = self._along_trunk = self._began = 0.0
        self.values = dict.fromkeys(("turn", "max_tilt", "trunk_contact"), 0.0)

    def add(self, trace: Trace) -> None:
        values, orientation = self.values, trace["body.orientation"]
        headings, positions = geometry.heading(orientation), trace["body.true_position"]
        if self._start is None:
            self._start = positions[0, 0], positions[0, 1], headings[0]
            self._heading, self._began = headings[0], trace.time[0]
        x, y, facing = positions[-1, 0] - self._start[0], positions[-1, 1], self._start[2]
        y -= self._start[1]
        turns = np.diff(headings, prepend=self._heading)
        self._heading = headings[-1]
        self._along_trunk += trace["body.true_velocity"][:, 0].sum() * self._dt
        # The command of tick 0 takes effect over the time up to tick 1.
        commands = trace["command.cmd_vel"][trace.time > 0]

        values["distance"] = math.hypot(x, y)
        values["forward"] = x * math.cos(facing) + y * math.sin(facing)
        values["sideways"] = y * math.cos(facing) - x * math.sin(facing)
        values["turn"] += ((turns + np.pi) % math.tau - np.pi).sum()
        # Where a module of the experiment steers, the command stays 0 and means nothing.
        if commanded := np.hypot(commands[:, 0], commands[:, 1]).sum() * self._dt:
            values["commanded_distance"] = values.get("commanded_distance", 0.0) + commanded
        if f"{ODOMETRY}.position" in trace.signals and not self._began:
            estimate = trace[f"{ODOMETRY}.position"][-1, :2]
            values["odometry_error"] = math.dist(estimate, (values["forward"], values["sideways"]))
        values["mean_speed"] = self._along_trunk / max(trace.time[-1] - self._began, self._dt)
        values["max_tilt"] = max(values["max_tilt"], geometry.tilt(orientation).max())
        values["trunk_contact"] += np.count_nonzero(trace["body.trunk_contact"]) * self._dt
        if "body.joint_effort" in trace.signals:
            peak = np.abs(trace["body.joint_effort"]).max()
            values["peak_torque"] = max(values.get("peak_torque", 0.0), peak)

    def add_gait(self, recent: Trace) -> None:
        """Measure the steps in the last ticks of a run."""
        if "body.foot_load" not in recent.signals:
            return
        if found := gait.measure_gait(recent.time, gait.footfalls(recent)):
            self.values.update(step_period=found.period, duty_factor=found.duty_factor)
