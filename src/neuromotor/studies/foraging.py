"""DAC in the arena, in the lanes and on legs.

The papers' figures were not available, so these are qualitative replications, and the pass marks
are ours.
"""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from neuromotor.core.port import Floats
from neuromotor.experiment.conductor import Progress
from neuromotor.experiment.loading import load
from neuromotor.experiment.simulation import Simulation
from neuromotor.recording.foraging import Foraging
from neuromotor.studies import Check
from neuromotor.studies.checking import interval, span, strict_sweep

LAYERS = ("reactive", "adaptive", "contextual")
ARENAS: dict[str, dict[str, Any]] = {
    "5 m, five targets": {
        "world.size": 5,
        "world.targets": [[0, 1.35], [-1.28, 0.42], [-0.8, -1.1], [0.8, -1.1], [1.28, 0.42]],
        "world.walls": [0, 0, 300, 300, 60, 60, 180, 180, 120, 120],
        "world.marker": 240,
    },
    "3.4 m, three targets": {
        "world.size": 3.4,
        "world.targets": [[-0.8, -0.6], [0.85, -0.4], [-0.1, 0.9]],
        "world.walls": [240, 0, 0, 180, 300, 300, 60, 240],
        "world.marker": 120,
    },
}
_BLOCK = 2000
_RECALL_ON_LEGS = 1000
Results = list[dict[str, Floats]]


def forage(simulation: Simulation, cycles: int = 5) -> dict[str, float]:
    foraging, tick = Foraging(), simulation.experiment.settings.tick
    while not foraging.phases or foraging.phases[-1].cycle < cycles:
        foraging.add(simulation.advance(round(_BLOCK * tick, 6) + tick * (not foraging.phases)))
    foraging.phases = [phase for phase in foraging.phases if phase.cycle < cycles]
    return foraging.metrics()


def _lanes(simulation: Simulation) -> dict[str, float]:
    return {"success": 100 * forage(simulation, cycles=1)["trials_won"]}


def _on_legs(simulation: Simulation) -> dict[str, float]:
    """Train the disc, and score what it has learned on this simulation's robot, in the dark."""
    settings = simulation.experiment.settings
    layers = {"dac.layers": simulation.experiment.values()["modules"]["dac"]["layers"]}
    with Simulation(load("dac_forage", seed=settings.seed, set=layers)) as disc:
        forage(disc)
        with tempfile.TemporaryDirectory() as folder:
            disc.save(folder)
            simulation.take_learned(folder)
    return forage(simulation, cycles=1)


def _results(
    name: str, trial: Any, seeds: range, progress: Progress | None, **more: Any
) -> Results:
    """Return for each case of a sweep each metric, with a value for each seed that has it."""
    cases = strict_sweep(name, trial=trial, seeds=seeds, progress=progress, **more)
    return [
        {key: np.array(case.values(key)) for run in case.runs.values() for key in run.metrics}
        for case in cases
    ]


def _row(
    name: str, claim: str, cases: Sequence[Mapping[str, Floats]], key: str, passed: Any
) -> Check:
    """Show a metric's means, and check them with a function of them."""
    values = [case[key] for case in cases]
    verdict = passed and bool(passed(*(each.mean() for each in values)))
    return Check(name, claim, " / ".join(map(interval, values)), verdict)


def _ordered(first: float, second: float, third: float) -> bool:
    return first < second < third


def _layers(cases: Results) -> Iterator[Check]:
    """Check reactive / adaptive / contextual robots against each other."""
    rows: list[tuple[str, str, Results, str, Any]] = [
        ("1 targets", "×2.5, ×1.2", cases, "targets", lambda r, a, c: 2.5 * r <= a <= c / 1.2),
        ("2 collisions", "fall", cases, "collisions", lambda r, a, c: r > a > c),
        ("4 discrepancy", "falls 0.015", cases[1:], "discrepancy", lambda a, c: a - c >= 0.015),
        (
            *("5 entropy of places", "falls 0.2 each", cases, "behavioural_entropy"),
            lambda r, a, c: r - a >= 0.2 and a - c >= 0.2,
        ),
        (
            *("6 entropy of routes", "falls 0.2", cases[1:], "transition_entropy"),
            lambda a, c: a - c >= 0.2,
        ),
        (
            *("7 entropy of views", "reactive highest", cases, "sampling_entropy"),
            lambda r, a, c: r > max(a, c),
        ),
    ]
    checks = [_row(*row) for row in rows]
    onsets = cases[2].get("contextual_onset", np.zeros(1))
    timely = len(onsets) == len(cases[2]["targets"]) and np.all((onsets >= 700) & (onsets <= 1500))
    checks.insert(
        2, Check("3 switches on at step", "700 to 1500", span(onsets, ".0f"), bool(timely))
    )
    yield from checks


def _control(seed: int) -> Check:
    weights = []
    for change in ({"dac.layers": "adaptive"}, {"dac.selection.obey_contextual": False}):
        with Simulation(load("dac_forage", seed=seed, set=change)) as simulation:
            forage(simulation)
            weights.append(simulation.engine.graph.modules["adaptive"].learned()["weights"].copy())
    same = np.array_equal(*weights)
    return Check("13 contextual ignored", "same weights", "same" if same else "different", same)


def in_the_plane(quick: bool, seed: int, progress: Progress | None) -> Iterator[Check]:
    def arena(robots: int, grid: Mapping[str, Any], **changes: Any) -> Results:
        seeds = range(seed, seed + robots)
        return _results("dac_forage", forage, seeds, progress, grid=grid, set=changes)

    some = 10 if quick else 100
    yield from _layers(arena(30 if quick else 1000, {"dac.layers": LAYERS}))
    noisy = arena(some, {"dac.layers": LAYERS[1:]}, **{"body.turn_noise": 0.331})
    yield _row("8 targets, noise of 6°", "rise", noisy, "targets", lambda a, c: c > a)
    ablated = arena(some, {"dac.contextual": [{"rule": "dac3"}, {"priming": 1}, {"rule": "sec"}]})
    yield _row("9 DAC3 / unchained / SEC", "", ablated, "targets", None)
    yield from _in_the_lanes(range(seed, seed + 3 * some), progress)
    yield _control(seed)
    for name, changes in ARENAS.items():
        cases = arena(some, {"dac.layers": LAYERS}, **changes)
        yield _row(f"targets in {name}", "rise", cases, "targets", _ordered)


def _in_the_lanes(seeds: range, progress: Progress | None) -> Iterator[Check]:
    given = load("dac_lanes").values()["modules"]["dac"]["contextual"]
    kinds = [{}, {"priming": 1}, {"rule": "dac3"}, {"collector": "slides", "priming": 0.5}]
    grids = {"dac.contextual": [given | kind for kind in kinds]}, {"dac.layers": LAYERS[:2]}
    dac5, unchained, dac3, slides, *lower = (
        case for grid in grids for case in _results("dac_lanes", _lanes, seeds, progress, grid=grid)
    )
    yield _row("10 lanes: DAC5 (%)", "≥ 75", [dac5], "success", lambda share: share >= 75)
    yield _row(
        *("10 reactive / adaptive / unchained", "≤ 45", [*lower, unchained], "success"),
        lambda *shares: max(shares) <= 45,
    )
    yield _row("11 DAC5 / DAC3", "20 apart", [dac5, dac3], "success", lambda a, b: a - b >= 20)
    yield _row("11 the slides' collector", "", [slides], "success", None)


def on_legs(robot: str, seeds: range, progress: Progress | None) -> Iterator[Check]:
    changes = {"robot": robot, "protocol.stimulation": 0, "protocol.recall": _RECALL_ON_LEGS}
    grid = {"dac.layers": LAYERS}
    cases = _results("dac_forage", _on_legs, seeds, progress, grid=grid, set=changes)
    yield _row(
        *(f"23 targets on {robot}", "rise, ×3 in all", cases, "targets"),
        lambda r, a, c: r < a < c and c >= 3 * r,
    )
