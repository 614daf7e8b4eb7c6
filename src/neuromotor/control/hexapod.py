"""The legs of a hexapod: their names, order and neighbours."""

from neuromotor.core.errors import ConfigError
from neuromotor.robots.robot import Robot

LEGS = ("fl", "fr", "ml", "mr", "hl", "hr")
SIDES = ("front", "rear", "across")
OPPOSITE = {"front": "rear", "rear": "front", "across": "across"}


def neighbours(leg: str) -> dict[str, str]:
    """Return the legs in front of, behind and across from a leg, where there is one."""
    index = LEGS.index(leg)
    found = dict(zip(SIDES, (index - 2, index + 2, index ^ 1), strict=True))
    return {side: LEGS[other] for side, other in found.items() if 0 <= other < len(LEGS)}


def require_hexapod(robot: Robot) -> None:
    """Refuse a robot without the six legs."""
    if set(robot.legs) != set(LEGS):
        raise ConfigError(
            f"this needs a robot with the legs {', '.join(LEGS)}; "
            f"{robot.name} has {', '.join(robot.legs)}."
        )
