"""Runs experiments over a grid of parameters and seeds, into one file that it can resume."""

import hashlib
import itertools
import json
import math
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from neuromotor.bodies.body import Body
from neuromotor.core import files
from neuromotor.core.engine import Engine
from neuromotor.core.errors import ConfigError
from neuromotor.core.stop import Stop
from neuromotor.experiment import pool
from neuromotor.experiment.conductor import Progress
from neuromotor.experiment.loading import load, plain
from neuromotor.experiment.simulation import Simulation
from neuromotor.messages.topics import BODY
from neuromotor.recording.results import Case, Store, open_store

MAX_CASES, MAX_RUNS = 10_000, 1_000_000
Trial = Callable[[Simulation], Mapping[str, float]]


def sweep(
    experiments: str | Path | Sequence[str | Path],
    *,
    grid: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | Iterable[int] = 10,
    set: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    timeout: float | None = None,
    retry_failed: bool = False,
    trial: Trial | None = None,
    progress: Progress | None = None,
) -> list[Case]:
    """Run every experiment at every point of a grid with every seed, and return those cases.

    Runs that `out` holds already are not repeated. Ctrl-C raises KeyboardInterrupt, and loses
    only the runs that were going on.

    Args:
        grid: The values to try, by dotted key as in `load`.
        seeds: The seeds, or how many to take from 0 on.
        set: Changes to every case.
        out: The SQLite file. Without one, nothing is kept.
        workers: How many processes; by default, one for each core.
        timeout: Wall-clock seconds after which a run counts as failed.
        retry_failed: Repeat the runs that `out` holds as failed.
        trial: A function in an importable module, which steps a simulation itself and returns
            its own metrics.
        progress: Called with the runs done and those planned.
    """
    names = [experiments] if isinstance(experiments, str | Path) else list(experiments)
    seeds = _seeds(seeds)
    points = _points(grid or {}, plain(set or {}), len(names), len(seeds))
    if (workers is not None and workers < 1) or (timeout is not None and not timeout > 0):
        raise ConfigError("--workers and --timeout must be above 0.")
    plans = [plan for name in names for plan in _plans(name, points, seeds[0], trial)]
    if len({plan["name"] for plan in plans}) < max(len(names), 1):
        raise ConfigError("give one or more experiments, each with a file name of its own.")

    with ExitStack() as stack:
        if out is None:
            out = Path(stack.enter_context(tempfile.TemporaryDirectory()), "sweep.sqlite")
        store = stack.enter_context(open_store(Path(out).expanduser(), writing=True))
        due = [_due(store, plan, seeds, retry_failed) for plan in plans]
        jobs = ({**plan, "seed": s} for plan, left in zip(plans, due, strict=True) for s in left)
        total, stop = len(plans) * len(seeds), Stop()
        done = total - sum(map(len, due))
        stack.enter_context(stop.on_signals())
        finished = pool.perform(jobs, workers or _cores(), timeout or math.inf, stop)
        if progress:
            progress(done, total)
        for job, outcome in stack.enter_context(closing(finished)):
            store.add_run(job["case"], job["seed"], outcome)
            done += 1
            if progress:
                progress(done, total)
        if stop.reason:
            raise KeyboardInterrupt
        found = store.cases()
    runs = [found[plan["case"]].runs for plan in plans]
    return [
        Case(plan["name"], plan["parameters"], {seed: kept[seed] for seed in seeds})
        for plan, kept in zip(plans, runs, strict=True)
    ]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _seeds(given: int | Iterable[int]) -> list[int]:
    seeds = range(given) if isinstance(given, int) else given
    values = plain(list(itertools.islice(seeds, MAX_RUNS + 1)))
    if not values or not all(type(seed) is int and 0 <= seed < 2**63 for seed in values):
        raise ConfigError("--seeds: give at least one, as whole numbers from 0 on.")
    return list(dict.fromkeys(values))


def _points(
    grid: Mapping[str, Iterable[Any]], fixed: dict[str, Any], experiments: int, seeds: int
) -> list[dict[str, Any]]:
    axes = {}
    for key, values in grid.items():
        listed = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
        axes[key] = plain(list(values)) if listed else []
        if not axes[key] or len(set(map(repr, axes[key]))) < len(axes[key]):
            raise ConfigError(
                f"--grid {key}: give a list of values, each of them once, as in [1, 2] or, "
                "for vectors, [[1, 0, 0], [2, 0, 0]]."
            )
        if key in fixed:
            raise ConfigError(f"{key} is both set and in the grid. Remove one of them.")
    if "seed" in {**axes, **fixed}:
        raise ConfigError("give the seeds with --seeds.")
    cases = experiments * math.prod(map(len, axes.values()))
    if cases > MAX_CASES or cases * seeds > MAX_RUNS:
        raise ConfigError(f"that is over the limit of {MAX_CASES:,} cases or {MAX_RUNS:,} runs.")
    return [fixed | dict(zip(axes, at, strict=True)) for at in itertools.product(*axes.values())]


def _plans(
    name: str | Path, points: list[dict[str, Any]], seed: int, trial: Trial | None
) -> Iterator[pool.Job]:
    """Check every case of an experiment, and yield all that a worker needs to run it."""
    trial_name = trial and f"{trial.__module__}:{trial.__qualname__}"
    if trial_name and (trial_name.startswith("__main__:") or "<" in trial_name):
        raise ConfigError("workers import the trial, so define it at the top level of a module.")
    started = []
    for parameters in points:
        experiment = load(name, seed=seed, set=parameters)
        if not (trial or experiment.duration(listening=False)):
            raise ConfigError(f"{experiment.name} has a duration of 0, and so would never end.")
        if experiment.sim not in started:
            started.append(experiment.sim)
            body = Engine(experiment.graph()).graph.modules[BODY]
            assert isinstance(body, Body)
            body.preflight()
        yield {
            "name": experiment.name,
            "parameters": parameters,
            "values": experiment.values(seed=0),
            "sources": {str(path): files.digest(path) for path in experiment.sources},
            "trial": trial_name,
        }


def _due(store: Store, plan: pool.Job, seeds: list[int], retry_failed: bool) -> list[int]:
    """Enter a case into the store, and return the seeds that it still lacks."""
    # Paths are left out, so that a sweep can be resumed after its folder has moved.
    meaning = json.dumps({**plan["values"], "description": None}, sort_keys=True)
    for path in plan["sources"]:
        meaning = meaning.replace(json.dumps(path)[1:-1], "")
    meaning += json.dumps([sorted(plan["sources"].values()), plan["trial"]])
    settings = json.dumps(plan["values"], ensure_ascii=False)
    fingerprint = hashlib.sha256(meaning.encode()).hexdigest()
    plan["case"] = store.add_case(plan["name"], plan["parameters"], settings, fingerprint)
    known = store.statuses(plan["case"])
    return [s for s in seeds if s not in known or (retry_failed and known[s] == "failed")]
