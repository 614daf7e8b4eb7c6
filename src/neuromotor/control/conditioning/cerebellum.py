"""A cerebellar microcircuit, which learns to respond just before a stimulus that a cue announces.

The circuit is that of Hofstötter et al. (2002). Its constants are ours, and are per step.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from neuromotor.control.conditioning.stimuli import onset
from neuromotor.core.errors import ConfigError
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Plot
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port

_FEEDBACK_DELAY = 100
_REBOUND = -0.2


@jitable
def _faded(value: float, keep: float) -> float:
    # Numbers that fade away for ever become slow to compute with.
    return value * keep if abs(value) > 1e-100 else 0.0


@jitable
def anticipate(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Step the olive, the Purkinje cell and the deep nucleus, and then the weight."""
    cs, us = onset(inputs.cs, state.before, 0), onset(inputs.us, state.before, 1)
    slot = state.steps % _FEEDBACK_DELAY
    state.inhibition = _faded(state.inhibition, 0.99) + state.history[slot] * params.feedback
    climbing = us and not state.inhibition > 0.2
    state.dendrite = _faded(state.dendrite, 0.998) + state.weight * cs
    eligible = state.dendrite if state.dendrite > 0.05 else 0.0
    state.interneuron = _faded(state.interneuron, 0.998) + cs
    purkinje = 1.0 + 8.0 * eligible + 10.0 * climbing - 2.0 * (state.interneuron > 0.2) > 0.2
    rebound = state.nucleus > _REBOUND and not state.nucleus_before > _REBOUND
    state.nucleus_before = state.nucleus
    state.nucleus = 0.9 * state.nucleus + 2.0 * rebound - 0.1 * purkinje
    state.history[slot] = outputs.response = state.nucleus > 0.5
    if params.plastic and 10.05 <= eligible + 10.0 * climbing <= 20.0:
        state.weight *= params.depression
    elif params.plastic and 0.05 <= eligible + 10.0 * climbing <= 5.0:
        state.weight += params.potentiation * (1.0 - state.weight)
    if cs:
        outputs.latency, state.cued = outputs.latency * (state.cued < 0), state.steps
    if outputs.response and state.cued >= 0:
        outputs.latency, state.cued = (state.steps - state.cued) * params.dt, -1
    outputs.olive, outputs.weight, state.steps = climbing, state.weight, state.steps + 1


class Cerebellum(KernelModule):
    """Learns to respond 100 steps before a US that follows a CS by 150 to 800 steps.

    Choose `every` so that the interval is about 500 steps.
    """

    class Params(Parameters):
        depression: float = Field(0.93, gt=0, le=1)
        """ε: the share of the weight that is left after a US which the response did not precede."""
        potentiation: float = Field(1e-5, ge=0, le=1)
        """η: how fast the weight recovers, per step after a CS."""
        plastic: bool = True
        """False keeps the weight."""
        feedback: bool = True
        """Whether the response inhibits the olive, which is what times it."""

    kernel = staticmethod(anticipate)
    plots = (
        Plot("Cerebellum: time from the last cue to its response (0 for none)", "latency"),
        Plot("Cerebellum: weight of the parallel fibre", "weight"),
    )
    input_ports = {
        "cs": Port(doc="The conditioned stimulus, whose rise above 0.5 counts."),
        "us": Port(doc="The unconditioned stimulus, likewise."),
    }
    output_ports = {
        "response": Port(doc="1 while the deep nucleus fires."),
        "olive": Port(doc="1 when the climbing fibre teaches.", pulse=True),
        "weight": Port(doc="Of the parallel fibre, from 1 down."),
        "latency": Port(unit="s", doc="Of the last response, or 0 once a cue has had none."),
    }

    def learned(self) -> Mapping[str, Any]:
        return {"step": f"steps of {self.dt:g} s", "weight": self.state.weight}

    def take_learned(self, arrays: Mapping[str, Any]) -> None:
        if not 0 <= arrays["weight"] <= 1:
            raise ConfigError("its weight is not from 0 to 1.")
        self.state.weight = arrays["weight"]

    def constants(self) -> Values:
        return {"dt": self.dt, **dict(self.params)}

    def initial_state(self, seed: int) -> Values:
        return {
            **dict.fromkeys(("inhibition", "dendrite", "interneuron"), 0),
            **dict.fromkeys(("nucleus", "nucleus_before", "cued"), -1),
            "weight": 1,
            "before": np.zeros(2),
            "history": np.zeros(_FEEDBACK_DELAY),
            "steps": np.int64(0),
        }
