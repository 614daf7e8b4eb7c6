"""One compiled loop that calls many kernels.

A graph's numbers all live in one array, its *memory*. The loop reads a *program*: rows that
say which words to copy and which kernel to call on which parts of the memory. Only the set of
kernels and their record types are compiled in. Order, wiring and values are data, so every
process of a run, and every graph made of the same kinds of module, shares one cached loop.
"""

import fcntl
import hashlib
import importlib.util
import inspect
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from neuromotor.core.errors import ConfigError
from neuromotor.core.files import replace_text
from neuromotor.core.port import Floats

logger = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])
Loop = Callable[..., None]
Wires = NDArray[np.int64]
"""Rows of (source, target) positions in the memory."""

NO_KERNEL = -1
END_OF_TICK = -2
NO_WIRES: Wires = np.zeros((0, 2), np.int64)
_NO_TRACE = np.zeros((1, 0))

_LOOP = """\
def loop(memory, program, wires, clock, trace):
    for row in range(len(trace)):
        for call in range(len(program)):
            kind, every, first, last, p, s, i, o = program[call]
            for wire in range(first, last):
                memory[wires[wire, 1]] = memory[wires[wire, 0]]
            if kind == {end}:
                clock[0] += 1
            elif clock[0] % every:
                pass
{branches}
        for column in range(trace.shape[1]):
            trace[row, column] = memory[column]
"""
_SIGNATURE = "void(f8[::1], i8[:, ::1], i8[:, ::1], i8[::1], f8[:, ::1])"
_loops: dict[tuple["Signature", ...], Loop] = {}


def jitable(function: Function) -> Function:
    """Mark a kernel, or a function that kernels call. Called from Python, it stays Python."""
    # Numba names symbols after per-process counters, so two cached loops can hold different
    # code under one name. Inlining leaves no such symbol to be mixed up.
    register_jitable(forceinline=True, error_model="numpy")(function)
    return function


@dataclass(frozen=True)
class Signature:
    """A kernel with the record types of its params, state, inputs and outputs."""

    kernel: Callable[..., None]
    records: tuple[np.dtype[Any], ...]

    @property
    def words(self) -> list[int]:
        """The length of each record in the memory."""
        return [record.itemsize // 8 for record in self.records]


@dataclass(frozen=True)
class Call:
    """One row of a program: copy along `wires`, then call kernel number `kind` if it is due."""

    kind: int
    offsets: tuple[int, int, int, int] = (0, 0, 0, 0)
    wires: Wires = field(default_factory=lambda: NO_WIRES)
    every: int = 1


def stage(
    loop: Loop, memory: Floats, calls: Sequence[Call], clock: NDArray[np.int64] | None = None
) -> Callable[..., None]:
    """Bind a program to a memory.

    The result runs the program once. Given a trace of shape (ticks, n), it runs it once per
    row, and stores the first n words of the memory there.
    """
    ends = np.cumsum([len(call.wires) for call in calls])
    program = [
        (call.kind, call.every, end - len(call.wires), end, *call.offsets)
        for call, end in zip(calls, ends, strict=True)
    ]
    wires = np.concatenate([call.wires for call in calls])
    clock = np.zeros(1, np.int64) if clock is None else clock
    return partial(loop, memory, np.array(program, np.int64), wires, clock, trace=_NO_TRACE)


def cache_folder() -> Path:
    """Return where compiled loops are kept. An installed package's folder may be read-only."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "neuromotor"
    return Path(os.environ.get("NEUROMOTOR_CACHE") or default)


def compiled_loop(signatures: Sequence[Signature]) -> Loop:
    """Return the loop for these kernels, from this process, from the disk or newly compiled."""
    key = tuple(signatures)
    if key not in _loops:
        with _explained():
            _loops[key] = _load(key)
    return _loops[key]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError(
            f"cannot keep compiled code in {cache_folder()}: {error.strerror}. "
            "Set NEUROMOTOR_CACHE to a folder that you can write to."
        ) from None
    except numba.core.errors.NumbaError as error:
        # Spelt out, the record types would fill pages.
        cause = re.sub(r"Record\(.*\)", "Record", str(error)).rstrip()
        raise ConfigError(f"Numba cannot compile a kernel:\n{cause}") from None


def _source(signatures: Sequence[Signature]) -> str:
    branches = []
    for kind, signature in enumerate(signatures):
        arguments = ", ".join(
            f"memory[{at}:{at} + {words}].view({at}{kind})[0]"
            for at, words in zip("psio", signature.words, strict=True)
        )
        branches += [f"{'':12}elif kind == {kind}:", f"{'':16}kernel{kind}({arguments})"]
    return _LOOP.format(end=END_OF_TICK, branches="\n".join(branches))


def _load(signatures: Sequence[Signature]) -> Loop:
    names: dict[str, Any] = {}
    for kind, signature in enumerate(signatures):
        names[f"kernel{kind}"] = signature.kernel
        names |= {
            f"{at}{kind}": record for at, record in zip("psio", signature.records, strict=True)
        }
    with announced("the controllers"):
        return _compile(_source(signatures), "loop", names, _SIGNATURE)


def compiled_source(
    source: str, function: str, names: Mapping[str, Any], examples: Sequence[Any]
) -> Callable[..., Any]:
    """Compile a generated function for arguments like these, or load it from the disk.

    Args:
        names: Its globals.
    """
    with _explained():
        return _compile(source, function, names, tuple(map(numba.typeof, examples)))


def _compile(source: str, function: str, names: Mapping[str, Any], types: Any) -> Loop:
    facts = [source, sys.version, numba.__version__, np.__version__, Path(__file__).read_text()]
    facts.append(str(types))
    for value in names.values():
        facts += [str(value)] if isinstance(value, np.dtype) else _fingerprint(value, set())
    name = f"neuromotor_{function}_" + hashlib.sha256("\0".join(facts).encode()).hexdigest()[:24]
    path = cache_folder() / f"{name}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        # Whoever comes second waits here, and then finds the work done.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            replace_text(path, source)
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        vars(module).update(names)
        exec(compile(source, path, "exec"), vars(module))
        result: Loop = numba.njit(types, cache=True, error_model="numpy")(vars(module)[function])
    return result


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a `jitable` function on its first call, and keep it until it or its parts change."""
    digest = hashlib.sha256("\0".join(_fingerprint(function, set())).encode()).hexdigest()

    def call(*arguments: Any) -> Any:
        # What a function closes over is part of the key of Numba's cache.
        len(digest)
        return function(*arguments)

    call.__qualname__ = function.__qualname__
    return numba.njit(cache=True, error_model="numpy")(call)  # type: ignore[no-any-return]


@contextmanager
def announced(what: str) -> Iterator[None]:
    """Tell the user if Numba has to compile within a block."""
    with numba.core.event.install_listener("numba:compile", _Announcer(what)):
        yield


class _Announcer(numba.core.event.Listener):  # type: ignore[misc]
    def __init__(self, what: str) -> None:
        self._what = what

    def on_start(self, event: object) -> None:
        if self._what:
            logger.info("Compiling %s. This is done once; later runs reuse it.", self._what)
        self._what = ""

    def on_end(self, event: object) -> None:
        pass


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _fingerprint(value: Any, seen: set[Any]) -> Iterator[str]:
    """Describe a function with all that it calls and every constant it reads.

    Numba's own cache notices none of these changing when they are in another file.
    """
    value = getattr(value, "py_func", value)
    if isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}{value.tobytes().hex()}"
    elif isinstance(value, tuple):
        for item in value:
            yield from _fingerprint(item, seen)
    elif isinstance(value, int | float | complex | str | np.generic):
        yield repr(value)
    elif inspect.isfunction(value) and value not in seen:
        seen.add(value)
        # Cached code imports its module by name, and a user's file is named after its path.
        yield value.__module__
        yield from _code_fingerprint(value.__code__)
        names = list(dict.fromkeys(_names(value.__code__)))
        reached = [value.__defaults__, *(cell.cell_contents for cell in value.__closure__ or ())]
        scopes = [value.__globals__]
        for scope in scopes:
            for item in (scope[name] for name in names if name in scope):
                if not isinstance(item, ModuleType):
                    reached.append(item)
                elif item is not np and all(vars(item) is not other for other in scopes):
                    scopes.append(vars(item))
        for item in reached:
            yield from _fingerprint(item, seen)


def _code_fingerprint(code: CodeType) -> Iterator[str]:
    yield f"{code.co_qualname}{code.co_code.hex()}{code.co_names}"
    for constant in code.co_consts:
        yield from (
            _code_fingerprint(constant) if isinstance(constant, CodeType) else [repr(constant)]
        )
