"""Takes a simulation from its first tick to its end, in whichever process holds the body."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

import numpy as np

from neuromotor.bodies import viewer
from neuromotor.bodies.legged import LeggedBody
from neuromotor.core.errors import ConfigError, NeuromotorError
from neuromotor.core.files import replace_text
from neuromotor.core.stop import Stop, Stopped
from neuromotor.core.trace import BLOCK_WORDS, Trace
from neuromotor.experiment import keeping
from neuromotor.experiment.assembly import Experiment
from neuromotor.experiment.endings import Endings
from neuromotor.experiment.options import Options
from neuromotor.experiment.pacing import Pacer, laggards
from neuromotor.experiment.simulation import Simulation
from neuromotor.messages.topics import BODY
from neuromotor.recording.bag import Bag
from neuromotor.recording.commands import CommandLog
from neuromotor.recording.layout import Layout
from neuromotor.recording.recorder import Recorder
from neuromotor.recording.summary import BAG, EXPERIMENT, Status, Summary, new_run

logger = logging.getLogger(__name__)

Progress = Callable[[float, float], None]
"""Called with the simulated seconds done, and those planned (0 for no end)."""

_MAX_BLOCK = 500
_OFTEN_LATE = 0.25
_BLOCK_SECONDS, _VIEWED_BLOCK_SECONDS = 0.1, 1 / 60
"""Wall-clock time between two looks at signals, falls and the window."""


def listens(experiment: Experiment, options: Options) -> bool:
    """Tell whether a run obeys the `cmd_vel` topic."""
    return options.host == "ros" and experiment.command.listen


def rate_of(experiment: Experiment, options: Options) -> float:
    """Return a run's real-time factor, which is 0 for as fast as possible."""
    if options.rate is not None:
        return options.rate
    meets_others = options.host == "ros" and bool(experiment.outside_topics())
    return float(options.view or listens(experiment, options) or meets_others)


def open_run(experiment: Experiment, options: Options) -> Summary:
    """Make the run's folder, with the experiment file that repeats it."""
    if options.view:
        if not experiment.robot.legs:
            raise ConfigError("sim planar has no window. Run without --view, and open the report.")
        viewer.require_display()
    listening = listens(experiment, options)
    text = experiment.to_repeat(listening, experiment.duration(listening))
    summary = new_run(experiment.name, options.out)
    replace_text(summary.folder / EXPERIMENT, text)
    return summary


class Conductor:
    """Runs blocks of ticks, and between them records, shows and decides whether to go on.

    Args:
        keep: Whether to save what has been learned.
    """

    def __init__(
        self, simulation: Simulation, options: Options, summary: Summary, keep: bool = True
    ) -> None:
        self._keep = keep and bool(keeping.learners(simulation.engine.graph))
        self._began = simulation.engine.tick * simulation.experiment.settings.tick
        self._simulation, self._options, self._summary = simulation, options, summary
        experiment, engine = simulation.experiment, simulation.engine
        self._listening = listens(experiment, options)
        self._duration = experiment.duration(self._listening)
        self._endings = Endings(experiment.settings.measure, experiment.goal)
        self._arrived = self._overshot = False
        tick = experiment.settings.tick
        layout = Layout.of(engine, experiment.world, experiment.plots)
        files: list[Bag | CommandLog] = [CommandLog(summary.folder)] if self._listening else []
        if options.record:
            folder = summary.folder / BAG
            files.append(Bag(folder, layout, experiment.robot, tick, options.namespace))
        self._recorder = Recorder(summary, layout, tick, files)
        rate = self._rate = rate_of(experiment, options)
        self._pacer = Pacer(tick / rate) if rate else None
        if options.host != "ros" and (unheard := experiment.outside_topics()):
            summary.notices.append(f"only --host ros reaches the topics {', '.join(unheard)}")
            logger.warning("%s.", summary.notices[-1])
        if self._pacer:
            engine.stages.insert(0, self._pacer)

    def run(self, stop: Stop, progress: Progress | None = None) -> tuple[Status, str]:
        """Run to the end, close the recording and the modules, and return status and reason."""
        try:
            # From the last to the first, and each even if another fails.
            with ExitStack() as end:
                end.callback(self._simulation.close)
                end.callback(self._wrap_up)
                end.callback(self._recorder.close)
                end.callback(self._save)
                self._summary.notices += laggards(self._simulation.engine, self._rate)
                return self._run_with_window(stop, progress)
        except Stopped:
            return "interrupted", stop.reason
        except NeuromotorError as error:
            return "failed", str(error)

    def _run_with_window(self, stop: Stop, progress: Progress | None) -> tuple[Status, str]:
        def report_progress(trace: Trace) -> None:
            if progress:
                progress(trace.time[-1], self._duration)

        if not self._options.view:
            return self._loop(stop, _BLOCK_SECONDS, [report_progress])
        body = self._simulation.engine.graph.modules[BODY]
        assert isinstance(body, LeggedBody)
        with viewer.window(body.scene, lambda: stop.request("the window was closed")) as show:
            return self._loop(stop, _VIEWED_BLOCK_SECONDS, [report_progress, lambda _: show()])

    def _loop(
        self, stop: Stop, block_seconds: float, watchers: list[Callable[[Trace], None]]
    ) -> tuple[Status, str]:
        simulation, engine = self._simulation, self._simulation.engine
        end = simulation.experiment.tick_at(self._duration) + 1 if self._duration else math.inf
        width = len(engine.outputs)
        rows = np.zeros((min(_MAX_BLOCK, 1 + BLOCK_WORDS // width), width))
        count = 1
        while engine.tick < end:
            first, began, ending = engine.tick, time.perf_counter(), None
            try:
                with stop.breakable():
                    simulation.fill(rows[: int(min(count, end - first))])
            finally:
                if engine.tick > first:
                    trace, ending = self._endings.cut(simulation.trace(first, rows))
                    self._recorder.add(trace)
            if ending:
                # The simulation itself has gone on to the end of the block.
                self._arrived, self._overshot = ending[0] == "completed", True
                return ending
            for watcher in watchers:
                watcher(trace)
            fitting = count * block_seconds / (time.perf_counter() - began)
            count = max(1, min(int(fitting), 4 * count, len(rows)))
        return "completed", ""

    def _save(self) -> None:
        if self._keep:
            self._simulation.save(self._summary.folder, checkpoint=not self._overshot)

    def _wrap_up(self) -> None:
        summary = self._summary
        if self._simulation.experiment.settings.measure.goal:
            summary.metrics["success"] = float(self._arrived)
        if last := self._recorder.last:
            for label, name, at in self._simulation.experiment.measured:
                summary.metrics[label] = float(last[name].flat[at])
        if self._pacer:
            late = summary.metrics["late_ticks"] = self._pacer.late_share
            if late > _OFTEN_LATE:
                summary.notices.append(f"{late:.0%} of the ticks were too slow for the run's rate")
                logger.warning("%s.", summary.notices[-1])
        for name, module in self._simulation.engine.graph.modules.items():
            summary.notices += [f"{name}: {text}" for text in module.notices]
        if not self._duration and summary.sim_seconds:
            text = self._simulation.experiment.to_repeat(
                self._listening, round(self._began + summary.sim_seconds, 6)
            )
            # On a full disk, the earlier file stays, and the summary has the length.
            with suppress(OSError):
                replace_text(summary.folder / EXPERIMENT, text)

    def write_report(self) -> None:
        if self._options.record:
            from neuromotor.recording.report import write_report

            write_report(self._summary, self._recorder.digest)
