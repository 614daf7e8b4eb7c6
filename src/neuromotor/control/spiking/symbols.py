"""Turns Brian2's abstract code into lines of Python over arrays, and gathers those arrays."""

from dataclasses import dataclass, field
from typing import Any

import brian2
import numpy as np
from brian2.codegen.translation import analyse_identifiers, make_statements
from brian2.core.functions import DEFAULT_FUNCTIONS, Function
from brian2.core.variables import ArrayVariable, Constant, Subexpression
from brian2.equations.unitcheck import check_units_statements
from brian2.parsing.rendering import NodeRenderer
from brian2.utils.stringtools import get_identifiers, word_substitute

_FUNCTIONS = {
    **{name: f"math.{name}" for name in ("exp", "log", "sqrt", "sin", "cos", "tanh", "expm1")},
    **{name: name for name in ("abs", "int", "clip", "timestep")},
}


class _Renderer(NodeRenderer):  # type: ignore[misc]
    """Writes logic without short cuts, which would be branches."""

    expression_ops = {**NodeRenderer.expression_ops, "And": "&", "Or": "|"}


class Untranslatable(Exception):
    """Says why only Brian2 itself can run a network."""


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


@dataclass
class Symbols:
    """What a generated function's names stand for.

    Attributes:
        constants, sizes, arrays: Its arguments. The arrays are called a0, a1 and so on.
        before: The lines that give the constants and sizes their names.
    """

    namespace: dict[str, Any]
    constants: list[float] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    arrays: list[Any] = field(default_factory=list)
    _block: int = 0
    before: list[str] = field(default_factory=list)
    _names: dict[Any, str] = field(default_factory=dict)

    def _hoist(self, expression: str) -> str:
        self.before.append(f"h{len(self.before)} = {expression}")
        return f"h{len(self.before) - 1}"

    def size(self, value: int) -> str:
        self.sizes.append(value)
        return self._hoist(f"sizes[{len(self.sizes) - 1}]")

    def _constant(self, value: Any) -> str:
        self.constants.append(float(value))
        exact = {"b": "bool", "i": "int"}.get(np.asarray(value).dtype.kind, "")
        return self._hoist(f"{exact}(constants[{len(self.constants) - 1}])")

    def array(self, values: Any) -> str:
        self.arrays.append(np.ascontiguousarray(values))
        return f"a{len(self.arrays) - 1}"

    def shared(self, variable: Any) -> str:
        """Return the name of a group's array, which stays where the devices find it."""
        if variable not in self._names:
            self._names[variable] = self.array(variable.get_value())
        return self._names[variable]

    def local(self, name: str) -> str:
        return f"l{self._block}_{name}"

    def code(
        self, runner: Any, group: Any, indices: dict[str, str], orders: dict[str, Any]
    ) -> tuple[list[str], list[str]]:
        """Return a runner's lines for once per step, and those for each neuron or synapse."""
        runner.update_abstract_code(run_namespace=self.namespace)
        code, self._block = runner.abstract_code, len(self.before)
        _, known, unknown = analyse_identifiers(code, group.variables, recursive=True)
        variables = group.resolve_all(known | unknown, self.namespace, user_identifiers=set())
        for variable in list(variables.values()):
            if (flags := getattr(variable, "conditional_write", None)) is not None:
                variables.setdefault(flags.name, flags)
        if runner.check_units:
            check_units_statements(code, variables)
        blocks = make_statements(code, dict(variables), np.float64)
        used = {
            n for block in blocks for s in block for n in {s.var, *get_identifiers(_expression(s))}
        }
        names = {name: self.local(name) for name in used - {"True", "False", "if", "else"}}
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
            return self.local(name)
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
        array = self.shared(variable) if order is None else self.array(variable.get_value()[order])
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
            return f"{target} = ({new}) if {self.shared(flags)}[i] else {target}"
        return line
