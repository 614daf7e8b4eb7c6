"""What a run leaves for later ones: what its modules have learned, and a checkpoint."""

import inspect
import json
import logging
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from neuromotor.core.document import checked
from neuromotor.core.engine import Engine
from neuromotor.core.errors import ConfigError, RunError, explain
from neuromotor.core.graph import Graph
from neuromotor.core.module import Module
from neuromotor.core.storage import Arrays, read_arrays, write_arrays

logger = logging.getLogger(__name__)

LEARNED, CHECKPOINT = "learned", "checkpoint.npz"
_RESERVED = ("format", "file", "allow_pickle")


def learners(graph: Graph) -> dict[str, Module]:
    return {n: m for n, m in graph.modules.items() if type(m).learned is not Module.learned}


def _lessons(module: Module) -> Arrays:
    try:
        arrays = {name: np.asarray(value) for name, value in module.learned().items()}
    except Exception as error:
        raise RunError(explain(error, inspect.getfile(module.learned))) from None
    for name in (n for n, array in arrays.items() if array.dtype.hasobject or n in _RESERVED):
        raise RunError(f"learned() gives '{name}', which is a reserved name, or no array.")
    return arrays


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
    paths = {name: folder / f"{name}.npz" for name in learners(engine.graph)}
    if paths and not any(path.is_file() for path in paths.values()):
        raise ConfigError(f"{folder} has nothing that {' or '.join(paths)} has learned.")
    for name in (name for name in engine.local if name in paths):
        module, path = engine.graph.modules[name], paths[name]
        if not path.is_file():
            module.notices.append(f"it starts afresh, since {folder} has no {path.name}")
            logger.warning("%s: %s.", name, module.notices[-1])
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
    elif isinstance(getattr(value, "bit_generator", None), np.random.PCG64):
        text = json.dumps(value.bit_generator.state).ljust(256)
        yield name, np.frombuffer(text.encode(), np.uint8)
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
    if isinstance(like, np.random.Generator):
        like.bit_generator.state = json.loads(arrays[name].tobytes())
        return like
    number = arrays[name][()]
    return type(like)(number) if np.isfinite(number) and number == int(number) else number


def _everything(engine: Engine) -> dict[str, Any]:
    states = engine.snapshot().modules
    return {
        name: {"state": states[name], "in": module.input_array, "out": module.output_array}
        for name, module in engine.graph.modules.items()
    }


def _flat(engine: Engine, identity: Mapping[str, str]) -> Arrays:
    arrays = dict(_leaves("modules", _everything(engine)))
    return arrays | {
        key: np.array(value) for key, value in {**identity, "tick": engine.tick}.items()
    }


def save_checkpoint(engine: Engine, identity: Mapping[str, str], folder: Path) -> None:
    """Write the whole state between two ticks, unless a module cannot give its own as arrays."""
    try:
        arrays = _flat(engine, identity)
    except RunError as why:
        logger.info("The run cannot be resumed: %s", why)
    else:
        write_arrays(folder / CHECKPOINT, arrays)


def load_checkpoint(engine: Engine, identity: Mapping[str, str], folder: Path) -> None:
    """Go on from where a run ended. Parameters stay as they are in this engine."""
    if not (path := folder / CHECKPOINT).is_file():
        raise ConfigError(
            f"{folder} has no {CHECKPOINT}. That takes a module that learns, one process, no "
            "Gazebo, no fall or goal, and states that are only numbers and arrays. `learned` takes "
            "over what was learned without it."
        )
    if len(engine.local) < len(engine.order):
        raise ConfigError("to resume, use the embedded host, or --processes single.")
    arrays = read_arrays(path, _flat(engine, identity))
    for name, saved in _rebuilt("modules", _everything(engine), arrays).items():
        module = engine.graph.modules[name]
        module.restore(saved["state"])
        module.input_array[:], module.output_array[:] = saved["in"], saved["out"]
    engine.tick = int(arrays["tick"])
