"""Reading and writing the XML of URDF, SDF and MJCF."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from neuromotor.core.errors import ConfigError
from neuromotor.core.files import MIB, read_bytes
from neuromotor.robots.geometry import DIMENSIONS

MAX_BYTES = 32 * MIB


def read_xml(path: Path, root_tag: str) -> Element:
    """Parse a file whose root element must be `root_tag`."""
    try:
        root = ElementTree.fromstring(read_bytes(path, MAX_BYTES))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise ConfigError(f"{path}: not valid XML: {error}.") from None
    if root.tag != root_tag:
        raise ConfigError(f"{path}: expected <{root_tag}> at the top, not <{root.tag}>.")
    return root


@contextmanager
def inside(place: Element | Path) -> Iterator[None]:
    """Name a file or an element before any error that the block raises."""
    try:
        yield
    except ConfigError as error:
        name = f"{place.tag} '{place.get('name', '')}'" if isinstance(place, Element) else place
        raise ConfigError(f"{name}: {error}") from None


def numbers(text: str | None, count: int, what: str, positive: bool = False) -> tuple[float, ...]:
    """Read `count` finite numbers that are separated by spaces."""
    if text is None:
        raise ConfigError(f"{what} is missing.")
    try:
        values = tuple(map(float, text.split()))
    except ValueError:
        values = ()
    if len(values) != count or not all(math.isfinite(value) for value in values):
        hint = " Separate numbers with spaces, and write decimals with a point." * ("," in text)
        hint += " Expressions need a file that ends in .xacro." * ("${" in text)
        wanted = "a number" if count == 1 else f"{count} numbers"
        raise ConfigError(f"{what} should be {wanted}, not '{text.strip()[:60]}'.{hint}")
    if positive and min(values) <= 0:
        raise ConfigError(f"{what} should be above zero, not '{text.strip()}'.")
    return values


def read_size(kind: str, lookup: Callable[[str], str | None]) -> tuple[float, ...]:
    """Read a solid's dimensions, which URDF has as attributes and SDF as elements."""
    return tuple(
        value
        for name, count in DIMENSIONS[kind].items()
        for value in numbers(lookup(name), count, f"{kind} {name}", positive=True)
    )


def as_text(value: Any) -> str:
    """Write a word, a number or an array, with enough digits to read back exactly."""
    return value if isinstance(value, str) else " ".join(map(repr, np.ravel(value).tolist()))


def child(parent: Element, path: str, content: Any = None, /, **attributes: Any) -> Element:
    """Append nested elements, as in 'geometry/box', and return the innermost."""
    for tag in path.split("/"):
        parent = ElementTree.SubElement(parent, tag)
    parent.attrib.update({name: as_text(value) for name, value in attributes.items()})
    if content is not None:
        parent.text = as_text(content)
    return parent


def serialise(root: Element) -> str:
    """Return an indented document."""
    ElementTree.indent(root)
    return f'<?xml version="1.0"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
