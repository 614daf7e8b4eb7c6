"""What a run leaves for later ones: what its modules have learned, and a checkpoint."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from neuromotor.core.document import checked
from neuromotor.core.engine import Engine
from neuromotor.core.errors import ConfigError, RunError
from neuromotor.core.graph import Graph
from neuromotor.core.module import Module
from neuromotor.core.storage import Arrays, read_arrays, write_arrays

logger = logging.getLogger(__name__)

LEARNED, CHECKPOINT = "learned", "checkpoint.npz"


def learners(graph: Graph) -> dict[str, Module]:
    return {n: m for n, m in graph.modules.items() if type(m).learned is not Module.learned}


def _lessons(module: Module) -> Arrays:
    return {name: np.asarray(value) for name, value in module.learned().items()}


def save_learned(engine: Engine, folder: Path) -> None:
    """Write a file for each local module that learns."""
    for name, module in learners(engine.graph).items():
        if name in engine.local:
            write_arrays(folder / LEARNED / f"{name}.npz", _lessons(module))


def _place(path: Path, key: object) -> str:
    return str(path)


def load_learned(engine: Engine, folder: Path) -> None:
    """Give each local module what it learned in a run. `folder` is that, or its `learned`."""
    folder = folder / LEARNED if (folder / LEARNED).is_dir() else folder
    for name, module in learners(engine.graph).items():
        if not (path := folder / f"{name}.npz").is_file():
            raise ConfigError(f"{folder} has no {path.name}. Did that run have the module {name}?")
        if name not in engine.local:
            continue
        arrays = read_arrays(path, _lessons(module))
        for key, values in arrays.items():
            if values.dtype.kind == "f" and not np.isfinite(values).all():
                raise ConfigError(f"{path} holds NaN or infinity, in {key}.")
        with checked(partial(_place, path)):
            module.take_learned(arrays)


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | tuple | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(f"{name}.{key}", item)
    elif isinstance(value, np.ndarray | np.generic | int | float):
        yield name, np.asarray(value, float if isinstance(value, int | float) else None)
    else:
        raise RunError(f"{name} is a {type(value).__name__}, which a checkpoint cannot hold.")


def _rebuilt(name: str, like: Any, arrays: Arrays) -> Any:
    if isinstance(like, dict):
        return {key: _rebuilt(f"{name}.{key}", item, arrays) for key, item in like.items()}
    if isinstance(like, tuple | list):
        return type(like)(_rebuilt(f"{name}.{at}", item, arrays) for at, item in enumerate(like))
    if isinstance(like, np.ndarray):
        return arrays[name]
    number = arrays[name][()]
    return type(like)(number) if np.isfinite(number) and number == int(number) else number


def _everything(engine: Engine) -> dict[str, Any]:
    states = engine.snapshot().modules
    return {
        name: {"state": states[name], "in": module.input_array, "out": module.output_array}
        for name, module in engine.graph.modules.items()
    }


def _flat(engine: Engine, identity: str) -> Arrays:
    arrays = dict(_leaves("modules", _everything(engine)))
    return arrays | {"tick": np.array(engine.tick), "made_for": np.array(identity)}


def save_checkpoint(engine: Engine, identity: str, folder: Path) -> None:
    """Write the whole state between two ticks, unless a module cannot give its own as arrays."""
    try:
        arrays = _flat(engine, identity)
    except RunError as why:
        logger.info("The run cannot be resumed: %s", why)
    else:
        write_arrays(folder / CHECKPOINT, arrays)


def load_checkpoint(engine: Engine, identity: str, folder: Path) -> None:
    """Go on from where a run ended. Parameters stay as they are in this engine."""
    if not (path := folder / CHECKPOINT).is_file():
        raise ConfigError(
            f"{folder} has no {CHECKPOINT}. A run leaves one if a module learns, in one "
            "process and not in Gazebo. `learned` takes over only what was learned."
        )
    if len(engine.local) < len(engine.order):
        raise ConfigError("to resume, use the embedded host, or --processes single.")
    arrays = read_arrays(path, _flat(engine, identity))
    for name, saved in _rebuilt("modules", _everything(engine), arrays).items():
        module = engine.graph.modules[name]
        module.restore(saved["state"])
        module.input_array[:], module.output_array[:] = saved["in"], saved["out"]
    engine.tick = int(arrays["tick"])
