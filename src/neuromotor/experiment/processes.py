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
from neuromotor.messages.topics import BODY
from neuromotor.recording.summary import EXPERIMENT, Summary
from neuromotor.ros import domain
from neuromotor.ros.roster import Roster

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_EXIT_SECONDS = 2.2
"""How long the nodes get to leave by themselves, once the run is over."""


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
    groups: dict[str, list[str]] = {BODY: []}
    for name in engine.order:
        single = options.processes == "single"
        groups.setdefault(BODY if single else experiment.process_of(name), []).append(name)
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
    if listens(experiment, options) and any(event.commands for event in experiment.settings.script):
        logger.warning(
            "The robot obeys topics, so the script's commands are left out. "
            "To follow the script, set command.listen to false."
        )
    python = [sys.executable, "-I", "-S", shield.__file__]
    start = [*python, "-P", "-m", node.__name__, str(summary.folder)]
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
            with (again := Stop()).on_signals():
                _end(children, signal.Signals[stop.reason or "SIGINT"], prepared, again)
        summary = Summary.read(folder)
        # A node that died before it joined the roster is known only here.
        for name, code in deaths.items():
            if not stop.reason and (summary.status == "interrupted" or not summary.ended):
                how = signal.Signals(-code).name if code < 0 else f"exit code {code}"
                summary.overrule(f"node {name} died ({how})")
        summary.end("interrupted", stop.reason or "a node left")
    return summary


def _end(
    children: dict[str, subprocess.Popen[bytes]], number: int, prepared: Prepared, again: Stop
) -> None:
    for child in children.values():
        child.send_signal(number)
    deadline = time.monotonic() + _EXIT_SECONDS
    for child in children.values():
        with suppress(subprocess.TimeoutExpired):
            child.wait(max(deadline - time.monotonic(), 0))
    # One that has left the run may still be saving its module's work, or drawing the report.
    leaving = Roster(prepared.summary.folder / node.FOLDER).departed()
    for name, child in sorted(children.items(), key=lambda item: item[0] in leaving):
        while name in leaving and child.poll() is None and not again.reason:
            time.sleep(_POLL_SECONDS)
        child.kill()
        child.wait()
