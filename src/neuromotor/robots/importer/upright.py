"""A robot with one side taken to be up, and where its feet then are."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neuromotor.core.port import Floats
from neuromotor.robots import geometry, meshes
from neuromotor.robots.importer import axes
from neuromotor.robots.importer.limbs import Limb
from neuromotor.robots.importer.stance import Stance, stances
from neuromotor.robots.leg import Leg, make_leg
from neuromotor.robots.profile import Frame, LegProfile, Model
from neuromotor.robots.urdf import Description, read_urdf


@dataclass(frozen=True)
class Upright:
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


def upright(model: Model, base: Path, limbs: list[Limb], frame: Floats, rename: bool) -> Upright:
    if rename or not np.array_equal(frame, np.eye(4)):
        trunk = Frame(xyz=rounded(frame[:3, 3], 4), rpy=rounded(geometry.roll_pitch_yaw(frame), 6))
        model = model.model_copy(update={"trunk": trunk})
    description, named = read_urdf(model, base), axes.by_name(limbs, frame)
    legs = {
        name: make_leg(
            name, LegProfile(**foot_entry(description, limb), stance=(0, 0, 0)), description
        )
        for name, limb in named.items()
    }
    trunk_points = meshes.outline(description.bodies[description.root].collisions)
    belly = float(np.vstack([trunk_points, *(leg.mount for leg in legs.values())])[:, 2].min())
    found = stances(legs, {name: limb.length for name, limb in named.items()}, belly)
    return Upright(model, description, named, legs, belly, found)


def foot_entry(description: Description, limb: Limb) -> dict[str, Any]:
    """Return the link that marks the foot, if there is one, or else the last link and the tip."""
    last = limb.joints[-1].child
    for link, (owner, at) in description.frames.items():
        if owner == last and np.linalg.norm(at[:3, 3] - limb.tip) < 0.03 * limb.length:
            return {"foot": link} | ({"ball": rounded(0.03 * limb.length)} if limb.bare else {})
    return {"foot": last, "tip": rounded(limb.tip)}


def foot_radius(robot: Upright) -> float:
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
