"""Turns a URDF into drafts of its profile, with an account of what was found and guessed."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from neuromotor.core import files
from neuromotor.core.errors import ConfigError
from neuromotor.core.port import Floats
from neuromotor.robots import geometry, meshes, repair
from neuromotor.robots.importer import axes, sizing
from neuromotor.robots.importer.limbs import Limb, find_legs
from neuromotor.robots.importer.stance import Stance, stances
from neuromotor.robots.markup import inside
from neuromotor.robots.profile import Frame, LegProfile, Model
from neuromotor.robots.robot import Leg, make_leg
from neuromotor.robots.urdf import Description, read_urdf

_ATTEMPTS = ((0, 1.0), (1, 1.0), (0, 0.75), (2, 0.75), (0, 0.55), (3, 0.55), (1, 0.35), (0, 0.2))
"""The stance's rank, and the vigour."""
_HEAVIEST = 800
"""In kg per cubed leg length. Servo robots have 50 to 250."""
_UPSIDE_DOWN = 0.3
"""The robot is turned over only if its best stance is otherwise this much worse."""


@dataclass(frozen=True)
class Draft:
    values: dict[str, Any]
    notes: list[str]


@dataclass(frozen=True)
class _Upright:
    """A robot with one side taken to be up."""

    model: Model
    description: Description
    limbs: dict[str, Limb]
    legs: dict[str, Leg]
    belly: float
    stances: list[Stance]

    @property
    def score(self) -> float:
        return self.stances[0].score if self.stances else 0.0


def rounded(value: Any, digits: int = 3) -> Any:
    """Return nested values as plain ones with some significant digits."""
    if isinstance(value, dict):
        return {key: rounded(item, digits) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [rounded(round(item, 6), digits) for item in value]
    return float(f"{value:.{digits}g}") + 0.0


def _upright(model: Model, base: Path, limbs: list[Limb], frame: Floats, rename: bool) -> _Upright:
    if rename or not np.array_equal(frame, np.eye(4)):
        trunk = Frame(xyz=rounded(frame[:3, 3], 4), rpy=rounded(geometry.roll_pitch_yaw(frame), 6))
        model = model.model_copy(update={"trunk": trunk})
    description, named = read_urdf(model, base), axes.by_name(limbs, frame)
    legs = {
        name: make_leg(name, LegProfile(**_foot(description, limb), stance=(0, 0, 0)), description)
        for name, limb in named.items()
    }
    trunk_points = meshes.outline(description.bodies[description.root].collisions)
    belly = float(np.vstack([trunk_points, *(leg.mount for leg in legs.values())])[:, 2].min())
    found = stances(legs, {name: limb.length for name, limb in named.items()}, belly)
    return _Upright(model, description, named, legs, belly, found)


def _foot(description: Description, limb: Limb) -> dict[str, Any]:
    """Return the link that marks the foot, if there is one, or else the last link and the tip."""
    last = limb.joints[-1].child
    for link, (owner, at) in description.frames.items():
        if owner == last and np.linalg.norm(at[:3, 3] - limb.tip) < 0.03 * limb.length:
            return {"foot": link} | ({"ball": rounded(0.03 * limb.length)} if limb.bare else {})
    return {"foot": last, "tip": rounded(limb.tip)}


def _foot_radius(robot: _Upright) -> float:
    """Return a radius that holds the whole sole, however thick the end of the leg is."""
    radii = []
    for leg, limb in zip(robot.legs.values(), robot.limbs.values(), strict=True):
        points = (
            meshes.outline(robot.description.bodies[leg.foot_body].collisions) - leg.foot_offset
        )
        shin = leg.foot_offset / max(float(np.linalg.norm(leg.foot_offset)), 1e-9)
        sole = points[points @ shin > -0.05 * limb.length]
        radii += [0.09 * limb.length, *1.5 * np.linalg.norm(sole, axis=1)]
    return max(radii)


def _direction(vector: Floats) -> str:
    axis = int(np.argmax(np.abs(vector)))
    return (
        "+-"[int(vector[axis] < 0)] + "xyz"[axis]
        if abs(vector[axis]) > 0.999
        else str(rounded(vector, 2))
    )


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + f" and {len(names) - 3} more" * (len(names) > 3)


def _account(robot: _Upright, mass: float, repairs: list[tuple[str, str, str]]) -> Iterator[str]:
    description, trunk = robot.description, robot.model.trunk or Frame()
    yield f"Found {description.name}: {mass:.3g} kg, on six legs."
    for name, limb in robot.limbs.items():
        foot = _foot(description, limb)
        end = f"the end of {foot['foot']}'s collision shape" if "tip" in foot else foot["foot"]
        end += ", with a ball added, as no collision shape reaches it" * limb.bare
        joints = ", ".join(joint.name for joint in limb.joints)
        yield f"  {name}: {joints}; {limb.length:.3g} m long; the foot is {end}"
    turn = geometry.pose(rpy=trunk.rpy)
    forward, up = _direction(turn[:3, 0]), _direction(turn[:3, 2])
    moved = f", about {list(trunk.xyz)}" * any(trunk.xyz)
    yield f"Took {forward} as forward (--forward changes it) and {up} as up{moved}."
    if robot.model.locked:
        yield f"Locked the joints that do not turn a leg: {_some(robot.model.locked)} (locked)."
    if free := [j.name for j in description.joints if j.upper - j.lower >= 2 * np.pi]:
        yield (
            f"Found no angle limits for {_some(free)}, or limits in degrees. "
            "Give them in radians before you drive real servos."
        )
    if mass > _HEAVIEST * max(limb.length for limb in robot.limbs.values()) ** 3:
        yield f"Doubtful: {mass:.3g} kg is very heavy for these legs. Kept it; check the masses."
    mimics = ElementTree.fromstring(description.urdf).iterfind("joint[mimic][@type!='fixed']")
    if coupled := [joint.attrib["name"] for joint in mimics]:
        yield f"Gave {_some(coupled)} a drive each, although the URDF has them mimic other joints."
    faults: dict[tuple[str, str], list[str]] = {}
    for name, fault, used in repairs:
        faults.setdefault((fault, used), []).append(
            "the trunk" if name == description.root else name
        )
    for (fault, used), names in faults.items():
        yield f"Implausible: {fault} for {_some(names)}. Used {used} (repair)."
    if description.missing_visuals:
        yield f"Left out visuals that are missing or faulty: {_some(description.missing_visuals)}."


def _guesses(values: dict[str, Any]) -> Iterator[str]:
    step, drives, limits = values["step"], values["drives"], values["max_velocity"]
    if "effort" in drives:
        yield f"Implausible: torque limits absent or too low. Used {drives['effort']} N·m (drives)."
    if "speed" in drives:
        yield f"Implausible: speed limits absent or too low. Used {drives['speed']} rad/s (drives)."
    yield "Guessed the drives' stiffness (drives), and that the feet sense their load (contact)."
    height = -np.mean([leg["stance"][2] for leg in values["legs"].values()])
    yield (
        f"Chose a stance {height:.3g} m high, steps of {step['length']} m with a lift of "
        f"{step['lift']} m, and up to {limits['forward']} m/s and {limits['yaw']} rad/s."
    )


def drafts(model: Model, base: Path, forward: str | None) -> Iterator[Draft]:
    """Yield profiles for a URDF, the most promising first."""
    whole = read_urdf(model.model_copy(update={"repair": True}), base, lenient=True)
    with inside(files.existing_file(model.urdf, base)):
        limbs = find_legs(whole)
        in_legs = {joint.name for limb in limbs for joint in limb.joints}
        locked = [joint.name for joint in whole.joints if joint.name not in in_legs] + whole.sliding
        model = model.model_copy(update={"locked": locked, "repair": True})
        # Simulators keep the name `world` for themselves.
        ways = (
            _upright(model, base, limbs, f, whole.root == "world")
            for f in axes.frames(limbs, forward)
        )
        robot = next(ways)
        if robot.score < _UPSIDE_DOWN and (other := next(ways)).score * _UPSIDE_DOWN > robot.score:
            robot = other
        if not robot.stances:
            raise ConfigError(
                "within the joint limits, the six feet cannot stand on one level under the trunk "
                "with room to step. Check the limits, which are in radians, and the joints' axes."
            )
    repairs = repair.repair_masses(robot.description)
    mass = sum(body.inertial.mass for body in robot.description.bodies.values())
    unlimited = any(joint.upper - joint.lower >= 2 * np.pi for joint in robot.description.joints)
    reading = robot.model.model_copy(update={"repair": bool(repairs) or unlimited})
    head = {"format": 1, **reading.model_dump(mode="json", exclude_defaults=True)}
    notes = list(_account(robot, mass, repairs))
    length = min(limb.length for limb in limbs)
    share, ample = sizing.strength(robot.legs, robot.stances[0], mass)
    # The URDF's own torque limits come first, unless they cannot even hold the robot up.
    efforts: list[dict[str, float]] = [{}] * (share > 0.7) + [{"effort": rounded(ample)}] * (
        share < 7
    )
    for effort, (rank, vigour) in itertools.product(efforts, _ATTEMPTS):
        for stance in robot.stances[rank : rank + 1]:
            legs = {
                name: {
                    **_foot(robot.description, robot.limbs[name]),
                    "stance": rounded(np.round(hold.foot - robot.legs[name].mount, 4), 4),
                    "angles": rounded(np.round(hold.angles, 2)),
                }
                for name, hold in stance.footholds.items()
            }
            sizes = rounded(sizing.size(robot.legs, stance, mass, length, robot.belly, vigour))
            sizes["drives"] |= effort
            feet = {"legs": legs, "foot_radius": rounded(_foot_radius(robot), 2), "contact": "load"}
            values = head | feet | sizes
            yield Draft(values, [*notes, *_guesses(values)])
