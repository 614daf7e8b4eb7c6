"""The robot mouse: it trots open-loop (Walter 2021, section 4.3), and its spine makes it faster,
more agile and better balanced (Bing et al. 2023).

Speeds and radii are compared with those of the authors' MuJoCo model, which has tendons. The
paper's maze is not described in enough detail to rebuild, so ours are generated.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from neuromotor.experiment.conductor import Progress
from neuromotor.experiment.simulation import Simulation
from neuromotor.recording.results import Case
from neuromotor.robots.geometry import heading, tilt
from neuromotor.studies import Check
from neuromotor.studies.checking import span, strict_sweep

_STEP = 1.25
"""Seconds, at 0.8 Hz."""
_SWAY, _BEND, _INNER = math.radians(14), math.radians(15), 0.4
_TROTS: dict[str, dict[str, Any]] = {
    "rigid": {},
    "swaying": {"sway": _SWAY},
    "reversed": {"sway": -_SWAY},
    "legs": {"open_loop": {"right": _INNER}},
    "spine": {"open_loop": {"bend": _BEND}},
    "both": {"open_loop": {"right": _INNER, "bend": _BEND}},
}
_RADII = {"legs": 0.54, "spine": 0.61, "both": 0.31}
_BALANCING_BEND = 0.7
_FLAT_OUT = {"frequency": 0.8, "max_frequency": 0.8, "max_velocity": {"forward": 0.3, "yaw": 0.8}}
"""In the maze, both mice are asked for more than they can do, at the published step rate."""
_RIGID = {"sway": 0, "turning": "stride"}


def _trot(simulation: Simulation) -> dict[str, float]:
    simulation.advance(2 * _STEP)
    trace = simulation.advance(8 * _STEP + 0.01)
    # Whole steps, so that the sway does not count as way.
    steps = trace.part(slice(None, None, round(_STEP / simulation.experiment.settings.tick)))
    way = np.linalg.norm(np.diff(steps["body.true_position"][:, :2], axis=0), axis=1).sum()
    turn = np.diff(np.unwrap(heading(steps["body.orientation"]))).sum()
    up = not trace["body.trunk_contact"].any() and tilt(trace["body.orientation"]).max() < 0.5
    return {"speed": way / (8 * _STEP), "radius": way / max(abs(turn), 1e-9), "up": up}


def _stand(simulation: Simulation) -> dict[str, float]:
    simulation.advance(4)
    trace = simulation.advance(2)
    raised = trace["pilot.raised"][-1] > 0
    on_three = np.all((trace["body.foot_load"] > 0) != raised)
    return {"on_three": on_three, "tilt": tilt(trace["body.orientation"]).max()}


def _variants(variants: list[dict[str, Any]], seeds: range, **options: Any) -> list[Case]:
    base = {"type": "quadruped", "preset": "published", "open_loop": {}}
    grid = {"modules.quadruped": [base | variant for variant in variants]}
    changes = {"sensors.camera": False}
    return strict_sweep("mouse_published", grid=grid, seeds=seeds, set=changes, **options)


def _trotting(seeds: range, progress: Progress | None) -> Iterator[Check]:
    found = _variants(list(_TROTS.values()), seeds, trial=_trot, progress=progress)
    cases = dict(zip(_TROTS, found, strict=True))
    speeds, radii = (
        {n: np.array(c.values(m)) for n, c in cases.items()} for m in ("speed", "radius")
    )
    inside = bool(np.all((speeds["rigid"] >= 0.075) & (speeds["rigid"] <= 0.11)))
    yield Check("trot at 0.8 Hz (m/s)", "0.096", span(speeds["rigid"], ".3f"), inside)
    upright = all(all(case.values("up")) for case in found)
    yield Check("stays upright", "yes", "yes" if upright else "no", upright)
    gain, loss = (speeds[name] / speeds["rigid"] - 1 for name in ("swaying", "reversed"))
    yield Check("spine sways by 14°", "+14%", span(gain, "+.1%"), bool(gain.min() >= 0.08))
    yield Check("in the opposite phase", "slower", span(loss, "+.1%"), bool(loss.max() < 0))
    tighter = bool(np.all(radii["both"] < radii["legs"]))
    for name, published in _RADII.items():
        obtained, passed = span(radii[name], ".2f"), tighter if name == "both" else None
        yield Check(f"radius by {name} (m)", f"{published}", obtained, passed)


def _balance(seeds: range, progress: Progress | None) -> Iterator[Check]:
    # The pelvis swings towards the raised leg, which brings the other hind foot under the body.
    poses = [
        (leg, side * bend) for bend in (0, _BALANCING_BEND) for leg, side in (("hl", -1), ("hr", 1))
    ]
    variants = [
        {"open_loop": {"frequency": 0, "left": 0, "right": 0, "raise_leg": leg, "bend": bend}}
        for leg, bend in poses
    ]
    cases = _variants(variants, seeds, trial=_stand, progress=progress)
    for name, published, pair in (("rigid", "tips", cases[:2]), ("flexing", "stands", cases[2:])):
        stands, tilts = ([v for case in pair for v in case.values(m)] for m in ("on_three", "tilt"))
        verdict = "stands" if all(stands) else "varies" if any(stands) else "tips"
        obtained = f"{verdict}, {span(np.degrees(tilts), '.0f')}° tilt"
        yield Check(f"hind leg up, {name}", published, obtained, verdict == published)


def _maze(seeds: range, progress: Progress | None) -> Iterator[Check]:
    flexing = {"type": "quadruped", **_FLAT_OUT}
    changes = {"world": {"terrain": "maze"}, "sensors.camera": False, "duration": 600}
    changes |= {"navigator.vigour": 2}
    grid = {"modules.quadruped": [flexing | _RIGID, flexing]}
    cases = strict_sweep("mouse_maze", grid=grid, seeds=seeds, set=changes, progress=progress)
    times = [np.array([case.runs[seed].sim_seconds for seed in seeds]) for case in cases]
    solved = [np.array(case.values("success")) > 0 for case in cases]
    for name, seconds, done in zip(("rigid", "flexing"), times, solved, strict=True):
        mean = f", in {seconds[done].mean():.0f} s" if done.any() else ""
        yield Check(f"mazes solved, {name}", "", f"{done.sum()} of {len(done)}{mean}", None)
    both = solved[0] & solved[1]
    gain = times[0][both].sum() / times[1][both].sum() - 1 if both.any() else math.nan
    yield Check("faster through a maze", "up to 30%", f"{gain:.0%}", bool(gain > 0))


def checks(quick: bool, seed: int, progress: Progress | None) -> Iterator[Check]:
    seeds = range(seed, seed + (1 if quick else 10))
    yield from _trotting(seeds, progress)
    yield from _balance(seeds, progress)
    yield from _maze(seeds, progress)
