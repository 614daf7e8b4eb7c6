"""A brain in a server, through the real command and sockets."""

import json
import os
import re
import signal
import socket
import stat
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from neuromotor import RunError, Simulation, load, read_run, run
from neuromotor.control.spiking import protocol

from support import NEUROMOTOR, ROOT, simulate, wait_for

SCRIPT = ROOT / "config/brains/braitenberg.py"


@contextmanager
def serving(*options, script=SCRIPT):
    command = [*NEUROMOTOR, "brain-server", script, *options]
    with (
        Path("server.log").open("w") as log,
        subprocess.Popen(command, stderr=log, stdout=log, process_group=0) as server,
    ):
        try:
            wait_for(lambda: "Serving" in Path("server.log").read_text())
            yield server
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGCONT)
                server.terminate()
    assert "Traceback" not in Path("server.log").read_text()


def remote(**address):
    changes = {f"brain.{key}": value for key, value in {"script": None, **address}.items()}
    return load("braitenberg", duration=3, seed=4, set=changes)


def test_a_served_brain_gives_the_same_spikes_on_a_socket_and_on_a_port():
    expected = simulate("braitenberg", 3.01, seed=4).rows.tobytes()
    with serving("--socket", "b.sock"):
        assert stat.S_IMODE(Path("b.sock").stat().st_mode) & 0o077 == 0
        assert read_run(run(remote(socket="b.sock")).folder).rows.tobytes() == expected
    assert not Path("b.sock").exists()
    with socket.create_server((protocol.LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    with serving("--port", str(port)), Simulation(remote(port=port)) as simulation:
        simulation.advance(1)
        simulation.reset()
        assert simulation.advance(3.01).rows.tobytes() == expected


def test_a_brain_that_is_too_slow_is_reported_before_the_robot_moves():
    experiment = load("braitenberg", duration=1)
    assert "brain takes" not in str(run(experiment, rate=5, record=False).notices)
    hurried = run(experiment, rate=5000)
    assert re.match(r"brain takes \S+ ms for a step, and has 0.004 ms", hurried.notices[0])
    assert "of the ticks were too slow" in hurried.notices[1]
    assert read_run(hurried.folder).rows.tobytes() == simulate(experiment, 1.01).rows.tobytes()


@pytest.mark.parametrize(
    ("number", "cause"),
    [
        (signal.SIGKILL, "closed the connection|reset by peer|Broken pipe"),
        (signal.SIGSTOP, r"no answer in 0\.5 s"),
    ],
)
def test_a_server_that_dies_or_stalls_fails_the_run_with_the_cause(number, cause):
    with serving("--socket", "b.sock") as server:
        summary = run(
            remote(socket="b.sock", timeout=0.5), progress=lambda *_: os.killpg(server.pid, number)
        )
    assert summary.status == "failed"
    assert summary.sim_seconds < 1
    assert re.search(f"the brain server at b.sock: .*({cause})", summary.reason)


def test_a_missing_server_and_an_error_in_its_script_are_named():
    with pytest.raises(RunError, match=r"at b\.sock: No such file.*neuromotor brain-server"):
        Simulation(remote(socket="b.sock"))
    Path("bad.py").write_text("\n1 / 0")
    with (
        serving("--socket", "b.sock", script="bad.py"),
        pytest.raises(RunError, match=r"bad\.py:2: ZeroDivisionError"),
    ):
        Simulation(remote(socket="b.sock"))


def test_the_server_takes_no_script_and_no_frame_out_of_place():
    def answer(*frames):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect("b.sock")
            for kind, content in frames:
                protocol.send(connection, kind, content)
                reply = protocol.receive(connection)
        assert reply[0] == protocol.ERROR
        return reply[1].decode()

    def load_frame(**more):
        return protocol.LOAD, json.dumps({"dt": 0.01, "seed": 0, **more}).encode()

    with serving("--socket", "b.sock"):
        assert "script: unknown key" in answer(load_frame(script="other.py"))
        assert "must be a load" in answer((protocol.STEP, b""))
        assert "no frame of the brain protocol" in answer((b"G", b""))
        assert "out of order" in answer(load_frame(), (protocol.STEP, protocol.CYCLE.pack(1)))
        assert "hold 0 inputs" in answer(load_frame(), (protocol.STEP, bytes(16)))
