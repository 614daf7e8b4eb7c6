"""The last module before the body."""

import math

from pydantic import Field

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port
from neuromotor.robots.robot import Robot
from neuromotor.robots.vectors import clip


@jitable
def guard(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    """Pass joint commands on within the joints' limits, or hold every joint where it is."""
    wanted, sent = inputs.joint_command, state.sent
    finite = True
    for joint in range(len(sent)):
        finite = finite and math.isfinite(wanted[joint])
    if inputs.emergency_stop != 0.0:
        state.stopped = True

    excess = 0.0
    for joint in range(len(sent)):
        # One leg that stands while five walk would be dragged, so all hold together.
        if finite and not state.stopped:
            allowed = clip(wanted[joint], params.lower[joint], params.upper[joint])
            excess = max(excess, abs(allowed - wanted[joint]))
            turn = params.max_turn[joint]
            sent[joint] = clip(allowed, sent[joint] - turn, sent[joint] + turn)
        outputs.joint_command[joint] = sent[joint]
    outputs.out_of_range = excess
    outputs.not_finite = not finite
    outputs.stopped = state.stopped


class Safety(KernelModule):
    """Keeps joint commands finite, in range and slow enough, and latches an emergency stop."""

    class Params(Parameters):
        speed_fraction: float = Field(1.0, gt=0, le=1)
        """The share of each joint's speed limit that commands may use."""

    robot: Robot
    kernel = staticmethod(guard)

    def declare(self) -> None:
        angles = self.robot.angle_port
        self.input_ports = {
            "joint_command": angles("Wanted motor angles. The rest hold.", at_posture=True),
            "emergency_stop": Port(doc="Anything but 0 holds all joints until a reset.", default=0),
        }
        self.output_ports = {
            "joint_command": angles("Motor angles for the body.", at_posture=True),
            "out_of_range": Port(
                unit="rad",
                doc="The most that a command was cut back by.",
                notice="a command was {:.3g} rad beyond a joint's range, and was limited",
            ),
            "not_finite": Port(
                doc="1 while a command is NaN or infinite.",
                notice="a command was NaN or infinite, so all joints held their position",
            ),
            "stopped": Port(
                doc="1 after an emergency stop.",
                notice="emergency stop; all joints hold their position",
            ),
        }

    def constants(self) -> Values:
        limits = self.robot.limits
        return {
            "lower": limits("lower"),
            "upper": limits("upper"),
            "max_turn": limits("speed") * self.params.speed_fraction * self.dt,
        }

    def initial_state(self, seed: int) -> Values:
        return {"sent": self.robot.posture, "stopped": False}
