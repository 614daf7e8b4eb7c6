"""A script's network with its devices attached, on the engine that suits it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from neuromotor.control.spiking import exchange
from neuromotor.control.spiking.arena import Arena
from neuromotor.control.spiking.attaching import attach
from neuromotor.control.spiking.devices import Source
from neuromotor.control.spiking.fast import CompiledEngine
from neuromotor.control.spiking.loihi.engine import LoihiEngine
from neuromotor.control.spiking.loihi.fitting import fit
from neuromotor.control.spiking.reference import Brian2Engine, RandomStream
from neuromotor.control.spiking.script import Script, load_script, own_preferences
from neuromotor.control.spiking.settings import GRAPH_SUFFIXES, BrainParams, require
from neuromotor.control.spiking.symbols import Untranslatable
from neuromotor.control.spiking.translation import Translation
from neuromotor.core.errors import ConfigError, RunError
from neuromotor.core.port import Floats

Tell = Callable[[str, bool], None]
"""Passes a remark on to the user, and whether it is a warning."""


def build(params: BrainParams, seed: int) -> Script:
    """Build a brain's script or graph anew, with its lesions."""
    assert params.script
    path = params.script.resolve()
    if path.suffix.lower() in GRAPH_SUFFIXES:
        require("nir")
        from neuromotor.control.spiking.nir_reading import load_graph

        sources = [device for device in params.devices.values() if isinstance(device, Source)]
        script = load_graph(path, params.step, {s.group for s in sources if s.is_current})
        if any(s.variable == "x" and not s.is_current and s.weight != 1 for s in sources):
            raise ConfigError("a spike into an Input has no weight. The graph's own weights count.")
    elif params.step:
        raise ConfigError("`step` is for NIR graphs. A script sets defaultclock.dt.")
    else:
        script = load_script(path, seed)
    for name in params.lesion:
        script.switch_off(name)
    return script


class Network:
    """Advances by one tick at a time, between a module's input and output arrays.

    Args:
        params: The brain's.
        places: Where each device's port is in those arrays.
    """

    def __init__(
        self,
        params: BrainParams,
        tick: float,
        seed: int,
        ports: tuple[Floats, Floats],
        places: Mapping[str, slice],
        tell: Tell,
    ) -> None:
        self._tell = tell
        self._names, stream = list(params.devices), RandomStream()
        with own_preferences():
            script = build(params, seed)
            self._clock = np.array([0, _steps_in(tick, script), script.dt])
            arena = Arena.of(script)
            self._devices = devices = attach(params.devices, places, script, arena, tick, seed)
            state = np.zeros(exchange.STATE * devices["channels"].sum())
            self._arrays = [arena.bytes, devices, state, self._clock]
            arguments = devices, arena.bytes, (*ports, state), self._clock
            self._engine: Any = None
            if params.engine == "loihi":
                fitted = fit(script, params)
                tell(f"{script.path.name} runs as on Loihi. {fitted}", fitted.notable)
                self._engine = LoihiEngine(fitted.program, arguments, seed)
            elif params.engine != "brian2":
                self._engine = _compiled(params.engine, script, arguments, tell)
            self._engine = self._engine or Brian2Engine(script, stream, arguments)
        self._recorders = np.flatnonzero(devices["kind"] == exchange.RECORDER).tolist()
        self._counts, self._capacities = devices["count"], devices["capacity"]

    def advance(self) -> None:
        """Run one tick."""
        if remark := self._engine.advance():
            self._tell(f"{remark}.", True)
        self._clock[0] += self._clock[1]
        for at in self._recorders:
            if (count := self._counts[at]) > self._capacities[at]:
                name = self._names[at]
                raise RunError(f"{name} had {count} spikes in one step. Raise its capacity.")

    def state(self) -> list[Any]:
        """Return every array that changes."""
        return [*self._arrays, *self._engine.state()]


def _steps_in(tick: float, script: Script) -> int:
    steps = round(tick / script.dt)
    if abs(steps * script.dt / tick - 1) > 1e-9:
        raise ConfigError(
            f"it runs every {tick:g} s, which is no multiple of the script's step of "
            f"{script.dt:g} s. Change `every`, the tick, or defaultclock.dt."
        )
    return steps


def _compiled(
    engine: str, script: Script, arguments: tuple[Any, ...], tell: Tell
) -> CompiledEngine | None:
    try:
        return CompiledEngine(Translation(script), arguments)
    except Untranslatable as why:
        if engine == "compiled":
            raise ConfigError(f"only the brian2 engine can run {script.path}: {why}.") from None
        tell(f"Brian2 runs {script.path.name}, and not the compiled engine: {why}.", False)
        return None
