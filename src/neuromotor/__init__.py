"""Brain-inspired robot control, embedded on MuJoCo or as ROS 2 nodes.

The public names load on first use, so that `neuromotor --help` need not wait for a simulator.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from neuromotor.control.spiking.server import serve_brain
    from neuromotor.core.errors import ConfigError, NeuromotorError, RunError
    from neuromotor.core.fusion import jitable
    from neuromotor.core.kernel import KernelModule
    from neuromotor.core.module import Module, Plot
    from neuromotor.core.parameters import Parameters
    from neuromotor.core.port import ImagePort, Port, twist_port
    from neuromotor.core.trace import Trace
    from neuromotor.experiment.assembly import Experiment
    from neuromotor.experiment.brains import export_brain, quantisation
    from neuromotor.experiment.export import export, write_terrain
    from neuromotor.experiment.importing import import_robot
    from neuromotor.experiment.loading import load, resumed
    from neuromotor.experiment.running import run
    from neuromotor.experiment.simulation import Simulation
    from neuromotor.experiment.sweeping import sweep
    from neuromotor.recording.playback import read_run, report
    from neuromotor.recording.results import read_sweep
    from neuromotor.recording.summary import Summary

__version__ = "0.1.0"
__all__ = [
    "ConfigError",
    "Experiment",
    "ImagePort",
    "KernelModule",
    "Module",
    "NeuromotorError",
    "Parameters",
    "Plot",
    "Port",
    "RunError",
    "Simulation",
    "Summary",
    "Trace",
    "export",
    "export_brain",
    "import_robot",
    "jitable",
    "load",
    "quantisation",
    "read_run",
    "read_sweep",
    "report",
    "resumed",
    "run",
    "serve_brain",
    "sweep",
    "twist_port",
    "write_terrain",
]

_HOMES = {
    "control.spiking.server": ("serve_brain",),
    "core.errors": ("ConfigError", "NeuromotorError", "RunError"),
    "core.fusion": ("jitable",),
    "core.kernel": ("KernelModule",),
    "core.module": ("Module", "Plot"),
    "core.parameters": ("Parameters",),
    "core.port": ("ImagePort", "Port", "twist_port"),
    "core.trace": ("Trace",),
    "experiment.assembly": ("Experiment",),
    "experiment.brains": ("export_brain", "quantisation"),
    "experiment.export": ("export", "write_terrain"),
    "experiment.importing": ("import_robot",),
    "experiment.sweeping": ("sweep",),
    "recording.results": ("read_sweep",),
    "experiment.loading": ("load", "resumed"),
    "experiment.running": ("run",),
    "experiment.simulation": ("Simulation",),
    "recording.playback": ("read_run", "report"),
    "recording.summary": ("Summary",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
