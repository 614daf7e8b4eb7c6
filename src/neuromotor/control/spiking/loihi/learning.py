"""Synapses that follow the chip's trace-based rule, with its stochastic rounding.

An *end* keeps the traces of one neuron's spikes for one projection. An *axon* is a source's end,
for one delay, and a *dendrite* is a target's.
"""

import math
from typing import Any

import numpy as np

from neuromotor.control.spiking.delivery import Integers
from neuromotor.control.spiking.loihi.chip import Weights, effective
from neuromotor.control.spiking.loihi.rule import EVENTS, FACTORS, TRACES
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import Record
from neuromotor.core.port import Floats
from neuromotor.core.randomness import uniform

_MAX_TRACE, _PERIODS = 127.0, len(EVENTS) - 2
_RULE = [
    *((name, "i8") for name in ("first", "last", "period")),
    *((name, "f8") for name in ("low", "high", "precision", "factor")),
    *((name, "f8", (2, 3)) for name in ("impulse", "keep")),
    ("random", "u8"),
]
_TERM = [("factor", "f8"), ("period", "i8"), ("powers", "i8", len(FACTORS) - _PERIODS)]
_END = [("rule", "i8"), ("side", "i8"), ("neuron", "i8"), ("spiked", "f8"), ("traces", "f8", 3)]
_SYNAPSE = [*((name, "i4") for name in ("axon", "dendrite")), ("mantissa", "f8"), ("weight", "f8")]

Plasticity = tuple[Record, Record, Record, Record, Integers, Integers]
"""The rules, their terms, the ends and the synapses; then the synapses' numbers sorted by
dendrite, and where each end's begin in that list."""


def _records(count: int, fields: list[Any]) -> Record:
    return np.zeros(count, np.dtype((np.record, np.dtype(fields, align=True))))


def _rules(formats: list[Weights], seed: int) -> tuple[Record, Record]:
    rules, terms = _records(len(formats), _RULE), list[Any]()
    rules["random"] = np.random.SeedSequence(seed).generate_state(len(formats), np.uint64)
    for record, weights in zip(rules, formats, strict=True):
        assert weights.rule
        record.first, record.period = len(terms), 2**62
        for factors, size in weights.rule.terms().items():
            period = max((2 ** int(name[1]) for name in factors if name[0] == "u"), default=1)
            terms.append((size, period, [factors.count(f) for f in FACTORS if f[0] != "u"]))
            if not {"x0", "y0"} & set(factors):
                record.period = min(record.period, period)
        record.last, (record.low, record.high) = len(terms), weights.span
        record.precision, record.factor = weights.precision, 2.0**weights.exponent
        for name in TRACES:
            if trace := getattr(weights.rule, name):
                at = "xy".index(name[0]), int(name[1]) - 1
                record.impulse[at], record.keep[at] = trace.impulse, 1 - 1 / trace.tau
    table = _records(len(terms), _TERM)
    table[:] = terms
    return rules, table


def plasticity(formats: list[Weights], table: Floats, seed: int) -> Plasticity:
    """Lay out the synapses, given as the rows rule, pre, post, delay, weight and mantissa."""
    rule, pre, post, delay = table[:4].astype(np.int64)
    keys = np.hstack([(0 * rule, rule, pre, delay), (0 * rule + 1, rule, post, 0 * rule)])
    distinct, numbers = np.unique(keys, axis=1, return_inverse=True)
    ends, synapses = _records(distinct.shape[1], _END), _records(len(rule), _SYNAPSE)
    ends["side"], ends["rule"], ends["neuron"] = distinct[:3]
    synapses["axon"], synapses["dendrite"] = numbers.reshape(2, len(rule))
    synapses["weight"], synapses["mantissa"] = table[4:]
    order = np.argsort(synapses["dendrite"], kind="stable")
    starts = np.searchsorted(synapses["dendrite"][order], np.arange(len(ends) + 1))
    return *_rules(formats, seed), ends, synapses, order, starts


@jitable
def _round(value: float, rule: Record) -> float:
    """Round up with a chance of the fraction."""
    whole = math.floor(value)
    return float(whole + (value > whole and uniform(rule) <= value - whole))


@jitable
def _spike(end: Record, rules: Record) -> None:
    end.spiked = 1.0
    for at in range(3):
        end.traces[at] = min(end.traces[at] + rules[end.rule].impulse[end.side, at], _MAX_TRACE)


@jitable
def _change(synapse: Record, rules: Record, terms: Record, ends: Record, now: int) -> None:
    x, y = ends[synapse.axon], ends[synapse.dendrite]
    rule, change, pre, post = rules[x.rule], 0.0, x.traces, y.traces
    values = (x.spiked, y.spiked, pre[0], pre[1], post[0], post[1], post[2], synapse.mantissa)
    for number in range(rule.first, rule.last):
        product = terms[number].factor * (now % terms[number].period == 0)
        for at in range(len(values)):
            for _ in range(terms[number].powers[at]):
                product *= values[at]
        change += product
    if change != 0.0:
        size = rule.precision * _round(np.ceil(abs(change)) / rule.precision, rule)
        moved = synapse.mantissa + math.copysign(size, change)
        synapse.mantissa = min(max(moved, rule.low), rule.high)
        synapse.weight = effective(synapse.mantissa, rule.factor)


@jitable
def learn(parts: Plasticity, due: Integers, fired: Integers, arriving: Floats, now: int) -> None:
    """Deliver through the synapses that are due for the step `now`, and apply the rules once."""
    rules, terms, ends, synapses, by_dendrite, starts = parts
    for at in due:
        arriving[ends[synapses[at].dendrite].neuron] += synapses[at].weight
        if not ends[synapses[at].axon].spiked:
            _spike(ends[synapses[at].axon], rules)
    for number in range(len(ends)):
        end = ends[number]
        if end.side and fired[end.neuron]:
            _spike(end, rules)
        # Each synapse changes once: with its dendrite if that has an event, or else with its axon.
        if end.side and (end.spiked or now % rules[end.rule].period == 0):
            for at in range(starts[number], starts[number + 1]):
                _change(synapses[by_dendrite[at]], rules, terms, ends, now)
    for at in due:
        end = ends[synapses[at].dendrite]
        if not (end.spiked or now % rules[end.rule].period == 0):
            _change(synapses[at], rules, terms, ends, now)
    for number in range(len(ends)):
        end, rule = ends[number], rules[ends[number].rule]
        end.spiked = 0.0
        for at in range(3):
            end.traces[at] = _round(end.traces[at] * rule.keep[end.side, at], rule)
