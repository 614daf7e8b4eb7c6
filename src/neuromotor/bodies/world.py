"""Reads an SDF world, as far as every simulator can honour it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from neuromotor.core import files
from neuromotor.core.errors import ConfigError
from neuromotor.core.port import Floats
from neuromotor.robots import geometry
from neuromotor.robots.geometry import Colour, Inertial, RigidBody, Shape
from neuromotor.robots.markup import inside, numbers, read_size, read_xml

MAX_SHAPES = 50_000
MAX_PIXELS = 2049

# What changes only the looks, or what the experiment sets itself, is let through.
_WORLD_TAGS = {"model", "light", "gravity", "plugin", "physics", "scene", "gui", "atmosphere"}
_WORLD_TAGS |= {"magnetic_field", "spherical_coordinates"}
_MODEL_TAGS = {"static", "pose", "link", "self_collide", "allow_auto_disable"}
_LINK_TAGS = {"pose", "inertial", "collision", "visual", "self_collide"}
_SURFACE_TAGS = {
    "surface": {"friction", "bounce", "contact"},
    "surface/friction": {"ode", "torsional"},
    "surface/friction/ode": {"mu", "mu2", "fdir1", "slip1", "slip2"},
}
_NEUTRAL = {
    **dict.fromkeys((".//slip1", ".//slip2", ".//restitution_coefficient"), ("0", "0.0")),
    ".//collide_bitmask": ("0xffff", "65535"),
    ".//collide_without_contact": ("0", "false"),
}
_STOCK_SYSTEMS = {"Physics", "UserCommands", "SceneBroadcaster", "Contact", "Sensors", "Imu"}


@dataclass(frozen=True)
class Light:
    kind: str
    position: Floats
    direction: Floats
    colour: Colour


@dataclass(frozen=True)
class Prop:
    """One model of the world: static or free, and visual only if it has no collision shapes."""

    body: RigidBody
    pose: Floats
    static: bool


@dataclass
class World:
    name: str
    gravity: tuple[float, ...] = (0.0, 0.0, -geometry.GRAVITY)
    props: list[Prop] = field(default_factory=list)
    lights: list[Light] = field(default_factory=list)
    sources: list[Path] = field(default_factory=list)
    """The images of its height maps."""

    def footprints(self) -> list[list[list[float]]]:
        """Return the static solids as seen from above: each one's outline, as x, y in m."""
        shapes = (
            shape.moved(prop.pose)
            for prop in self.props
            for shape in prop.body.collisions or prop.body.visuals
            if prop.static and shape.kind in geometry.DIMENSIONS
        )
        return [_footprint(shape).round(3).tolist() for shape in shapes]


def _footprint(shape: Shape) -> Floats:
    """Return the outline of a solid's level section, which is exact if it stands upright."""
    if shape.kind == "box":
        corners = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * shape.size[:2] / 2
    else:
        turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        corners = shape.size[0] * np.column_stack([np.cos(turns), np.sin(turns)])
    return np.asarray(corners @ shape.pose[:2, :2].T + shape.pose[:2, 3])


def load_world(name: str | Path) -> World:
    """Load a bundled world by name, or an SDF file by path."""
    path = files.find("world", name)
    root = read_xml(path, "sdf")
    with inside(path):
        if len(root.findall("world")) != 1:
            raise ConfigError("expected exactly one <world>.")
        if sum(element.tag in ("collision", "visual") for element in root.iter()) > MAX_SHAPES:
            raise ConfigError(f"it has more than the limit of {MAX_SHAPES} shapes.")
        for uri in root.iterfind(".//heightmap/uri"):
            address = (uri.text or "").strip().removeprefix("file://")
            uri.text = str(files.existing_file(address, path.parent))
        world = _world(root.findall("world")[0])
        world.sources = [Path(uri.text or "") for uri in root.iterfind(".//heightmap/uri")]
        return world


def _cannot_honour(what: str, hint: str = "Remove it.") -> ConfigError:
    return ConfigError(f"cannot honour {what}. {hint}")


def _only(element: Element, tags: Collection[str]) -> None:
    for other in element:
        if other.tag not in tags:
            known = ", ".join(sorted(tags))
            raise _cannot_honour(f"<{other.tag}>", f"A <{element.tag}> may hold: {known}.")


def _world(element: Element) -> World:
    _only(element, _WORLD_TAGS)
    for plugin in element.findall("plugin"):
        if plugin.get("name", "").rpartition("::")[2] not in _STOCK_SYSTEMS:
            raise _cannot_honour(f"the plugin '{plugin.get('name')}'")
    world = World(element.get("name", "world"))
    if element.find("gravity") is not None:
        world.gravity = numbers(element.findtext("gravity"), 3, "gravity")
    names = set()
    for model in element.findall("model"):
        with inside(model):
            if model.get("name") in names:
                raise ConfigError("another model has this name. Rename one of them.")
            names.add(model.get("name"))
            world.props.append(_prop(model))
    for light in element.findall("light"):
        with inside(light):
            at = _pose(light)
            direction = at[:3, :3] @ numbers(light.findtext("direction", "0 0 -1"), 3, "direction")
            colour = _colour(light.findtext("diffuse", "1 1 1 1"))
            world.lights.append(Light(light.get("type", "point"), at[:3, 3], direction, colour))
    return world


def _pose(parent: Element) -> Floats:
    element = parent.find("pose")
    if element is None:
        return np.eye(4)
    if element.get("relative_to") or element.get("rotation_format", "euler_rpy") != "euler_rpy":
        raise _cannot_honour(f"<pose> with {element.attrib}", "Give x y z roll pitch yaw.")
    values = numbers((element.text or "").strip() or "0 0 0 0 0 0", 6, "pose")
    degrees = _is_true(element.get("degrees", "false"), "degrees")
    return geometry.pose(values[:3], np.radians(values[3:]) if degrees else values[3:])


def _is_true(text: str, what: str) -> bool:
    if text.strip().lower() not in ("true", "1", "false", "0"):
        raise ConfigError(f"{what} should be true or false, not '{text.strip()}'.")
    return text.strip().lower() in ("true", "1")


def _colour(text: str) -> Colour:
    return numbers(f"{text} 1" if len(text.split()) == 3 else text, 4, "a colour")


def _prop(model: Element) -> Prop:
    _only(model, _MODEL_TAGS)
    static = _is_true(model.findtext("static", "false"), "static")
    if not static and len(model.findall("link")) != 1:
        raise _cannot_honour("a free model that is not one link", "Make it static, or one link.")
    body = RigidBody(model.get("name", "model"), geometry.MASSLESS, [], [])
    for link in model.findall("link"):
        with inside(link):
            _only(link, _LINK_TAGS)
            shapes = [[_shape(e) for e in link.findall(tag)] for tag in ("collision", "visual")]
            body.absorb(RigidBody("", _inertial(link), *shapes), _pose(link))
    if not static and {shape.kind for shape in body.collisions + body.visuals} - {
        *geometry.DIMENSIONS
    }:
        raise _cannot_honour("a plane or height map that moves", "Add <static>true</static>.")
    return Prop(body, _pose(model), static)


def _inertial(link: Element) -> Inertial:
    element = link.find("inertial")
    element = Element("inertial") if element is None else element
    if _is_true(element.get("auto", "false"), "auto"):
        raise _cannot_honour("an automatic inertia", "Give the mass and the inertia.")
    (mass,) = numbers(element.findtext("mass", "1"), 1, "mass", positive=True)
    entries = {
        name: numbers(element.findtext(f"inertia/{name}", str(int(row == column))), 1, name)[0]
        for name, (row, column) in geometry.TENSOR_ENTRIES.items()
    }
    return Inertial(mass, np.zeros(3), geometry.symmetric_tensor(entries)).moved(_pose(element))


def _shape(element: Element) -> Shape:
    with inside(element):
        form, at = element.find("geometry/*"), _pose(element)
        if form is None or form.tag not in (*geometry.DIMENSIONS, "plane", "heightmap"):
            found = "an empty <geometry>" if form is None else f"<{form.tag}>"
            raise _cannot_honour(found, "Use a box, sphere, cylinder, plane or heightmap.")
        heights = None
        if form.tag == "heightmap":
            size = numbers(form.findtext("size", "1 1 1"), 3, "heightmap size", positive=True)
            heights = _heights(form, element.tag)
        elif form.tag == "plane":
            size = numbers(form.findtext("size", "1 1"), 2, "plane size", positive=True)
            x, y, z = numbers(form.findtext("normal", "0 0 1"), 3, "plane normal")
            at = at @ geometry.pose(rpy=(np.arctan2(-y, np.hypot(x, z)), np.arctan2(x, z), 0))
        else:
            size = read_size(form.tag, form.findtext)
        colour = element.findtext("material/diffuse") or element.findtext("material/ambient")
        *rgb, alpha = _colour(colour) if colour else geometry.GREY
        (clear,) = numbers(element.findtext("transparency", "0"), 1, "transparency")
        return Shape(
            form.tag,
            size,
            at,
            (*rgb, alpha * (1 - clear)),
            _friction(element),
            heights,
        )


def _heights(form: Element, role: str) -> Floats:
    """Read a height map's image. As in Gazebo, its brightest pixel is at the full height."""
    from PIL import Image

    if role == "collision" and any(numbers(form.findtext("pos", "0 0 0"), 3, "pos")):
        raise _cannot_honour("a height map's <pos>", "Give the collision a <pose>.")
    if not (uri := form.findtext("uri")):
        raise ConfigError("a heightmap needs a <uri>.")
    try:
        with Image.open(uri) as image:
            if image.width != image.height or not 2 <= image.width <= MAX_PIXELS:
                raise ConfigError(f"{uri} should be square, with 2 to {MAX_PIXELS} pixels a side.")
            levels = np.asarray(image.convert("F"), float)[::-1]
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise ConfigError(f"cannot read the image {uri}: {error}.") from None
    return np.asarray(levels / max(levels.max(), 1e-9))


def _friction(element: Element) -> float:
    for path, tags in _SURFACE_TAGS.items():
        for part in element.iterfind(path):
            _only(part, tags)
    for path, neutral in _NEUTRAL.items():
        for part in element.iterfind(path):
            if (part.text or "").strip().lower() not in neutral:
                raise _cannot_honour(f"<{part.tag}>")
    first = element.findtext("surface/friction/ode/mu", "1")
    (mu,) = numbers(first, 1, "mu")
    if numbers(element.findtext("surface/friction/ode/mu2", first), 1, "mu2") != (mu,):
        raise _cannot_honour("friction that depends on the direction", "Set mu2 equal to mu.")
    if mu < 0:
        raise ConfigError(f"mu should be 0 or more, not {mu}.")
    return mu
