"""Takes an experiment's brain elsewhere: into a NIR file, or onto Loihi for a comparison."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neuromotor.control.spiking.brain import Brain
from neuromotor.control.spiking.devices import Rate
from neuromotor.control.spiking.settings import GRAPH_SUFFIXES, require
from neuromotor.core import files
from neuromotor.core.engine import module_seed
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.port import Floats
from neuromotor.experiment.assembly import Experiment
from neuromotor.experiment.loading import load
from neuromotor.experiment.simulation import Simulation

_RATES = "rates_of_"


@dataclass(frozen=True)
class Firing:
    """A group's mean rates in Hz, and the root mean square of its neurons' differences."""

    exact: float
    rounded: float
    difference: float


@dataclass(frozen=True)
class Quantisation:
    """What putting a brain on Loihi does to it.

    Attributes:
        cores: How many it takes, of a chip's 128.
        errors: By parameter, the root mean square change as a share of the values.
        firing: By group, under the same input.
    """

    cores: int
    errors: dict[str, float]
    firing: dict[str, Firing]


def _find(given: Experiment | str | Path, name: str | None) -> tuple[Experiment, str, Brain]:
    experiment = given if isinstance(given, Experiment) else load(given)
    brains = {n: m for n, m in experiment.graph().modules.items() if isinstance(m, Brain)}
    if not name and len(brains) != 1:
        raise ConfigError(f"{experiment.name} has {len(brains)} brains. Name one with --brain.")
    if (name := name or next(iter(brains))) not in brains:
        raise ConfigError(f"{experiment.name} has no brain '{name}'. {suggest(name, brains)}")
    if not brains[name].params.script:
        raise ConfigError(f"{name} is in a server. Give it its script.")
    return experiment, name, brains[name]


def export_brain(
    experiment: Experiment | str | Path,
    out: str | Path,
    brain: str | None = None,
    force: bool = False,
) -> None:
    """Write an experiment's brain as a NIR graph, with the wiring that its seed gives."""
    require("nir")
    if Path(out).suffix.lower() not in GRAPH_SUFFIXES:
        raise ConfigError(f"{out} should end in .nir, by which a brain knows a graph.")
    from neuromotor.control.spiking import network, nir_writing, probing, script

    experiment, name, module = _find(experiment, brain)
    with script.own_preferences():
        built = network.build(module.params, module_seed(experiment.settings.seed, name))
    try:
        content = nir_writing.as_nir(probing.measure(built, module.params.devices))
    except ConfigError as error:
        raise ConfigError(f"cannot write {built.path} as NIR: {error}") from None
    files.write_new({Path(out).expanduser(): content}, force)


def quantisation(experiment: Experiment | str | Path, brain: str | None = None) -> Quantisation:
    """Run an experiment, and give its brain's input to both the script and its Loihi version."""
    from neuromotor.control.spiking import network, script
    from neuromotor.control.spiking.loihi.fitting import fit

    experiment, name, module = _find(experiment, brain)
    params, seed = module.params, module_seed(experiment.settings.seed, name)
    with script.own_preferences():
        fitted = fit(network.build(params, seed), params)
    groups = fitted.program.network.populations
    meters = {
        _RATES + group: Rate(type="rate", neurons=group, channels=len(cells))
        for group, cells in groups.items()
    }
    shared: dict[str, Any] = dict(params) | {"devices": params.devices | meters, "learning": {}}
    twins = [Brain(shared | {"engine": engine}, dt=module.dt) for engine in ("auto", "loihi")]
    inputs = _inputs(experiment, name)
    exact, rounded = (_mean_rates(twin, seed, inputs) for twin in twins)
    firing = {
        group: Firing(a.mean(), b.mean(), np.sqrt(np.mean((a - b) ** 2)))
        for group, a, b in ((g, exact[_RATES + g], rounded[_RATES + g]) for g in groups)
    }
    return Quantisation(fitted.cores, {r.what: r.error for r in fitted.roundings}, firing)


def _inputs(experiment: Experiment, name: str) -> list[Floats]:
    """Return a module's inputs on each of its steps."""
    with Simulation(experiment) as simulation:
        module, inputs = simulation.engine.graph.modules[name], []
        for _ in range(max(round(experiment.duration(listening=False) / module.dt), 1)):
            simulation.advance(experiment.settings.tick)
            inputs.append(module.input_array.copy())
            simulation.advance(module.dt - experiment.settings.tick)
    return inputs


def _mean_rates(brain: Brain, seed: int, inputs: list[Floats]) -> dict[str, Floats]:
    brain.reset(seed)
    total = np.zeros(brain.output_size)
    for values in inputs:
        brain.input_array[:] = values
        brain.step()
        total += brain.output_array
    brain.output_array[:] = total / len(inputs)
    return {port: np.atleast_1d(getattr(brain.outputs, port)) for port in brain.output_ports}
