"""From the joints' angles to those of the servos that turn them on the hardware, and back."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.port import Floats
from neuromotor.robots.profile import Transmission
from neuromotor.robots.urdf import Joint


class Servos:
    """One servo for each transmission, and one under its own name for every other joint.

    A tendon spans its joint, so at the angle q it is ℓ = √(a² + h² + 2·a·h·cos q) long, and its
    reel of radius r stands at sign(q)·(ℓ − ℓ₀)/r. Slack is not modelled.

    Attributes:
        names: In the order of their first joints.
    """

    def __init__(self, joints: Sequence[Joint], transmissions: Mapping[str, Transmission]) -> None:
        self._joints, index = joints, {joint.name: at for at, joint in enumerate(joints)}
        owners: dict[str, str] = {}
        for servo, transmission in transmissions.items():
            for name in transmission.joints:
                if name not in index:
                    raise ConfigError(
                        f"{servo}: there is no joint '{name}'. {suggest(name, index)}"
                    )
                if name in owners:
                    raise ConfigError(f"{servo}: '{name}' is already turned by {owners[name]}.")
                if (
                    transmission.tendon
                    and joints[index[name]].lower * joints[index[name]].upper < 0
                ):
                    raise ConfigError(f"{servo}: a tendon cannot bend '{name}' both ways from 0.")
                owners[name] = servo
        if clashes := (index.keys() - owners.keys()) & transmissions.keys():
            raise ConfigError(f"'{min(clashes)}' is another joint's name. Rename the servo.")
        self.names = list(dict.fromkeys(owners.get(name, name) for name in index))
        self._links = [transmissions.get(n) or Transmission(joints=[n]) for n in self.names]
        self._indices = [[index[name] for name in link.joints] for link in self._links]

    def _side(self, joint: int) -> float:
        return float(np.sign(self._joints[joint].lower + self._joints[joint].upper))

    def from_joints(self, angles: ArrayLike) -> Floats:
        """Turn joint angles (..., joints) into servo angles (..., servos), in rad."""
        angles, columns = np.asarray(angles, float), []
        for link, indices in zip(self._links, self._indices, strict=True):
            turn = angles[..., indices].sum(axis=-1)
            if tendon := link.tendon:
                a, h = tendon.anchors
                length = np.sqrt(a * a + h * h + 2 * a * h * np.cos(turn))
                turn = self._side(indices[0]) * (length - tendon.length) / tendon.reel
            columns.append(turn / link.ratio)
        return np.stack(columns, axis=-1)

    def to_joints(self, servos: ArrayLike) -> Floats:
        """Undo `from_joints`. Joints that share a servo turn alike."""
        servos = np.asarray(servos, float)
        angles = np.zeros((*servos.shape[:-1], len(self._joints)))
        for at, (link, indices) in enumerate(zip(self._links, self._indices, strict=True)):
            turn = servos[..., at] * link.ratio
            if tendon := link.tendon:
                (a, h), side = tendon.anchors, self._side(indices[0])
                length = np.maximum(tendon.length + side * turn * tendon.reel, 0)
                turn = side * np.arccos(np.clip((length**2 - a * a - h * h) / (2 * a * h), -1, 1))
            angles[..., indices] = turn[..., None] / len(indices)
        return angles
