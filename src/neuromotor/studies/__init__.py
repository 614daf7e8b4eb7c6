"""Published results, as runnable checks."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass

from neuromotor.core.errors import ConfigError, suggest

STUDIES = {
    "walknet": "Gaits from speed alone, a turn, and the loss of a leg (Schilling 2020)",
    "mouse": "The trot, and what the spine adds to it (Walter 2021, Bing et al. 2023)",
    "spiking": "Lockstep, a Braitenberg brain, Loihi, and the fusion of two senses (Walter 2021)",
    "dac": "Foraging with three layers, and two-phase conditioning (Verschure 2008)",
}


@dataclass(frozen=True)
class Check:
    """One published value beside ours. `passed` is None for a value that is only shown."""

    result: str
    published: str
    obtained: str
    passed: bool | None


def reproduce(
    study: str,
    quick: bool = False,
    seed: int = 0,
    progress: Callable[[float, float], None] | None = None,
) -> list[Check]:
    """Run a study."""
    if study not in STUDIES:
        raise ConfigError(f"there is no study '{study}'. {suggest(study, STUDIES)}")
    return list(importlib.import_module(f"{__name__}.{study}").checks(quick, seed, progress))
