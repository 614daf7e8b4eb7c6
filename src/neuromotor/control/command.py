"""Where velocity commands from outside enter a graph."""

from collections.abc import Sequence

from pydantic import PositiveFloat

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import twist_port
from neuromotor.robots.vectors import store


@jitable
def hold(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    store(outputs.cmd_vel, state.cmd_vel)


class Command(KernelModule):
    """Holds the newest velocity command, from the experiment or from the `cmd_vel` topic."""

    class Params(Parameters):
        cmd_vel: tuple[float, float, float] = (0.0, 0.0, 0.0)
        """Forward and left in m/s and counter-clockwise in rad/s, until the script changes it."""
        listen: bool = False
        """Under the ROS host, obey the `cmd_vel` topic in place of this value and the script's."""
        timeout: PositiveFloat = 0.5
        """Seconds of the robot's time without a message, after which it stops."""
        stamped: bool = False
        """Whether the topic carries TwistStamped in place of Twist."""
        replay: str | None = None
        """A cmd_vel.csv to follow. A run that listened writes one, and names it here."""

    kernel = staticmethod(hold)
    output_ports = {"cmd_vel": twist_port("The command, as latched at this tick.")}

    def constants(self) -> Values:
        return {}

    def initial_state(self, seed: int) -> Values:
        return {"cmd_vel": self.params.cmd_vel}

    def latch(self, cmd_vel: Sequence[float]) -> None:
        """Change the command from the next step on."""
        self.state.cmd_vel = cmd_vel
