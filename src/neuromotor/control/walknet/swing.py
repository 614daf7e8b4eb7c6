"""The path of a swinging foot: up and down along two parabolas, a third and two thirds long."""

import math

import numpy as np

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record, Values
from neuromotor.robots.vectors import ZERO, Vec, add, clip, norm, scale, smoothstep, store, sub, vec

_OUTWARD = 0.2
"""How far the apex lies outward, as a share of its rise."""
_OVERRUN = 1.25
"""A published swing that has found no ground by this share of its time gives up."""
_CLEAR = 0.4
"""An eased swing moves on once the foot is this share of its lift above the ground."""
_ARRIVED = 0.82
"""It is over its goal after this share of the descent."""


def initial_swing() -> Values:
    times = dict.fromkeys(("time", "rising", "falling", "sets_off", "arrives", "along"), 0.0)
    return {"start": np.zeros(3), "bulge": np.zeros(3), "back": np.zeros(3), **times}


@jitable
def duration(start: Vec, goal: Vec, bulge: Vec, speed: float) -> float:
    """Return (|apex − S| + |G − apex|) / speed, for the apex B + H, where B = S + (G − S)/3."""
    apex = add(add(start, scale(sub(goal, start), 1.0 / 3.0)), bulge)
    return max((norm(sub(apex, start)) + norm(sub(goal, apex))) / speed, 1e-3)


@jitable
def bulge_of(outward: Vec, rise: float) -> Vec:
    return add(scale(outward, _OUTWARD * rise), (0.0, 0.0, rise))


@jitable
def begin_published(params: Record, swing: Record, start: Vec, goal: Vec) -> None:
    rise = max(params.top - start[2] - (goal[2] - start[2]) / 3.0, 0.0)
    store(swing.start, start)
    store(swing.bulge, bulge_of((0.0, params.side, 0.0), rise))
    total = duration(start, goal, vec(swing.bulge), params.swing_speed)
    swing.time, swing.rising, swing.falling = 0.0, total / 3.0, total * 2.0 / 3.0


@jitable
def advance_published(swing: Record, goal: Vec, dt: float) -> Vec:
    """Return the next point: p(u) = S + u·(G − S) + H·(1 − q²), with q from −1 over 0 to 1."""
    swing.time += dt
    u = min(swing.time / (swing.rising + swing.falling), _OVERRUN)
    q = 3.0 * u - 1.0 if u < 1.0 / 3.0 else (3.0 * u - 1.0) / 2.0
    line = add(swing.start, scale(sub(goal, swing.start), u))
    return add(line, scale(swing.bulge, 1.0 - q * q))


@jitable
def overrun(swing: Record) -> bool:
    """Tell whether a swing has gone on well past its goal."""
    return bool(swing.time > _OVERRUN * (swing.rising + swing.falling))


@jitable
def begin(params: Record, swing: Record, start: Vec, floor: float, top: float, back: Vec) -> None:
    """Plan an eased swing over ground that is expected at the height `floor`.

    Args:
        top: The apex's height.
        back: How far the foot first retreats from an obstacle.
    """
    rise, drop = max(top - start[2], 1e-6), max(top - floor, 0.25 * params.lift)
    store(swing.start, start)
    store(swing.bulge, bulge_of(vec(params.outward), rise))
    store(swing.back, back)
    swing.time = swing.along = 0.0
    swing.rising = params.swing_time / 3.0 * max(rise / params.lift, 0.6)
    swing.falling = params.swing_time * 2.0 / 3.0 * math.sqrt(drop / params.lift)
    needed = clip((max(floor - start[2], 0.0) + _CLEAR * params.lift) / rise, 0.0, 0.95)
    cleared = 0.5 - math.sin(math.asin(1.0 - 2.0 * needed) / 3.0)  # The inverse of smoothstep.
    swing.sets_off = swing.rising * (1.0 if norm(back) > 0.0 else cleared)
    swing.arrives = swing.rising + _ARRIVED * swing.falling


@jitable
def drop(params: Record, swing: Record, foot: Vec) -> None:
    """Cut an eased swing short, and come straight down from where the foot is."""
    store(swing.start, foot)
    store(swing.back, ZERO)
    swing.time = swing.arrives + swing.falling
    fallen = _fallen(params, swing.time - swing.rising)
    store(swing.bulge, (0.0, 0.0, fallen))


@jitable
def _fallen(params: Record, time: float) -> float:
    """Return the drop from the apex: as in a nominal swing, up to the landing speed."""
    gain = params.lift / (params.swing_time * 2.0 / 3.0) ** 2
    early = min(time, params.landing_speed / (2.0 * gain))
    return float(gain * early**2 + params.landing_speed * (time - early))


@jitable
def advance(params: Record, swing: Record, goal: Vec, ground: Vec, haste: float) -> Vec:
    """Return the next point of an eased swing, which goes on down for as long as it is asked.

    It leaves and meets the ground, whose velocity is `ground`, at rest on it. The published swing
    sets off while the springs still press the foot down, and so scuffs. `haste` speeds it up.
    """
    swing.time = time = swing.time + haste * params.dt
    store(swing.start, add(swing.start, scale(ground, params.dt)))
    goal = sub(goal, scale(ground, max(swing.arrives - time, 0.0) / haste))
    part = clip((time - swing.sets_off) / (swing.arrives - swing.sets_off), 0.0, 1.0)
    swing.along = smoothstep(part)
    if time > swing.arrives + haste * params.dt:
        # From here on, `start` holds the place on the ground that the foot comes down on.
        part = along = 0.0
    else:
        along = swing.along
    retreat = smoothstep(2.0 * time / swing.rising) * (1.0 - swing.along)
    flat = add(add(swing.start, scale(sub(goal, swing.start), along)), scale(swing.back, retreat))
    if part == 1.0:
        swing.start[0], swing.start[1] = flat[0], flat[1]
    flat = add(flat, scale(swing.bulge, 16.0 * (part * (1.0 - part)) ** 2))

    if time < swing.rising:
        below_top = swing.bulge[2] * (1.0 - smoothstep(time / swing.rising))
    else:
        below_top = _fallen(params, time - swing.rising)
    return flat[0], flat[1], swing.start[2] + swing.bulge[2] - below_top
