"""Tells from their symbols whether a script's expressions are constant, or linear in its state."""

import ast
from collections.abc import Collection
from typing import Any

from neuromotor.core.errors import ConfigError

_ERRATIC = ("t", "rand", "randn", "poisson", "lastspike", "not_refractory", "timestep")


def changing(
    expression: str, variables: Any, driven: Collection[tuple[str, str]], linear: bool = False
) -> set[str]:
    """Return the variables in an expression that change, and refuse any but a linear use of them.

    Args:
        driven: The groups' and variables' names that devices act on.
        linear: Whether it may have such variables at all.
    """

    def refuse(problem: str) -> ConfigError:
        return ConfigError(f"'{expression.strip()}' {problem}")

    def of_name(name: str) -> set[str]:
        variable = variables.get(name)
        if hasattr(variable, "expr"):
            return walk(ast.parse(variable.expr.strip(), mode="eval").body)
        owner: Any = getattr(variable, "owner", None)
        integrated = getattr(getattr(owner, "equations", None), "diff_eq_names", ())
        changes = bool(owner is not None and variable) and (
            variable.name in integrated or (owner.name, variable.name) in driven
        )
        own = changes and owner.name == variables.owner.name
        if name in _ERRATIC or name.partition("_")[0] == "xi" or (changes and not (linear and own)):
            raise refuse(f"depends on {name}, which changes.")
        return {name} if changes else set()

    def walk(node: ast.AST) -> set[str]:
        if isinstance(node, ast.Name):
            return of_name(node.id)
        parts = [walk(child) for child in ast.iter_child_nodes(node)]
        found = set[str]().union(*parts)
        match node:
            case ast.UnaryOp(ast.USub() | ast.UAdd()) | ast.BinOp(op=ast.Add() | ast.Sub()):
                return found
            case ast.BinOp(op=ast.Mult()) if not (parts[0] and parts[-1]):
                return found
            case ast.BinOp(op=ast.Div()) if not parts[-1]:
                return found
        if found:
            raise refuse(
                f"is not linear in {' and '.join(sorted(found))}. Only currents add up on these "
                "neurons, and not conductances."
            )
        return found

    return walk(ast.parse(expression.strip(), mode="eval").body)
