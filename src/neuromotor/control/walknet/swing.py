"""The path of a swinging foot: two parabolas that meet a third of the way along."""

import numpy as np

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record, Values
from neuromotor.robots.vectors import Vec, add, clip, norm, scale, store, sub, vec

_OUTWARD = 0.2
"""How far the apex lies outward, as a share of its rise."""
_OVERRUN = 1.25
"""A swing that has found no ground by this share of its time gives up."""
_EASED = (0.08, 0.88)
"""The part of an eased swing in which the foot moves over the ground."""


def initial_swing() -> Values:
    return {"start": np.zeros(3), "bulge": np.zeros(3), "progress": 0.0, "duration": 1.0}


@jitable
def begin(swing: Record, start: Vec, goal: Vec, top: float, side: float, speed: float) -> None:
    """Plan a swing whose apex B + H is at the height `top`, where B = S + (G − S)/3.

    It takes (|apex − S| + |G − apex|) / speed seconds. `side` is 1 on the left, −1 on the right.
    """
    base = add(start, scale(sub(goal, start), 1.0 / 3.0))
    rise = max(top - base[2], 0.0)
    bulge = (0.0, side * _OUTWARD * rise, rise)
    apex = add(base, bulge)
    store(swing.start, start)
    store(swing.bulge, bulge)
    swing.progress = 0.0
    swing.duration = max((norm(sub(apex, start)) + norm(sub(goal, apex))) / speed, 1e-3)


@jitable
def advance(swing: Record, goal: Vec, ground: Vec, eased: bool, dt: float) -> Vec:
    """Return the next point: p(u) = S + u·(G − S) + H·(1 − q²), with q from −1 over 0 to 1.

    An eased swing leaves and meets the ground, whose velocity is `ground`, at rest on it: S and
    G move with the ground, and the horizontal part of u is a smoothstep. The published swing
    sets off while the springs still press the foot down, and so scuffs.
    """
    swing.progress = u = min(swing.progress + dt / swing.duration, _OVERRUN)
    q = 3.0 * u - 1.0 if u < 1.0 / 3.0 else (3.0 * u - 1.0) / 2.0
    along, height, outward = u, 1.0 - q * q, 1.0 - q * q
    if eased:
        store(swing.start, add(swing.start, scale(ground, dt)))
        goal = sub(goal, scale(ground, (_EASED[1] - u) * swing.duration))
        part = clip((u - _EASED[0]) / (_EASED[1] - _EASED[0]), 0.0, 1.0)
        along = part * part * (3.0 - 2.0 * part)
        outward = 16.0 * (part * (1.0 - part)) ** 2
    start, way = vec(swing.start), sub(goal, swing.start)
    return (
        start[0] + along * way[0],
        start[1] + along * way[1] + outward * swing.bulge[1],
        start[2] + u * way[2] + height * swing.bulge[2],
    )


@jitable
def exhausted(swing: Record) -> bool:
    """Tell whether the swing has gone on well past its goal."""
    return bool(swing.progress >= _OVERRUN)
