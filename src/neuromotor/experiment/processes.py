"""Turns an experiment into node processes. `run --host ros` and the launch files start these."""

import json
import logging
import os
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass

from neuromotor.bodies.body import Body
from neuromotor.core.engine import Engine
from neuromotor.core.errors import ConfigError
from neuromotor.core.stop import Stop
from neuromotor.experiment import node, shield
from neuromotor.experiment.assembly import Experiment
from neuromotor.experiment.conductor import Progress, listens, open_run
from neuromotor.experiment.options import Options
from neuromotor.messages.topics import ALWAYS_PRESENT, BODY
from neuromotor.recording.summary import EXPERIMENT, Summary
from neuromotor.ros import domain

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_EXIT_SECONDS = 2.2
"""How long the nodes get to leave by themselves, once the run is over."""
_REPORT_SECONDS = 60.0


@dataclass(frozen=True)
class Prepared:
    """A run whose folder exists, with the command line of each process by name."""

    summary: Summary
    commands: dict[str, list[str]]
    duration: float


def prepare(experiment: Experiment, options: Options, launcher: int | None = None) -> Prepared:
    """Check all that can be checked, compile once for all nodes, and make the run's folder.

    Args:
        launcher: The id of the process that will start the nodes, which end when it does.
    """
    domain.require_ros()
    domain.claim_namespace(options.namespace).close()
    engine = Engine(experiment.graph())
    body = engine.graph.modules[BODY]
    assert isinstance(body, Body)
    body.preflight()
    apart = [n for n in engine.order if options.processes == "separate" and n not in ALWAYS_PRESENT]
    groups = {BODY: [name for name in engine.order if name not in apart], **{n: [n] for n in apart}}
    if options.discovery == "localhost" and len(groups) > domain.MAX_LOCALHOST_PROCESSES:
        raise ConfigError(
            f"{len(groups)} processes are more than the {domain.MAX_LOCALHOST_PROCESSES} that find "
            "each other on localhost. Use --processes single."
        )

    summary = open_run(experiment, options)
    folder = summary.folder / node.FOLDER
    folder.mkdir()
    (folder / EXPERIMENT).write_text(experiment.to_yaml(), encoding="utf-8")
    plan = {
        "groups": groups,
        "options": options.model_dump(mode="json"),
        "epoch": uuid.uuid4().hex[:15],
        "launcher": launcher or os.getpid(),
        "announce": launcher is not None,
    }
    (folder / node.PLAN).write_text(json.dumps(plan), encoding="utf-8")
    reach = {"localhost": "only this machine", "subnet": "every machine on the subnet"}
    logger.info(
        "Starting %d nodes in ROS domain %s. Discovery is %s: %s can see and drive the robot.",
        *(len(engine.order), domain.domain_id(), options.discovery, reach[options.discovery]),
    )
    start = [
        sys.executable,
        "-I",
        "-S",
        shield.__file__,
        "-P",
        "-m",
        node.__name__,
        str(summary.folder),
    ]
    duration = experiment.duration(listens(experiment, options))
    return Prepared(summary, {name: [*start, name] for name in groups}, duration)


def supervise(prepared: Prepared, progress: Progress | None = None) -> Summary:
    """Start the processes, pass signals on, and return when none is left."""
    stop, children, folder = Stop(), {}, prepared.summary.folder
    with stop.on_signals():
        try:
            for name, command in prepared.commands.items():
                children[name] = subprocess.Popen(command, stdin=subprocess.DEVNULL)
            while not stop.reason and all(child.poll() is None for child in children.values()):
                time.sleep(_POLL_SECONDS)
                if progress:
                    progress(Summary.read(folder).sim_seconds, prepared.duration)
        finally:
            deaths = {name: code for name, child in children.items() if (code := child.poll())}
            _end(children, signal.Signals[stop.reason or "SIGINT"], prepared)
        summary = Summary.read(folder)
        # A node that died before it joined the roster is known only here.
        for name, code in deaths.items():
            if not stop.reason and (summary.status == "interrupted" or not summary.ended):
                how = signal.Signals(-code).name if code < 0 else f"exit code {code}"
                summary.status, summary.reason = "failed", f"node {name} died ({how})"
                summary.save()
        summary.end("interrupted", stop.reason or "a node left")
    return summary


def _end(children: dict[str, subprocess.Popen[bytes]], number: int, prepared: Prepared) -> None:
    for child in children.values():
        child.send_signal(number)
    deadline = time.monotonic() + _EXIT_SECONDS
    for name, child in children.items():
        with suppress(subprocess.TimeoutExpired):
            child.wait(max(deadline - time.monotonic(), 0))
        if name != BODY:
            child.kill()
    if BODY in children and Summary.read(prepared.summary.folder).ended:
        # It is only drawing the report.
        with suppress(subprocess.TimeoutExpired):
            children[BODY].wait(_REPORT_SECONDS)
    for child in children.values():
        child.kill()
        child.wait()
