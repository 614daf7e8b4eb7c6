"""A brain in a server and its world stay in step, however either of them is held up."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from neuromotor.core.errors import RunError
from neuromotor.experiment.loading import load
from neuromotor.experiment.simulation import Simulation
from neuromotor.studies import Check

_EXPERIMENT, _CYCLE = "braitenberg", 0.02
_APART: dict[str, Any] = {"stderr": subprocess.DEVNULL, "process_group": 0}
_MEAN_PAUSE = 0.002
"""In wall-clock seconds. A cycle's work takes a twentieth of that."""


@contextmanager
def _faltering_server(script: Path, random: np.random.Generator) -> Iterator[Path]:
    """Yield the socket of a server that is frozen about half of the time."""
    done = threading.Event()

    def falter() -> None:
        while not done.wait(random.exponential(_MEAN_PAUSE)):
            os.killpg(server.pid, signal.SIGSTOP)
            time.sleep(random.exponential(_MEAN_PAUSE))
            os.killpg(server.pid, signal.SIGCONT)

    with tempfile.TemporaryDirectory() as folder:
        socket, thread = Path(folder, "brain"), threading.Thread(target=falter)
        command = [sys.executable, "-m", "neuromotor", "brain-server", script, "--socket", socket]
        with subprocess.Popen(list(map(str, command)), **_APART) as server:
            thread.start()
            try:
                while not socket.exists():
                    if server.poll() is not None:
                        raise RunError("the brain server did not start.")
                    time.sleep(0.05)
                yield socket
            finally:
                done.set()
                thread.join()
                server.terminate()


def checks(cycles: int, seed: int) -> Iterator[Check]:
    world, brain = np.random.default_rng(seed).spawn(2)
    with Simulation(load(_EXPERIMENT, seed=seed)) as simulation:
        expected = simulation.advance(cycles * _CYCLE).rows
        script = simulation.engine.graph.modules["brain"].params.script
    rows, prompt = [], 0
    with _faltering_server(script, brain) as socket:
        changes = {"brain.script": None, "brain.socket": socket}
        with Simulation(load(_EXPERIMENT, seed=seed, set=changes)) as simulation:
            for _ in range(cycles):
                time.sleep(world.exponential(_MEAN_PAUSE))
                rows.append((trace := simulation.advance(_CYCLE)).rows)
                heard = simulation.engine.graph.modules["brain"].inputs.eyes
                prompt += np.array_equal(heard, trace["eyes.brain_eyes"][0])
    same = np.concatenate(rows).tobytes() == expected.tobytes()
    yield Check(
        f"{cycles} cycles with random pauses", "in step", "same log" if same else "no", same
    )
    obtained = f"{prompt} of {cycles}"
    yield Check("a transfer takes at most a cycle", "yes", obtained, prompt == cycles)
