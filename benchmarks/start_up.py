"""From the command line to the first tick, beside importing the libraries alone."""

import subprocess
import sys
from collections.abc import Iterator

from measuring import Figure, medians, timed


def _command(*arguments: str) -> float:
    return timed(lambda: subprocess.check_output([sys.executable, *arguments]))


def first_tick() -> Iterator[Figure]:
    """Time a whole run of one tick, which is an upper bound."""
    one_tick = ("-m", "neuromotor", "run", "hector_walk", "--duration", "0.01")
    quiet, recorded, imports = medians(
        lambda: _command(*one_tick, "--no-record"),
        lambda: _command(*one_tick),
        lambda: _command("-c", "import mujoco, numba"),
    )
    detail = f"with bag and report: {recorded:.2f} s; importing MuJoCo and Numba: {imports:.2f} s"
    yield Figure("a run of one tick", quiet, "s", at_most=2, detail=detail)
