"""Tells the user what the importer found, and what it guessed."""

from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import numpy as np

from neuromotor.core.port import Floats
from neuromotor.robots import geometry
from neuromotor.robots.importer.upright import Upright, foot_entry, rounded
from neuromotor.robots.profile import Frame

_HEAVIEST = 800
"""In kg per cubed leg length. Servo robots have 50 to 250."""


def _direction(vector: Floats) -> str:
    axis = int(np.argmax(np.abs(vector)))
    return (
        "+-"[int(vector[axis] < 0)] + "xyz"[axis]
        if abs(vector[axis]) > 0.999
        else str(rounded(vector, 2))
    )


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + f" and {len(names) - 3} more" * (len(names) > 3)


def findings(robot: Upright, mass: float, repairs: list[tuple[str, str, str]]) -> Iterator[str]:
    description, trunk = robot.description, robot.model.trunk or Frame()
    yield f"Found {description.name}: {mass:.3g} kg, on six legs."
    for name, limb in robot.limbs.items():
        foot = foot_entry(description, limb)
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


def guesses(values: dict[str, Any]) -> Iterator[str]:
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
