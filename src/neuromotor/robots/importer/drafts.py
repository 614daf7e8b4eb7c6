"""Turns a URDF into drafts of its profile."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neuromotor.core import files
from neuromotor.core.errors import ConfigError
from neuromotor.robots import repair
from neuromotor.robots.importer import axes, sizing
from neuromotor.robots.importer.account import findings, guesses
from neuromotor.robots.importer.limbs import find_legs
from neuromotor.robots.importer.upright import foot_entry, foot_radius, rounded, upright
from neuromotor.robots.markup import inside
from neuromotor.robots.profile import Model
from neuromotor.robots.urdf import read_urdf

_ATTEMPTS = ((0, 1.0), (1, 1.0), (0, 0.75), (2, 0.75), (0, 0.55), (3, 0.55), (1, 0.35), (0, 0.2))
"""The stance's rank, and the vigour."""
_UPSIDE_DOWN = 0.3
"""The robot is turned over only if its best stance is otherwise this much worse."""


@dataclass(frozen=True)
class Draft:
    values: dict[str, Any]
    notes: list[str]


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
            upright(model, base, limbs, f, whole.root == "world")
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
    notes = list(findings(robot, mass, repairs))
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
                    **foot_entry(robot.description, robot.limbs[name]),
                    "stance": rounded(np.round(hold.foot - robot.legs[name].mount, 4), 4),
                    "angles": rounded(np.round(hold.angles, 2)),
                }
                for name, hold in stance.footholds.items()
            }
            sizes = rounded(sizing.size(robot.legs, stance, mass, length, robot.belly, vigour))
            sizes["drives"] |= effort
            feet = {"legs": legs, "foot_radius": rounded(foot_radius(robot), 2), "contact": "load"}
            values = head | feet | sizes
            yield Draft(values, [*notes, *guesses(values)])
