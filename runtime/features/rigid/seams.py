"""Seams between flush pieces of a level, such as floor tiles.

The solver sees each piece alone, so a sliding body would trip on the buried edge of the next. A piece with a flush
neighbour is therefore given as its faces, less what the neighbours cover.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from greenroom.features.physics.hulls import hull_of, sides_of
from greenroom.features.physics.space import Space
from greenroom.scene.columns import Floats
from greenroom.spatial.bounds import CUBE
from greenroom.spatial.triangles import triangles_of

from .chunks import TRIANGLES_A_CHUNK, anticlockwise, walls
from .outlines import Outline
from .shapes import convex_pieces
from .triangle_meshes import triangle_mesh
from .world import rp

FLUSH = 1e-3
"""Metres within which two faces count as one plane."""
_CORE = 0.03
"""A box keeps a solid core this far below its faces, to push out what starts inside it."""
_SQUARE = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
_KEPT = 512
_mended: dict[Any, list[tuple[Any, Any]]] = {}
"""Most tiles of a floor have neighbours that lie alike."""


class Neighbour(NamedTuple):
    proxy: int
    outline: Outline
    """In the frame of the piece that is being mended."""


def can_mend(space: Space, proxy: int, outline: Outline) -> bool:
    mesh = space.mesh_of(proxy)
    return outline.kind in ("box", "hull") or (mesh is not None and mesh.triangle_count <= TRIANGLES_A_CHUNK)


def flush_among(shapes: Floats, turn: Floats, origin: Floats, is_2d: bool) -> Any:
    """Which world shapes, after the first, end in a plane that it ends in too. `turn` holds its axes as columns."""
    centres, halves = (shapes[:, :3] - origin) @ turn, np.abs(shapes[:, 3:12].reshape(-1, 3, 3) @ turn).sum(axis=1)
    ends = np.stack([centres - halves, centres + halves], axis=1)[..., : 2 if is_2d else 3]
    return (np.abs(ends[1:] - ends[0]) <= FLUSH).any(axis=(1, 2))


def mended(space: Space, proxy: int, outline: Outline, neighbours: tuple[Neighbour, ...]) -> list[tuple[Any, Any]]:
    """Shapes with their poses in the piece's frame. None at all if its plain shape will do."""
    key = outline, tuple(each.outline for each in neighbours)
    if key not in _mended:
        if len(_mended) >= _KEPT:
            _mended.clear()
        _mended[key] = _mend(space, proxy, outline, neighbours)
    return _mended[key]


def _mend(space: Space, proxy: int, outline: Outline, neighbours: tuple[Neighbour, ...]) -> list[tuple[Any, Any]]:
    faces = _faces(space, proxy, outline)
    # The convex pieces of a polygon have seams between them too.
    is_cut = outline.kind == "hull" and len(space.hull_of[proxy].pieces) > 1
    covers = [(_faces(space, *each), each.outline.kind != "mesh") for each in neighbours]
    for axis, sign, level in list(_planes(faces, outline.is_2d)):
        lies_in = (np.abs(faces[..., axis] - level) <= FLUSH).all(axis=1)
        if lies_in.any() and (left := _uncovered(faces[lies_in], covers, axis, sign, level, outline.is_2d)) is not None:
            faces, is_cut = np.concatenate([faces[~lies_in], left]), True
    if not is_cut or (made := triangle_mesh(faces, is_two_sided=outline.kind == "mesh")) is None:
        return []
    if outline.kind == "box":
        (piece,) = convex_pieces(space, proxy, outline)
        if (box := piece.shape.as_cuboid()) is not None and min(half := tuple(box.half_extents)) > 2 * _CORE:
            return [made, (rp.SharedShape.cuboid(*[each - _CORE for each in half]), piece.pose)]
    return [made]


def _planes(faces: Floats, is_2d: bool) -> Iterator[tuple[int, float, float]]:
    for axis in range(2 if is_2d else 3) if len(faces) else ():
        yield axis, -1.0, faces[..., axis].min()
        yield axis, 1.0, faces[..., axis].max()


def _faces(space: Space, proxy: int, outline: Outline) -> Floats:
    """(N, 3, 3) triangles that face outwards."""
    if (mesh := space.mesh_of(proxy)) is not None:
        return outline.placed(triangles_of(mesh).corners)
    hull = space.hull_of[proxy] if outline.kind == "hull" else None
    if outline.is_2d:
        return walls(sides_of(_SQUARE) if hull is None else hull.outline[..., :2], outline)
    hull = hull or hull_of(tuple(map(tuple, CUBE.tolist())))
    assert hull is not None
    faces = outline.placed(hull.in_unit_box(hull.pieces[0])[hull.triangles])
    return faces[:, ::-1] if np.linalg.det(np.reshape(outline.numbers[3:12], (3, 3))) < 0 else faces


def _uncovered(
    faces: Floats, covers: list[tuple[Floats, bool]], axis: int, sign: float, level: float, is_2d: bool
) -> Floats | None:
    """What is left of the faces in a plane. None if nothing covers them."""
    from manifold3d import CrossSection, JoinType, triangulate

    across, covered = [(axis + 1) % 3, (axis + 2) % 3], CrossSection()
    for triangles, is_solid in covers:
        heights = (triangles[..., axis] - level) * sign
        if not len(triangles) or heights.max() <= FLUSH or heights.min() > FLUSH:
            continue
        if is_2d:
            covered += _area(_crossing_2d(triangles, heights - FLUSH, axis)[..., across])
        elif is_solid:
            covered += CrossSection.hull_points(_crossings(triangles, heights - FLUSH)[:, across])
        else:
            covered += _area(triangles[(np.abs(heights) <= FLUSH).all(axis=1)][..., across])
    whole = _area(faces[..., across])
    left = whole - covered.offset(FLUSH, JoinType.Miter)
    if left.area() > whole.area() - 4 * FLUSH * np.ptp(faces.reshape(-1, 3), axis=0).max():
        return None
    if not (loops := left.to_polygons()):
        return np.zeros((0, 3, 3))
    corners = np.full((sum(map(len, loops)), 3), level)
    corners[:, across] = np.concatenate(loops)
    return np.asarray(corners[np.asarray(triangulate(loops))][:, :: int(sign)])


def _crossings(triangles: Floats, heights: Floats) -> Floats:
    """Where the triangles' edges pass through height zero."""
    (a, b), (below, above) = (
        sides_of(each).reshape(-1, 2, each.shape[-1]).transpose(1, 0, 2) for each in (triangles, heights[..., None])
    )
    crosses = ((below > 0) != (above > 0))[:, 0]
    return np.asarray(a[crosses] + (b - a)[crosses] * (below[crosses] / (below - above)[crosses]))


def _crossing_2d(triangles: Floats, heights: Floats, axis: int) -> Floats:
    """Strips, of any depth along Z, where a 2D outline is solid on a line. They are quadrilaterals."""
    along = np.unique(_crossings(triangles, heights)[:, 1 - axis].round(6))
    strips = np.zeros((len(along) // 2, 4, 3))
    strips[..., 1 - axis] = along[: len(strips) * 2].reshape(-1, 2)[:, [0, 1, 1, 0]]
    strips[..., 2] = -1e5, -1e5, 1e5, 1e5
    return strips


def _area(polygons: Floats) -> Any:
    from manifold3d import CrossSection

    return CrossSection(anticlockwise(polygons))
