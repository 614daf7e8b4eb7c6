"""The engine that runs any model: Brian2's own code, prepared once and then stepped."""

import weakref
from collections.abc import Callable
from typing import Any

import brian2
import numpy as np

from neuromotor.control.spiking.exchange import exchange
from neuromotor.control.spiking.script import Script
from neuromotor.core.errors import ConfigError, RunError
from neuromotor.core.fusion import announced, compiled

_exchange = compiled(exchange)


class RandomStream:
    """Brian2 has one stream of random numbers per process. This gives each brain its own."""

    _current: Callable[[], "RandomStream | None"] = staticmethod(lambda: None)

    def __init__(self) -> None:
        self._saved: Any = None
        self.claim()

    def claim(self) -> None:
        """Make Brian2 draw from this stream."""
        if (other := RandomStream._current()) is self:
            return
        device = brian2.get_device()
        if other:
            other._saved = device.get_random_state()
            # Compiled code frees the buffers that these point to, when it refills them.
            device.rand_buffer[:] = device.randn_buffer[:] = 0
        if self._saved:
            device.set_random_state(self._saved)
        RandomStream._current = weakref.ref(self)


class Brian2Engine:
    """Does what `Network.run` does on each step, without preparing the network each time.

    Args:
        arguments: Those of `exchange`, but for the step.
    """

    def __init__(self, script: Script, stream: RandomStream, arguments: tuple[Any, ...]) -> None:
        self._script, self._stream, self._arguments = script, stream, arguments
        network, dt = script.network, script.dt
        self._clocks = []
        # A network that was restored goes on from its own time, as its neurons' last spikes do.
        self._start = round(network.t_ / dt)
        for clock, item in {item.clock: item for item in script.objects}.items():
            if abs((every := round(clock.dt_ / dt)) * dt / clock.dt_ - 1) > 1e-9:
                raise ConfigError(
                    f"{script.path}: {item.name} has a step of {clock.dt_:g} s, which is no "
                    f"multiple of the finest, {dt:g} s. Change one of them."
                )
            steps, time = (clock.variables[name].get_value() for name in ("timestep", "t"))
            self._clocks.append((every, steps, time, clock.dt_))
        script.prepare()
        idle = (
            item
            for item in script.objects
            if not item.code_objects and type(item).run is brian2.BrianObject.run
        )
        skipped = {item.id for item in idle}
        self._runs = [
            (round(item.clock.dt_ / dt), item.run)
            for item in script.objects
            if item.id not in skipped
        ]
        with announced("the brain's devices"):
            _exchange(arguments[0][:0], *arguments[1:], 0)

    def advance(self) -> None:
        """Run one tick."""
        self._stream.claim()
        arguments, runs, clocks = self._arguments, self._runs, self._clocks
        first, count, _ = map(int, arguments[-1])
        first += self._start
        try:
            for step in range(first, first + count):
                _exchange(*arguments, step - first)
                for every, run in runs:
                    if step % every == 0:
                        run()
                for every, steps, time, dt in clocks:
                    steps[0] = done = step // every + 1
                    time[0] = done * dt
        except Exception as error:
            raise RunError(self._script.blame(error)) from None
        _exchange(*arguments, count)

    def state(self) -> list[np.ndarray[Any, Any]]:
        raise RunError("the brian2 engine cannot save its state. Copies need the compiled engine.")
