"""Mesh files. A mesh collides as its convex hull."""

import io
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromotor.core import files
from neuromotor.core.errors import ConfigError
from neuromotor.core.fusion import cache_folder
from neuromotor.core.port import Floats
from neuromotor.robots.geometry import Shape

MAX_BYTES = 256 * files.MIB
_RING = np.array([(np.cos(a), np.sin(a)) for a in np.linspace(0, 2 * np.pi, 16, endpoint=False)])


def read_mesh(path: Path) -> tuple[Floats, NDArray[np.int64]]:
    """Return the vertices (n, 3) in metres and the triangles (m, 3) of an STL, DAE or OBJ file."""
    import trimesh

    content = io.BytesIO(files.read_bytes(path, MAX_BYTES))
    try:
        scene = trimesh.load_scene(content, path.suffix[1:].lower(), skip_materials=True)
        mesh = (scene.convert_units("m") if scene.units else scene).to_mesh()
    # Each format's parser has errors of its own.
    except Exception as error:
        raise ConfigError(f"cannot read the mesh {path}: {error}.") from None
    if not len(mesh.faces):
        raise ConfigError(f"the mesh {path} has no triangles. Is it cut off, or a Git LFS pointer?")
    return np.array(mesh.vertices), np.array(mesh.faces)


def _hull_of(points: Floats) -> Any:
    from scipy.spatial import ConvexHull

    return ConvexHull(points)


@lru_cache(256)
def _corners(path: Path, digest: str) -> Floats:
    """Return a hull's corners. They are kept on disk, as the readers take a second to import."""
    kept = cache_folder() / f"hull_{digest}.npy"
    if not kept.exists():
        from scipy.spatial import QhullError

        vertices, _ = read_mesh(path)
        content = io.BytesIO()
        try:
            np.save(content, vertices[np.sort(_hull_of(vertices).vertices)])
            kept.parent.mkdir(parents=True, exist_ok=True)
            files.replace_bytes(kept, content.getvalue())
        except QhullError:
            raise ConfigError(f"the collision mesh {path} is flat, and has no volume.") from None
        except OSError as error:
            raise ConfigError(f"cannot write {kept}: {error.strerror}.") from None
    return np.asarray(np.load(kept))


def hull(shape: Shape) -> Floats:
    """Return points (n, 3) in a shape's own frame whose convex hull is the shape, or nearly."""
    if shape.file:
        return np.asarray(_corners(shape.file, files.digest(shape.file)) * shape.size)
    if shape.kind == "box":
        return np.asarray((np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * shape.size)
    radius = shape.size[0]
    if shape.kind == "cylinder":
        rings = [(radius, end * shape.size[1]) for end in (-0.5, 0.5)]
    else:
        rings = [(radius * cos, radius * sin) for cos, sin in _RING if cos > -1e-9]
    return np.array([(*(r * direction), z) for r, z in rings for direction in _RING])


def outline(shapes: list[Shape]) -> Floats:
    """Return the points of all these shapes' hulls, in their body's frame."""
    points = [hull(shape) @ shape.pose[:3, :3].T + shape.pose[:3, 3] for shape in shapes]
    return np.concatenate([np.zeros((0, 3)), *points])


def hull_as_stl(shape: Shape) -> bytes:
    """Return a mesh's scaled hull, with its triangles facing outward."""
    import trimesh

    return bytes(trimesh.convex.convex_hull(hull(shape)).export(file_type="stl"))
