"""Who is still there. Each process of a run holds a lock on a file, which dies with it.

DDS would take its lease time to notice a death, and never notices one before discovery.
"""

import fcntl
import os
from pathlib import Path
from typing import IO

_SUFFIX = ".pid"
KILLED = "died"


class Roster:
    """A folder with one file per process: its process id, then why it left."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._own: IO[str] | None = None

    def join(self, name: str) -> None:
        path = self._folder / f"{name}{_SUFFIX}"
        draft = path.with_suffix(".new")
        self._own = draft.open("w", encoding="utf-8", buffering=1)
        fcntl.flock(self._own, fcntl.LOCK_EX)
        self._own.write(f"{os.getpid()}\n")
        draft.replace(path)

    def leave(self, why: str) -> None:
        assert self._own is not None
        self._own.write(f"{why}\n")

    def departed(self, pattern: str = "*") -> dict[str, str]:
        """Return the processes that have left, with what each gave as its reason."""
        gone = {}
        for path in self._folder.glob(f"{pattern}{_SUFFIX}"):
            with path.open(encoding="utf-8") as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    unexplained = KILLED
                except BlockingIOError:
                    unexplained = ""
                if why := file.read().partition("\n")[2].strip() or unexplained:
                    gone[path.stem] = why
        return gone
