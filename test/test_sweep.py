import csv
import os
import shutil
import signal
import sqlite3
import subprocess
from pathlib import Path

import pytest
from scipy import stats

from neuromotor import ConfigError, RunError, load, read_sweep, run, sweep
from neuromotor.recording.comparison import estimate
from neuromotor.recording.results import Case, Outcome

from support import MODULES, NEUROMOTOR, alive, cli, wait_for

SHORT = {"duration": 2}
SPEEDS = {"command.cmd_vel": [[0.05, 0, 0], [0.1, 0, 0]]}


def faulty(**params):
    return {**SHORT, "modules.mine": {"type": f"{MODULES}:Faulty", **params}}


def test_records_are_those_of_single_runs_with_any_number_of_workers():
    one, two = (
        sweep("hector_walk", grid=SPEEDS, seeds=[3, 7], set=SHORT, workers=n) for n in (1, 2)
    )
    assert one == two
    alone = run(load("hector_walk", seed=7, cmd_vel=(0.1, 0, 0), duration=2), record=False)
    assert one[1].runs[7].metrics == alone.metrics != one[1].runs[3].metrics


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_it_resumes_after_a_kill_and_leaves_no_worker(number):
    arguments = ["sweep", "hector_walk", "--seeds", "10-33", "--duration", "20", "--out", "a.db"]
    with subprocess.Popen([*NEUROMOTOR, *arguments], process_group=0) as process:
        wait_for(
            lambda: Path("a.db").exists() and Path("a.db").stat().st_size and read_sweep("a.db")
        )
        workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        with pytest.raises(ConfigError, match="another sweep"):
            sweep("hector_walk", out="a.db")
        os.killpg(process.pid, number)
    wait_for(lambda: workers and not any(map(alive, workers)), 5)
    (before,) = read_sweep("a.db")
    calls = []
    (after,) = sweep(
        "hector_walk",
        seeds=range(10, 34),
        set={"duration": 20},
        out="a.db",
        progress=lambda *c: calls.append(c),
    )
    assert calls == [(done, 24) for done in range(len(before.runs), 25)]
    assert 0 < len(before.runs) < 24
    assert before.runs.items() <= after.runs.items()
    assert {run.status for run in after.runs.values()} == {"completed"}


def test_runs_that_raise_crash_or_hang_are_recorded_beside_the_others():
    grid = {"modules.mine.how": ["raise", "exit", "hang", "never"]}
    cases = sweep("hector_walk", grid=grid, seeds=1, set=faulty(), timeout=8, out="a.db")
    runs = [case.runs[0] for case in cases]
    assert [run.status for run in runs] == ["failed"] * 3 + ["completed"]
    for outcome, text in zip(runs, ("out of ideas", "exit code 3", "over 8 s"), strict=False):
        assert text in outcome.reason
    assert read_sweep("a.db") == cases


def test_results_from_a_changed_file_are_never_mixed_in():
    shutil.copy(MODULES, "mine.py")
    changes = {**SHORT, "modules.mine": {"type": "mine.py:Idle"}}

    def edit(done, total):
        Path("mine.py").write_text(MODULES.read_text() + "#" * done)

    with pytest.raises(RunError, match="changed during the sweep"):
        sweep("hector_walk", set=changes, out="a.db", workers=1, progress=edit)
    with pytest.raises(ConfigError, match="was changed"):
        sweep("hector_walk", set=changes, out="a.db")
    edit(0, 0)
    assert len(sweep("hector_walk", set=changes, seeds=4, out="a.db")[0].runs) == 4


def test_the_command_writes_a_table_and_a_page_in_which_text_stays_text():
    grid = ["--grid", "description='=1+1','<script>é'", "--grid", "walknet.ramp_time=[0.5,1]"]
    done = cli("sweep", "hector_walk", *grid, "--seeds", 2, "--duration", 1, "--out", "a.sqlite")
    assert done.returncode == 0, done.stderr
    with Path("a.sqlite.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["description"] for row in rows] == ["'=1+1"] * 4 + ["<script>é"] * 4
    assert float(rows[0]["forward"]) == read_sweep("a.sqlite")[0].runs[0].metrics["forward"]
    page = Path(done.stdout.splitlines()[-1].removeprefix("Report: ")).read_text()
    assert "<svg" in page
    assert "<script" not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": {"walknet.ramp_time": [1, -1]}}, "ramp_time: -1 is not allowed"),
        ({"grid": {"walknet.ramp_time": [1, 1]}}, "each of them once"),
        ({"grid": {"seed": [1]}}, "--seeds"),
        ({"seeds": 10**12}, "over the limit"),
        ({"set": {"duration": 0}}, "never end"),
    ],
)
def test_a_mistake_is_reported_before_the_first_run(options, message):
    with pytest.raises(ConfigError, match=message):
        sweep("hector_walk", out="a.db", **options)
    assert not Path("a.db").exists()


def test_other_files_are_left_alone():
    sqlite3.connect("mine.db").execute("CREATE TABLE mine (a)").connection.close()
    Path("notes.txt").write_text("mine " * 100)
    for path in map(Path, ("mine.db", "notes.txt")):
        before = path.read_bytes()
        with pytest.raises(ConfigError, match="sweep"):
            sweep("hector_walk", out=path)
        assert path.read_bytes() == before


def test_the_intervals_match_scipys():
    values = [1.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0]
    runs = {n: Outcome("completed", metrics={"success": v, "x": v}) for n, v in enumerate(values)}
    case = Case("a", {}, runs | {9: Outcome("failed", metrics={"x": 50})})
    assert estimate(case, "success")[1:] == pytest.approx(
        stats.binomtest(5, 7).proportion_ci(method="wilson")
    )
    assert estimate(case, "x")[1:] == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
