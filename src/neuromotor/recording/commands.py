"""commands.csv: the commands that came from outside, kept so that the run can be repeated."""

import csv
import math
from pathlib import Path
from typing import Any

import numpy as np

from neuromotor.control.command import GAITS
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.files import MIB, read_bytes
from neuromotor.core.port import Floats
from neuromotor.core.trace import Trace

FILE_NAME = "commands.csv"
MAX_BYTES = 256 * MIB
_COLUMNS = {
    "at": ["time"],
    "cmd_vel": ["x", "y", "yaw"],
    "posture": ["height", "roll", "pitch"],
    "sit": ["sit"],
    "gaze": ["pan", "tilt"],
    "gait": ["gait"],
}
_HEADER = [name for names in _COLUMNS.values() for name in names]


class CommandLog:
    """Writes one row for each tick on which a command changed."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._lines = [",".join(_HEADER)]
        self._last: Floats = np.full((1, len(_HEADER) - 1), np.nan)
        self.commit()

    def add(self, trace: Trace) -> None:
        commands = trace.only([f"command.{port}" for port in list(_COLUMNS)[1:]]).rows
        changed = (commands != np.concatenate([self._last, commands[:-1]])).any(axis=1)
        rows = np.column_stack((trace.time.round(6), commands))[changed]
        self._lines += [
            ",".join([*map(repr, row), GAITS[int(gait)]]) for *row, gait in rows.tolist()
        ]
        self._last = commands[-1:]

    def commit(self) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in self._lines)
        self._lines.clear()

    def close(self) -> None:
        """Do nothing: the file is only open during a commit."""


def read_commands(path: Path) -> list[dict[str, Any]]:
    """Read each row as the keys of a script's event. Only time and velocity must be there."""
    try:
        lines = read_bytes(path, MAX_BYTES).decode("utf-8-sig").splitlines()
        first = next(filter(str.strip, lines), "")
        table = csv.reader(lines, delimiter=max(",;\t", key=first.count), skipinitialspace=True)
        rows = [(n, [cell.strip() for cell in row]) for n, row in enumerate(table, 1) if any(row)]
    except (UnicodeDecodeError, csv.Error) as error:
        raise ConfigError(f"{path} is not CSV in UTF-8: {error}.") from None
    header = [cell.lower() for cell in rows[0][1]] if rows else []
    present = {key: names for key, names in _COLUMNS.items() if set(names) & set(header)}
    for name in _HEADER[:4] + [name for names in present.values() for name in names]:
        if header.count(name) != 1:
            raise ConfigError(f"{path}: the first line must name the column '{name}', once.")
    events = []
    for number, row in rows[1:]:
        if any(row[len(header) :]):
            raise ConfigError(f"{path}:{number}: too many values. Write decimals with a point.")
        cells = dict(zip(header, row, strict=False))
        values = {
            key: [_value(cells.get(name, ""), name, f"{path}:{number}") for name in names]
            for key, names in present.items()
        }
        events.append({key: value if len(value) > 1 else value[0] for key, value in values.items()})
    return events


def _value(text: str, column: str, line: str) -> float | str:
    place = f"{line}: {column}"
    if column == "gait":
        if text.lower() not in GAITS:
            raise ConfigError(f"{place} cannot be '{text:.40}'. {suggest(text, GAITS)}")
        return text.lower()
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ConfigError(f"{place} should be a number such as -0.05, not '{text:.40}'.")
    return value
