"""The Rescorla–Wagner rule, which is also the amygdala's."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from neuromotor.control.conditioning.stimuli import Names, onset
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Plot
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port


@jitable
def associate(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """At the end of a trial, each cue in it changes by ΔV = αβ(λ − ΣV)."""
    cues, prediction = len(state.present), 0.0
    for cue in range(cues):
        if onset(inputs.cues[cue], state.before, cue):
            state.present[cue], state.left = 1.0, params.window
        prediction += state.present[cue] * state.strengths[cue]
    outputs.prediction, state.left = prediction, state.left - 1
    reinforced = onset(inputs.us, state.before, cues)
    for cue in range(cues):
        if reinforced or state.left < 0:
            state.strengths[cue] += params.rate * state.present[cue] * (reinforced - prediction)
            state.present[cue] = 0.0
        outputs.strengths[cue] = state.strengths[cue]


class RescorlaWagner(KernelModule):
    """Learns how well each cue predicts the unconditioned stimulus (US).

    A trial begins with a cue, and ends with the US, or when that has not come within the window.
    """

    class Params(Parameters):
        cues: Names = ["A"]
        """Their names."""
        rate: float = Field(0.2, ge=0, le=1)
        """αβ."""
        window: float = Field(1.0, ge=0, le=1e6)
        """In seconds."""

    kernel = staticmethod(associate)
    plots = (Plot("Associative strength of each cue", "strengths"),)

    def declare(self) -> None:
        self.input_ports = {
            "cues": Port(self.params.cues, doc="Above 0.5 while present."),
            "us": Port(doc="Likewise."),
        }
        self.output_ports = {
            "prediction": Port(doc="The summed strength of this trial's cues."),
            "strengths": Port(self.params.cues, doc="V."),
        }

    def learned(self) -> Mapping[str, Any]:
        return {"cues": f"the cues {self.params.cues}", "strengths": self.state.strengths}

    def take_learned(self, arrays: Mapping[str, Any]) -> None:
        self.state.strengths = arrays["strengths"]

    def constants(self) -> Values:
        return {"rate": self.params.rate, "window": round(self.params.window / self.dt)}

    def initial_state(self, seed: int) -> Values:
        each = np.zeros(len(self.params.cues))
        return {"strengths": each, "present": each, "before": np.append(each, 0), "left": 0}
