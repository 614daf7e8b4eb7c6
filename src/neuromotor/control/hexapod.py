"""The legs of a hexapod: their names, order, neighbours and stance."""

from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from neuromotor.core.errors import ConfigError
from neuromotor.core.parameters import Parameters
from neuromotor.core.port import Floats
from neuromotor.robots.profile import Step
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


class StanceParams(Parameters):
    step: dict[Literal["length", "lift", "swing_speed"], PositiveFloat] = {}
    """Changes to the robot's step."""
    stance: dict[Literal["f", "m", "h"], tuple[float, float, float]] = {}
    """Replaces the robot's stance for the left front, middle or hind leg and its mirror image."""


def side_of(leg: str) -> float:
    """Return 1 on the left and −1 on the right."""
    return 1.0 if leg.endswith("l") else -1.0


def step_of(robot: Robot, params: StanceParams) -> Step:
    return robot.profile.step.model_copy(update=dict(params.step.items()))


def stances(robot: Robot, params: StanceParams) -> Floats:
    """Return the feet in mid-step in the trunk's frame, shape (6, 3)."""
    feet = np.array([robot.legs[name].stance for name in LEGS])
    for pair, (x, y, z) in params.stance.items():
        for name in (f"{pair}l", f"{pair}r"):
            leg = robot.legs[name]
            feet[LEGS.index(name)] = leg.mount + np.array([x, side_of(name) * y, z])
    return feet
