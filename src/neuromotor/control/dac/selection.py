"""Gives the motors to one layer for each step."""

import numpy as np
from pydantic import Field

from neuromotor.control.dac import steps
from neuromotor.control.dac.steps import APPROACH, ESCAPE, TURN
from neuromotor.control.steering import envelope_norm
from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.module import Plot
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port, twist_port
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import scale, store

LAYERS = ("contact", "light", "contextual", "adaptive", "explore")
"""In their order of priority."""


@jitable
def select(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    if not inputs.step:
        return
    layer, turn = 4, 0.0
    if inputs.reflex == ESCAPE or inputs.reflex == APPROACH:
        layer, turn = int(inputs.reflex == APPROACH), inputs.turn
    elif inputs.recalled[0] and params.obey_contextual:
        layer, turn = 2, inputs.recalled[1] * TURN
    elif inputs.conditioned[0]:
        layer, turn = 3, inputs.conditioned[1] * TURN
    outputs.layer[:] = 0.0
    outputs.layer[layer], outputs.action = 1.0, np.rint(turn / TURN) * (layer > 0)
    move = (inputs.stride * (layer > 0), 0.0, turn)
    seconds = max(envelope_norm(params.envelope, move) / params.vigour, params.dt)
    store(outputs.cmd_vel, scale(move, 1.0 / seconds))


class SelectionParams(Parameters):
    vigour: float = Field(0.8, gt=0, le=1)
    """The share of the robot's `max_velocity` to use. A step takes at least one tick."""
    obey_contextual: bool = True
    """False lets the contextual layer learn and recall without any effect, as a control."""


class Selection(KernelModule):
    """Takes the turn of a reflex, or else of the highest layer that has one, or goes straight."""

    Params = SelectionParams
    robot: Robot
    kernel = staticmethod(select)
    plots = (Plot("Which layer had the motors (share of the time)", "layer", smoothed=True),)
    input_ports = {
        "step": steps.step_port(),
        "reflex": steps.reflex_port(),
        "turn": Port(unit="rad", doc="The reflex's."),
        "stride": Port(unit="m", doc="The length of a step."),
        "conditioned": steps.proposal_port("The adaptive layer's.", 0),
        "recalled": steps.proposal_port("The contextual layer's.", 0),
    }
    output_ports = {
        "cmd_vel": twist_port("Makes the step, as an arc."),
        "action": Port(doc="This step's, from −4 to 4."),
        "layer": Port(LAYERS, doc="1 for the one that has the motors."),
    }

    def constants(self) -> Values:
        envelope = dict(self.robot.profile.max_velocity)
        return {"dt": self.dt, "envelope": envelope, **dict(self.params)}

    def initial_state(self, seed: int) -> Values:
        return {}
