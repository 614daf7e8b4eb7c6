"""One leg's controller. It sees its own sensors, its neighbours' signals and the body model."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from neuromotor.control.body_model.module import PULL_PER_SPEED
from neuromotor.control.body_model.posture import POSE
from neuromotor.control.hexapod import (
    LEGS,
    SIDES,
    StanceParams,
    require_hexapod,
    side_of,
    stances,
    step_of,
)
from neuromotor.control.walknet import reflexes, rules, selector, senses, swing
from neuromotor.control.walknet.stepping import step_leg
from neuromotor.core.kernel import KernelModule, Values
from neuromotor.core.module import Plot
from neuromotor.core.port import XYZ, Floats, Port, twist_port
from neuromotor.robots.geometry import GRAVITY
from neuromotor.robots.profile import Contact
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import ZERO, vec

_PREDICTED_GROUND = 0.85
_HIGH_LIFTS = np.array([1.15, 1.3, 1.5, 1.7])
"""How high a foot may go on rough ground, in lifts, as far as its leg allows."""
_FAR_AWAY = 1e3


class StepParams(StanceParams):
    contact: Contact | None = None
    """Replaces the robot's way of telling that a foot has landed."""
    contact_load: float = Field(0.05, gt=0, lt=0.3)
    """The load that counts as contact, as a share of the robot's weight; twice this by torque."""
    rules: tuple[Literal[1, 2, 3, 4, 5, 6], ...] = (1, 2, 3, 6)
    """The coordination rules that are on."""
    eased: bool = True
    """Lift and set down at rest on the ground, and follow its height. Otherwise, as published."""
    reflexes: bool = True
    """Step over obstacles, and search for a foothold. This needs `eased` and sensed contact."""
    courteous: bool = True
    """Never lift off beside a swinging leg, and slow the trunk while waiting."""


class Leg(KernelModule):
    """A Walknet leg: motivation units, swing, stance, reflexes and coordination rules."""

    class Params(StepParams):
        leg: Literal["fl", "fr", "ml", "mr", "hl", "hr"]
        """Which leg this is."""

    robot: Robot
    kernel = staticmethod(step_leg)
    plots = (
        Plot("Walknet: stance phases", "stance", bands=True, recent=True),
        Plot("Walknet: foot position (0 at the PEP, 1 at the AEP)", "step_position", recent=True),
        Plot("Walknet: the ground under each foot", "ground"),
    )

    def declare(self) -> None:
        require_hexapod(self.robot)
        name = self.params.leg
        self.leg = self.robot.legs[name]
        self.contact = self.params.contact or self.robot.profile.contact
        point, joints = [f"{name}_{axis}" for axis in XYZ], self.leg.joint_names
        unless_used = {kind: None if kind == self.contact else 0 for kind in senses.CONTACTS}

        def own(doc: str, unit: str = "", default: float | None = None) -> Port:
            return Port([name], unit=unit, doc=doc, default=default)

        self.input_ports = {
            "motor_position": self.robot.angle_port("Motor-side angles.", self.leg),
            "foot_load": own("The force on the foot.", "N", unless_used["load"]),
            "joint_effort": Port(joints, unit="N·m", doc="Torques.", default=unless_used["torque"]),
            "drive_fault": Port(joints, doc="1 takes the leg out of the gait.", default=0),
            "shifts": Port(SIDES, unit="m", doc="Neighbours' shifts of the PEP.", default=0),
            "claims": Port(SIDES, doc="Neighbours' claims to swing.", default=0),
            "feet": Port(SIDES[:2], XYZ, unit="m", doc="Neighbours' feet.", default=_FAR_AWAY),
            "velocity": twist_port("From the body model, as are the rest."),
            "pace": Port(),
            "stance_target": Port(point, unit="m"),
            "pose": Port(POSE, unit="m, rad"),
            "plane": own("", "m"),
            "rise": own("", "m"),
            "sinking": own("", "m"),
            "may_lift": own(""),
            **{port: Port() for port in ("caution", "toppling", "spread", "lowered")},
        }
        self.output_ports = {
            "joint_command": self.robot.angle_port("Motor angles.", self.leg, at_posture=True),
            "foothold": Port(point, unit="m", doc="The foot, at its nominal height."),
            "stance": own("1 in stance, 0 in swing.", default=1),
            "bearing": own("1 on a firm foothold, 0.4 on a doubtful one, 0 on none.", default=1),
            "pace": own("The share of the velocity that it can follow.", default=1),
            "wish": own("Above 0 if it wants to lift off; from 1 on, its neighbours let it."),
            "ground": own("The ground's height above its nominal stance.", "m"),
            "sag": own("How far the springs let the foot rise above that.", "m"),
            "load": own("The load on a foot in stance.", "N"),
            "roughness": own("From 0 on flat ground to 1 on rough."),
            "working": own("0 once it is lost.", default=1),
            "shifts": Port(SIDES, unit="m", doc="Shifts of neighbours' PEPs, for a 0.16 m step."),
            "claim": Port(doc="How urgently it wants to swing."),
            "step_position": Port(doc="0 at the unshifted PEP and 1 at the AEP."),
            "unreachable": Port(
                unit="m",
                doc="How far a stance foot's target is out of reach.",
                notice="the foot's target was {:.3f} m out of reach; it went as near as it could",
            ),
            "no_foothold": Port(
                doc="1 while it finds no ground in the way of travel.",
                notice="found no foothold ahead; the robot waits for a command to go elsewhere",
            ),
            "lost": Port(
                doc="1 after a drive's fault.", notice="a drive failed; walking on without this leg"
            ),
        }

    def _sensing(self, stance: Floats) -> Values:
        robot, leg = self.robot, self.leg
        weight, angles = robot.mass * GRAVITY, leg.angles(stance)
        jacobian = leg.jacobian(angles)
        threshold = self.params.contact_load * weight
        margin = 0.1 * step_of(robot, self.params).lift
        if not self.params.eased:
            margin = (1 - _PREDICTED_GROUND) * (leg.mount - stance)[2]
        return {
            "contact": senses.CONTACTS.index(self.contact),
            "contact_load": threshold * (2 if self.contact == "torque" else 1),
            "own_weight": senses.foot_force(jacobian, robot.holding_torques(leg, angles)),
            "give": jacobian[:, 2] @ jacobian[:, 2] / robot.profile.drives.stiffness,
            "compliance": 1 / robot.profile.drives.stiffness,
            "tripod_load": weight / 3,
            "obstacle_force": 0.15 * weight,
            "predicted_ground": stance[2] + margin,
        }

    def constants(self) -> Values:
        params, name = self.params, self.params.leg
        step, feet = step_of(self.robot, params), stances(self.robot, params)
        stance = feet[LEGS.index(name)]
        outward = (stance - self.leg.mount) * (1, 1, 0) + (0, 1e-6 * side_of(name), 0)
        bulge = swing.bulge_of((0.0, 1.0, 0.0), step.lift)
        swing_time = swing.duration(ZERO, (step.length, 0, 0), bulge, step.swing_speed)
        sensing = self._sensing(stance)
        time_scale = swing_time / rules.SWING_TIME
        return {
            **sensing,
            "chain": self.leg.chain,
            "dt": self.dt,
            "side": side_of(name),
            "outward": vec(outward / np.linalg.norm(outward)),
            "stance": stance,
            "stances": feet,
            "middle": feet.mean(axis=0) * (1, 1, 0),
            "seat_spread": self.robot.profile.seat.spread,
            "step_length": step.length,
            "reach": step.length * (1 if params.courteous else 100),
            # Three pairs of legs may take turns, so a foot stands for two swings. Beyond this
            # speed it would run out of reach, unless swings get quicker.
            "easy_speed": 1.2 * step.length / (2 * swing_time),
            "braking": 0.15 * step.length,
            "lift": step.lift,
            # The published apex is at one height for all legs, although the front feet stand lower.
            "top": feet[:, 2].max() + step.lift,
            "highest": max(self.leg.headroom(stance, step.lift * _HIGH_LIFTS), step.lift),
            **reflexes.constants(
                step.lift, swing_time, self.dt, sensing["give"] * sensing["tripod_load"]
            ),
            "swing_speed": step.swing_speed,
            "swing_time": swing_time,
            "landing_speed": 2.4 * step.lift / swing_time,
            "time_scale": time_scale,
            "start_ticks": round(selector.START_TIME * time_scale / self.dt),
            "pull_per_speed": PULL_PER_SPEED * time_scale * rules.STEP_LENGTH / step.length,
            "rules": [rule in params.rules for rule in range(1, 7)],
            "weights": rules.weights(name) * [[rule in params.rules] for rule in (1, 2, 3)],
            "tie_break": 1e-6 * LEGS.index(name),
            "settling": math.exp(-self.dt / (0.15 * swing_time)) if params.eased else 0.0,
            "eased": params.eased,
            "reflexes": params.reflexes,
            "courteous": params.courteous,
        }

    def initial_state(self, seed: int) -> Values:
        angles = self.robot.posture[self.robot.indices(self.leg)]
        lengths = ("ground", "known_ground", "height", "above_ground", "aside")
        others = ("claim", "roughness", "spread", "loose_time", "firm_time", "tries", "stumbles")
        flags = ("swinging", "touched", "catching", "regrouping", "lost_ground", "lost")
        return {
            "selector": selector.initial_selector(),
            "swing": swing.initial_swing(),
            "angles": angles,
            "jacobian": np.zeros((len(angles), 3)),
            "target": self.leg.foot(angles),
            "direction": (1.0, 0.0, 0.0),
            "dead_end": ZERO,
            "heading": (1.0, 0.0, 0.0),
            "step_length": step_of(self.robot, self.params).length,
            "stance_ticks": 1 << 30,
            "support": 0.1 * self.robot.mass * GRAVITY,
            **dict.fromkeys((*lengths, *others), 0.0),
            **dict.fromkeys(flags, False),
        }
