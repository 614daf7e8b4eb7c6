"""The experiment file."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    ValidationError,
    WrapValidator,
    model_validator,
)

from neuromotor.control.command import Command, Gait
from neuromotor.core.parameters import Parameters

FORMAT = 1
MAX_SECONDS = 1e8
MAX_MODULES = 200


class Placement(Parameters):
    every: int = Field(1, ge=1, le=1000)
    """It runs on every n-th tick, and its outputs hold in between."""
    process: str | None = Field(None, pattern=r"^[A-Za-z]\w*$")
    """Under the ROS host, a process to share, such as `body`. By default it has its own."""


class ModuleEntry(Placement):
    """One module. All further keys are its parameters."""

    model_config = ConfigDict(extra="allow")

    type: str
    """A built-in or installed module's name, or `file.py:Class` relative to the experiment."""


class TransferEntry(Placement):
    function: str
    """`file.py:function`, relative to the experiment."""
    reads: list[str] = []
    """Outputs of modules, such as `body.image`, which become its arguments."""
    writes: list[str] = []
    """Inputs of modules, which take its result, or the items of its result."""
    params: dict[str, Any] = {}
    """Values for its further arguments, by name."""
    delayed: bool = False
    """Read last tick's values. Every cycle needs a delay."""


class ConnectionEntry(Parameters):
    source: str = Field(alias="from")
    """An output: `module.port`, or some of its fields, as in `module.port[x, y]`."""
    target: str = Field(alias="to")
    """An input, written the same way."""
    delayed: bool = False
    """Deliver last tick's value. Every cycle needs one such connection."""
    initial: float | list[float] | None = None
    """What a delayed connection delivers on the first tick; by default, the output's default."""


class Push(Parameters):
    force: tuple[float, float, float]
    """In N, along the world's axes."""
    seconds: float = Field(0.2, gt=0, le=MAX_SECONDS)
    """How long it lasts."""


class Event(Parameters):
    at: float = Field(ge=0, le=MAX_SECONDS)
    """In seconds from the start."""
    cmd_vel: tuple[float, float, float] | None = None
    """The new velocity: forward and left in m/s, counter-clockwise in rad/s."""
    posture: tuple[float, float, float] | None = None
    """The trunk's new height above normal in m, and its roll and pitch in rad."""
    sit: bool | None = None
    """True sits down, and false stands up."""
    gait: Gait | None = None
    """A quadruped's new gait."""
    gaze: tuple[float, float] | None = None
    """How far the head looks left and down, in rad."""
    push: Push | None = None
    """A push on the trunk."""
    disable_leg: str | None = None
    """The leg whose drives fail. It hangs limp from then on."""

    @model_validator(mode="after")
    def _does_something(self) -> "Event":
        if not (self.commands or self.push or self.disable_leg):
            raise ValueError(
                f"this does nothing. Add one of {', '.join(list(Event.model_fields)[1:])}."
            )
        return self

    @property
    def commands(self) -> dict[str, Any]:
        """The new values of the `command` module's outputs."""
        values = {port: getattr(self, port) for port in Command.output_ports}
        return {port: value for port, value in values.items() if value is not None}


class Start(Parameters):
    feet: dict[str, tuple[float, float, float]] = {}
    """By leg, the foot in m from its first joint. The other feet start in mid-step."""
    jitter: NonNegativeFloat = 0.0
    """Each foot starts up to this many metres further forward or back, by the seed."""
    scatter: float = Field(0.0, ge=0, le=1000)
    """Above 0, the robot faces any way, and starts up to this many metres off along each axis."""


def _goal(value: Any, check: Callable[[Any], Any]) -> Any:
    try:
        return check(value)
    except ValidationError:
        raise ValueError(f"expected metres above 0, or beyond, not {value!r:.60}.") from None


class Measure(Parameters):
    fall_tilt: PositiveFloat | None = 1.0
    """The run ends as `fell` when the trunk tilts further than this, in rad."""
    fall_contact: PositiveFloat | None = 1.0
    """It also does when the trunk touches something for this many seconds, unless it sits."""
    goal: Annotated[PositiveFloat | Literal["beyond"] | None, WrapValidator(_goal)] = None
    """The run is completed once the robot is this many metres ahead of its start, or with `beyond`,
    ahead of every static solid."""
    metrics: list[str] = Field([], max_length=100)
    """Outputs such as `module.port[field]`, whose last values the summary and sweeps get."""


class Planar(Parameters):
    tick: float | None = Field(None, ge=1e-4, le=0.1, multiple_of=1e-6)
    """In place of the file's `tick`."""
    body: dict[str, Any] = {}
    """Further parameters of the `body` module."""


class Settings(Parameters):
    format: Literal[1] = 1
    """The version of this file format."""
    description: str = ""
    """One line, shown by `neuromotor list`."""
    robot: str = "hector"
    """A bundled robot, or a profile's path."""
    world: Any = "flat"
    """A bundled world, an SDF file's path, or a terrain to generate, as in `{terrain: rubble}`."""
    sim: Literal["mujoco", "gazebo", "planar"] | None = None
    """The simulator. By default `mujoco` for legs, and `planar` for wheels. In `planar`, a disc of
    its size stands in for a legged robot."""
    duration: float | None = Field(None, ge=0, le=MAX_SECONDS)
    """Simulated seconds; 0 runs until Ctrl-C. By default 20, or 0 when obeying `cmd_vel`."""
    seed: NonNegativeInt = 0
    """Every random choice follows from it."""
    tick: float = Field(0.01, ge=1e-4, le=0.1, multiple_of=1e-6)
    """Seconds per tick."""
    planar: Planar = Field(default_factory=Planar)
    """What only holds in `sim: planar`."""
    learned: str | None = None
    """A run's folder. The modules begin with what they had learned at its end."""
    resume: str | None = None
    """A run's folder. Everything goes on from its end, and `duration` counts from its start."""
    sensors: dict[Literal["camera", "scan", "light", "contact", "reward"], Any] = {}
    """By sensor: false removes the robot's; true or some keys fit or change it."""
    start: Start = Field(default_factory=Start)
    """The posture at the start."""
    body: dict[str, Any] = {}
    """Parameters of the `body` module."""
    safety: dict[str, Any] = {}
    """Parameters of the `safety` module."""
    command: dict[str, Any] = {}
    """Parameters of the `command` module."""
    modules: dict[str, ModuleEntry] = Field({}, max_length=MAX_MODULES)
    """The controllers, by name."""
    transfer: dict[str, TransferEntry] = Field({}, max_length=MAX_MODULES)
    """Plain Python functions between ports, by name."""
    connections: list[ConnectionEntry] = []
    """The wires. Commands go to `safety`, which is wired to the body."""
    script: list[Event] = []
    """Timed events."""
    plots: dict[str, list[str]] = Field({}, max_length=50)
    """Further plots for the report: by title, outputs such as `module.port[field]`."""
    measure: Measure = Field(default_factory=Measure)
    """What ends the run early, and what else to measure."""
    versions: dict[str, str] = {}
    """What a run was made with. Another version may give other numbers."""
