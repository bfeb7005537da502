"""Sizes a collider to the meshes, or in 2D the sprites, on and below its object."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from greenroom.components.generated_mesh import GeneratedMesh
from greenroom.components.mesh_renderer import MeshRenderer, renderers_of
from greenroom.core.errors import GreenroomError
from greenroom.engine import engine_of
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.geometry import compose
from greenroom.scene.internal import components_of, graph_of, of_family, row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.registry import registry
from greenroom.scene.tree import children

from .body import Body
from .hulls import MAX_POLYGON_POINTS, hull_around

if TYPE_CHECKING:
    from .collider2d import Collider2D
    from .collider3d import Collider3D

_SPECK = 0.02
"""A separate patch with less than this share of the largest one's area is left out of a polygon."""


def _parts(top: GameObject) -> Iterator[tuple[GameObject, Floats]]:
    """The active objects that move with `top`, each with the 4 by 4 matrix from its space to that of `top`."""
    waiting, read = [(top, np.eye(4))], graph_of(top).transforms.columns.read_transform
    while waiting:
        obj, matrix = waiting.pop()
        yield obj, matrix
        moving_with = [each for each in children(obj) if each.active and not of_family(each, Body)]
        waiting += [(each, matrix @ np.array(compose(*read(row_of(each))))) for each in moving_with]


def _meshes(top: GameObject) -> dict[Component, Floats]:
    # A skinned mesh is posed by the world matrices of its joints, which may be out of date.
    graph_of(top).transforms.propagate()
    assets, found = engine_of(top.scene).assets, dict[Component, Floats]()
    for obj, matrix in _parts(top):
        for each in components_of(obj).values():
            if each.enabled and (isinstance(each, GeneratedMesh) or (isinstance(each, MeshRenderer) and each.mesh)):
                try:
                    points = state_of(each).vertices(assets)
                except GreenroomError:
                    # `scene.problems` reports the missing or broken mesh.
                    continue
                if len(points):
                    found[each] = points @ matrix[:3, :3].T + matrix[:3, 3]
    return found


def silhouette_of(obj: GameObject) -> tuple[list[Floats], Floats] | None:
    """The outlines of an object's sprite, and four corners around them."""
    trace = registry().service("silhouette")
    return trace(obj) if trace and components_of(obj) else None


def _set(collider: Component, **values: Any) -> None:
    """Leave alone what fits already, which in an instance would become an override."""
    for name, value in values.items():
        # Meshes hold 32-bit numbers, whose last digits are noise.
        tidy = (np.round(value, 6) + 0.0).tolist()
        if np.ravel(tidy).tolist() != np.ravel(state_of(collider).stored(name)).tolist():
            setattr(collider, name, tidy)


def _radius(collider: Component, half: Floats, axes: list[int]) -> float:
    """A round shape's radius grows with the longest of some of its object's axes."""
    scales = np.linalg.norm(np.array(collider.object.world_matrix)[:3, axes], axis=0)
    return float((half[axes] * scales).max() / scales.max() if scales.any() else half[axes].max())


def fit_3d(collider: Collider3D) -> bool:
    if not (meshes := _meshes(collider.object)):
        return False
    points, shape = np.concatenate(list(meshes.values())), collider.shape
    middle, half = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0) / 2
    if shape == "box":
        _set(collider, center=middle, size=half * 2)
    elif shape == "sphere":
        _set(collider, center=middle, radius=_radius(collider, half, [0, 1, 2]))
    elif shape in ("capsule", "cylinder"):
        radius = _radius(collider, half, [0, 2]) if shape == "capsule" else half[::2].max()
        _set(collider, center=middle, radius=radius, height=half[1] * 2)
    else:
        if collider.mesh:
            collider.mesh = ""
        _set(collider, center=np.zeros(3))
        if shape == "convex":
            # Without points it follows its meshes, but only those that a mesh collider would take.
            follows = meshes.keys() <= set(renderers_of(collider.object))
            hull = None if follows else hull_around(points)
            _set(collider, points=hull.pieces[0] if hull else np.zeros((0, 3)))
    return True


def fit_2d(collider: Collider2D) -> bool:
    loops, corners = list[Floats](), list[Floats]()
    for obj, matrix in _parts(collider.object):
        if found := silhouette_of(obj):
            loops += [each @ matrix[:2, :2].T + matrix[:2, 3] for each in found[0]]
            corners.append(found[1] @ matrix[:2, :2].T + matrix[:2, 3])
    if not (corners := corners or [each[:, :2] for each in _meshes(collider.object).values()]):
        return False
    points = np.concatenate(corners)
    middle, half = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0) / 2
    if collider.shape == "rectangle":
        _set(collider, center=middle, size=half * 2)
    elif collider.shape == "circle":
        _set(collider, center=middle, radius=_radius(collider, half, [0, 1]))
    elif (outline := _one_outline(loops, points)) is None:
        return False
    else:
        _set(collider, center=np.zeros(2), points=outline)
    return True


def _one_outline(loops: list[Floats], points: Floats) -> Floats | None:
    """The outline of all the loops together, without holes. Patches that lie apart get their convex hull."""
    from manifold3d import CrossSection, OpType

    filled = [CrossSection([np.ascontiguousarray(each[::way])]) for each in loops for way in (1, -1)]
    patches = CrossSection.batch_boolean(filled, OpType.Add).decompose()
    least = _SPECK * max((each.area() for each in patches), default=0)
    patches = [each for each in patches if each.area() > least]
    if len(patches) == 1:
        whole = patches[0]
    else:
        whole = CrossSection.batch_hull(patches) if patches else CrossSection.hull_points(np.ascontiguousarray(points))
    tolerance = 1e-6 * float(np.ptp(points, axis=0).max())
    while (whole := whole.simplify(tolerance)).num_vert() > MAX_POLYGON_POINTS:
        tolerance *= 2
    outline: Floats | None = max(whole.to_polygons(), key=lambda each: np.ptp(each, axis=0).sum(), default=None)
    return outline
