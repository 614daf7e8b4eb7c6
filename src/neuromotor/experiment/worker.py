"""A sweep's worker process. It reads jobs and writes outcomes, as a line of JSON each."""

import json
import logging
import math
import os
import pkgutil
import queue
import sys
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

from neuromotor.core import files
from neuromotor.core.document import Document
from neuromotor.core.errors import NeuromotorError, explain
from neuromotor.core.stop import Stop
from neuromotor.experiment.assembly import Experiment
from neuromotor.experiment.conductor import Conductor
from neuromotor.experiment.options import Options
from neuromotor.experiment.simulation import Simulation
from neuromotor.recording.results import Outcome
from neuromotor.recording.summary import Summary


class _Unsaved(Summary):
    def save(self) -> None:
        pass


def _run(experiment: Experiment, trial: str | None) -> Outcome:
    with Simulation(experiment) as simulation:
        if trial:
            metrics = pkgutil.resolve_name(trial)(simulation)
            seconds = round(simulation.engine.tick * experiment.settings.tick, 6)
            return Outcome("completed", "", seconds, _finite(metrics))
        summary = _Unsaved(Path(), experiment.name)
        status, reason = Conductor(simulation, Options(record=False), summary, keep=False).run(
            Stop()
        )
    return Outcome(status, reason, summary.sim_seconds, _finite(summary.metrics), summary.notices)


def _finite(metrics: dict[str, float]) -> dict[str, float]:
    return {name: float(value) for name, value in metrics.items() if math.isfinite(value)}


def perform(job: dict[str, Any]) -> Outcome | None:
    """Do one run. Return None if a file that it needs has changed since the sweep began."""
    if any(files.digest(Path(path)) != digest for path, digest in job["sources"].items()):
        return None
    try:
        document = Document(Path(job["name"] + ".yaml"), {**job["values"], "seed": job["seed"]})
        return _run(Experiment(document), job["trial"])
    except NeuromotorError as error:
        return Outcome("failed", str(error))
    except Exception as error:
        return Outcome("failed", explain(error))


def _listen(source: TextIO, jobs: queue.SimpleQueue[str]) -> None:
    for line in source:
        jobs.put(line)
    # The sweep is over, or was killed.
    os._exit(0)


def main() -> None:
    # What modules print or read must not get between the sweep and its worker.
    source, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    logging.getLogger("neuromotor").addHandler(logging.NullHandler())
    jobs: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(source, jobs), daemon=True).start()
    while True:
        outcome = perform(json.loads(jobs.get()))
        sys.stdout.flush()
        print(json.dumps(outcome and asdict(outcome)), file=answers, flush=True)


if __name__ == "__main__":
    main()
