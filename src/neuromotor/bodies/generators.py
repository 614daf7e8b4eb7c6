"""The worlds that can be generated, by name."""

from collections.abc import Mapping
from typing import Any

from neuromotor.bodies.arena import Arena
from neuromotor.bodies.terrain import Flat, Gap, Hills, Maze, Rubble, Slope, Steps, Terrain
from neuromotor.core.errors import ConfigError, suggest

TERRAINS: dict[str, type[Terrain]] = {
    kind.__name__.lower(): kind for kind in (Flat, Rubble, Hills, Steps, Slope, Gap, Maze, Arena)
}


def parse(entries: Mapping[str, Any]) -> Terrain:
    """Check entries such as {"terrain": "rubble", "relief": 0.2}."""
    kind = str(entries.get("terrain"))
    if kind not in TERRAINS:
        raise ConfigError(f"there is no terrain '{kind}'. {suggest(kind, TERRAINS)}")
    return TERRAINS[kind].model_validate({k: v for k, v in entries.items() if k != "terrain"})
