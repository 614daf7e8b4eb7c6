"""The chip's learning rule, as an experiment declares it."""

import ast
import itertools
import re
from collections import defaultdict

from pydantic import Field, model_validator

from neuromotor.core.errors import suggest
from neuromotor.core.parameters import Parameters

TRACES = ("x1", "x2", "y1", "y2", "y3")
EVENTS = ("x0", "y0", *(f"u{power}" for power in range(10)))
FACTORS = (*EVENTS, *TRACES, "w")
Terms = dict[tuple[str, ...], float]
"""A polynomial: each product of factors, with its coefficient."""
_MAX_TERMS = 64


def _terms(node: ast.expr) -> Terms:
    products: list[tuple[tuple[str, ...], float]]
    match node:
        case ast.Constant(int() | float() as number):
            return {(): float(number)}
        case ast.Name(name) if name in FACTORS:
            return {(name,): 1.0}
        case ast.Name(name):
            raise ValueError(f"a rule has no '{name}'. {suggest(name, FACTORS)}")
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            flip = -1 if isinstance(sign, ast.USub) else 1
            products = [(factors, flip * size) for factors, size in _terms(operand).items()]
        case ast.BinOp(ast.Constant(2), ast.Pow(), power) if re.fullmatch(
            r"[-+]?\d", ast.unparse(power)
        ):
            return {(): 2.0 ** int(ast.unparse(power))}
        case ast.BinOp(left, ast.Add(), right):
            products = [*_terms(left).items(), *_terms(right).items()]
        case ast.BinOp(left, ast.Sub(), right):
            products = [*_terms(left).items(), *_terms(ast.UnaryOp(ast.USub(), right)).items()]
        case ast.BinOp(left, ast.Mult(), right):
            pairs = itertools.product(_terms(left).items(), _terms(right).items())
            products = [(tuple(sorted(a + b)), x * y) for (a, x), (b, y) in pairs]
        case _:
            raise ValueError(f"'{ast.unparse(node)}' is no sum of products and powers of 2.")
    total = defaultdict[tuple[str, ...], float](float)
    for factors, size in products:
        total[factors] += size
    if len(total) > _MAX_TERMS or not all(abs(size) < 1e9 for size in total.values()):
        raise ValueError(f"a rule may have {_MAX_TERMS} terms, with coefficients below 1e9.")
    return total


class Trace(Parameters):
    impulse: int = Field(ge=0, le=127)
    """What a spike adds. The trace stops at 127."""
    tau: int = Field(ge=1, le=1_000_000)
    """In steps. Each one keeps 1 − 1/tau of the trace, rounded at random."""


class Rule(Parameters):
    dw: str = Field(max_length=200)
    """The change of a weight's mantissa on each step, such as `2^-2*x1*y0 - 2^-2*y1*x0`. Each
    product needs an event: `x0` (a spike arrives), `y0` (the target has spiked) or `u0` to `u9`
    (every 2^k steps). Its other factors are traces, and the mantissa `w`."""
    room: float = Field(2.0, ge=1, le=1000)
    """A weight can grow to at least this many times the largest initial one."""
    x1: Trace | None = None
    """A trace of the arriving spikes."""
    x2: Trace | None = None
    """Another."""
    y1: Trace | None = None
    """A trace of the target's spikes."""
    y2: Trace | None = None
    """Another."""
    y3: Trace | None = None
    """A third."""

    def terms(self) -> Terms:
        try:
            return _terms(ast.parse(self.dw.replace("^", "**").strip(), mode="eval").body)
        except SyntaxError:
            raise ValueError(f"'{self.dw}' is no sum of products.") from None

    @model_validator(mode="after")
    def _fits_the_chip(self) -> "Rule":
        for factors in self.terms():
            if not set(factors) & set(EVENTS):
                raise ValueError(f"{'*'.join(factors) or 'a number'} needs x0, y0 or u0 to u9.")
            for name in set(factors) & set(TRACES):
                if getattr(self, name) is None:
                    raise ValueError(f"give the trace: {name}: {{impulse: 100, tau: 10}}.")
        return self
