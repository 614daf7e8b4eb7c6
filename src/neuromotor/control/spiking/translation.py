"""Translates a network's own equations into the source of one Numba function.

Brian2 turns a model into *abstract code*: assignments for the state update, the threshold, the
reset and each synapse. Here they go into loops with the same schedule. Sizes, constants and
wiring stay data, so a network that differs only in those compiles nothing.
"""

from dataclasses import dataclass, field
from typing import Any

import brian2
import numpy as np
from brian2.codegen.translation import analyse_identifiers, make_statements
from brian2.core.functions import DEFAULT_FUNCTIONS, Function
from brian2.core.variables import ArrayVariable, Constant, Subexpression
from brian2.equations.unitcheck import check_units_statements
from brian2.groups.neurongroup import Resetter, StateUpdater, Thresholder
from brian2.parsing.rendering import NodeRenderer
from brian2.stateupdaters.exponential_euler import get_conditionally_linear_system
from brian2.synapses.synapses import SynapticPathway
from brian2.utils.stringtools import get_identifiers, word_substitute

from neuromotor.control.spiking.script import Script
from neuromotor.core.errors import ConfigError

_FUNCTIONS = {
    **{name: f"math.{name}" for name in ("exp", "log", "sqrt", "sin", "cos", "tanh", "expm1")},
    **{name: name for name in ("abs", "int", "clip", "timestep")},
}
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
for entry in range(1, 1 + due({queue}, {runs}, {starts}, {spikes}, {first}, now)):
    for synapse in range(np.uint64({queue}[entry, 3]), np.uint64({queue}[entry, 4])):
        i = {targets}[synapse]
{code}"""


class _Renderer(NodeRenderer):  # type: ignore[misc]
    """Writes logic without short cuts, which would be branches."""

    expression_ops = {**NodeRenderer.expression_ops, "And": "&", "Or": "|"}


class Untranslatable(Exception):
    """Says why only Brian2 itself can run a network."""


def _is_linear(group: Any) -> bool:
    """Tell whether each variable's equation is linear in that variable."""
    try:
        get_conditionally_linear_system(group.equations, group.variables)
    except ValueError:
        return False
    return True


def _expression(statement: Any) -> str:
    """Return a statement's value, as a choice between simpler ones where Brian2 has found those.

    That takes the exponentials of a refractory neuron's exact solution out of the loop.
    """
    render = _Renderer().render_expr
    if not statement.used_boolean_variables:
        return str(render(statement.expr))
    *cases, (_, text) = statement.boolean_simplified_expressions.items()
    text = f"({render(text)})"
    for truths, simpler in cases:
        holds = " & ".join(f"({name} == {truth})" for name, truth in truths)
        text = f"(({render(simpler)}) if {holds} else {text})"
    return text


def _indented(lines: list[str], depth: int) -> list[str]:
    return [" " * 4 * depth + line for line in lines]


@dataclass
class Translation:
    """A function's source, and the arguments that follow those of `exchange`."""

    script: Script
    constants: list[float] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    arrays: list[Any] = field(default_factory=list)
    queues: list[Any] = field(default_factory=list)
    _block: int = 0
    _before: list[str] = field(default_factory=list)
    _names: dict[Any, str] = field(default_factory=dict)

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
            arrays=", ".join(f"a{number}" for number in range(len(self.arrays))),
            before="\n".join(_indented(self._before, 1)),
            body="\n".join(_indented(body, 2)),
        )

    def _hoist(self, expression: str) -> str:
        self._before.append(f"h{len(self._before)} = {expression}")
        return f"h{len(self._before) - 1}"

    def _size(self, value: int) -> str:
        self.sizes.append(value)
        return self._hoist(f"sizes[{len(self.sizes) - 1}]")

    def _constant(self, value: Any) -> str:
        self.constants.append(float(value))
        exact = {"b": "bool", "i": "int"}.get(np.asarray(value).dtype.kind, "")
        return self._hoist(f"{exact}(constants[{len(self.constants) - 1}])")

    def _array(self, values: Any) -> str:
        self.arrays.append(np.ascontiguousarray(values))
        return f"a{len(self.arrays) - 1}"

    def _shared(self, variable: Any) -> str:
        """Return the name of a group's array, which stays where the devices find it."""
        if variable not in self._names:
            self._names[variable] = self._array(variable.get_value())
        return self._names[variable]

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
        once, code = self._code(runner, group, {"_idx": "i"}, {})
        count = self._size(len(group))
        if isinstance(runner, StateUpdater):
            return [*once, f"for i in range({count}):", *_indented(code or ["pass"], 1)]
        spikes = self._shared(group.variables["_spikespace"])
        each_spike = [f"for spike in range({spikes}[{count}]):", f"    i = {spikes}[spike]"]
        if isinstance(runner, Resetter):
            return [*once, *each_spike, *_indented(code, 1)]
        # Flags first, in a loop that takes several neurons at once.
        flags = self._array(np.zeros(-(-len(group) // 8) * 8, np.uint8))
        marking = _indented([*code, f"{flags}[i] = {self._local('_cond')}"], 1)
        lines = [*once, f"for i in range({count}):", *marking, f"gather({flags}, {spikes})"]
        if "not_refractory" not in group.variables:
            return lines
        awake, last = (self._shared(group.variables[n]) for n in ("not_refractory", "lastspike"))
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
        order = np.lexsort((steps, pre))
        indices = {"_idx": "synapse", "_postsynaptic_idx": "i"}
        once, code = self._code(pathway, synapses, indices, {"synapse": order})
        pre, steps = pre[order], steps[order]
        firsts = np.flatnonzero(np.diff(pre, prepend=-1) | np.diff(steps, prepend=-1))
        runs = np.column_stack([np.append(firsts, len(pre)), np.append(steps[firsts], 0)])
        # Row 0 counts the rest. Memory that no spike waits in is never touched.
        queue = np.zeros((2 + len(source) * (1 + steps.max(initial=0)), 5), np.int64)
        self.queues.append(queue)
        sources = range(source.start, source.stop + 1)
        parts = {
            "queue": self._array(queue),
            "runs": self._array(runs.astype(np.int32)),
            "starts": self._array(np.searchsorted(pre[firsts], sources)),
            "spikes": self._shared(source.variables["_spikespace"]),
            "first": self._size(source.start),
            "targets": self._array(
                post[order].astype(np.uint16 if post.max(initial=0) < 2**16 else np.uint32)
            ),
        }
        return once + _PATHWAY.format(code="\n".join(_indented(code, 2)), **parts).splitlines()

    def _local(self, name: str) -> str:
        return f"l{self._block}_{name}"

    def _code(
        self, runner: Any, group: Any, indices: dict[str, str], orders: dict[str, Any]
    ) -> tuple[list[str], list[str]]:
        """Return a runner's lines for once per step, and those for each neuron or synapse."""
        runner.update_abstract_code(run_namespace=self.script.namespace)
        code, self._block = runner.abstract_code, len(self._before)
        _, known, unknown = analyse_identifiers(code, group.variables, recursive=True)
        variables = group.resolve_all(
            known | unknown, self.script.namespace, user_identifiers=set()
        )
        for variable in list(variables.values()):
            if (flags := getattr(variable, "conditional_write", None)) is not None:
                variables.setdefault(flags.name, flags)
        if runner.check_units:
            check_units_statements(code, variables)
        blocks = make_statements(code, dict(variables), np.float64)
        used = {
            n for block in blocks for s in block for n in {s.var, *get_identifiers(_expression(s))}
        }
        names = {name: self._local(name) for name in used - {"True", "False", "if", "else"}}
        for name in sorted(used & variables.keys()):
            index = indices.get(group.variables.indices[name])
            names[name] = self._reference(name, variables[name], index, orders.get(index or ""))
        scalar, vector = (
            [self._line(s, runner, variables, names) for s in block] for block in blocks
        )
        return scalar, vector

    def _reference(self, name: str, variable: Any, index: str | None, order: Any) -> str:
        """Return what stands for a variable in the translation."""
        if isinstance(variable, Function):
            if variable is not DEFAULT_FUNCTIONS.get(name) or name not in _FUNCTIONS:
                raise Untranslatable(f"it calls {name}()")
            return _FUNCTIONS[name]
        if isinstance(variable, Subexpression):
            return self._local(name)
        if isinstance(variable, Constant):
            return self._constant(variable.value)
        if isinstance(variable.owner, brian2.Clock):
            return {"t": "t", "dt": "dt", "timestep": "now"}[variable.name]
        if variable.dtype == np.float32:
            raise Untranslatable(f"{name} has single precision")
        if isinstance(variable, ArrayVariable) and variable.scalar:
            return self._constant(variable.get_value()[0])
        if not isinstance(variable, ArrayVariable) or index is None:
            raise Untranslatable(f"{name} belongs to other neurons")
        array = (
            self._shared(variable) if order is None else self._array(variable.get_value()[order])
        )
        return f"{array}[{index}]"

    def _line(self, statement: Any, runner: Any, variables: Any, names: dict[str, str]) -> str:
        target, variable = names[statement.var], variables.get(statement.var)
        if isinstance(variable, ArrayVariable) and (variable.scalar or "[synapse]" in target):
            raise Untranslatable(f"{runner.group.name} is plastic")
        expression = word_substitute(_expression(statement), names)
        line = f"{target} {statement.op.replace(':', '')} {expression}"
        flags = getattr(variable, "conditional_write", None)
        if flags is not None and flags.name not in (runner.override_conditional_write or ()):
            new = (
                f"{target} {statement.op[:-1]} ({expression})" if statement.inplace else expression
            )
            return f"{target} = ({new}) if {self._shared(flags)}[i] else {target}"
        return line
