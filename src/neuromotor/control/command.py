"""Where commands from outside enter a graph."""

from numpy.typing import ArrayLike
from pydantic import PositiveFloat

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port, twist_port
from neuromotor.robots.vectors import store


def posture_port(doc: str, default: float | None = None) -> Port:
    return Port(("height", "roll", "pitch"), unit="m, rad", doc=doc, default=default)


@jitable
def hold(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    store(outputs.cmd_vel, state.cmd_vel)
    store(outputs.posture, state.posture)
    outputs.sit = state.sit


class Command(KernelModule):
    """Holds the newest commands, from the experiment or from topics."""

    class Params(Parameters):
        cmd_vel: tuple[float, float, float] = (0.0, 0.0, 0.0)
        """Forward and left in m/s and counter-clockwise in rad/s, until the script changes it."""
        posture: tuple[float, float, float] = (0.0, 0.0, 0.0)
        """The trunk's height above normal in m, and its roll and pitch in rad."""
        sit: bool = False
        """Stop and sit down."""
        listen: bool = False
        """Under the ROS host, obey topics in place of `cmd_vel` and the script's commands."""
        timeout: PositiveFloat = 0.5
        """Seconds of the robot's time without a `cmd_vel` message, after which it stops."""
        stamped: bool = False
        """Whether the topic carries TwistStamped in place of Twist."""
        replay: str | None = None
        """A commands.csv to follow. A run that listened writes one, and names it here."""

    kernel = staticmethod(hold)
    output_ports = {
        "cmd_vel": twist_port("The velocity, as latched at this tick."),
        "posture": posture_port("The height and tilt."),
        "sit": Port(doc="1 to sit, 0 to stand."),
    }

    def constants(self) -> Values:
        return {}

    def initial_state(self, seed: int) -> Values:
        return {name: getattr(self.params, name) for name in self.output_ports}

    def latch(self, port: str, value: ArrayLike) -> None:
        """Change an output from the next step on."""
        self.state[port] = value
