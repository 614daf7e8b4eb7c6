"""The two-phase model of conditioning. As with foraging, the pass marks are ours."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from neuromotor.control.conditioning.cerebellum import Cerebellum
from neuromotor.control.conditioning.cortex import Cortex
from neuromotor.control.conditioning.rescorla_wagner import RescorlaWagner
from neuromotor.control.conditioning.schedule import Schedule
from neuromotor.core.engine import Engine
from neuromotor.core.errors import RunError
from neuromotor.core.graph import Graph
from neuromotor.core.module import Connection, Module
from neuromotor.core.port import Floats
from neuromotor.core.trace import Trace
from neuromotor.experiment.conductor import Progress
from neuromotor.experiment.simulation import Simulation
from neuromotor.studies import Check
from neuromotor.studies.checking import interval, strict_sweep

_TONES = list("ABCDE")
_MS = 0.001
_EARLY = 5
_THREE_RAYS: dict[str, Any] = {"sensors.scan.count": 3, "sensors.scan.fov": 0.698}
"""What row 22 is stated for. A wider scan warns earlier, so avoidance sets in sooner."""


def _trials(
    schedule: dict[str, Any], modules: dict[str, Module], wires: list[str], seed: int = 0
) -> Iterator[Trace]:
    """Run some modules without a robot, and yield each trial's ticks."""
    graph = Graph()
    for name, module in {"schedule": Schedule(schedule, dt=_MS), **modules}.items():
        graph.add(name, module)
    for source, target in map(str.split, wires):
        graph.connect(Connection(source, target))
    engine, ticks = Engine(graph), round(schedule["phases"][0]["period"] / _MS)
    engine.reset(seed)
    rows = np.zeros((ticks, len(engine.outputs)))
    for _ in range(sum(len(phase["trials"]) * phase["blocks"] for phase in schedule["phases"])):
        engine.advance(rows)
        yield Trace(engine.signals, np.arange(ticks) * _MS, rows)


def _quick(cues: list[str], *phases: tuple[int, list[str]]) -> dict[str, Any]:
    listed = [
        {"blocks": blocks, "trials": trials, "interval": _MS, "period": 5 * _MS}
        for blocks, trials in phases
    ]
    return {"cues": cues, "phases": listed}


def _strengths(*trials: str, blocks: int = 50) -> Floats:
    learner = RescorlaWagner({"cues": ["A", "B"], "window": 2 * _MS}, dt=_MS)
    schedule = _quick(["A", "B"], *((blocks, [trial]) for trial in trials))
    *_, last = _trials(schedule, {"v": learner}, ["schedule.cues v.cues", "schedule.us v.us"])
    return np.array(last["v.strengths"][-1])


def _rescorla_wagner() -> Iterator[Check]:
    found = _strengths("A+", blocks=5)
    close = bool(abs(found[0] - (1 - 0.8**5)) < 0.001)
    yield Check("12 acquisition in 5 trials", f"{1 - 0.8**5:.4f}", f"{found[0]:.4f}", close)
    for name, trials, expected in (
        ("blocking", ("A+", "A B+"), (1, 0)),
        ("its control", ("A B+",), (0.5, 0.5)),
        ("overexpectation", ("A+", "B+", "A B+"), (0.5, 0.5)),
    ):
        found = _strengths(*trials)
        close = bool(np.abs(found - expected).max() < 0.001)
        yield Check(f"12 {name}", "{} and {}".format(*expected), _listed(found, ".4f"), close)


def _listed(values: Any, form: str = ".0f") -> str:
    return " / ".join(format(value, form) for value in values)


def _tuned(seeds: range, *phases: tuple[int, list[str]]) -> Floats:
    """Return the cells that are tuned to each tone in the end, shape (tones, seeds)."""
    wires = ["schedule.cues v.cues", "schedule.us v.us", "schedule.cues a1.cues"]
    amygdala, counts = {"cues": _TONES, "rate": 0.3, "window": 2 * _MS}, []
    for seed in seeds:
        modules: dict[str, Module] = {"v": RescorlaWagner(amygdala, dt=_MS), "a1": Cortex(dt=_MS)}
        *_, last = _trials(
            _quick(_TONES, *phases), modules, [*wires, "v.prediction a1.arousal"], seed
        )
        counts.append(last["a1.cells"][-1].copy())
    return np.transpose(counts)


def _cortex(seeds: range) -> Iterator[Check]:
    naive = (40, _TONES)
    before, paired, unpaired = (
        _tuned(seeds, naive, *more)[2]
        for more in ((), [(22, ["A", "B", "C+", "D", "E"])], [(22, _TONES)])
    )
    tripled = bool(paired.mean() >= 3 * before.mean())
    yield Check("14 cells, 22 pairings", "×3", f"{interval(before)} → {interval(paired)}", tripled)
    same = bool(abs(unpaired.mean() - before.mean()) < 0.25)
    yield Check("14 without the US", "unchanged", interval(unpaired), same)
    counts = _tuned(seeds, (25, [*_TONES, "C", "C", "C"]))
    others = np.delete(counts, 2, axis=0).mean(axis=0)
    obtained, fair = f"{interval(counts[2])} / {interval(others)}", counts[2].mean() - others.mean()
    yield Check("15 frequent tone / others", "no gain", obtained, bool(fair < 0.25))


def _blinks(*phases: tuple[int, int | None], **params: Any) -> Floats:
    """Return each trial's latency in ms or infinity, whether the olive fired, and the weight.

    Args:
        phases: Each one's trials, and its interval in ms or None for no US.
    """
    listed = [
        {
            "blocks": count,
            "trials": ["A+" if gap else "A"],
            "interval": (gap or 0) * _MS,
            "period": 4,
        }
        for count, gap in phases
    ]
    wires, rows = ["schedule.cues c.cs", "schedule.us c.us"], []
    for trial in _trials({"phases": listed}, {"c": Cerebellum(params, dt=_MS)}, wires):
        latency = next(iter(np.flatnonzero(trial["c.response"])), np.inf)
        rows.append((latency, trial["c.olive"].any(), trial["c.weight"][-1]))
    return np.array(rows, float).T


def _first(flags: Any) -> float:
    """Return the number, from 1, of the first trial for which something holds."""
    return float(next(iter(np.flatnonzero(flags) + 1), np.inf))


def _near(name: str, wanted: Any, found: Any, margin: Any) -> Check:
    close = bool(np.all(np.abs(np.subtract(found, wanted)) <= margin))
    return Check(name, _listed(wanted), _listed(found), close)


def _cerebellum() -> Iterator[Check]:
    latencies, olive, _ = _blinks((100, 400))
    firsts = _first(latencies < np.inf), _first(latencies < 400)
    yield _near("16 first CR / before the US", (6, 20), firsts, 1)
    yield _near("16 trials 61–100 before the US", [40], [np.sum(latencies[60:] < 400)], 0)
    settled = [_blinks((100, gap))[0][60:].mean() for gap in (200, 400, 600, 800)]
    yield _near("17 latency at 200–800 ms", (98, 294, 491, 687), settled, 15)
    share = 100 * olive[60:].mean()
    yield Check("18 the olive fires (%)", "20 to 45", f"{share:.0f}", bool(20 <= share <= 45))
    latencies, olive, _ = _blinks((100, 400), feedback=False)
    lost = bool(olive.all() and latencies[-1] < 50)
    obtained = f"{100 * olive.mean():.0f}%, at {latencies[-1]:.0f} ms"
    yield Check("18 without feedback", "always; untimed", obtained, lost)
    firsts_by = [_first(_blinks((60, 400), depression=e)[0] < 400) for e in (0.88, 0.93, 0.96)]
    yield _near("19 acquisition by ε", (11, 20, 39), firsts_by, 1)
    fading = [_blinks((100, 400), (220, None), potentiation=n)[0] for n in (5e-6, 1e-5, 2e-5)]
    ends = [_first(np.isinf(each[100:])) for each in fading]
    yield _near("20 extinction by η", (175, 88, 45), ends, np.multiply((175, 88, 45), 0.1))
    latencies = _blinks((100, 300), (100, 600))[0][100:]
    moved = _first(latencies > 470)
    yield Check("21 trials from 300 to 600 ms", "≤ 40", f"{moved:.0f}", moved <= 40)
    yield _near("21 latency then", [491], [latencies[60:].mean()], 15)
    latencies, _, weights = _blinks((100, 3000))
    yield _near(
        "21 at 3,000 ms: CRs / weight", (0, 1), (np.isfinite(latencies).sum(), weights.min()), 0
    )


def _encounters(simulation: Simulation, count: int) -> dict[str, float]:
    collided: list[float] = []
    while len(collided) < count:
        trace = simulation.advance(20)
        if trace.time[-1] > 600 * (1 + len(collided)):
            raise RunError(f"the robot met only {len(collided)} walls in {trace.time[-1]:.0f} s.")
        # An encounter lasts longer than this, so at most one has ended.
        if trace["avoidance.encounters"][-1] > len(collided):
            collided.append(trace["avoidance.collided"][-1])
    parts = {"early": collided[:_EARLY], "late": collided[count // 2 :]}
    return {name: 100 * float(np.mean(part)) for name, part in parts.items()}


def _two_hundred(simulation: Simulation) -> dict[str, float]:
    return _encounters(simulation, 200)


def _sixty(simulation: Simulation) -> dict[str, float]:
    return _encounters(simulation, 60)


def avoidance(robot: str, seeds: range, progress: Progress | None) -> Iterator[Check]:
    row, trial, limit = (22, _two_hundred, 5) if robot == "disc" else (23, _sixty, 10)

    def collisions(plastic: bool = True, **changes: Any) -> tuple[Floats, Floats]:
        changes |= {"robot": robot, "cerebellum.plastic": plastic}
        options = {"trial": trial, "seeds": seeds, "set": changes, "progress": progress}
        (case,) = strict_sweep("cerebellum_avoid", **options)
        return np.array(case.values("early")), np.array(case.values("late"))

    scan = _THREE_RAYS if robot == "disc" else {}
    (early, late), (_, fixed) = collisions(**scan), collisions(plastic=False, **scan)
    obtained = f"{interval(early)} → {interval(late)}"
    fell = early.mean() >= 90 and late.mean() <= limit
    yield Check(f"{row} {robot}'s collisions (%)", f"≥ 90 → ≤ {limit}", obtained, bool(fell))
    if scan:
        yield Check(f"{row} with the wide scan", "", " → ".join(map(interval, collisions())), None)
    yield Check(f"{row} without plasticity", "≥ 90", interval(fixed), bool(fixed.mean() >= 90))


def without_a_robot(seeds: range) -> Iterator[Check]:
    yield from _rescorla_wagner()
    yield from _cortex(seeds)
    yield from _cerebellum()
