"""Tries a leg at many places, in compiled code."""

import math

import numpy as np

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.port import Floats, Port
from neuromotor.robots import kinematics
from neuromotor.robots.importer.limbs import MOST_JOINTS
from neuromotor.robots.leg import Leg
from neuromotor.robots.vectors import Vec, add, scale, store, vec

_RAYS = np.array(
    [
        *((math.cos(a), math.sin(a), 0.0) for a in np.arange(8) * math.pi / 4),
        *((0.6 * math.cos(a), 0.6 * math.sin(a), 0.6) for a in np.arange(4) * math.pi / 2),
        (0.0, 0.0, 0.9),
        (0.0, 0.0, -0.4),
    ]
)
"""The space that a walking foot needs around its stance, in units of `room`."""
_STEPS = 16
_REACHED = 1e-3
_SPARE = 0.04
"""Radians kept from each limit."""


@jitable
def _room_along(params: Record, state: Record, outputs: Record, start: Vec, ray: Vec) -> float:
    """Move the foot along a ray while it can follow, and note how fast the joints turn."""
    stride = params.most_room / _STEPS
    for joint in range(MOST_JOINTS):
        state.angles[joint] = outputs.angles[joint]
    for step in range(_STEPS):
        for joint in range(MOST_JOINTS):
            state.before[joint] = state.angles[joint]
        target = add(start, scale(ray, stride * (step + 1)))
        miss = kinematics.reach(params.chain, target, state.angles, state.jacobian, 8)
        turn = 0.0
        for joint in range(MOST_JOINTS):
            turn = max(turn, abs(state.angles[joint] - state.before[joint]))
        # Near a singularity, the joints race.
        if miss > _REACHED * params.length or turn > 18.0 * stride / params.length:
            return float(step * stride)
    return float(params.most_room)


@jitable
def feel(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Reach for a stance from the given angles, and measure the room around it."""
    chain, foot = params.chain, vec(inputs.foot)
    for joint in range(MOST_JOINTS):
        outputs.angles[joint] = inputs.angles[joint]
    outputs.room = 0.0
    if kinematics.reach(chain, foot, outputs.angles, state.jacobian, 40) > 1e-5:
        return
    for joint in range(MOST_JOINTS):
        point = vec(chain.points[joint])
        moved = kinematics.carried(chain, point, outputs.angles[:joint], state.jacobian)
        store(outputs.points[joint], moved)
    room = params.most_room
    for ray in range(len(_RAYS)):
        if room > 0.0:
            room = min(room, _room_along(params, state, outputs, foot, vec(_RAYS[ray])))
    outputs.room = room


class Probe(KernelModule):
    """Tells how far a foot can move about a stance, up to `most_room` metres."""

    kernel = staticmethod(feel)
    input_ports = {"foot": Port(3, unit="m"), "angles": Port(MOST_JOINTS, unit="rad")}
    output_ports = {
        "room": Port(unit="m"),
        "angles": Port(MOST_JOINTS, unit="rad"),
        "points": Port(MOST_JOINTS, 3, unit="m", doc="The joints, filled up with the foot."),
    }

    def __init__(self, leg: Leg, length: float, most_room: float) -> None:
        self.chain = leg.padded(MOST_JOINTS)
        spare = np.minimum(_SPARE, (self.chain.upper - self.chain.lower) / 4)
        self.chain.lower += spare
        self.chain.upper -= spare
        self._sizes = {"length": length, "most_room": most_room}
        super().__init__()

    def constants(self) -> Values:
        return {"chain": self.chain, **self._sizes}

    def initial_state(self, seed: int) -> Values:
        joints = dict.fromkeys(("angles", "before"), np.zeros(MOST_JOINTS))
        return {**joints, "jacobian": np.zeros((MOST_JOINTS, 3))}

    def survey(self, feet: Floats, seeds: Floats) -> tuple[Floats, Floats, Floats]:
        """Return room (n,), angles (n, 5) and points (n, 5, 3), for each foot and seed in turn."""
        rows = np.empty((len(feet), self.output_size))
        for row, given in zip(rows, np.hstack([feet, seeds]), strict=True):
            self.input_array[:] = given
            self.step()
            row[:] = self.output_array
        room, angles, points = np.split(rows, [1, 1 + MOST_JOINTS], axis=1)
        return room[:, 0], angles, points.reshape(-1, MOST_JOINTS, 3)
