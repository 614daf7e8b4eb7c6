"""Local worker processes. Unlike in the standard pools, one that dies costs only its own run."""

import json
import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

from neuromotor.core.errors import RunError
from neuromotor.core.stop import Stop
from neuromotor.recording.results import Outcome

Job = dict[str, Any]
_POLL_SECONDS = 0.1
# Many small arrays gain nothing from threads, and each core has a worker already.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class _Worker:
    def __init__(self) -> None:
        # In a session of its own it gets no Ctrl-C, which would end its run with a false result.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "neuromotor.experiment.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )
        assert self.process.stdin
        assert self.process.stdout
        self._jobs, self.answers = self.process.stdin, self.process.stdout

    def give(self, job: Job, again: bool = False) -> None:
        self.job, self.again, self.began = job, again, time.monotonic()
        with suppress(BrokenPipeError):
            self._jobs.write(json.dumps(job).encode() + b"\n")
            self._jobs.flush()

    def end(self) -> str:
        """End the process if it still runs, and say how it ended."""
        self.process.kill()
        self.answers.close()
        with suppress(BrokenPipeError):
            self._jobs.close()
        code = self.process.wait()
        return signal.Signals(-code).name if code < 0 else f"exit code {code}"


def perform(
    jobs: Iterator[Job], count: int, timeout: float, stop: Stop
) -> Generator[tuple[Job, Outcome], None, None]:
    """Yield each job with its outcome as it finishes, until all have or `stop` is requested.

    A job whose worker dies gets a second try, since the cause may lie outside the run.
    """
    busy = selectors.DefaultSelector()

    def assign(worker: _Worker | None, job: Job | None, again: bool = False) -> None:
        if job:
            worker = worker or _Worker()
            busy.register(worker.answers, selectors.EVENT_READ, worker)
            worker.give(job, again)
        elif worker:
            worker.end()

    try:
        for _ in range(count):
            assign(None, next(jobs, None))
        while busy.get_map() and not stop.reason:
            ready = {key.data for key, _ in busy.select(_POLL_SECONDS)}
            for worker in [key.data for key in busy.get_map().values()]:
                if stop.reason or not (
                    worker in ready or time.monotonic() - worker.began > timeout
                ):
                    continue
                job, line = worker.job, worker.answers.readline() if worker in ready else b""
                if line == b"null\n":
                    raise RunError(
                        f"a file that {job['name']} names was changed during the sweep. "
                        "Restore it and resume, or start again with another --out."
                    )
                busy.unregister(worker.answers)
                if line.endswith(b"\n"):
                    assign(worker, next(jobs, None))
                    yield job, Outcome(**json.loads(line))
                    continue
                cause = f"its process died twice ({worker.end()})"
                if worker in ready and not worker.again:
                    assign(None, job, again=True)
                    continue
                assign(None, next(jobs, None))
                yield job, Outcome("failed", cause if worker in ready else f"over {timeout:g} s")
    finally:
        for key in busy.get_map().values():
            key.data.end()
        busy.close()
