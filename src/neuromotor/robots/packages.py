"""Finds ROS packages, and the files that a URDF names in them, without ROS."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from neuromotor.core import files
from neuromotor.core.errors import ConfigError
from neuromotor.robots.markup import read_xml

_DEPTH = 4


def _name_of(folder: Path) -> str:
    """Return the name in a folder's manifest, which a download's folder often differs from."""
    try:
        return read_xml(folder / "package.xml", "package").findtext("name", "").strip()
    except ConfigError:
        return ""


def _below(folder: Path, depth: int) -> Iterator[Path]:
    yield folder
    if depth and not os.path.exists(folder / "package.xml"):  # noqa: PTH110 (never raises)
        for inner in sorted(folder.glob("[!.]*/")):
            yield from _below(inner, depth - 1)


class Packages:
    """Looks in the given folders, then around the URDF, then in a sourced ROS installation."""

    def __init__(self, urdf: Path, folders: Sequence[Path] = ()) -> None:
        self._urdf, self._folders = urdf, folders
        self._found: dict[str, Path | None] = {}
        for folder in folders:
            if not folder.is_dir():
                raise ConfigError(f"the package path {folder} is not a folder.")

    @cached_property
    def _own(self) -> list[Path]:
        """The folders that may be the URDF's own package."""
        return list(self._urdf.parents[:_DEPTH])

    def _candidates(self, name: str) -> Iterator[Path]:
        for folder in self._folders:
            yield from _below(folder, _DEPTH)
        yield from self._own
        for folder in self._own:
            yield folder / name
            if _name_of(folder):
                yield from _below(folder.parent, 1)
        for variable, inner in (("AMENT_PREFIX_PATH", "share"), ("ROS_PACKAGE_PATH", "")):
            prefixes = filter(None, os.environ.get(variable, "").split(os.pathsep))
            yield from (Path(prefix, inner, name) for prefix in prefixes)

    def _search(self, name: str) -> Path | None:
        if name not in self._found:
            matches = (
                folder
                for folder in self._candidates(name)
                if (_name_of(folder) or folder.name) == name and folder.is_dir()
            )
            self._found[name] = next(matches, None)
        return self._found[name]

    def find(self, name: str) -> Path:
        """Return a package's folder."""
        if found := self._search(name):
            return found
        raise ConfigError(f"cannot find the package '{name}'. Give its folder as a package path.")

    def for_xacro(self, name: str) -> str:
        """Answer $(find …). An unknown package only matters once a file in it is needed."""
        return str(self._search(name) or f"package://{name}")

    def resolve(self, address: str) -> Path:
        """Return the existing file behind `package://`, `file://` or a plain path."""
        scheme, marker, rest = address.strip().replace("\\", "/").rpartition("://")
        scheme = scheme.removeprefix("file://")
        bases = [self._urdf.parent]
        if scheme in ("package", "model"):
            name, _, rest = rest.partition("/")
            found = self._search(name)
            bases = [found] if found else [*self._folders, *self._own]
            rest = rest.lstrip("/")
        elif scheme not in ("", "file"):
            raise ConfigError(f"'{address}' is not on this machine. Give a path or package://.")
        for path in (base / spelt for base in bases for spelt in (rest, unquote(rest))):
            if path.is_file():
                return path.resolve()
        return files.existing_file(
            rest, self.find(name) if marker and scheme != "file" else bases[0]
        )
