"""The `neuromotor` command. Each command imports what it needs, so that `--help` is quick."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import neuromotor
from neuromotor.cli import brains, models, sweep, terminal
from neuromotor.cli.options import RobotOption, SetOption, SimOption, WorldOption, assignments
from neuromotor.core import files
from neuromotor.core.errors import ConfigError, NeuromotorError

EXIT_CODES = {"completed": 0, "fell": 1, "failed": 1, "interrupted": 130}
_ROS = "ROS host"

app = typer.Typer(
    help="Brain-inspired robot control, embedded on MuJoCo or as ROS 2 nodes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(neuromotor.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command("list")
def list_() -> None:
    """Show the bundled experiments, robots, worlds and studies."""
    from neuromotor.core.document import Document
    from neuromotor.studies import STUDIES

    for kind in ("experiment", "robot"):
        found = files.bundled(kind).items()
        terminal.listing(f"{kind}s", {n: Document.read(p).data["description"] for n, p in found})
    terminal.listing("worlds", dict.fromkeys(files.bundled("world"), ""))
    terminal.listing("studies", STUDIES)


@app.command()
def run(
    experiment: Annotated[str, Argument(help="A bundled name, or a YAML file.")],
    robot: RobotOption = None,
    world: WorldOption = None,
    sim: SimOption = None,
    host: Annotated[str, Option(metavar="embedded|ros", help="What runs it.")] = "embedded",
    cmd_vel: Annotated[
        tuple[float, float, float] | None,
        Option(metavar="X Y YAW", help="Forward and left in m/s, and turning in rad/s."),
    ] = None,
    duration: Annotated[float | None, Option(help="Simulated seconds; 0 for no end.")] = None,
    rate: Annotated[
        float | None,
        Option(help="Real-time factor. Default: 0 (flat out), or 1 if viewed or driven."),
    ] = None,
    seed: Annotated[int | None, Option(help="Every random choice follows from it.")] = None,
    learned: Annotated[
        Path | None, Option(metavar="RUN_DIR", help="Begin with what that run has learned.")
    ] = None,
    set_: SetOption = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="A new or empty folder.")] = None,
    record: Annotated[bool, Option(help="Write the bag and the report.")] = True,
    view: Annotated[bool, Option("--view", help="Show the robot in a window.")] = False,
    processes: Annotated[
        str, Option(metavar="separate|single", help="For the nodes.", rich_help_panel=_ROS)
    ] = "separate",
    namespace: Annotated[str, Option(help="For nodes and topics.", rich_help_panel=_ROS)] = "",
    discovery: Annotated[
        str, Option(metavar="localhost|subnet", help="Who can drive it.", rich_help_panel=_ROS)
    ] = "localhost",
    for_launcher: Annotated[bool, Option("--for-launcher", hidden=True)] = False,
) -> None:
    """Run an experiment into a new folder."""
    changes: dict[str, Any] = {"robot": robot, "world": world, "sim": sim, "cmd_vel": cmd_vel}
    changes |= {"duration": duration, "seed": seed, "learned": learned, "set": assignments(set_)}
    options: dict[str, Any] = {"host": host, "rate": rate, "out": out, "record": record}
    options |= {"view": view, "processes": processes, "namespace": namespace}
    options |= {"discovery": discovery}
    loaded = neuromotor.load(experiment, **changes)
    if for_launcher:
        from neuromotor.experiment.options import Options
        from neuromotor.experiment.processes import prepare

        print(json.dumps(prepare(loaded, Options.of(options), os.getppid()).commands))
        return
    _run(loaded, **options)


@app.command()
def resume(
    folder: Annotated[Path, Argument(help="The folder of a run in which a module learns.")],
    duration: Annotated[float | None, Option(help="Until when, from the first start.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="A new or empty folder.")] = None,
    record: Annotated[bool, Option(help="Write the bag and the report.")] = True,
) -> None:
    """Go on from the end of a run, into a new folder."""
    _run(neuromotor.resumed(folder, duration), out=out, record=record)


def _run(loaded: "neuromotor.Experiment", **options: Any) -> None:
    with terminal.progress_bar(loaded.name) as progress:
        summary = neuromotor.run(loaded, progress=progress, **options)
    terminal.outcome(summary)
    raise typer.Exit(EXIT_CODES[summary.status])


@app.command()
def report(path: Annotated[Path, Argument(help="A run's folder, or a sweep's file.")]) -> None:
    """Draw the report of a run or a sweep again, as after it was killed."""
    print(f"Report: {neuromotor.report(path)}")


for _command in (
    *(sweep.sweep, models.import_robot, models.export, models.terrain),
    *(brains.brain_server, brains.export_brain, brains.quantisation),
):
    app.command()(_command)


@app.command()
def reproduce(
    study: Annotated[str, Argument(help="One of those that `list` shows.")],
    quick: Annotated[bool, Option("--quick", help="Shorter runs of fewer cases.")] = False,
    seed: Annotated[int, Option(help="Every random choice follows from it.")] = 0,
) -> None:
    """Show a paper's results beside ours. Exits with 1 if a check fails."""
    from neuromotor.studies import reproduce as run_study

    with terminal.progress_bar(study, terminal.RUNS) as progress:
        checks = run_study(study, quick, seed, progress)
    terminal.checks(checks)
    raise typer.Exit(int(any(check.passed is False for check in checks)))


def main() -> None:
    terminal.show_log()
    try:
        app(prog_name="neuromotor")
    except NeuromotorError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, ConfigError) else 1)
