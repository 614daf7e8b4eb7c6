"""Runs an experiment into a folder, on either host."""

from pathlib import Path
from typing import Any

from neuromotor.core.errors import ConfigError
from neuromotor.core.stop import Stop
from neuromotor.experiment.assembly import Experiment
from neuromotor.experiment.conductor import Conductor, Progress, open_run
from neuromotor.experiment.loading import load
from neuromotor.experiment.options import Options
from neuromotor.experiment.processes import prepare, supervise
from neuromotor.experiment.simulation import Simulation
from neuromotor.recording.summary import Summary


def run(
    experiment: Experiment | str | Path, *, progress: Progress | None = None, **options: Any
) -> Summary:
    """Run an experiment, and return the summary that is also in its folder.

    A wrong experiment or option raises `ConfigError` before any folder is made. Whatever ends
    a run later on, Ctrl-C included, is told by the summary's `status` and `reason`.

    Args:
        experiment: From `load`, or a name or path to load.
        progress: Called now and then with the simulated seconds done and planned.
        options: Any of `Options`: host, rate, out, record, view, processes, namespace, discovery.
    """
    checked = Options.of(options)
    experiment = experiment if isinstance(experiment, Experiment) else load(experiment)
    if checked.host == "ros":
        return supervise(prepare(experiment, checked), progress)
    stop = Stop()
    with Simulation(experiment) as simulation, stop.on_signals():
        reached = (simulation.engine.tick - 1) * experiment.settings.tick
        if 0 < experiment.duration(listening=False) < reached + 1e-9:
            raise ConfigError(f"that run has got to {reached:g} s already. Give a longer duration.")
        summary = open_run(experiment, checked)
        conductor = Conductor(simulation, checked, summary)
        summary.end(*conductor.run(stop, progress))
        conductor.write_report()
    return summary
