"""Translates a network's own equations into the source of one Numba function.

Brian2 turns a model into *abstract code*: assignments for the state update, the threshold, the
reset and each synapse. Here they go into loops with the same schedule. Sizes, wiring and
named constants stay data, so a network that differs only in those compiles nothing.
"""

import re
from typing import Any

import brian2
import numpy as np
from brian2.groups.neurongroup import Resetter, StateUpdater, Thresholder
from brian2.stateupdaters.exponential_euler import get_conditionally_linear_system
from brian2.synapses.synapses import SynapticPathway
from brian2.utils.stringtools import get_identifiers

from neuromotor.control.spiking import delivery
from neuromotor.control.spiking.script import Script
from neuromotor.control.spiking.symbols import Symbols, Untranslatable
from neuromotor.core.errors import ConfigError

_SOURCE = """\
def advance(devices, arena, ports, clock, constants, sizes, {arrays}):
    dt = clock[2]
{before}
    for step in range(int(clock[1])):
        exchange(devices, arena, ports, clock, step)
        now = int(clock[0]) + step
        t = now * dt
{body}
    exchange(devices, arena, ports, clock, int(clock[1]))
"""
_PATHWAY = """\
for event in range(due(({routes}, {reached}), {spikes}, {first}, now)):
    synapse = {reached}[event]
    i = {targets}[synapse]
{code}"""
_ADDITION = re.compile(r"(a\d+)\[i\]( [-+]= (?:(?!\[i\]|\bt\b|\bnow\b|\bl\d).)+)")
"""A line that only adds something to its target which is the same at any time."""
_EMPTYING = """
for i in range({count}):
    {variable}[i] += {sums}[np.uint64(present) + np.uint64(i)]
    {sums}[np.uint64(present) + np.uint64(i)] = 0.0"""


def _is_linear(group: Any) -> bool:
    """Tell whether each variable's equation is linear in that variable."""
    try:
        get_conditionally_linear_system(group.equations, group.variables)
    except ValueError:
        return False
    return True


def _indented(lines: list[str], depth: int) -> list[str]:
    return [" " * 4 * depth + line for line in lines]


class Translation:
    """A function's source, and the arguments that follow those of `exchange`."""

    def __init__(self, script: Script) -> None:
        self.script, self.symbols = script, Symbols(script.namespace)
        self.histories: list[Any] = []

    def source(self) -> str:
        """Translate the network, or raise `Untranslatable`."""
        if self.script.network.t_:
            raise Untranslatable("it goes on from a stored state")
        body = []
        for item in self.script.objects:
            if item.clock.dt_ != self.script.dt:
                raise Untranslatable(f"{item.name} has a time step of its own")
            try:
                body += self._object(item)
            except Untranslatable:
                raise
            except Exception as error:
                located = brian2.BrianObjectException("", item)
                located.__cause__ = error
                raise ConfigError(self.script.blame(located)) from None
        return _SOURCE.format(
            arrays=", ".join(f"a{number}" for number in range(len(self.symbols.arrays))),
            before="\n".join(_indented(self.symbols.before, 1)),
            body="\n".join(_indented(body, 2)),
        )

    def _object(self, item: Any) -> list[str]:
        kind = type(item)
        if kind is brian2.NeuronGroup:
            item.equations.check_units(item, run_namespace=self.script.namespace)
            if item.equations.is_stochastic:
                raise Untranslatable(f"{item.name} has noise, from Brian2's random numbers")
            # A reset keeps rounding errors from growing. Other models can be chaotic.
            if not _is_linear(item) or (item.thresholder and not item.resetter):
                raise Untranslatable(f"{item.name} is not of leaky integrate-and-fire neurons")
            return []
        if kind in (brian2.Synapses, brian2.Subgroup):
            return []
        if kind is SynapticPathway:
            return self._pathway(item)
        if kind not in (StateUpdater, Thresholder, Resetter) or (
            getattr(item, "event", "spike") != "spike"
        ):
            owner = getattr(item, "group", item)
            if isinstance(owner, brian2.Synapses):
                raise Untranslatable(f"{owner.name} has equations of its own")
            raise Untranslatable(f"it has a {kind.__name__}, {item.name}")
        if not isinstance(item.group, brian2.NeuronGroup):
            raise Untranslatable(f"it has a {item.group.__class__.__name__}")
        return self._neurons(item)

    def _neurons(self, runner: Any) -> list[str]:
        group = runner.group
        once, code = self.symbols.code(runner, group, {"_idx": "i"}, {})
        count = self.symbols.size(len(group))
        if isinstance(runner, StateUpdater):
            return [*once, f"for i in range({count}):", *_indented(code or ["pass"], 1)]
        spikes = self.symbols.shared(group.variables["_spikespace"])
        each_spike = [f"for spike in range({spikes}[{count}]):", f"    i = {spikes}[spike]"]
        if isinstance(runner, Resetter):
            return [*once, *each_spike, *_indented(code, 1)]
        # Flags first, in a loop that takes several neurons at once.
        flags = self.symbols.array(delivery.flags(len(group)))
        marking = _indented([*code, f"{flags}[i] = {self.symbols.local('_cond')}"], 1)
        lines = [*once, f"for i in range({count}):", *marking, f"gather({flags}, {spikes})"]
        if "not_refractory" not in group.variables:
            return lines
        awake, last = (
            self.symbols.shared(group.variables[n]) for n in ("not_refractory", "lastspike")
        )
        return [*lines, *each_spike, f"    {awake}[i], {last}[i] = False, t"]

    def _pathway(self, pathway: Any) -> list[str]:
        synapses, source = pathway.synapses, pathway.source
        if pathway.prepost != "pre" or pathway.event != "spike":
            raise Untranslatable(f"{synapses.name} is plastic")
        if not isinstance(synapses.target, brian2.NeuronGroup | brian2.Subgroup):
            raise Untranslatable(f"{synapses.name} does not end on neurons")
        if not synapses._connect_called:
            raise Untranslatable(f"{synapses.name} is not connected")
        pre, post = (synapses.variables[f"_synaptic_{end}"].get_value() for end in ("pre", "post"))
        delays = np.broadcast_to(pathway.variables["delay"].get_value(), pre.shape)
        steps = (delays / self.script.dt + 0.5).astype(np.int32)
        if steps.min(initial=0) < 0:
            raise ValueError("a delay is negative or not a number")
        indices = {"_idx": "synapse", "_postsynaptic_idx": "i"}
        order, routes = delivery.route(pre - source.start, steps, len(source))
        once, code = self.symbols.code(pathway, synapses, indices, {"synapse": order})
        targets, after, group = delivery.narrow(post[order]), "", synapses.target
        addition = _ADDITION.fullmatch("\n".join(code))
        if addition and len(routes[1]) > 1 and self._is_current(addition[1], group):
            count = len(getattr(group, "source", group))
            # The synapses are in the order of their sources already.
            _, routes = delivery.route(pre[order] - source.start, 0 * steps, len(source))
            sums, targets = delivery.ring(post[order], steps[order], count)
            self.histories.append(sums)
            names = {"sums": self.symbols.array(sums), "count": self.symbols.size(count)}
            once = ["present = now * {count} % len({sums})".format(**names)]
            code = ["{sums}[ahead({sums}, present, i)]".format(**names) + addition[2]]
            after = _EMPTYING.format(variable=addition[1], **names)
        self.histories.append(routes[0])
        parts = {
            "routes": ", ".join(map(self.symbols.array, routes[:3])),
            "reached": self.symbols.array(routes[3]),
            "spikes": self.symbols.shared(source.variables["_spikespace"]),
            "first": self.symbols.size(source.start),
            "targets": self.symbols.array(targets),
            "code": "\n".join(_indented(code, 1)),
        }
        return once + (_PATHWAY.format(**parts) + after).splitlines()

    def _is_current(self, array: str, target: Any) -> bool:
        """Tell whether an array is integrated, and no threshold or reset compares or sets it.

        The ring rounds a sum's last digit in another way than Brian2. On any other variable, round
        weights could add up to exactly a threshold, where that digit decides.
        """
        group = getattr(target, "source", target)
        codes = " ".join([*group.events.values(), *group.event_codes.values()])
        named = get_identifiers(codes)
        if named & set(group.equations.subexpr_names):
            return False
        currents = sorted(group.equations.diff_eq_names - named)
        return any(self.symbols.shared(group.variables[name]) == array for name in currents)
