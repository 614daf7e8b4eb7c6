"""Reads URDF and xacro into a tree of rigid bodies, with fixed joints folded away."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from neuromotor.core import files
from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.port import Floats
from neuromotor.robots import adjusting, geometry
from neuromotor.robots.geometry import Colour, Inertial, RigidBody, Shape
from neuromotor.robots.markup import inside, numbers, read_size, read_xml, serialise
from neuromotor.robots.packages import Packages
from neuromotor.robots.profile import Model

MAX_LINKS = 500
_EMPTY_STL = (80, 84)
"""Bytes: a header, with or without its count of 0 triangles."""


@dataclass(frozen=True)
class Joint:
    """A revolute joint. `origin` is the child's pose in the parent; `axis` is in the child."""

    name: str
    parent: str
    child: str
    origin: Floats
    axis: Floats
    lower: float
    upper: float
    effort: float
    speed: float


@dataclass
class Description:
    """A robot's bodies and joints, parents before children.

    Attributes:
        urdf: The plain URDF text.
        frames: For every link of the file, the body it became part of and its pose there.
        rest_poses: Each body's pose in the root's frame, with all angles at zero.
        sources: The files that its physics come from.
        missing_visuals: The visuals that are missing or faulty, and are left out.
        sliding: The joints that a lenient reading has fixed.
    """

    name: str
    urdf: str
    bodies: dict[str, RigidBody] = field(default_factory=dict)
    joints: list[Joint] = field(default_factory=list)
    frames: dict[str, tuple[str, Floats]] = field(default_factory=dict)
    rest_poses: dict[str, Floats] = field(default_factory=dict)
    sources: list[Path] = field(default_factory=list)
    missing_visuals: list[str] = field(default_factory=list)
    sliding: list[str] = field(default_factory=list)

    @property
    def root(self) -> str:
        """The trunk's name."""
        return next(iter(self.bodies))

    def path_to(self, body: str) -> list[Joint]:
        """Return the joints from the root to a body."""
        path: list[Joint] = []
        for joint in reversed(self.joints):
            if joint.child == (path[0].parent if path else body):
                path.insert(0, joint)
        return path


def read_urdf(model: Model, base: Path, lenient: bool = False) -> Description:
    """Read the URDF or xacro file of a profile in the folder `base`.

    Args:
        lenient: Fix the joints that do not turn, which are otherwise refused.
    """
    path = files.existing_file(model.urdf, base)
    root, includes = read_xml(path, "robot"), list[Path]()
    with inside(path):
        packages = Packages(
            path, [(base / Path(p).expanduser()).resolve() for p in model.package_path]
        )
        if path.suffix == ".xacro" or any("xacro}" in element.tag for element in root.iter()):
            root, includes = adjusting.expand(path, packages, model.xacro_args)
        adjusting.adjust(root, model)
        return _fold(root, _Reader(packages, model.repair, lenient, [path, *includes]))


@dataclass
class _Reader:
    packages: Packages
    repair: bool
    lenient: bool
    sources: list[Path]
    missing_visuals: set[str] = field(default_factory=set)
    palette: dict[str | None, Element | None] = field(default_factory=dict)


def _fold(root: Element, reader: _Reader) -> Description:
    links = _by_name(root, "link")
    if len(links) > MAX_LINKS:
        raise ConfigError(f"{len(links)} links are more than the limit of {MAX_LINKS}.")
    reader.palette = {m.get("name"): m.find("color") for m in root.iter("material") if len(m)}
    children: dict[str, list[tuple[Element, str]]] = {name: [] for name in links}
    parentless = dict.fromkeys(links)
    for element in _by_name(root, "joint").values():
        with inside(element):
            parent, child = (_link_name(element, end, links) for end in ("parent", "child"))
            if child not in parentless:
                raise ConfigError(f"link '{child}' has two parents, but a URDF must be a tree.")
        del parentless[child]
        children[parent].append((element, child))
    if len(parentless) != 1:
        raise ConfigError(f"expected one link without a parent, found {list(parentless)}.")

    robot = Description(root.get("name", "robot"), serialise(root))
    (trunk,) = parentless
    robot.bodies[trunk] = _body(links[trunk], reader)
    robot.frames[trunk], robot.rest_poses[trunk] = (trunk, np.eye(4)), np.eye(4)
    visited = [trunk]
    for parent in visited:
        owner, offset = robot.frames[parent]
        for element, child in children[parent]:
            visited.append(child)
            body = _body(links[child], reader)
            with inside(element):
                origin = offset @ _origin(element)
                kind = element.get("type")
                if reader.lenient and kind in ("prismatic", "planar", "floating"):
                    robot.sliding.append(element.attrib["name"])
                    kind = "fixed"
                if kind == "fixed":
                    robot.bodies[owner].absorb(body, origin)
                    robot.frames[child] = owner, origin
                    continue
                robot.joints.append(_joint(element, owner, child, origin, reader.repair))
            robot.bodies[child], robot.frames[child] = body, (child, np.eye(4))
            robot.rest_poses[child] = robot.rest_poses[owner] @ origin
    if looped := sorted(links.keys() - visited):
        raise ConfigError(f"the links {looped} form a loop, but a URDF must be a tree.")
    robot.sources = list(dict.fromkeys(reader.sources))
    robot.missing_visuals = sorted(reader.missing_visuals)
    return robot


def _by_name(root: Element, tag: str) -> dict[str, Element]:
    elements: dict[str, Element] = {}
    for element in root.findall(tag):
        name = element.get("name")
        if not name or name in elements:
            raise ConfigError(f"every {tag} needs a name of its own; found '{name or ''}'.")
        elements[name] = element
    return elements


def _attribute(element: Element, path: str, name: str, default: str | None = None) -> str | None:
    found = element.find(path)
    return default if found is None else found.get(name, default)


def _link_name(joint: Element, end: str, links: dict[str, Element]) -> str:
    name = _attribute(joint, end, "link") or ""
    if name not in links:
        raise ConfigError(f"its {end} link '{name}' does not exist. {suggest(name, links)}")
    return name


def _origin(element: Element) -> Floats:
    xyz, rpy = (
        numbers(_attribute(element, "origin", name, "0 0 0"), 3, f"origin {name}")
        for name in ("xyz", "rpy")
    )
    return geometry.pose(xyz, rpy)


def _joint(element: Element, parent: str, child: str, origin: Floats, repair: bool) -> Joint:
    kind = element.get("type")
    if kind not in ("revolute", "continuous"):
        raise ConfigError(f"type '{kind}' is not supported; lock it in the profile.")
    axis = np.array(numbers(_attribute(element, "axis", "xyz", "1 0 0"), 3, "axis"))
    if not axis.any():
        raise ConfigError("its axis has no length.")
    lower, upper, effort, speed = (
        numbers(_attribute(element, "limit", name, "0"), 1, f"limit {name}")[0]
        for name in ("lower", "upper", "effort", "velocity")
    )
    if kind == "continuous" or (repair and lower == upper) or max(lower, -upper) < -math.tau:
        lower, upper = -math.pi, math.pi
    if lower >= upper:
        raise ConfigError(f"its lower limit ({lower}) should be below its upper limit ({upper}).")
    axis /= np.linalg.norm(axis)
    return Joint(element.attrib["name"], parent, child, origin, axis, lower, upper, effort, speed)


def _body(link: Element, reader: _Reader) -> RigidBody:
    with inside(link):
        solid = [element for element in link.findall("collision") if not _is_void(element, reader)]
        collisions = [_shape(element, geometry.GREY, reader) for element in solid]
        reader.sources += [shape.file for shape in collisions if shape.file]
        visuals = []
        for element in link.findall("visual"):
            try:
                visuals.append(_shape(element, _colour(element, reader.palette), reader))
            except ConfigError:
                unnamed = f"one of {link.get('name')}"
                reader.missing_visuals.add(
                    _attribute(element, "geometry/mesh", "filename") or unnamed
                )
        return RigidBody(link.attrib["name"], _inertial(link), collisions, visuals)


def _is_void(collision: Element, reader: _Reader) -> bool:
    """Tell whether this is the placeholder that CAD exporters give a link without a part."""
    form = collision.find("geometry/*")
    if form is None or form.get("filename") == "":
        return True
    if form.tag != "mesh":
        return bool(form.attrib) and all(set(size) <= set("0. ") for size in form.attrib.values())
    file = _shape(collision, geometry.GREY, reader).file
    return file is not None and file.stat().st_size in _EMPTY_STL


def _inertial(link: Element) -> Inertial:
    element = link.find("inertial")
    if element is None:
        return geometry.MASSLESS
    (mass,) = numbers(_attribute(element, "mass", "value"), 1, "mass")
    entries = {
        name: numbers(_attribute(element, "inertia", name, "0"), 1, name)[0]
        for name in geometry.TENSOR_ENTRIES
    }
    return Inertial(mass, np.zeros(3), geometry.symmetric_tensor(entries)).moved(_origin(element))


def _colour(visual: Element, palette: dict[str | None, Element | None]) -> Colour:
    colour = visual.find("material/color")
    if colour is None:
        colour = palette.get(_attribute(visual, "material", "name", ""))
    return geometry.GREY if colour is None else numbers(colour.get("rgba"), 4, "color rgba")


def _shape(element: Element, colour: Colour, reader: _Reader) -> Shape:
    form = element.find("geometry/*")
    if form is None or form.tag not in (*geometry.DIMENSIONS, "mesh"):
        found = "nothing" if form is None else f"<{form.tag}>"
        raise ConfigError(
            f"a {element.tag} should be a box, sphere, cylinder or mesh, not {found}."
        )
    if form.tag != "mesh":
        return Shape(form.tag, read_size(form.tag, form.get), _origin(element), colour)
    scale, address = numbers(form.get("scale", "1 1 1"), 3, "mesh scale"), form.get("filename", "")
    try:
        file = reader.packages.resolve(address)
    except ConfigError as error:
        raise ConfigError(f"its {element.tag} mesh '{address}' is missing: {error}") from None
    return Shape("mesh", scale, _origin(element), colour, file=file)
