"""The `neuromotor` command. Each command imports what it needs, so that `--help` is quick."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import neuromotor
from neuromotor.cli import terminal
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


def _assignments(texts: list[str]) -> dict[str, Any]:
    from neuromotor.core.document import parse_value

    values = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise ConfigError(f"--set {text}: write KEY=VALUE, as in walknet.preset=published.")
        values[key.strip()] = parse_value(value, f"--set {key}")
    return values


@app.command()
def run(
    experiment: Annotated[str, Argument(help="A bundled name, or a YAML file.")],
    robot: Annotated[str | None, Option(metavar="NAME|FILE", help="Another robot.")] = None,
    world: Annotated[str | None, Option(metavar="NAME|FILE", help="Another world.")] = None,
    sim: Annotated[str | None, Option(metavar="mujoco|gazebo", help="The simulator.")] = None,
    host: Annotated[str, Option(metavar="embedded|ros", help="What runs it.")] = "embedded",
    cmd_vel: Annotated[
        tuple[float, float, float] | None,
        Option(metavar="X Y YAW", help="Forward and left in m/s, and turning in rad/s."),
    ] = None,
    duration: Annotated[float | None, Option(help="Simulated seconds; 0 for no end.")] = None,
    rate: Annotated[
        float | None, Option(help="Real-time factor. Default: 0 (flat out), or 1 if viewed or driven.")
    ] = None,
    seed: Annotated[int | None, Option(help="Every random choice follows from it.")] = None,
    set_: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change any value.")
    ] = None,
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
    changes |= {"duration": duration, "seed": seed, "set": _assignments(set_ or [])}
    options: dict[str, Any] = {"host": host, "rate": rate, "out": out, "record": record}
    options |= {"view": view, "processes": processes, "namespace": namespace}
    options |= {"discovery": discovery}
    loaded = neuromotor.load(experiment, **changes)
    if for_launcher:
        from neuromotor.experiment.options import Options
        from neuromotor.experiment.processes import prepare

        print(json.dumps(prepare(loaded, Options.of(options), os.getppid()).commands))
        return
    with terminal.progress_bar(loaded.name) as progress:
        summary = neuromotor.run(loaded, progress=progress, **options)
    terminal.outcome(summary)
    raise typer.Exit(EXIT_CODES[summary.status])


@app.command()
def report(run_dir: Annotated[Path, Argument(help="The folder of a recorded run.")]) -> None:
    """Draw a run's report again from its bag, as after a killed run."""
    print(f"Report: {neuromotor.report(run_dir)}")


@app.command()
def export(
    robot: Annotated[str, Argument(help="A bundled name, or a profile.")],
    format: Annotated[str, Option(metavar="urdf|sdf|mjcf", help="MJCF is the whole scene.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: standard output.")] = None,
    world: Annotated[str, Option(metavar="NAME|FILE", help="The MJCF scene's world.")] = "flat",
    force: Annotated[bool, Option("--force", help="Replace a file with other content.")] = False,
) -> None:
    """Write a robot for other tools."""
    text = neuromotor.export(robot, format, world)
    if out is None:
        print(text, end="")
    else:
        files.write_new(out, text, force)
        print(f"Wrote {out}")


@app.command()
def reproduce(
    study: Annotated[str, Argument(help="One of those that `list` shows.")],
    quick: Annotated[bool, Option("--quick", help="Shorter runs of fewer cases.")] = False,
    seed: Annotated[int, Option(help="Every random choice follows from it.")] = 0,
) -> None:
    """Show a paper's results beside ours. Exits with 1 if a check fails."""
    from neuromotor.studies import reproduce as run_study

    checks = run_study(study, quick, seed)
    terminal.checks(checks)
    raise typer.Exit(int(any(check.passed is False for check in checks)))


def main() -> None:
    terminal.show_log()
    try:
        app(prog_name="neuromotor")
    except NeuromotorError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, ConfigError) else 1)
