"""Reads an experiment file, and applies what the caller changes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from neuromotor.core import files
from neuromotor.core.document import Document
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.experiment.assembly import Experiment
from neuromotor.experiment.schema import Settings
from neuromotor.recording.summary import EXPERIMENT, Summary


def load(
    name: str | Path,
    *,
    robot: str | Path | None = None,
    world: str | Path | None = None,
    sim: str | None = None,
    cmd_vel: Sequence[float] | None = None,
    duration: float | None = None,
    seed: int | None = None,
    learned: str | Path | None = None,
    set: Mapping[str, Any] | None = None,
) -> Experiment:
    """Load and check a bundled experiment or a YAML file. The keywords replace its values.

    Args:
        cmd_vel: Forward and left in m/s and counter-clockwise in rad/s. It also stops the
            experiment from obeying the `cmd_vel` topic.
        set: Any other values by dotted key, such as {"walknet.preset": "published"}.
    """
    document = Document.read(files.find("experiment", name))
    given = {"robot": robot, "world": world, "sim": sim, "duration": duration, "seed": seed}
    for key, value in (given | {"learned": learned}).items():
        if value is not None:
            document.override((key,), plain(value), f"--{key}")
    if cmd_vel is not None:
        for key, value in {"cmd_vel": plain(cmd_vel), "listen": False, "replay": None}.items():
            document.override(("command", key), value, "--cmd-vel")
    for dotted, value in (set or {}).items():
        if dotted.startswith("world.") and not isinstance(document.data.get("world"), dict):
            raise ConfigError(
                f"{dotted}: only a generated world has keys. First give "
                "--set 'world={terrain: rubble}', or another terrain."
            )
        document.override(_full_key(dotted, document), plain(value), f"--set {dotted}")
    return Experiment(document)


def resumed(folder: str | Path, duration: float | None = None) -> Experiment:
    """Load a run's experiment, to go on from its end until `duration` after its start."""
    name, changes = Summary.read(folder).name, {"resume": folder, "learned": None}
    experiment = load(Path(folder, EXPERIMENT), duration=duration, set=changes)
    experiment.name = name
    return experiment


def plain(value: Any) -> Any:
    """Return a caller's value as a YAML file would hold it."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def _full_key(dotted: str, document: Document) -> tuple[str, ...]:
    """Split a key, in which a module's name may stand for 'modules.name'."""
    key = tuple(dotted.split("."))
    modules = document.data.get("modules")
    names = list(modules) if isinstance(modules, dict) else []
    if key[0] in Settings.model_fields:
        return key
    if key[0] in names:
        return ("modules", *key)
    hint = suggest(key[0], [*names, *Settings.model_fields])
    raise ConfigError(f"--set {dotted}: {document.path} has no key or module '{key[0]}'. {hint}")
