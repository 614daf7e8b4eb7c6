"""The adaptive layer: conditioned responses, and prototypes of what the robot sees."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from neuromotor.control.dac import steps
from neuromotor.control.dac.perception import PerceptionParams
from neuromotor.control.dac.steps import ACTIONS, APPROACH, MAX_ACTION, STATES
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Plot
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port
from neuromotor.robots.vectors import clip

_FLOOR = 1e-9


@jitable
def adapt(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """With y = Wᵀu, e = Wy and v = (1 − ζ)y + ζr: W += η[(u − e)vᵀ + ρLu(r − y)ᵀ].

    L is 1 while the light reflex acts. The discrepancy is the mean of |u/max u − e/max e|.
    """
    outputs.discrepancy = state.discrepancy
    if not inputs.step:
        return
    u, g = inputs.cues[:].reshape(-1), outputs.prototype[:].reshape(-1)
    weights, y, e, brightest = state.weights, state.y, state.e, 0.0
    for j in range(len(u)):
        brightest, e[j] = max(brightest, u[j]), 0.0
    outputs.proposal[0] = outputs.sees = brightest > 0.0
    if not outputs.sees:
        return
    response, strongest, error = 0.0, _FLOOR, 0.0
    for k in range(len(y)):
        y[k] = 0.0
    for j in range(len(u)):
        for k in range(len(y) if u[j] else 0):
            y[k] += weights[k, j] * u[j]
    for k in range(len(y)):
        response += (k - MAX_ACTION) * y[k] * (k < ACTIONS)
        for j in range(len(u)):
            e[j] += weights[k, j] * y[k]
    for j in range(len(u)):
        strongest = max(strongest, e[j])
    for j in range(len(u)):
        g[j] = max(e[j], 0.0) / strongest
        error += abs(u[j] / brightest - g[j])
    for k in range(len(y)):
        r = inputs.states[k]
        hebbian = params.rate * ((1.0 - params.balance) * y[k] + params.balance * r)
        delta = params.rate * params.imitation * (inputs.reflex == APPROACH) * (r - y[k])
        for j in range(len(u)):
            weights[k, j] += (u[j] - e[j]) * hebbian + u[j] * delta
    outputs.proposal[1] = clip(np.rint(response), -MAX_ACTION, MAX_ACTION)
    outputs.error = error / len(u)
    state.discrepancy += (1.0 - params.smoothing) * (outputs.error - state.discrepancy)
    outputs.discrepancy = state.discrepancy
    outputs.diverged = not abs(response) < 1e6
    outputs.proposal[0] = outputs.sees = not outputs.diverged


class AdaptiveParams(Parameters):
    rate: float = Field(0.005, ge=0, le=1)
    """η, per step."""
    balance: float = Field(0.97, ge=0, le=1)
    """ζ: at 0 the prototypes follow what is seen most, and at 1 what is seen with a reflex."""
    imitation: float = Field(6.0, ge=0, le=100)
    """ρ: how hard the response is pulled towards the light reflex."""
    smoothing: float = Field(0.999, ge=0, le=1)
    """α: how much of the mean discrepancy each step keeps."""


class Adaptive(KernelModule):
    """Learns which cues come with which reflex, and then responds to the cues alone."""

    class Params(AdaptiveParams):
        perception: PerceptionParams = Field(default_factory=PerceptionParams)
        """What the cues stand for."""

    kernel = staticmethod(adapt)
    plots = (Plot("Adaptive layer: discrepancy between cues and prototypes", "discrepancy"),)

    def declare(self) -> None:
        cues = self.params.perception.port
        self.input_ports = {
            "step": steps.step_port(),
            "cues": cues("The conditioned stimulus, u."),
            "states": Port(STATES, doc="The unconditioned stimulus, r."),
            "reflex": steps.reflex_port(),
        }
        self.output_ports = {
            "proposal": steps.proposal_port("The conditioned response."),
            "prototype": cues("The cues as it predicts them, with a maximum of 1."),
            "sees": Port(doc="0 in a step without any cue, in which nothing is learned."),
            "error": Port(doc="This step's discrepancy, d."),
            "discrepancy": Port(doc="Its running mean, D."),
            "diverged": Port(
                doc="1 once the weights have grown without bound.",
                notice="the weights have diverged, so the layer is off. Lower its rate",
            ),
        }

    def learned(self) -> Mapping[str, Any]:
        weights, cues = self.state.weights.T, self.params.perception.meaning()
        return {"cues": cues, "weights": weights, "discrepancy": self.state.discrepancy}

    def take_learned(self, arrays: Mapping[str, Any]) -> None:
        self.state.weights, self.state.discrepancy = arrays["weights"].T, arrays["discrepancy"]

    def constants(self) -> Values:
        return self.params.model_dump(exclude={"perception"})  # type: ignore[no-any-return]

    def initial_state(self, seed: int) -> Values:
        cues = self.input_ports["cues"].size
        return {
            "weights": np.random.default_rng(seed).uniform(0, 0.01, (len(STATES), cues)),
            "discrepancy": 0.5,
            "y": np.zeros(len(STATES)),
            "e": np.zeros(cues),
        }
