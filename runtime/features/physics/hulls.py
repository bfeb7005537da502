"""Convex hulls, and polygons cut into convex pieces, in their object's own space."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.constant import Constant
from greenroom.scene.columns import Floats

MAX_HULL_POINTS = 128
"""A hull with more corners keeps those that matter most."""
MAX_POLYGON_POINTS = 1024
CYLINDER_SIDES = 32
MIDDLE, HALF, POINTS, EDGES, FACES, END, PART = 0, 3, 6, 7, 8, 9, 10
"""Offsets in the row of a packed part: its box, and where its points, edges and faces start, counted from the row."""
_THINNEST = 1e-6
"""A flat hull is made this thick, as a share of its width."""


class Hull(Constant):
    """One convex solid, or the convex pieces of a polygon."""

    def __init__(self, pieces: Sequence[Floats], triangles: Any = None, loops: Sequence[Floats] = ()) -> None:
        self.pieces = tuple(pieces)
        """The (N, 3) corners of a solid, or the (N, 2) corners of each piece of a polygon, anticlockwise."""
        self.triangles: NDArray[np.int64] | None = triangles
        """A solid's faces, anticlockwise from outside."""
        self.loops = tuple(loops)
        """A polygon's outlines, with the inside on the left."""
        points = _in_3d(np.concatenate(self.pieces))
        low, high = points.min(axis=0), points.max(axis=0)
        self.middle: Floats = (low + high) / 2
        self.half: Floats = (high - low) / 2

    def in_unit_box(self, points: Floats) -> Floats:
        """Points as shares of `half` from `middle`, which the axes of a `convex` shape take to the world."""
        return np.asarray((_in_3d(points) - self.middle) / np.where(self.half > 0, self.half, 1))

    @cached_property
    def outline(self) -> Floats:
        """The (N, 2, 3) edges, in the unit box. A polygon's have its inside on their left."""
        if self.triangles is not None:
            return np.asarray(self.in_unit_box(self.pieces[0])[self._creases[0]])
        return self.in_unit_box(np.concatenate([sides_of(loop) for loop in self.loops]))

    @cached_property
    def _creases(self) -> tuple[NDArray[np.int64], Floats, Floats]:
        """A solid's edges as pairs of corners, the two face normals at each, and the distinct face normals."""
        assert self.triangles is not None
        a, b, c = self.in_unit_box(self.pieces[0])[self.triangles].transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
        ends = np.sort(sides_of(self.triangles[..., None]).reshape(-1, 2), axis=1)
        order = np.lexsort(ends.T)
        beside = normals[order // 3].reshape(-1, 2, 3)
        bent = np.abs(beside[:, 0] - beside[:, 1]).max(axis=1) > 1e-9
        distinct = np.sort(np.unique(normals.round(9) + 0.0, axis=0, return_index=True)[1])
        return ends[order[::2]][bent], beside[bent], normals[distinct]

    @cached_property
    def packed(self) -> bytes:
        """The floats that kernels read: the count of parts, a row for each, and then what the rows point to.

        A point or a face is three numbers. An edge is nine: its direction, and the normals of its two faces.
        """
        pieces = [*self.pieces, *_over_seams(self.pieces)]
        rows, data, at = np.zeros((len(pieces), PART)), [], len(pieces) * PART
        for index, points in enumerate(map(self.in_unit_box, pieces)):
            if self.triangles is None:
                edges, faces = np.pad(np.roll(points, -1, axis=0) - points, ((0, 0), (0, 6))), np.zeros(0)
            else:
                ends, beside, faces = self._creases
                edges = np.hstack([points[ends[:, 1]] - points[ends[:, 0]], beside.reshape(-1, 6)])
            low, high = points.min(axis=0), points.max(axis=0)
            starts = at + np.cumsum([0, points.size, edges.size, faces.size])
            rows[index], at = (*(low + high) / 2, *(high - low) / 2, *(starts - index * PART)), starts[-1]
            data += [points.ravel(), edges.ravel(), faces.ravel()]
        return np.concatenate([[len(pieces)], rows.ravel(), *data]).tobytes()


def _in_3d(points: Floats) -> Floats:
    return points if points.shape[-1] == 3 else np.concatenate([points, np.zeros_like(points[..., :1])], axis=-1)


def sides_of(corners: NDArray[Any]) -> NDArray[Any]:
    """The (..., N, 2, dimensions) sides of closed outlines."""
    return np.stack([corners, np.roll(corners, -1, axis=-2)], axis=-2)


def _over_seams(pieces: Sequence[Floats]) -> list[Floats]:
    """A kite across each cut between two pieces, so that a point on the cut is inside something."""
    seen: dict[tuple[bytes, bytes], Floats] = {}
    kites = []
    for piece in pieces if len(pieces) > 1 else ():
        for a, b in sides_of(piece):
            if (beyond := seen.get((b.tobytes(), a.tobytes()))) is None:
                seen[a.tobytes(), b.tobytes()] = piece.mean(axis=0)
                continue
            middle, run = (a + b) / 2, b - a
            # Where a piece leans past an end of the cut, a smaller kite is still convex.
            tips = [each - middle for each in (beyond, piece.mean(axis=0))]
            right, left = (middle + tip / max(4 * abs(tip @ run) / (run @ run), 1) for tip in tips)
            kites.append(np.array([a, right, b, left]))
    return kites


def hull_around(points: Floats) -> Hull | None:
    """The convex hull of (N, 3) points, or None without any."""
    points = np.asarray(points, np.float64)
    if not len(points := points[(np.abs(points) < 1e100).all(axis=1)]):
        return None
    # The hull is found along the cloud's own axes, scaled to one size, so that a thin one loses no corners.
    centred = points - (centre := points.mean(axis=0))
    axes = np.linalg.eigh(centred.T @ centred)[1]
    axes[:, 0] *= np.sign(np.linalg.det(axes))
    spans = np.ptp(centred @ axes, axis=0)
    least = _THINNEST * max(spans.max(), 1e-3, np.abs(centre).max() * 1e-6)
    for axis in axes.T[spans < least]:
        points = np.concatenate([points - axis * least / 2, points + axis * least / 2])
    even = (points - centre) @ axes / np.maximum(spans, least)
    corners, triangles = _quick_hull(even)
    if len(corners) > MAX_HULL_POINTS:
        kept = corners[_telling_corners(even[corners])]
        corners, triangles = _quick_hull(even[kept])
        corners = kept[corners]
    return Hull([points[corners]], triangles)


def _quick_hull(points: Floats) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The indices of the corners, and triangles of those corners."""
    from manifold3d import Manifold

    mesh = Manifold.hull_points(points).to_mesh64()
    rows, corners = (np.ascontiguousarray(each).view("V24").ravel() for each in (points, mesh.vert_properties))
    order = rows.argsort(kind="stable")
    return order[rows[order].searchsorted(corners)], np.array(mesh.tri_verts, np.int64)


def _telling_corners(points: Floats) -> NDArray[np.int64]:
    """Grow a hull from its extremes, each time by the corners that lie furthest outside it."""
    ways = np.indices((3, 3, 3)).reshape(3, -1) - 1
    kept = np.unique((points @ ways).argmax(axis=0))
    while len(kept) < MAX_HULL_POINTS:
        corners, triangles = _quick_hull(points[kept])
        a, b, c = points[kept[corners]][triangles].transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
        furthest = np.array([(points @ normal).argmax() for normal in normals])
        outside = ((points[furthest] - a) * normals).sum(axis=1)
        wanted = furthest[np.argsort(-outside, kind="stable")[: (outside > 1e-9).sum()]]
        if not (new := list(dict.fromkeys(wanted.tolist()))[: min(len(kept) // 6 + 1, MAX_HULL_POINTS - len(kept))]):
            break
        kept = np.append(kept, new)
    return kept


@lru_cache(maxsize=256)
def hull_of(points: tuple[tuple[float, ...], ...]) -> Hull | None:
    return hull_around(np.reshape(points, (-1, 3)))


@cache
def unit_cylinder() -> Hull:
    """A prism of radius 1, from -1 to 1 along Y."""
    count = CYLINDER_SIDES
    turns, here = np.arange(count) * 2 * np.pi / count, np.arange(count)
    ring = np.stack([np.cos(turns), np.ones(count), -np.sin(turns)], axis=1).round(15)
    after, fan = (here + 1) % count, np.stack([0 * here, here, here + 1], axis=1)[1:-1]
    walls = np.stack([here, here + count, after, after, here + count, after + count], axis=1).reshape(-1, 3)
    return Hull([np.concatenate([ring, ring * (1, -1, 1)])], np.concatenate([fan, fan[:, ::-1] + count, walls]))


@lru_cache(maxsize=1024)
def polygon_of(points: tuple[tuple[float, ...], ...]) -> Hull | None:
    """The area that an outline goes round, either way and even if it crosses itself. None if there is no area."""
    if not 3 <= len(points) <= MAX_POLYGON_POINTS or not np.abs(points).max() < 1e100:
        return None
    from manifold3d import CrossSection, triangulate

    given = np.array(points, np.float64)
    low, size = given.min(axis=0), np.ptp(given, axis=0)
    if not size.all():
        return None
    even = (given - low) / size
    loops = (CrossSection([even]) + CrossSection([even[::-1].copy()])).to_polygons()
    if not loops:
        return None
    # The library rounds coordinates, so the corners that were given get their own numbers back.
    found = np.concatenate(loops)
    corners = found * size + low
    for index, corner in enumerate(found):
        if (away := np.abs(even - corner).max(axis=1)).min() < 1e-7:
            corners[index] = given[away.argmin()]
    pieces = [corners[each] for each in _merged(np.asarray(triangulate(loops)).tolist(), found.tolist())]
    return Hull(pieces, None, np.split(corners, np.cumsum([len(each) for each in loops])[:-1])) if pieces else None


def _merged(triangles: list[list[int]], points: list[list[float]]) -> list[list[int]]:
    """Hertel-Mehlhorn: join triangles across every cut whose removal leaves a convex piece."""

    def turn(a: int, b: int, c: int) -> float:
        (ax, ay), (bx, by), (cx, cy) = points[a], points[b], points[c]
        return (bx - ax) * (cy - by) - (by - ay) * (cx - bx)

    def edges(piece: list[int]) -> list[tuple[int, int]]:
        return list(zip(piece, piece[1:] + piece[:1], strict=True))

    owners = {edge: piece for piece in triangles if turn(*piece) > 0 for edge in edges(piece)}
    for a, b in list(owners):
        if (one := owners.get((a, b))) is None or (other := owners.get((b, a))) is None or one is other:
            continue
        one = one[one.index(b) :] + one[: one.index(b)]
        other = other[other.index(a) :] + other[: other.index(a)]
        if turn(one[-2], a, other[1]) >= 0 and turn(other[-2], b, one[1]) >= 0:
            del owners[a, b], owners[b, a]
            joined = one + other[1:-1]
            owners |= dict.fromkeys(edges(joined), joined)
    return list({id(piece): piece for piece in owners.values()}.values())
