"""cmd_vel.csv: the commands that came from outside, kept so that the run can be repeated."""

import csv
import math
from pathlib import Path

import numpy as np

from neuromotor.core.errors import ConfigError
from neuromotor.core.files import MIB, read_bytes
from neuromotor.core.port import Floats
from neuromotor.core.trace import Trace

FILE_NAME = "cmd_vel.csv"
_HEADER = ["time", "x", "y", "yaw"]
MAX_BYTES = 256 * MIB

Timed = tuple[float, tuple[float, ...]]


class CommandLog:
    """Writes one row for each tick on which the command changed."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._lines = [",".join(_HEADER)]
        self._last: Floats = np.full((1, 3), np.nan)
        self.commit()

    def add(self, trace: Trace) -> None:
        commands = trace["command.cmd_vel"]
        changed = (commands != np.concatenate([self._last, commands[:-1]])).any(axis=1)
        rows = np.column_stack((trace.time.round(6), commands))[changed]
        self._lines += [",".join(map(repr, row)) for row in rows.tolist()]
        self._last = commands[-1:].copy()

    def commit(self) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in self._lines)
        self._lines.clear()

    def close(self) -> None:
        """Do nothing: the file is only open during a commit."""


def read_commands(path: Path) -> list[Timed]:
    """Read the times in seconds and the commands."""
    try:
        lines = read_bytes(path, MAX_BYTES).decode("utf-8-sig").splitlines()
        cells = [[cell.strip() for cell in row] for row in csv.reader(lines, skipinitialspace=True)]
    except (UnicodeDecodeError, csv.Error) as error:
        raise ConfigError(f"{path} is not CSV in UTF-8: {error}.") from None
    rows = [(number, row) for number, row in enumerate(cells, 1) if any(row)]
    if not rows or [cell.lower() for cell in rows[0][1]] != _HEADER:
        raise ConfigError(f"{path}: the first line should be '{','.join(_HEADER)}', with commas.")
    commands: list[Timed] = []
    for number, row in rows[1:]:
        try:
            values = tuple(map(float, row))
        except ValueError:
            values = ()
        if len(values) != len(_HEADER) or not all(map(math.isfinite, values)) or values[0] < 0:
            raise ConfigError(
                f"{path}:{number}: expected a time from 0 on and three finite numbers, "
                f"not '{','.join(row):.60}'."
            )
        commands.append((values[0], values[1:]))
    return commands
