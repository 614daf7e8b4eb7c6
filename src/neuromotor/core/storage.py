"""Files of named arrays, which run nothing when they are read."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromotor.core import files
from neuromotor.core.errors import ConfigError, RunError

FORMAT = 1
_MAX_BYTES = 1024 * files.MIB
Arrays = Mapping[str, NDArray[Any]]


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write a NumPy .npz file, whole or not at all."""
    content = io.BytesIO()
    np.savez_compressed(content, allow_pickle=False, format=FORMAT, **arrays)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        files.replace_bytes(path, content.getvalue())
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror}.") from None


def read_arrays(path: Path, like: Arrays) -> Arrays:
    """Read the arrays of a file, which must have these names, shapes and kinds of number."""
    content, arrays = io.BytesIO(files.read_bytes(path, _MAX_BYTES)), {}
    try:
        with zipfile.ZipFile(content) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_BYTES:
                raise ConfigError(f"{path} holds more than {_MAX_BYTES // files.MIB} MiB.")
            for name in archive.namelist():
                stream = io.BytesIO(archive.read(name))
                arrays[name.removesuffix(".npy")] = np.load(stream)
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, MemoryError, RuntimeError) as why:
        raise ConfigError(f"{path} is cut short or damaged: {why}.") from None
    if (found := arrays.pop("format", np.array(None)).tolist()) != FORMAT:
        raise ConfigError(f"{path} has format {found}; this neuromotor reads {FORMAT}.")
    for name in sorted(arrays.keys() ^ like.keys()):
        problem = f"it lacks {name}" if name in like else f"it has {name}, which is not needed here"
        raise ConfigError(f"{path} does not fit this experiment: {problem}.")
    for name, wanted in like.items():
        if wanted.dtype.kind == "U" and (text := arrays[name].tolist()) != wanted.tolist():
            raise ConfigError(f"{path} is for {text!s:.200}, but this experiment has {wanted}.")
    for name, wanted in like.items():
        got = arrays[name]
        if (got.shape, got.dtype) != (wanted.shape, wanted.dtype):
            raise ConfigError(
                f"{path} does not fit this experiment: its {name} is {got.dtype}{list(got.shape)}, "
                f"and should be {wanted.dtype}{list(wanted.shape)}."
            )
    return arrays
