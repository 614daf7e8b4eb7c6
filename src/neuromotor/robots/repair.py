"""Replaces masses and inertias that no real part can have, as many public URDFs hold."""

from xml.etree import ElementTree

import numpy as np

from neuromotor.core.port import Floats
from neuromotor.robots import meshes
from neuromotor.robots.geometry import TENSOR_ENTRIES, Inertial, RigidBody
from neuromotor.robots.markup import child, serialise
from neuromotor.robots.urdf import Description

DENSITY = 500.0
"""In kg/m³ of a link's bounding box: servos and brackets, with air between them."""
_DENSEST = 20_000.0
_THINNEST = 0.5
"""In kg/m³, as for DENSITY."""
_SLIMMEST = 0.15
"""A link's box is at least this share of its length thick."""


def is_solid(mass: Inertial) -> bool:
    """Tell whether any solid has this mass and inertia."""
    least, middle, most = np.linalg.eigvalsh(mass.tensor)
    return bool(mass.mass > 0 and least > 0 and least + middle >= most)


def _box(description: Description, body: RigidBody, smallest: float) -> tuple[Floats, Floats]:
    """Return the centre and the sides of a box around a link's shapes and joints."""
    joints = [joint.origin[:3, 3] for joint in description.joints if joint.parent == body.name]
    own = [np.zeros(3)] * (body.name != description.root or not joints)
    points = np.vstack([meshes.outline(body.collisions), *joints, *own])
    sides = np.ptp(points, axis=0)
    return points.min(axis=0) + sides / 2, np.maximum(sides, max(_SLIMMEST * sides.max(), smallest))


def repair_masses(description: Description) -> list[tuple[str, str, str]]:
    """Repair the bodies in place, and return each one's name, its fault and what was used."""
    gaps = [float(np.linalg.norm(joint.origin[:3, 3])) for joint in description.joints]
    span, repairs = float(np.median([gap for gap in gaps if gap > 1e-6] or [0.1])), []
    for name, body in description.bodies.items():
        centre, sides = _box(description, body, _SLIMMEST * span)
        old, diagonal = body.inertial, float(np.linalg.norm(sides))
        # A link may be a mere frame in the URDF, and yet stand for a whole servo.
        roomy = max(diagonal, span)
        shape = np.diag(sides @ sides - sides**2) / 12
        largest = np.linalg.eigvalsh(old.tensor)[-1]
        if not _THINNEST * sides.prod() < old.mass < _DENSEST * roomy**3 / 2:
            mass = DENSITY * float(sides.prod())
            body.inertial = Inertial(mass, centre, mass * shape)
            repairs.append((name, f"a mass of {old.mass:.3g} kg", f"{mass:.3g} kg, for its size"))
        elif np.linalg.norm(old.centre - centre) > 1.5 * roomy:
            body.inertial = Inertial(old.mass, centre, old.mass * shape)
            repairs.append((name, "a centre of mass far outside it", "a solid box of its size"))
        elif not (is_solid(old) and 1e-3 * diagonal**2 < largest / old.mass < roomy**2):
            body.inertial = Inertial(old.mass, old.centre, old.mass * shape)
            fault = (
                f"an inertia of {largest:.2g} kg·m²" if is_solid(old) else "an impossible inertia"
            )
            repairs.append(
                (name, fault, f"{old.mass * shape.max():.2g} kg·m², as for a solid box of its size")
            )
    return repairs


def rewritten(description: Description) -> str:
    """Return the URDF with the masses and joint limits that are in use."""
    root = ElementTree.fromstring(description.urdf)
    for link in root.findall("link"):
        link[:] = [part for part in link if part.tag != "inertial"]
        if body := description.bodies.get(link.attrib["name"]):
            inertial, mass = child(link, "inertial"), body.inertial
            child(inertial, "origin", xyz=mass.centre)
            child(inertial, "mass", value=mass.mass)
            child(inertial, "inertia", **{n: mass.tensor[at] for n, at in TENSOR_ENTRIES.items()})
    elements = {element.attrib["name"]: element for element in root.findall("joint")}
    for joint in description.joints:
        element = elements[joint.name]
        element[:] = [part for part in element if part.tag != "limit"]
        limits = {"effort": joint.effort, "velocity": joint.speed}
        child(element, "limit", lower=joint.lower, upper=joint.upper, **limits)
    return serialise(root)
