"""Finds the six legs and their feet."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from neuromotor.core.errors import ConfigError
from neuromotor.core.port import Floats
from neuromotor.robots import meshes
from neuromotor.robots.geometry import RigidBody
from neuromotor.robots.urdf import Description, Joint

FEWEST_JOINTS, MOST_JOINTS = 3, 5
_MOST_LIMBS = 14
_SHORTEST, _LONGEST = 0.02, 5.0
"""Metres of leg."""
_BEYOND = 1.2
"""A link this many times as far out as the collision shapes' end is the foot."""
_END = 0.04
"""The share of the last link's length that counts as its end."""


@dataclass(frozen=True)
class Limb:
    """A chain of joints with all angles at zero.

    Attributes:
        tip: Its end, in the last body's frame.
        points: The joints and then the tip, in the root's frame.
        bare: Whether the tip is a link that lies beyond all collision shapes.
    """

    joints: list[Joint]
    tip: Floats
    points: Floats
    bare: bool

    @property
    def length(self) -> float:
        return float(np.linalg.norm(np.diff(self.points, axis=0), axis=1).sum())


def _chains(description: Description) -> list[list[Joint]]:
    """Return the limbs. A body from which two legs hang is trunk; a limb's side branch is not."""
    below: dict[str, list[list[Joint]]] = {name: [] for name in description.bodies}
    for joint in reversed(description.joints):
        chains = below[joint.child]
        if sum(len(chain) >= FEWEST_JOINTS for chain in chains) < 2 and len(chains) < 6:
            chains = [[joint, *max(chains, key=len, default=[])]]
        below[joint.parent][:0] = chains
    return [_trimmed(description, chain) for chain in below[description.root]]


def _trimmed(description: Description, chain: list[Joint]) -> list[Joint]:
    """Leave out a last joint that turns nothing but a frame at the foot."""
    solid = [n for n, joint in enumerate(chain, 1) if description.bodies[joint.child].collisions]
    return chain[: solid[-1]] if solid and solid[-1] >= FEWEST_JOINTS else chain


def _tip(body: RigidBody) -> Floats:
    """Return the end of the collision shape that reaches furthest from the last joint."""
    if not body.collisions:
        return np.zeros(3)
    outlines = [meshes.outline([shape]) for shape in body.collisions]
    distances = [np.linalg.norm(points, axis=1) for points in outlines]
    last = int(np.argmax([each.max() for each in distances]))
    shape, points, distance = body.collisions[last], outlines[last], distances[last]
    if shape.kind == "sphere":
        # A ball rolls under its centre.
        return shape.pose[:3, 3]
    # The middle of the end's extent, since a mesh's corners crowd where it is round.
    end = points[distance >= (1 - _END) * distance.max()]
    return np.asarray((end.min(axis=0) + end.max(axis=0)) / 2)


def _limb(description: Description, joints: list[Joint]) -> Limb:
    poses = [description.rest_poses[joint.child] for joint in joints]
    last = joints[-1].child
    tip = _tip(description.bodies[last])
    frames = [at[:3, 3] for owner, at in description.frames.values() if owner == last]
    marker = max(frames, key=lambda point: float(point @ point))
    bare = bool(np.linalg.norm(marker) > _BEYOND * np.linalg.norm(tip))
    tip = marker if bare else tip
    points = np.array([*(at[:3, 3] for at in poses), (poses[-1] @ (*tip, 1))[:3]])
    return Limb(joints, tip, points, bare)


def _oddness(limbs: tuple[Limb, ...]) -> float:
    """Return how unlike a set of legs these are: in length, joints and the plane of their hips."""
    lengths, hips = np.array([m.length for m in limbs]), np.array([m.points[0] for m in limbs])
    off_plane = np.linalg.svd(hips - hips.mean(axis=0))[1][-1] / np.sqrt(len(limbs))
    counts = [len(limb.joints) for limb in limbs]
    return float((lengths.std() + off_plane) / lengths.mean() + 0.1 * np.std(counts))


def _not_a_hexapod(description: Description, chains: list[list[Joint]], legs: int) -> ConfigError:
    found = ", ".join(str(len(chain)) for chain in chains[:20])
    limbs = f"Its limbs have {found} joints." if chains else "It has no revolute joints."
    return ConfigError(
        f"{description.name} is not a hexapod: that needs six legs of {FEWEST_JOINTS} to "
        f"{MOST_JOINTS} revolute joints, and it has {legs}. {limbs}"
    )


def find_legs(description: Description) -> list[Limb]:
    """Return the six limbs that are most alike, leaving out arms, heads and tails."""
    chains = _chains(description)
    fitting = [chain for chain in chains if FEWEST_JOINTS <= len(chain) <= MOST_JOINTS]
    if not 6 <= len(fitting) <= _MOST_LIMBS:
        raise _not_a_hexapod(description, chains, len(fitting))
    limbs = [_limb(description, chain) for chain in fitting]
    legs = min(itertools.combinations(limbs, 6), key=_oddness)
    others = [limb for limb in limbs if all(limb is not leg for leg in legs)]
    if alike := [limb for limb in others if _oddness((*legs, limb)) < _oddness(legs) + 0.01]:
        raise _not_a_hexapod(description, chains, 6 + len(alike))
    for problem in _problems(description, legs):
        raise ConfigError(problem)
    return list(legs)


def _problems(description: Description, legs: tuple[Limb, ...]) -> Iterator[str]:
    for leg in legs:
        last = description.bodies[leg.joints[-1].child]
        if not last.collisions:
            yield f"link '{last.name}' ends a leg, but has no collision shape or mesh to stand on."
    hips = np.array([leg.points[0] for leg in legs])
    span = np.linalg.norm(np.ptp(hips, axis=0)) + np.linalg.norm(
        np.ptp(legs[0].points[:-1], axis=0)
    )
    for body in description.bodies.values():
        for shape in body.collisions:
            if (size := np.ptp(meshes.hull(shape), axis=0).max()) > 10 * span:
                yield (
                    f"a collision shape of link '{body.name}' is {size:.3g} m long, on a robot of "
                    f'{span:.2g} m. A mesh in millimetres needs scale="0.001 0.001 0.001".'
                )
    for leg in legs:
        if not _SHORTEST < leg.length < _LONGEST:
            yield f"a leg is {leg.length:.3g} m long. A URDF's lengths must be in metres."
