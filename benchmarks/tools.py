"""Sweeps and the importer, through the command line."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from measuring import Figure, medians, timed

from neuromotor import load, run
from neuromotor.core.files import share_folder

RUNS, SECONDS = 60, 60


def _command(*arguments: object) -> float:
    command = [sys.executable, "-m", "neuromotor", *map(str, arguments)]
    return timed(lambda: subprocess.check_output(command))


def sweep() -> Iterator[Figure]:
    """Compare with the loop that a user would write, which takes one core and keeps no table."""

    def swept() -> float:
        Path("a.sqlite").unlink(missing_ok=True)
        options = ("--seeds", RUNS, "--duration", SECONDS, "--out", "a.sqlite")
        return _command("sweep", "hector_walk", *options)

    def looped() -> None:
        for seed in range(RUNS):
            run(load("hector_walk", seed=seed, duration=SECONDS), record=False)

    ours, loop = medians(swept, lambda: timed(looped), rounds=3)
    detail = f"{ours:.1f} s with start-up and report, against {loop:.1f} s"
    yield Figure(f"sweep of {RUNS} runs", loop / ours, "× a Python loop", 1.5, detail=detail)


def import_robot() -> Iterator[Figure]:
    urdf = share_folder() / "urdf/hector.urdf.xacro"
    importing, walking = medians(
        lambda: _command("import-robot", urdf, "--out", "a.yaml"),
        lambda: _command("run", "hector_walk", "--robot", "a.yaml"),
        rounds=3,
    )
    detail = f"a default run of the result: {walking:.1f} s"
    yield Figure("import-robot with its trial walk", importing, "s", at_most=5, detail=detail)
