"""The experimenter's part in foraging: phases with the lights on, and with them off."""

from pydantic import Field

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port


@jitable
def switch(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    state.count += inputs.event > 0.5
    period = params.stimulation + params.recall
    outputs.cycle, outputs.lit = state.count // period, state.count % period < params.stimulation
    for at in range(2):
        outputs.light[at] = inputs.light[at] if outputs.lit else 0.0
    outputs.reward = inputs.reward if outputs.lit or params.reward_in_recall else 0.0


class Protocol(KernelModule):
    """Alternates stimulation with recall, in which it hides the lights from the robot.

    Under the name `protocol`, beside a `dac`, it gives the report its foraging figures.
    """

    class Params(Parameters):
        stimulation: int = Field(2000, ge=0, le=10**12)
        """How many events a phase with light lasts."""
        recall: int = Field(2000, ge=1, le=10**12)
        """How many a dark one does."""
        reward_in_recall: bool = True
        """False also hides the rewards then, so that no sequence is stored."""

    kernel = staticmethod(switch)
    input_ports = {
        "event": Port(doc="1 for each thing to count, such as a step or a trial."),
        "light": Port(("level", "bearing"), doc="The light sensor's."),
        "reward": Port(doc="The body's."),
    }
    output_ports = {
        "light": Port(("level", "bearing"), doc="The same, or 0 during recall."),
        "reward": Port(doc="The same.", pulse=True),
        "lit": Port(doc="1 during stimulation."),
        "cycle": Port(doc="How many recall phases have ended."),
    }

    def constants(self) -> Values:
        return dict(self.params)

    def initial_state(self, seed: int) -> Values:
        return {"count": 0}
