"""One process of a run under the ROS host: `python -m neuromotor.experiment.node FOLDER NAME`.

It joins the roster and takes over the signals first, and only then imports anything slow, so
that a run ends tidily even while it is starting.
"""

import json
import logging
import os
import signal
import sys
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

from neuromotor.core.errors import NeuromotorError, explain
from neuromotor.core.stop import SIGNALS, Stop, Stopped
from neuromotor.recording.summary import EXPERIMENT, Status, Summary
from neuromotor.ros import domain
from neuromotor.ros.roster import KILLED, Roster

logger = logging.getLogger("neuromotor")

FOLDER, PLAN = "nodes", "plan.json"
_LEADER = "body"
_FOLLOWED, _ORPHANED = "the run ended", "the launcher ended"
_SIGNAL_NAMES = {number.name for number in SIGNALS}
_POLL_SECONDS = 0.1
_ROS_EXIT_SECONDS = 2.0
_OVERDUE_SECONDS = 1.8
"""After this, a process that has not reacted to the request to stop is ended from within."""


class NodeProcess:
    """Runs some modules, while a thread watches for any reason to end."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name, self._leads = folder, name, name == _LEADER
        self._plan = json.loads((folder / FOLDER / PLAN).read_text(encoding="utf-8"))
        self._roster = Roster(folder / FOLDER)
        self._stop = Stop()
        self._parent = os.getppid()
        self._started = False
        self._concluded = threading.Lock()
        self._summary = Summary.read(folder)

    def main(self) -> int:
        # Signals stay harmless to the very end, when a launcher may still be sending them.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, self._stop.take_signals())
        self._roster.join(self._name)
        threading.Thread(target=self._watch, daemon=True).start()
        resources, ros = ExitStack(), ExitStack()
        try:
            code = self._run(resources, ros)
        except Stopped:
            code = self._conclude("interrupted", self._stop.reason)
        except Exception as error:
            known = isinstance(error, NeuromotorError)
            code = self._conclude("failed", str(error) if known else explain(error))
        try:
            resources.close()
        except NeuromotorError as error:
            logger.error(error)
            Summary.read(self._folder).overrule(str(error))
            code = 1
        # ROS can spin for ever while its peers leave too. All work is saved by now, so an alarm
        # may end the process.
        sys.stdout.flush()
        signal.setitimer(signal.ITIMER_REAL, _ROS_EXIT_SECONDS)
        ros.close()
        return code

    def _run(self, resources: ExitStack, ros: ExitStack) -> int:
        domain.restrict_discovery(self._plan["options"]["discovery"])
        from neuromotor.experiment.conductor import Conductor, rate_of
        from neuromotor.experiment.loading import load
        from neuromotor.experiment.options import Options
        from neuromotor.experiment.pacing import laggards
        from neuromotor.experiment.simulation import Simulation
        from neuromotor.ros.host import Host

        namespace, stop = self._plan["options"]["namespace"], self._stop
        clock = False
        if self._leads:
            resources.enter_context(domain.claim_namespace(namespace))
            clock = resources.enter_context(domain.claim_clock())
        experiment = load(self._folder / FOLDER / EXPERIMENT)
        local, listen = self._plan["groups"][self._name], experiment.command.listen
        simulation = resources.enter_context(Simulation(experiment, local=local))
        simulation.scripted_commands = not listen
        engine, epoch = simulation.engine, self._plan["epoch"]
        host = Host(engine, stop, namespace=namespace, epoch=epoch, listen=listen, clock=clock)
        ros.enter_context(closing(host))
        options = Options.of(self._plan["options"])
        if not self._leads:
            laggards(engine, rate_of(experiment, options))
            self._started = True
            host.await_peers()
            resources.callback(simulation.save, self._folder)
            with stop.breakable():
                while not stop.reason:
                    for stage in engine.stages:
                        stage()
            raise Stopped

        conductor = Conductor(simulation, options, self._summary)
        self._started = True
        host.await_peers()
        if listen:
            logger.info("Ready. Drive the robot on %s.", Path("/", namespace, "cmd_vel"))
        code = self._conclude(*conductor.run(stop))
        conductor.write_report()
        return code

    def _watch(self) -> None:
        while not self._stop.reason:
            time.sleep(_POLL_SECONDS)
            if os.getppid() != self._parent or not Path(f"/proc/{self._plan['launcher']}").exists():
                self._stop.request(_ORPHANED)
            elif self._roster.departed("*" if self._leads else _LEADER):
                self._stop.request(_FOLLOWED)
        if self._started:
            time.sleep(_OVERDUE_SECONDS)
        if not self._concluded.locked():
            os._exit(self._conclude("interrupted", self._stop.reason))

    def _conclude(self, status: Status, reason: str) -> int:
        """Tell the summary and the other processes why this one leaves. Return its exit code."""
        if not self._concluded.acquire(blocking=False):
            if status == "failed":
                logger.error(reason)
            return 1
        own_fault = status == "failed"
        if self._leads:
            if status == "interrupted":
                status, reason = self._why_interrupted(reason)
            self._summary.end(status, reason)
            if self._plan["announce"]:
                logger.info("%s The run is in %s", self._summary.outcome(), self._folder)
        elif self._roster.departed(_LEADER) == {_LEADER: KILLED}:
            Summary.read(self._folder).end("failed", f"node {_LEADER} died")
        self._roster.leave(reason or _FOLLOWED)
        return int(own_fault)

    def _why_interrupted(self, reason: str) -> tuple[Status, str]:
        """Count the run as failed if another process left for a reason of its own."""
        if not self._stop.signals:
            # Ctrl-C reaches all processes, but not at the same moment.
            time.sleep(_POLL_SECONDS)
        innocent = {_FOLLOWED, _ORPHANED, *self._stop.signals}
        for name, why in self._roster.departed().items():
            if why not in innocent:
                how = f"died ({why})" if why in _SIGNAL_NAMES else f"stopped: {why}"
                return "failed", f"node {name} {KILLED if why == KILLED else how}"
        if reason == _FOLLOWED:
            reason = min(self._stop.signals, default=_ORPHANED)
        return "interrupted", reason


if __name__ == "__main__":
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    code = NodeProcess(Path(sys.argv[1]), sys.argv[2]).main()
    # All is closed. Unloading the libraries in every process at once would take seconds.
    sys.stdout.flush()
    os._exit(code)
