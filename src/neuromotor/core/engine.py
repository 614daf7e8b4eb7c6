"""The engine steps a graph. Alone it is the embedded host; the ROS host adds stages to it."""

import inspect
import itertools
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from neuromotor.core import fusion
from neuromotor.core.errors import NeuromotorError, RunError, explain
from neuromotor.core.fusion import Call
from neuromotor.core.graph import Graph, Link
from neuromotor.core.kernel import KernelModule
from neuromotor.core.port import Floats, spans
from neuromotor.core.trace import Signal

Stage = Callable[..., None]


def module_seed(seed: int, name: str) -> int:
    """Return a module's own seed in a run."""
    return int(np.random.SeedSequence([seed, zlib.crc32(name.encode())]).generate_state(1)[0])


@dataclass(frozen=True)
class Snapshot:
    """Everything that decides how a graph goes on."""

    tick: int
    memory: Floats
    modules: dict[str, Any]


class Engine:
    """Runs a graph over one array, in which ports are views and connections are copies.

    Args:
        graph: Its modules move into this engine's memory.
        local: The modules that run here; by default, all.
        fuse: Whether neighbouring kernels run in one compiled call, or each through `step()`.

    Attributes:
        outputs: Every module's outputs, end to end. This is one row of a trace.
        signals: Where each 'module.port' is in that row.
        stages: What one tick calls, in order.
    """

    def __init__(
        self, graph: Graph, local: Collection[str] | None = None, fuse: bool = True
    ) -> None:
        self.graph = graph
        self.order = graph.order()
        self.local = [name for name in self.order if local is None or name in local]
        self._fuse = fuse
        self._open: list[str] = []
        self._clock = np.zeros(1, np.int64)
        self._lay_out()
        kernels = {
            module.signature: None
            for module in graph.modules.values()
            if isinstance(module, KernelModule)
        }
        self._kinds = {signature: kind for kind, signature in enumerate(kernels)}
        self._loop = fusion.compiled_loop(list(kernels))
        self._compiled_tick: Stage | None = None
        self.stages = self.plan(self.local, end_tick=True)
        if fuse and all(isinstance(graph.modules[name], KernelModule) for name in self.local):
            self._compiled_tick = self.stages[0]

    def _lay_out(self) -> None:
        modules = self.graph.modules
        width = sum(module.output_size for module in modules.values())
        # One spare word lets a module with no ports of a kind still be given a record.
        self._memory = np.zeros(width + sum(m.private_size for m in modules.values()) + 1)
        self.outputs = self._memory[:width]
        self.signals: dict[str, Signal] = {}
        self._offsets: dict[str, tuple[int, int]] = {}
        outputs_at, inputs_at = 0, width
        for name, module in modules.items():
            module.bind(self._memory, outputs_at, inputs_at)
            self._offsets[name] = outputs_at, inputs_at
            for port, span in spans(module.output_ports, outputs_at).items():
                declared = module.output_ports[port]
                every = self.graph.every[name] * module._period(port)
                self.signals[f"{name}.{port}"] = Signal(declared, span, every)
            outputs_at += module.output_size
            inputs_at += module.private_size
        self._incoming: dict[str, list[Link]] = {name: [] for name in modules}
        for link in self.graph.links:
            if not link.delayed:
                self._incoming[link.target].append(link)

    def _wires(self, links: Sequence[Link]) -> fusion.Wires:
        pairs = [
            np.column_stack(
                (
                    link.from_outputs + self._offsets[link.source][0],
                    link.to_inputs + self._offsets[link.target][1],
                )
            )
            for link in links
        ]
        return np.concatenate([fusion.NO_WIRES, *pairs])

    def plan(self, names: Sequence[str], end_tick: bool = False) -> list[Stage]:
        """Return stages that run these modules. The tick's end delivers delayed connections."""
        steps: list[Call | Stage] = []
        for name in names:
            module, every = self.graph.modules[name], self.graph.every[name]
            wires = self._wires(self._incoming[name])
            if self._fuse and isinstance(module, KernelModule):
                steps.append(Call(self._kinds[module.signature], module.offsets, wires, every))
                continue
            if len(wires):
                steps.append(Call(fusion.NO_KERNEL, wires=wires))
            steps.append(partial(self._step, name, every))
        if end_tick:
            delayed = [link for link in self.graph.links if link.delayed]
            steps.append(Call(fusion.END_OF_TICK, wires=self._wires(delayed)))
        stages: list[Stage] = []
        for compiled, run in itertools.groupby(steps, lambda step: isinstance(step, Call)):
            stretch: list[Any] = list(run)
            if compiled:
                stretch = [fusion.stage(self._loop, self._memory, stretch, self._clock)]
            stages += stretch
        return stages

    def _step(self, name: str, every: int) -> None:
        if every == 1 or self.tick % every == 0:
            try:
                self.graph.modules[name].step()
            except (Exception, SystemExit) as error:
                raise self._blame(name, error) from error

    def _blame(self, name: str, error: BaseException) -> NeuromotorError:
        if isinstance(error, NeuromotorError):
            return type(error)(f"{name}: {error}")
        code = inspect.unwrap(type(self.graph.modules[name]).step).__code__
        return RunError(f"module {name} failed: {explain(error, code.co_filename)}")

    @property
    def tick(self) -> int:
        """The number of ticks done since the reset."""
        return int(self._clock[0])

    @tick.setter
    def tick(self, count: int) -> None:
        self._clock[0] = count

    def reset(self, seed: int = 0) -> None:
        """Reset every local module, each with a seed that depends on `seed` and its name alone."""
        self._clock[0] = 0
        self._open = list(self.local)
        for module in self.graph.modules.values():
            module.clear_ports()
        # Before the modules' own resets, which other processes would not see.
        for link in self.graph.links:
            if link.delayed:
                sources, targets = self._wires([link]).T
                initial = self._memory[sources] if link.initial is None else link.initial
                self._memory[targets] = initial
        for name in self.local:
            try:
                self.graph.modules[name].reset(module_seed(seed, name))
            except (Exception, SystemExit) as error:
                raise self._blame(name, error) from error

    def rehearse(self, name: str) -> float:
        """Return the wall-clock seconds that a module expects a step to take."""
        try:
            return self.graph.modules[name].rehearse()
        except (Exception, SystemExit) as error:
            raise self._blame(name, error) from error

    def advance(self, rows: Floats) -> None:
        """Run one tick for each row of a (ticks, len(outputs)) array, storing the outputs there."""
        stages, outputs = self.stages, self.outputs
        if stages == [self._compiled_tick]:
            stages[0](trace=rows)
            return
        for row in rows:
            for stage in stages:
                stage()
            row[...] = outputs

    def snapshot(self) -> Snapshot:
        """Capture the state of the whole graph."""
        modules = {name: self.graph.modules[name].snapshot() for name in self.local}
        return Snapshot(self.tick, self._memory.copy(), modules)

    def restore(self, snapshot: Snapshot) -> None:
        """Go on from a snapshot of this engine or of a copy."""
        self._clock[0] = snapshot.tick
        self._memory[:] = snapshot.memory
        for name, state in snapshot.modules.items():
            self.graph.modules[name].restore(state)

    def copy(self) -> "Engine":
        """Return an independent engine in the same state."""
        snapshot = self.snapshot()
        other = Engine(self.graph.clone(), self.local, self._fuse)
        other.reset()
        other.restore(snapshot)
        return other

    def close(self) -> None:
        """Close every local module once, and then raise the first error that any of them had."""
        errors = []
        while self._open:
            name = self._open.pop()
            try:
                self.graph.modules[name].close()
            except Exception as error:
                errors.append(self._blame(name, error))
        if errors:
            raise errors[0]
