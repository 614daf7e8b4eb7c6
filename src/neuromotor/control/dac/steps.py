"""What the layers share. They act in *steps*: a turn, together with an advance by one stride."""

import math

from neuromotor.core.port import Port

MAX_ACTION = 4
ACTIONS = 2 * MAX_ACTION + 1
"""Action a, from −4 to 4, turns by a times `TURN`."""
TURN = math.radians(10)
STATES = (*(f"turn_{a}".replace("-", "minus_") for a in range(-4, 5)), "left", "right")
"""The internal states: one for each action, and one for contact on each side."""
NO_REFLEX, APPROACH, ESCAPE = range(3)


def step_port(default: float | None = None) -> Port:
    return Port(doc="1 on the tick on which a step begins.", pulse=True, default=default)


def reflex_port() -> Port:
    return Port(doc="In this step: 0 none, 1 towards a light, 2 away from a contact.")


def proposal_port(doc: str, default: float | None = None) -> Port:
    return Port(("active", "action"), doc=f"{doc} An action is from −4 to 4.", default=default)
