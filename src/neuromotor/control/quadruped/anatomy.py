"""The legs of a quadruped, and the ports that its modules share."""

from neuromotor.core.errors import ConfigError
from neuromotor.core.port import Port
from neuromotor.robots.robot import Robot

LEGS = ("fl", "fr", "hl", "hr")
HIND = LEGS[2:]


def require_quadruped(robot: Robot) -> None:
    """Refuse a robot without the four legs."""
    if set(robot.legs) != set(LEGS):
        raise ConfigError(
            f"this needs a robot with the legs {', '.join(LEGS)}; "
            f"{robot.name} has {', '.join(robot.legs)}."
        )


def phase_port(legs: tuple[str, ...] = LEGS) -> Port:
    return Port(legs, doc="Where a step is: 0 at lift-off, 0.5 at touchdown, and 1 is 0 again.")


def stride_port(legs: tuple[str, ...] = LEGS) -> Port:
    return Port(legs, unit="m", doc="How far a foot pushes back in stance; negative for forward.")


def vigour_port(legs: tuple[str, ...] = LEGS) -> Port:
    return Port(legs, doc="The share of its lift that a foot uses: 0 standing, 1 stepping.")
