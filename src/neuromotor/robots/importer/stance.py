"""Searches for the stance in which six legs have the most room to step, and look like legs."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from neuromotor.core.port import Floats
from neuromotor.robots.importer.probe import Probe
from neuromotor.robots.leg import Leg

ROOM = 0.26
"""The room worth having around a foot, in leg lengths, as are the following."""
_HEIGHTS = np.arange(0.15, 0.9, 0.06)
_SPREADS = np.arange(0.0, 0.85, 0.06)
_USUAL_HEIGHT, _USUAL_SPREAD = 0.42, 0.42
_CLEARANCE = 0.2
_TURNS = np.radians([0, -20, 20, -40, 40])
_SEEDS = 4


@dataclass(frozen=True)
class Foothold:
    foot: Floats
    angles: Floats
    room: float
    score: float


@dataclass(frozen=True)
class Stance:
    """A foothold for each leg on one level ground, and how good the whole is, from 0 to 1."""

    footholds: dict[str, Foothold]
    score: float


def _bell(error: Floats | float, width: float) -> Floats:
    return np.asarray(1 / (1 + np.square(error / width)))


def _shapeliness(leg: Leg, length: float, feet: Floats, angles: Floats, points: Floats) -> Floats:
    """Prefer a steep shin, raised knees that lie outward, and joints far from their limits."""
    count, lower, upper = len(leg.joints), leg.chain["lower"], leg.chain["upper"]
    knees, line = points[:, 1:count] - leg.mount, feet - leg.mount
    # The shin starts at the last joint that is well away from the foot.
    gaps = feet[:, None] - points[:, :count]
    sizes = np.linalg.norm(gaps, axis=2)
    last = count - 1 - np.argmax(sizes[:, ::-1] > 0.1 * length, axis=1)
    steepness = (-gaps[..., 2] / np.maximum(sizes, 1e-9))[np.arange(len(feet)), last]
    raised = np.clip((-gaps[..., 2] / np.maximum(sizes, 1e-9)).min(axis=1) / 0.15, 0.02, 1)
    along = (knees @ line[..., None]) / (line**2).sum(axis=1)[:, None, None]
    sag = np.minimum((knees - along * line[:, None])[..., 2].min(axis=1), 0) / length
    outward = line[:, :2] / np.maximum(np.linalg.norm(line[:, :2], axis=1), 1e-9)[:, None]
    inward = np.minimum((knees[..., :2] @ outward[..., None]).min(axis=(1, 2)), 0) / length
    bent = (angles[:, :count] - (lower + upper) / 2) / np.minimum((upper - lower) / 2, np.pi / 2)
    relaxed = _bell(bent[:, 0], 1.2) * _bell(np.abs(bent).mean(axis=1), 2.5)
    upright = _bell(1 - steepness, 0.2)
    return np.asarray(upright * raised * _bell(sag, 0.12) * _bell(inward, 0.08) * relaxed)


def _best_by_height(leg: Leg, length: float, grounds: Floats, bearing: float) -> list[Foothold]:
    """Return a leg's best foothold on the ground at each height."""
    probe, random = Probe(leg, length, ROOM * length), np.random.default_rng(0)
    lower, upper = probe.chain.lower, probe.chain.upper
    grid = np.array(list(itertools.product(grounds, _SPREADS, _TURNS, range(_SEEDS))))
    z, spread, turn, seed = grid.T
    flat = (length * spread * (np.cos(bearing + turn), np.sin(bearing + turn))).T
    feet = np.column_stack([leg.mount[:2] + flat, z])
    scatter = random.uniform(-0.35, 0.35, (len(grid), len(lower))) * (seed > 0)[:, None]
    room, angles, points = probe.survey(feet, (lower + upper) / 2 + scatter * (upper - lower))
    scores = room / (ROOM * length) * _shapeliness(leg, length, feet, angles, points)
    scores *= _bell(turn, 1.5) * _bell(spread - _USUAL_SPREAD, 0.4)
    each = len(grid) // len(grounds)
    best = scores.reshape(-1, each).argmax(axis=1) + each * np.arange(len(grounds))
    return [Foothold(feet[i], angles[i, : len(leg.joints)], room[i], scores[i]) for i in best]


def stances(legs: Mapping[str, Leg], lengths: Mapping[str, float], belly: float) -> list[Stance]:
    """Return the stances that are possible at each height of the trunk, the best first.

    Args:
        belly: The trunk's lowest point.
    """
    hips, length = np.array([leg.mount for leg in legs.values()]), min(lengths.values())
    grounds = hips[:, 2].mean() - _HEIGHTS * length
    found = {}
    for name, leg in legs.items():
        # Legs fan out as their hips do, but further to the sides, for a wide support.
        away = leg.mount[:2] - hips[:, :2].mean(axis=0)
        away /= max(float(np.linalg.norm(away)), 1e-9)
        away[1] += (1.0 if name.endswith("l") else -1.0) * min(2 * abs(away[1]) + 0.4, 1)
        found[name] = _best_by_height(leg, lengths[name], grounds, np.arctan2(away[1], away[0]))
    possible = []
    for index, (height, ground) in enumerate(zip(_HEIGHTS, grounds, strict=True)):
        footholds = {name: each[index] for name, each in found.items()}
        scores = [foothold.score for foothold in footholds.values()]
        clear = np.clip((belly - ground) / (_CLEARANCE * length), 0, 1) ** 2
        score = (
            np.sqrt(min(scores) * np.mean(scores))
            * clear
            * _bell(float(height) - _USUAL_HEIGHT, 0.45)
        )
        if score > 0:
            possible.append(Stance(footholds, float(score)))
    return sorted(possible, key=lambda stance: -stance.score)
