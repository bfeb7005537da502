"""The face of a Solid at a point, and moving one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from greenroom.editor.model.placing.transforming import tidied
from greenroom.editor.ui.panels.viewport.debug_draw import matrix_of
from greenroom.features.solids.shapes import face_names, fault_of, shape_of
from greenroom.features.solids.solid import Solid, solid_above
from greenroom.scene import tree
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.world import parent_matrix
from greenroom.spatial.index import Surface
from greenroom.spatial.rays import Ray
from greenroom.spatial.triangles import raycast

_NEAR = 1e-3
_FLUSH = 1e-4


class Face(NamedTuple):
    solid: Solid
    """The Solid whose shape has this face. On the side of an opening it is the cutter."""
    name: str
    normal: Floats
    """Out of that shape, in its space."""


def face_at(surface: Surface) -> Face | None:
    if surface.object is None or (own := surface.object.get(Solid)) is None:
        return None
    top = own
    while (above := solid_above(top.object)) is not None:
        top = above
    others = (each for obj in tree.subtree(top.object) if (each := of_family(obj, Solid)) and each.operation != "add")
    ray = Ray(surface.point + surface.normal * _NEAR, -surface.normal)
    for solid in (own, *others):
        form, local = state_of(solid).form, ray.into(matrix_of(solid.object))
        if local is None or local.enters(np.outer((-0.5, 0.5), form.size)[None])[0] > 2 * _NEAR or fault_of(form):
            continue
        shape = shape_of(form)
        for face in np.unique(shape.faces).tolist():
            hit = raycast(local.origin, local.direction, shape.points[shape.triangles[shape.faces == face]])
            if hit and hit[0] < 2 * _NEAR:
                return Face(solid, face_names(form)[face], hit[1])
    return None


def paint_face(surface: Surface, material: str) -> None:
    if face := face_at(surface):
        face.solid.face_materials[face.name] = material


class Resizing:
    """Resizes a Solid from how it was at the start. Its children stay put, except the cutters of a moved face."""

    def __init__(self, solid: Solid) -> None:
        obj = solid.object
        self._solid, self._size, self._position = solid, np.array(solid.size), np.array(obj.position)
        self._own_axes = np.linalg.pinv(np.array(parent_matrix(obj))[:3, :3]) @ matrix_of(obj)[:, :3]
        self._children = [(each, np.array(each.position), self._as_cutter(each)) for each in tree.children(obj)]

    def _as_cutter(self, child: GameObject) -> tuple[Floats, Floats, Floats] | None:
        """Which low and high faces it follows along each axis, its size, and its axes in the Solid's space."""
        if (cutter := child.get(Solid)) is None or cutter.operation != "subtract":
            return None
        axes = np.linalg.pinv(matrix_of(self._solid.object)[:, :3]) @ matrix_of(child)[:, :3]
        size, centre = np.array(cutter.size), np.array(child.position)
        gaps = (self._size - np.abs(axes) @ size) / 2 + np.outer((1, -1), centre)
        walls = gaps * np.linalg.norm(matrix_of(self._solid.object)[:, :3], axis=0)
        is_cavity = walls.min() > _FLUSH and np.ptp(walls) < _FLUSH
        return np.ones((2, 3)) if is_cavity else (gaps < _FLUSH) * 1.0, size, axes

    def apply(self, centre: list[float], size: list[float]) -> None:
        """`centre` is where the middle goes, in the Solid's former space."""
        self._solid.size = size
        _put(self._solid.object, self._position + self._own_axes @ centre)
        shifts = centre + np.outer((-0.5, 0.5), size - self._size)
        for child, position, cutter in self._children:
            offset = np.zeros(3)
            if cutter is not None:
                follows, own_size, axes = cutter
                offset = (shifts * follows).sum(axis=0) / np.maximum(follows.sum(axis=0), 1)
                growth = (shifts[1] - shifts[0]) * follows.prod(axis=0)
                if np.count_nonzero(axes.round(6)) == 3:
                    wanted = tidied((own_size + np.abs(np.linalg.inv(axes)) @ growth).clip(0.01)).tolist()
                    if wanted != list(child.require(Solid).size):
                        child.require(Solid).size = wanted
            _put(child, position + offset - centre)


def _put(obj: GameObject, position: Floats) -> None:
    # An edit that changes nothing would still be an override.
    if np.abs(position - np.array(obj.position)).max() > 1e-9:
        obj.position = tidied(position).tolist()
