"""The robot profile: what a URDF does not say about a robot."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from neuromotor.core.parameters import Parameters

FORMAT = 1
Contact = Literal["load", "torque", "predicted"]


class LegProfile(Parameters):
    foot: str
    """The link whose origin is the foot. The leg is every joint between the trunk and it."""
    stance: tuple[float, float, float]
    """The foot in mid-step, in m from the leg's first joint, along the trunk's axes."""


class Drives(Parameters):
    stiffness: PositiveFloat
    """The spring between motor and joint, in N·m/rad."""
    damping: NonNegativeFloat
    """The damper beside that spring, in N·m·s/rad."""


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


class Profile(Parameters):
    format: Literal[1] = 1
    """The version of this file format."""
    description: str = ""
    """One line, shown by `neuromotor list`."""
    urdf: str
    """The URDF or xacro file, relative to the profile."""
    legs: dict[str, LegProfile] = Field(min_length=1)
    """The legs by name. Walknet needs fl, fr, ml, mr, hl and hr."""
    drives: Drives
    """Torque, speed and angle limits come from the URDF."""
    step: Step
    """The step that suits this robot."""
    seat: Seat = Field(default_factory=Seat)
    """How it sits down."""
    contact: Contact = "load"
    """How a foot knows that it has landed: a sensor in the foot, the drives' torques, or a
    prediction from its height, which only works on flat ground."""
    max_velocity: Envelope
    """Commands beyond this are scaled down."""
