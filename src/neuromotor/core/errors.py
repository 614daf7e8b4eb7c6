"""Errors that are meant for users, who see the message and no traceback."""

import difflib
import traceback
from collections.abc import Iterable
from pathlib import Path

MAX_CHOICES_SHOWN = 24


class NeuromotorError(Exception):
    """The base of every error whose message tells a user all they need."""


class ConfigError(NeuromotorError):
    """A file, option or parameter is wrong. Raised before anything moves."""


class RunError(NeuromotorError):
    """A run cannot go on."""


def suggest(name: object, choices: Iterable[str]) -> str:
    """Return a sentence that offers the closest valid name, or else lists the valid names."""
    names = list(choices)
    if close := difflib.get_close_matches(str(name), names, n=1):
        return f"Did you mean '{close[0]}'?"
    if not names:
        return "There are none."
    more = ", …" if len(names) > MAX_CHOICES_SHOWN else "."
    return f"Choose from: {', '.join(names[:MAX_CHOICES_SHOWN])}{more}"


def explain(error: BaseException, source: str | Path | None = None) -> str:
    """Describe an exception in one line, at its deepest place in the file `source`."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    frames_in_source = [frame for frame in frames if frame.filename == str(source)]
    place = "".join(f"{f.filename}:{f.lineno}: " for f in (frames_in_source or frames)[-1:])
    return f"{place}{type(error).__name__}: {error}"
