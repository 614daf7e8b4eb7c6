"""The `sweep` command."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import neuromotor
from neuromotor.cli import terminal
from neuromotor.cli.options import (
    RobotOption,
    SetOption,
    SimOption,
    WorldOption,
    assignments,
    pairs,
)
from neuromotor.core.errors import ConfigError


def _seeds(text: str) -> range:
    found = re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", text.strip())
    if not found:
        raise ConfigError(f"--seeds {text}: give a count, such as 20, or a range, such as 100-119.")
    first, last = found.groups()
    return range(int(first), int(last) + 1) if last else range(int(first))


def _grid(texts: list[str] | None) -> dict[str, list[Any]]:
    from neuromotor.core.document import parse_value

    grid = {}
    for key, text in pairs(texts, "--grid").items():
        values = parse_value(f"[{text}]", f"--grid {key}")
        grid[key] = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    return grid


def sweep(
    experiments: Annotated[list[str], Argument(help="Bundled names, or YAML files.")],
    out: Annotated[Path, Option(metavar="FILE", help="The SQLite file to make, or to resume.")],
    grid: Annotated[
        list[str] | None, Option(metavar="KEY=A,B,…", help="Values to try for any --set key.")
    ] = None,
    seeds: Annotated[str, Option(metavar="COUNT|FIRST-LAST", help="For each case.")] = "10",
    robot: RobotOption = None,
    world: WorldOption = None,
    sim: SimOption = None,
    duration: Annotated[float | None, Option(help="Simulated seconds per run.")] = None,
    set_: SetOption = None,
    workers: Annotated[int | None, Option(help="Processes. Default: one per core.")] = None,
    timeout: Annotated[float | None, Option(help="Wall-clock seconds until a run fails.")] = None,
    retry_failed: Annotated[bool, Option("--retry-failed", help="Repeat failed runs.")] = False,
) -> None:
    """Run experiments over parameters and seeds, and compare them. Exits with 1 if a run fails."""
    given = {"robot": robot, "world": world, "sim": sim, "duration": duration}
    try:
        with terminal.progress_bar(out.stem, terminal.RUNS) as progress:
            cases = neuromotor.sweep(
                experiments,
                grid=_grid(grid),
                seeds=_seeds(seeds),
                set={k: v for k, v in given.items() if v is not None} | assignments(set_),
                out=out,
                workers=workers,
                timeout=timeout,
                retry_failed=retry_failed,
                progress=progress,
            )
    except KeyboardInterrupt:
        print(f"Interrupted. The finished runs are in {out}, and the same command resumes.")
        raise typer.Exit(130) from None
    terminal.comparison(cases)
    page = neuromotor.report(out)
    print(f"Table: {page.with_suffix('.csv')}\nReport: {page}")
    raise typer.Exit(any(run.status == "failed" for case in cases for run in case.runs.values()))
