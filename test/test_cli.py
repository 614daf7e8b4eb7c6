import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from neuromotor import Summary, read_run

from support import MODULES, NEUROMOTOR, ROOT, cli, wait_for


def test_run_prints_the_path_of_its_report():
    done = cli("run", "hector_walk", "--duration", 5, "--cmd-vel", -0.05, 0, 0)
    report = Path(done.stdout.splitlines()[-1].removeprefix("Report: "))
    assert done.returncode == 0
    assert report.is_file()
    assert Summary.read(report.parent).metrics["forward"] < -0.15


def test_list_names_what_is_bundled():
    assert {"hector_walk", "hector", "flat", "walknet"} <= set(cli("list").stdout.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "hector_wlak"], "Did you mean 'hector_walk'"),
        (["run", "hector_walk", "--set", "seed"], "KEY=VALUE"),
        (["run", "hector_walk", "--host", "ross"], "--host: 'ross' is not allowed"),
        (["run", "hector_walk", "--cmd-vel", "nan", 0, 0], "finite"),
        (["run", "hector_walk", "--namespace", "a"], "Add --host ros"),
        (["reproduce", "walk"], "Did you mean 'walknet'"),
        (["report", "."], "summary.json does not exist"),
    ],
)
def test_a_mistake_gives_one_line_and_leaves_nothing(arguments, message):
    done = cli(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr
    assert not list(Path().iterdir())


def test_export_keeps_a_file_with_other_content():
    Path("a.urdf").write_text("mine")
    arguments = ["export", "hector", "--format", "urdf", "--out", "a.urdf"]
    assert (cli(*arguments).returncode, Path("a.urdf").read_text()) == (2, "mine")
    assert cli(*arguments, "--force").returncode == 0
    assert "<robot" in Path("a.urdf").read_text()


@pytest.mark.gazebo
def test_gazebo_accepts_the_exported_sdf_and_the_bundled_worlds():
    assert cli("export", "hector", "--format", "sdf", "--out", "a.sdf").returncode == 0
    for path in ("a.sdf", *ROOT.glob("worlds/*.sdf")):
        done = subprocess.run(
            [Path(sys.base_prefix, "bin/gz"), "sdf", "--check", path],
            capture_output=True,
            text=True,
            env={**os.environ, "PATH": f"{sys.base_prefix}/bin:{os.environ['PATH']}"},
        )
        assert (done.stdout.strip(), done.stderr) == ("Valid.", "")


def start(*arguments):
    command = [*NEUROMOTOR, "run", "hector_walk", "--out", "out", "--duration", "0", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def has_run():
    path = Path("out/summary.json")
    return path.exists() and path.stat().st_size and Summary.read("out").sim_seconds > 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_run_with_its_bag_and_a_true_summary(sim, number):
    with start("--sim", sim) as process:
        wait_for(has_run)
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=20)[0]
    summary = Summary.read("out")
    assert (process.returncode, summary.status, summary.reason) == (130, "interrupted", number.name)
    assert read_run("out", ["body.foot_load"]).time[-1] == summary.sim_seconds


def test_ctrl_c_ends_a_run_whose_module_hangs():
    hanging = f"modules.mine={{type: '{MODULES}:Faulty', how: hang, at_step: 100}}"
    with start("--set", hanging, "--rate", "1") as process:
        wait_for(has_run)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        process.send_signal(signal.SIGINT)
        assert "Interrupted after 0.99 s" in process.communicate(timeout=20)[0]


def test_a_killed_run_leaves_a_readable_bag_and_does_not_claim_success():
    with start("--rate", "1") as process:
        wait_for(has_run)
        process.kill()
    assert Summary.read("out").status == "failed"
    assert read_run("out").time[-1] >= Summary.read("out").sim_seconds > 0


def test_a_terminal_shows_a_progress_bar():
    ours, theirs = pty.openpty()
    command = [*NEUROMOTOR, "run", "hector_walk", "--no-record", "--duration", "1"]
    subprocess.run(command, stderr=theirs, env={**os.environ, "TERM": "xterm"}, check=True)
    assert "━" in os.read(ours, 1 << 16).decode(errors="ignore")


@pytest.mark.display
def test_view_opens_a_window_and_keeps_to_real_time():
    arguments = ["run", "hector_walk", "--view", "--duration", "1", "--out", "out", "--no-record"]
    subprocess.run(["xvfb-run", "-a", *NEUROMOTOR, *arguments], check=True, timeout=60)
    assert Summary.read("out").wall_seconds > 0.95


def test_view_without_a_display_says_so(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert "--view" in cli("run", "hector_walk", "--view").stderr
    assert not Path("runs").exists()
