"""A leg: a chain of joints that ends in a foot."""

import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.kernel import Record, as_record
from neuromotor.core.port import Floats
from neuromotor.robots import kinematics
from neuromotor.robots.geometry import pose
from neuromotor.robots.profile import LegProfile
from neuromotor.robots.urdf import Description, Joint
from neuromotor.robots.vectors import vec

_FOLDED = 0.45
"""The share of its manipulability in stance below which a leg counts as folded up."""
_REACHED = 1e-4
"""Metres."""


def filled(values: Any, count: int) -> Any:
    return np.pad(values, [(0, count - len(values))] + [(0, 0)] * (np.ndim(values) - 1))


@dataclass(frozen=True)
class Leg:
    """A chain of joints that ends in a foot. Positions are in the trunk's frame, with any spine
    straight.

    Attributes:
        chain: The leg as `kinematics` takes it.
        foot_body, foot_offset: The body that carries the foot, and the foot in its frame.
        foot_radius: A contact within this distance of the foot counts as the foot's.
        stance: The foot in mid-step.
    """

    name: str
    joints: tuple[Joint, ...]
    chain: Mapping[str, Any]
    foot_body: str
    foot_offset: Floats
    foot_radius: float
    stance: Floats

    @property
    def mount(self) -> Floats:
        """The first joint's position."""
        return np.asarray(self.chain["points"][0])

    @property
    def joint_names(self) -> list[str]:
        return [joint.name for joint in self.joints]

    def from_trunk(self, description: Description) -> "Leg":
        """Return the leg together with the joints of the spine that it hangs from."""
        joints = description.path_to(self.foot_body)
        rest = [*np.zeros(len(joints) - len(self.joints)), *self.chain["rest"]]
        chain = _chain(description, joints, self.foot_offset, rest)
        return replace(self, joints=tuple(joints), chain=chain)

    def padded(self, count: int) -> Record:
        """Return the chain, filled up with joints that have no axis and so move nothing."""
        chain = {k: v if k == "foot" else filled(v, count) for k, v in self.chain.items()}
        chain["points"][len(self.joints) :] = chain["foot"]
        return as_record(chain)

    def foot(self, angles: ArrayLike) -> Floats:
        """Return the foot's position at these joint angles."""
        jacobian = np.zeros((len(self.joints), 3))
        return np.array(
            kinematics.foot_position(as_record(self.chain), np.asarray(angles, float), jacobian)
        )

    def jacobian(self, angles: Floats) -> Floats:
        """Return ∂foot/∂angle, shape (joints, 3)."""
        jacobian = np.zeros((len(self.joints), 3))
        kinematics.foot_position(as_record(self.chain), angles, jacobian)
        return jacobian

    def headroom(self, foot: Floats, heights: Iterable[float]) -> float:
        """Return the last of some rising heights above a place that the foot gets to freely.

        Beyond it the leg meets a limit, or folds up so far that its knee may flip.
        """
        chain, angles, reached = as_record(self.chain), self.angles(foot), 0.0
        jacobian = self.jacobian(angles)
        least = _FOLDED**2 * np.linalg.det(jacobian.T @ jacobian)
        for height in heights:
            miss = kinematics.reach(
                chain, (foot[0], foot[1], foot[2] + height), angles, jacobian, 20
            )
            if miss > _REACHED or np.linalg.det(jacobian.T @ jacobian) < least:
                break
            reached = height
        return reached

    def angles(self, foot: Floats) -> Floats:
        """Return joint angles that put the foot at a position, searching from the resting ones."""
        chain = as_record(self.chain)
        angles = np.array(chain.rest)
        miss = kinematics.reach(chain, vec(foot), angles, np.zeros((len(angles), 3)), 100)
        if miss > _REACHED:
            wanted, got = (
                np.round(at - self.mount, 3).tolist() for at in (foot, self.foot(angles))
            )
            raise ConfigError(
                f"leg {self.name} cannot reach {wanted} within its joint limits. It gets to {got}."
            )
        return angles


def _chain(
    description: Description, joints: Sequence[Joint], foot: Floats, rest: Sequence[float]
) -> dict[str, Any]:
    poses = [description.rest_poses[joint.child] for joint in joints]
    return {
        "axes": np.array([at[:3, :3] @ j.axis for at, j in zip(poses, joints, strict=True)]),
        "points": np.array([at[:3, 3] for at in poses]),
        "foot": (poses[-1] @ pose(foot))[:3, 3],
        "lower": np.array([joint.lower for joint in joints]),
        "upper": np.array([joint.upper for joint in joints]),
        "rest": np.array([np.clip(a, j.lower, j.upper) for a, j in zip(rest, joints, strict=True)]),
    }


def make_leg(
    name: str,
    settings: LegProfile,
    description: Description,
    radius: float | None = None,
    spine: Collection[str] = (),
) -> Leg:
    if settings.foot not in description.frames:
        hint = suggest(settings.foot, description.frames)
        raise ConfigError(f"the URDF has no link '{settings.foot}'. {hint}")
    body, offset = description.frames[settings.foot]
    joints = list(itertools.dropwhile(lambda j: j.name in spine, description.path_to(body)))
    if len(joints) < 2:
        raise ConfigError(f"a leg needs two joints or more; '{settings.foot}' has {len(joints)}.")
    rest = settings.angles or [(joint.lower + joint.upper) / 2 for joint in joints]
    if len(rest) != len(joints):
        raise ConfigError(
            f"the leg has {len(joints)} joints, but {len(rest)} angles are given. "
            f"If '{joints[0].name}' bends the trunk, list it under spine."
        )
    foot = (offset @ pose(settings.tip))[:3, 3]
    chain = _chain(description, joints, foot, rest)
    radius = radius or 0.12 * float(np.linalg.norm(settings.stance))
    stance = chain["points"][0] + settings.stance
    return Leg(name, tuple(joints), chain, body, foot, radius, stance)
