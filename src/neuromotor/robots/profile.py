"""The robot profile: what a URDF does not say about a robot."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from neuromotor.core.parameters import Parameters
from neuromotor.robots.sensors import Sensors

FORMAT = 1
Contact = Literal["load", "torque", "predicted"]


class LegProfile(Parameters):
    foot: str
    """The link that has the foot. The leg is every joint from the trunk or spine to it."""
    tip: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The foot in that link's frame, in m."""
    ball: PositiveFloat | None = None
    """The radius of a sphere to add at the foot, in m, where the URDF has no shape."""
    stance: tuple[float, float, float]
    """The foot in mid-step, in m from the leg's first joint, along the trunk's axes."""
    angles: list[float] | None = None
    """Roughly the joints' angles there, in rad, which choose the way that the knee bends. By
    default, the middle of their ranges."""


class Drives(Parameters):
    stiffness: PositiveFloat
    """The spring between motor and joint, in N·m/rad."""
    damping: NonNegativeFloat
    """The damper beside that spring, in N·m·s/rad."""
    armature: NonNegativeFloat = 0.0
    """The inertia of a drive's gears at the joint, in kg·m². Light links need it to be stable."""
    gazebo: Literal["torque", "velocity"] = "torque"
    """How Gazebo drives a joint: by the spring's torque, with the armature added to the link's
    inertia, or stiffly by velocity up to the torque limit, which suits links of a few grams."""
    effort: PositiveFloat | None = None
    """Replaces the URDF's torque limits, in N·m."""
    speed: PositiveFloat | None = None
    """Replaces the URDF's speed limits, in rad/s."""


class Head(Parameters):
    pan: str
    """The joint that turns it to the left."""
    tilt: str
    """The joint that turns it down."""


class Tendon(Parameters):
    reel: PositiveFloat
    """The reel's radius, in m."""
    anchors: tuple[PositiveFloat, PositiveFloat]
    """How far before and behind the joint the tendon is held, in m."""
    length: PositiveFloat
    """The tendon between those two while the reel is at 0, in m."""


class Transmission(Parameters):
    joints: list[str] = Field(min_length=1)
    """The joints that this servo turns, in equal shares."""
    ratio: float = 1.0
    """Their summed angle, or that of the tendon's reel, per angle of the servo."""
    tendon: Tendon | None = None
    """A tendon that bends one joint against a spring."""

    @model_validator(mode="after")
    def _is_possible(self) -> "Transmission":
        if not self.ratio:
            raise ValueError("the ratio must not be 0.")
        if self.tendon and len(self.joints) > 1:
            raise ValueError("a tendon bends one joint.")
        return self


class Step(Parameters):
    length: PositiveFloat
    """From touchdown to lift-off, in m."""
    lift: PositiveFloat
    """The top of a swing above the stance, in m."""
    swing_speed: PositiveFloat
    """Of the foot along its swing, in m/s."""


class Seat(Parameters):
    spread: NonNegativeFloat = 0.0
    """How far the feet step outward before the robot sits down, in m."""
    drop: NonNegativeFloat = 0.0
    """How far the trunk then sinks, in m."""


class Envelope(Parameters):
    """The half-axes of the ellipsoid of velocities that a robot can walk at."""

    forward: PositiveFloat
    """In m/s."""
    backward: NonNegativeFloat
    """In m/s."""
    sideways: NonNegativeFloat
    """In m/s."""
    yaw: NonNegativeFloat
    """In rad/s."""


class Frame(Parameters):
    xyz: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Its origin in the URDF's root link, in m."""
    rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Its roll, pitch and yaw there, in rad."""


class Model(Parameters):
    """The part of a profile that says how to read the URDF."""

    format: Literal[1] = 1
    """The version of this file format."""
    description: str = ""
    """One line, shown by `neuromotor list`."""
    urdf: str
    """The URDF or xacro file, relative to the profile."""
    package_path: list[str] = []
    """Folders with the ROS packages that it names, relative to the profile."""
    xacro_args: dict[str, str] = {}
    """Values for the xacro file's arguments."""
    trunk: Frame | None = None
    """The trunk's frame, with x forward and z up, where that of the URDF's root link is not."""
    locked: list[str] = []
    """Joints that are fixed at zero, such as those of a head."""
    repair: bool = False
    """Replace implausible masses and inertias by those of solid boxes, and let a joint that has
    no range turn freely."""


class Profile(Model):
    legs: dict[str, LegProfile] = Field(min_length=1)
    """The legs by name. Walknet needs fl, fr, ml, mr, hl and hr; a quadruped fl, fr, hl and hr."""
    spine: list[str] = []
    """The joints that bend the trunk sideways, from front to hind. Legs may hang behind them."""
    tail: list[str] = []
    """The joints that swing the tail sideways."""
    head: Head | None = None
    """The neck's joints."""
    foot_radius: PositiveFloat | None = None
    """A contact within this many metres of a foot loads it. By default, 12% of its `stance`."""
    drives: Drives
    """How the joints are driven."""
    transmissions: dict[str, Transmission] = {}
    """By name, the hardware's servos that do not turn one joint directly."""
    sensors: Sensors = Field(default_factory=Sensors)
    """Its sensors. An experiment can change them."""
    step: Step
    """The step that suits this robot."""
    seat: Seat = Field(default_factory=Seat)
    """How it sits down."""
    contact: Contact = "load"
    """How a foot knows that it has landed: a sensor in the foot, the drives' torques, or a
    prediction from its height, which only works on flat ground."""
    max_velocity: Envelope
    """Commands beyond this are scaled down."""
