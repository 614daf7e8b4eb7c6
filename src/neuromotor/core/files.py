"""Finding, reading and replacing files."""

import hashlib
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from neuromotor.core.errors import ConfigError, suggest

MIB = 1 << 20
_BUNDLED = {
    "experiment": ("config/experiments", ".yaml"),
    "robot": ("config/robots", ".yaml"),
    "world": ("worlds", ".sdf"),
}


@cache
def share_folder() -> Path:
    """Return the folder of bundled data: the checkout, or the prefix's share/neuromotor."""
    for parent in Path(__file__).resolve().parents:
        for folder in (parent / "share" / "neuromotor", parent):
            if (folder / "package.xml").is_file() and (folder / "config" / "robots").is_dir():
                return folder
    raise ConfigError("neuromotor's data files (share/neuromotor) are missing. Reinstall it.")


def bundled(kind: str) -> dict[str, Path]:
    """Return the bundled files of a kind (experiment, robot or world) by name."""
    folder, suffix = _BUNDLED[kind]
    return {path.stem: path for path in sorted((share_folder() / folder).glob(f"*{suffix}"))}


def find(kind: str, name: str | Path, base: Path = Path()) -> Path:
    """Resolve a bundled name, or a path relative to `base`."""
    known = bundled(kind)
    if str(name) in known:
        return known[str(name)]
    if not Path(name).suffix and len(Path(name).parts) < 2 and not (base / name).is_file():
        raise ConfigError(f"no {kind} or file is called '{name}'. {suggest(name, known)}")
    return existing_file(name, base)


def existing_file(name: str | Path, base: Path = Path()) -> Path:
    """Return the absolute path of a file that must exist."""
    path = (base / Path(name).expanduser()).resolve()
    if path.is_file():
        return path
    if path.exists():
        raise ConfigError(f"{path} is not a file.")
    if not path.parent.is_dir():
        raise ConfigError(f"{path} does not exist, nor does its folder. Check the path.")
    alike = sorted(other.name for other in path.parent.iterdir() if other.suffix == path.suffix)
    hint = suggest(path.name, alike) if alike else "Check the path."
    raise ConfigError(f"{path} does not exist. {hint}")


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file of at most `limit` bytes."""
    try:
        if path.stat().st_size > limit:
            raise ConfigError(f"{path} is larger than the limit of {limit // MIB} MiB.")
        return path.read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}.") from None


def digest(path: Path) -> str:
    """Return a hash of a file's content, or '' if it cannot be read."""
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return ""


def replace_bytes(path: Path, content: bytes) -> None:
    """Write a file so that readers, and a crash, only ever see the old or the new content."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replace_text(path: Path, text: str) -> None:
    replace_bytes(path, text.encode())


def write_new(contents: Mapping[Path, bytes], force: bool) -> None:
    """Write files that the user named, but none if one has other content, unless forced."""
    try:
        for path, content in contents.items():
            if not force and path.is_file() and path.read_bytes() not in (b"", content):
                raise ConfigError(
                    f"{path} exists. Choose another name, or replace it with --force."
                )
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        raise ConfigError(f"cannot write {path}: {error.strerror}.") from None
