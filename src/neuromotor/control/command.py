"""Where commands from outside enter a graph."""

from typing import Any, Literal, get_args

from numpy.typing import ArrayLike
from pydantic import PositiveFloat

from neuromotor.core.fusion import jitable
from neuromotor.core.kernel import KernelModule, Record, Values
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Port, twist_port
from neuromotor.robots.vectors import store

Gait = Literal["trot", "walking_trot", "walk"]
GAITS: tuple[Gait, ...] = get_args(Gait)


def as_numbers(value: Any) -> Any:
    """Return a command as its port carries it, which for a gait is its place in `GAITS`."""
    return GAITS.index(value) if isinstance(value, str) else value


def gait_port(default: float | None = None) -> Port:
    names = ", ".join(f"{number} {name}" for number, name in enumerate(GAITS))
    return Port(doc=f"A quadruped's gait: {names}.", default=default)


def gaze_port(default: float | None = None) -> Port:
    return Port(("pan", "tilt"), unit="rad", doc="The head, left and down.", default=default)


def posture_port(doc: str, default: float | None = None) -> Port:
    return Port(("height", "roll", "pitch"), unit="m, rad", doc=doc, default=default)


@jitable
def hold(params: Record, state: Record, inputs: Record, outputs: Record) -> None:
    store(outputs.cmd_vel, state.cmd_vel)
    store(outputs.posture, state.posture)
    outputs.sit, outputs.gait = state.sit, state.gait
    outputs.gaze[0], outputs.gaze[1] = state.gaze[0], state.gaze[1]


class Command(KernelModule):
    """Holds the newest commands, from the experiment or from topics."""

    class Params(Parameters):
        cmd_vel: tuple[float, float, float] = (0.0, 0.0, 0.0)
        """Forward and left in m/s and counter-clockwise in rad/s, until the script changes it."""
        posture: tuple[float, float, float] = (0.0, 0.0, 0.0)
        """The trunk's height above normal in m, and its roll and pitch in rad."""
        sit: bool = False
        """Stop and sit down."""
        gait: Gait = "trot"
        """A quadruped's gait. `walk` is the lateral-sequence walk."""
        gaze: tuple[float, float] = (0.0, 0.0)
        """How far the head looks left and down, in rad."""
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
        "gait": gait_port(),
        "gaze": gaze_port(),
    }

    def constants(self) -> Values:
        return {}

    def initial_state(self, seed: int) -> Values:
        return {name: as_numbers(getattr(self.params, name)) for name in self.output_ports}

    def latch(self, port: str, value: ArrayLike) -> None:
        """Change an output from the next step on."""
        self.state[port] = as_numbers(value)
