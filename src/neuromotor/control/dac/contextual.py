"""The contextual layer: sequences that led to a goal, recalled and chained."""

import math
from collections.abc import Mapping
from typing import Any, Literal, get_args

import numpy as np
from pydantic import Field, model_validator

from neuromotor.control.dac import memory, steps
from neuromotor.control.dac.perception import PerceptionParams
from neuromotor.control.dac.steps import ESCAPE, MAX_ACTION
from neuromotor.core.errors import ConfigError
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Plot
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port
from neuromotor.robots.vectors import clip

Rule = Literal["dac5", "dac3", "sec"]
_MAX_NUMBERS = 20_000_000


@jitable
def contemplate(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    if state.pending and state.appended:
        action = clip(inputs.executed, -MAX_ACTION, MAX_ACTION) * math.isfinite(inputs.executed)
        state.recent_actions[(state.appended - 1) % len(state.recent)] = action
    state.pending = False
    if inputs.goal > 0.0:
        memory.consolidate(state, inputs.goal)
    if inputs.fresh_start:
        state.appended = 0
        for slot in range(len(state.triggers)):
            state.triggers[slot] = state.triggers[slot] > 0.0
    if inputs.step:
        state.enabled = state.enabled or inputs.discrepancy < params.onset
        outputs.proposal[0] = outputs.selected = 0.0
        if state.enabled and inputs.sees:
            prototype = inputs.prototype[:].reshape(-1)
            outputs.selected, outputs.proposal[1] = memory.recall(params, state, prototype)
            outputs.proposal[0] = outputs.selected > 0.0
            memory.append(state, prototype)
            state.pending = True
        if inputs.reflex == ESCAPE:
            state.appended = 0
    outputs.waiting = 0.0 if state.enabled else inputs.discrepancy
    outputs.use[0] = min(state.appended / len(state.recent), 1.0)
    outputs.use[1] = min(state.stored / len(state.rewards), 1.0)


class ContextualParams(Parameters):
    rule: Rule = "dac5"
    """`dac5`: the selected segments vote, each with c/δ, where δ counts the steps to its goal.
    `dac3`: the best one decides. `sec`: they vote with c·reward·exp(−δ/(0.9·segments)), the action
    is drawn in proportion to the votes, and priming adds up."""
    onset: float = Field(0.35, ge=0, le=1)
    """θ_D: the layer switches on for good once the discrepancy is below this."""
    segments: int = Field(30, ge=1, le=1000)
    """N_S: the steps that short-term memory holds."""
    sequences: int = Field(50, ge=1, le=10_000)
    """N_L: the sequences that long-term memory holds. A new one replaces the oldest."""
    threshold: float = Field(0.9, ge=0, le=2)
    """θ_c: a segment is selected if its collector c is above this,"""
    closeness: float = Field(0.99, ge=0, le=1)
    """κ: and is at least this share of the best."""
    collector: Literal["product", "slides"] = "product"
    """c = (1 − m)·t, or as on Verschure's slides, 1 − m·t, for the mismatch m and the trigger t."""
    priming: float | None = Field(None, gt=0, le=10)
    """β: the trigger of a selected segment's successor; 1 switches chaining off. By default 1.02
    for `product`, and 0.5 for `slides`."""
    decay: float = Field(0.3, ge=0, le=1)
    """α_T: how much of the way back to 1 the triggers go on each step."""

    @model_validator(mode="after")
    def _primes(self) -> "ContextualParams":
        if ((self.priming or 1) - 1) * (1 if self.collector == "product" else -1) < 0:
            raise ValueError("priming must be 1 or more for product, and 1 or less for slides.")
        return self


class Contextual(KernelModule):
    """Stores the steps that led to each goal, and proposes the action of those like the present."""

    class Params(ContextualParams):
        perception: PerceptionParams = Field(default_factory=PerceptionParams)
        """What the cues stand for."""

    kernel = staticmethod(contemplate)
    plots = (Plot("Contextual layer: share of its memories in use", "use", smoothed=True),)

    def declare(self) -> None:
        params = self.params
        prototype = params.perception.port("From the adaptive layer.")
        if prototype.size * params.segments * params.sequences > _MAX_NUMBERS:
            raise ConfigError(f"cues × segments × sequences is above the limit of {_MAX_NUMBERS}.")
        self.input_ports = {
            "step": steps.step_port(),
            "reflex": steps.reflex_port(),
            "goal": Port(doc="The reward."),
            "fresh_start": Port(doc="1 empties short-term memory, and resets the triggers."),
            "prototype": prototype,
            "sees": Port(doc="Whether there is one."),
            "discrepancy": Port(doc="The adaptive layer's."),
            "executed": Port(doc="The action that the robot took, one tick later."),
        }
        self.output_ports = {
            "proposal": steps.proposal_port("What the recalled segments did."),
            "selected": Port(doc="How many those are."),
            "use": Port(("short_term", "long_term"), doc="The share of each memory that is full."),
            "waiting": Port(
                doc="The discrepancy, until the layer is on.",
                notice="the layer never switched on. The adaptive layer's discrepancy is still "
                f"{{:.3g}}, and must fall below contextual.onset, which is {params.onset:g}. That "
                "takes about 1,000 steps with colours and lights to learn from",
                at_end=True,
            ),
        }

    def learned(self) -> Mapping[str, Any]:
        cues = self.params.perception.meaning()
        return {"cues": cues, "enabled": bool(self.state.enabled), **memory.long_term(self.state)}

    def take_learned(self, arrays: Mapping[str, Any]) -> None:
        self.state.enabled = arrays["enabled"]
        memory.set_long_term(self.state, arrays)

    def constants(self) -> Values:
        params, product = self.params, self.params.collector == "product"
        return {
            **params.model_dump(include={"onset", "threshold", "closeness", "decay"}),
            "rule": np.int64(get_args(Rule).index(params.rule)),
            "product": product,
            "priming": params.priming or (1.02 if product else 0.5),
        }

    def initial_state(self, seed: int) -> Values:
        cues = self.input_ports["prototype"].size
        return {
            **memory.empty(cues, self.params.segments, self.params.sequences),
            **dict.fromkeys(("enabled", "pending"), False),
            "random": np.uint64(seed),
        }
