"""Turns a recipe of shapes and boolean operations into a mesh, with a material on each face."""

from __future__ import annotations

from collections.abc import Iterator
from operator import add, sub, xor
from typing import Any, NamedTuple

import numpy as np

from greenroom.assets.image import ComputedImage, Pixels
from greenroom.assets.material import Material, Texture
from greenroom.assets.mesh import Mesh, Primitive
from greenroom.assets.world_mapping import projected_uvs
from greenroom.scene.columns import Floats
from greenroom.spatial.rays import AXES, unit

from .shapes import Form, Ints, normals_of, shape_of

_WELD = 3e-5
"""Coordinates that differ by less are made equal, so that faces which are meant to be coplanar are exactly so."""
_THINNEST = 2e-6
_OPERATORS = {"add": add, "subtract": sub, "intersect": xor}
_SHADE = 185


def _grid_pixels() -> Pixels:
    """One square metre, with a dark edge and faint quarters."""
    line = np.ones(256)
    line[[63, 64, 127, 128, 191, 192]], line[[0, 1, -2, -1]] = 0.9, 0.6
    grey = (np.minimum.outer(line, line) * _SHADE).astype(np.uint8)
    return np.dstack([grey, grey, grey, np.full_like(grey, 255)])


class Look(NamedTuple):
    material: Material
    in_world: bool
    texture_size: float


GRID_IMAGE = ComputedImage("Grid", _grid_pixels)
GRID = Material("Grid", base_color_texture=Texture(GRID_IMAGE), roughness=0.9)


class Operand(NamedTuple):
    form: Form | None
    """None for nothing at all."""
    matrix: tuple[float, ...] | None
    """The rows of the (3, 4) matrix into the mesh's space, or None if it is in that space."""
    looks: tuple[Look, ...]
    """One for each face."""


Recipe = tuple[Operand | str, ...]
"""In postfix order, so that no depth of nesting recurses: each operation joins the two results before it."""


def mesh_from(recipe: Recipe) -> Mesh | None:
    operands = [each for each in recipe if isinstance(each, Operand) and each.form]
    if not operands:
        return None
    if len(recipe) == 1 and (form := operands[0].form):
        shape = shape_of(form)
        corners, faces = shape.points[shape.triangles], shape.faces
    else:
        corners, faces = _evaluated(recipe)
    return _dressed(corners, faces, operands) if len(corners) else None


def _evaluated(recipe: Recipe) -> tuple[Floats, Ints]:
    """The corners of the result's triangles, and the number of each one's face among those of all the operands."""
    from manifold3d import Manifold

    first = Manifold.reserve_ids(sum(len(each.looks) for each in recipe if isinstance(each, Operand)))
    points = _welded([_placed(each.form, each.matrix) for each in recipe if isinstance(each, Operand) and each.form])
    stack, count = list[Any](), 0
    for each in recipe:
        if isinstance(each, str):
            other = stack.pop()
            stack[-1] = _OPERATORS[each](stack[-1], other)
        else:
            stack.append(_manifold(each.form, each.matrix, next(points), first + count) if each.form else Manifold())
            count += len(each.looks)
    mesh = stack[0].simplify(_THINNEST).to_mesh64()
    faces = (np.array(mesh.run_original_id, np.intp) - first).repeat(np.diff(np.array(mesh.run_index, np.intp)) // 3)
    return np.array(mesh.vert_properties)[:, :3][np.array(mesh.tri_verts, np.intp)], faces


def _placed(form: Form, rows: tuple[float, ...] | None) -> Floats:
    points, matrix = shape_of(form).points, np.reshape(rows, (3, 4)) if rows else None
    return points if matrix is None else points @ matrix[:, :3].T + matrix[:, 3]


def _welded(parts: list[Floats]) -> Iterator[Floats]:
    """Along each axis, a run of close coordinates takes the value that comes first, which is the first shape's."""
    points = np.concatenate(parts)
    for values in points.T:
        order = values.argsort()
        is_start = np.diff(values[order], prepend=-np.inf) > _WELD
        firsts = values[np.minimum.reduceat(order, np.flatnonzero(is_start))][is_start.cumsum() - 1]
        values[order] = np.where(np.abs(firsts - values[order]) <= _WELD, firsts, values[order])
    return iter(np.split(points, np.cumsum([len(each) for each in parts[:-1]], dtype=np.intp)))


def _manifold(form: Form, rows: tuple[float, ...] | None, points: Floats, first_id: int) -> Any:
    from manifold3d import Manifold, Mesh64

    shape = shape_of(form)
    is_mirrored = rows and np.linalg.det(np.reshape(rows, (3, 4))[:, :3]) < 0
    triangles = shape.triangles[:, ::-1] if is_mirrored else shape.triangles
    faces, starts = np.unique(shape.faces, return_index=True)
    mesh = Mesh64(
        points,
        np.ascontiguousarray(triangles, np.uint64),
        run_index=(np.append(starts, len(triangles)) * 3).astype(np.uint64),
        run_original_id=(faces + first_id).astype(np.uint32),
    )
    return Manifold(mesh)


def _dressed(corners: Floats, faces: Ints, operands: list[Operand]) -> Mesh:
    facets = normals_of(corners)
    normals, directions = facets[:, None].repeat(3, axis=1), facets.copy()
    looks: dict[Look, int] = {}
    look_of_face: list[int] = []
    for form, rows, own_looks in operands:
        for face, curve in shape_of(form).curves.items() if form else ():
            chosen = faces == len(look_of_face) + face
            matrix = np.reshape(rows, (3, 4)) if rows else np.eye(3, 4)
            inverse = np.linalg.pinv(matrix[:, :3])
            smooth = unit(curve.normals((corners[chosen] - matrix[:, 3]) @ inverse.T) @ inverse)
            normals[chosen] = smooth * np.where((smooth * normals[chosen]).sum(axis=2, keepdims=True) < 0, -1, 1)
            # Projecting each narrow facet straight on would break the texture at every one of them.
            nearest = AXES[np.abs(facets[chosen]).argmax(axis=1)]
            directions[chosen] = nearest * np.sign(facets[chosen])
        look_of_face += [looks.setdefault(each, len(looks)) for each in own_looks]
    primitives, chosen_looks = [], np.array(look_of_face)[faces]
    for look, index in looks.items():
        if (chosen := chosen_looks == index).any():
            points, projections = corners[chosen].reshape(-1, 3), directions[chosen].repeat(3, axis=0)
            projections /= look.texture_size
            table = (
                np.hstack([points, normals[chosen].reshape(-1, 3).round(6), projections.round(9)], dtype=np.float32) + 0
            )
            _, firsts, indices = np.unique(table.view("V36").ravel(), return_index=True, return_inverse=True)
            points, own_normals, projections = (table[firsts, at : at + 3] for at in (0, 3, 6))
            primitives.append(
                Primitive(
                    points,
                    indices.astype(np.uint32),
                    material=look.material,
                    normals=own_normals,
                    uv0=None if look.in_world else projected_uvs(points, projections),
                    projections=projections if look.in_world else None,
                )
            )
    return Mesh(tuple(primitives), "Solid")
