"""A sweep's results: one SQLite file, in which every finished run is committed on its own."""

import csv
import fcntl
import io
import json
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from neuromotor.core.errors import ConfigError
from neuromotor.core.files import existing_file

FORMAT = 1
_APPLICATION = int.from_bytes(b"nmsw")
_SCHEMA = f"""
BEGIN;
CREATE TABLE cases (
    id INTEGER PRIMARY KEY, experiment TEXT NOT NULL, parameters TEXT NOT NULL,
    settings TEXT NOT NULL, fingerprint TEXT NOT NULL, UNIQUE (experiment, parameters)
);
CREATE TABLE runs (
    case_id INTEGER NOT NULL REFERENCES cases, seed INTEGER NOT NULL, status TEXT NOT NULL,
    reason TEXT NOT NULL, sim_seconds REAL NOT NULL, metrics TEXT NOT NULL, notices TEXT NOT NULL,
    PRIMARY KEY (case_id, seed)
);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Outcome:
    """What a run gave, with the meanings of `Summary`."""

    status: str
    reason: str = ""
    sim_seconds: float = 0.0
    metrics: dict[str, float] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Case:
    """An experiment at one point of the grid, with its finished runs by seed."""

    experiment: str
    parameters: dict[str, Any]
    runs: dict[int, Outcome]

    def values(self, metric: str) -> list[float]:
        """Return a metric for each run that has it and did not fail."""
        runs = (run for run in self.runs.values() if run.status != "failed")
        return [run.metrics[metric] for run in runs if metric in run.metrics]


def _whole(number: float) -> float:
    return int(number) if number.is_integer() else number


class Store:
    """An open results file."""

    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self.path, self._database = path, database

    def add_case(
        self, experiment: str, parameters: dict[str, Any], settings: str, fingerprint: str
    ) -> int:
        """Return a case's id. One that has runs already must still mean the same."""
        # 20 and 20.0 are the same case.
        whole = json.loads(json.dumps(parameters), parse_float=lambda t: _whole(float(t)))
        key = experiment, json.dumps(whole, sort_keys=True, ensure_ascii=False)
        known = self._database.execute(
            "SELECT id, fingerprint FROM cases JOIN runs ON id = case_id "
            "WHERE experiment = ? AND parameters = ? LIMIT 1",
            key,
        ).fetchone()
        if known is None:
            insert = "INSERT OR REPLACE INTO cases VALUES (NULL, ?, ?, ?, ?)"
            return self._database.execute(insert, (*key, settings, fingerprint)).lastrowid or 0
        if known[1] != fingerprint:
            raise ConfigError(
                f"{self.path} has runs of {experiment} from before it, a file it names, or the "
                "software was changed. Choose another --out, so that they do not mix."
            )
        return int(known[0])

    def statuses(self, case: int) -> dict[int, str]:
        """Return the status of a case's finished runs, by seed."""
        query = "SELECT seed, status FROM runs WHERE case_id = ?"
        return dict(self._database.execute(query, (case,)))

    def add_run(self, case: int, seed: int, run: Outcome) -> None:
        texts = json.dumps(run.metrics), json.dumps(run.notices)
        row = case, seed, run.status, run.reason, run.sim_seconds, *texts
        self._database.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        self._database.commit()

    def cases(self) -> dict[int, Case]:
        """Return the cases that have a finished run, by id."""
        cases: dict[int, Case] = {}
        for number, name, parameters, seed, *plain, metrics, notices in self._database.execute(
            "SELECT id, experiment, parameters, seed, status, reason, sim_seconds, metrics, "
            "notices FROM cases JOIN runs ON id = case_id ORDER BY id, seed"
        ):
            case = cases.setdefault(number, Case(name, json.loads(parameters), {}))
            case.runs[seed] = Outcome(*plain, *map(json.loads, (metrics, notices)))
        return cases


@contextmanager
def open_store(path: Path, writing: bool = False) -> Iterator[Store]:
    """Open a results file. For writing, it is made if it is new, and kept from other sweeps."""
    try:
        with ExitStack() as stack:
            if writing:
                path.parent.mkdir(parents=True, exist_ok=True)
                fcntl.flock(stack.enter_context(path.open("ab")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            database = stack.enter_context(closing(sqlite3.connect(existing_file(path), 60)))
            application, version, pages = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version", "page_count")
            )
            if writing and not pages and not path.stat().st_size:
                database.executescript(_SCHEMA)
            elif application != _APPLICATION:
                raise ConfigError(f"{path} does not hold the results of a sweep.")
            elif version != FORMAT:
                raise ConfigError(f"{path} has format {version}; this neuromotor reads {FORMAT}.")
            yield Store(path, database)
    except BlockingIOError:
        raise ConfigError(f"another sweep is writing to {path}.") from None
    except (OSError, sqlite3.Error) as error:
        raise ConfigError(f"cannot use {path} for a sweep's results: {error}.") from None


def read_sweep(path: str | Path) -> list[Case]:
    """Return every case of a results file that has a finished run."""
    with open_store(Path(path)) as store:
        return list(store.cases().values())


def as_label(value: Any) -> str:
    """Write a parameter's value as it would be typed."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _cell(value: Any) -> Any:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    text = as_label(value)
    # A spreadsheet would take these for formulas.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def to_csv(cases: list[Case]) -> str:
    """Return a row for each run. The byte-order mark tells spreadsheets that it is UTF-8."""
    keys = list(dict.fromkeys(key for case in cases for key in case.parameters))
    metrics = sorted({name for c in cases for run in c.runs.values() for name in run.metrics})
    text = io.StringIO()
    writer = csv.writer(text)
    heads = ["experiment", *keys, "seed", "status", "reason", "sim_seconds", *metrics, "notices"]
    writer.writerow(map(_cell, heads))
    for case in cases:
        for seed, run in case.runs.items():
            row = [case.experiment, *(case.parameters.get(key, "") for key in keys), seed]
            row += [run.status, run.reason, run.sim_seconds]
            row += [*(run.metrics.get(name, "") for name in metrics), "; ".join(run.notices)]
            writer.writerow(map(_cell, row))
    return "\ufeff" + text.getvalue()
