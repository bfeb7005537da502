"""Simplifies a mesh into levels. Its primitives are simplified as one surface, so no crack opens between them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.mesh import Mesh, Primitive

from .collapsing import GRADIENTS, SCRATCH, collapse, prepare
from .level import MOST_LEVELS, Level
from .ordering import in_patches

_ERRORS = np.cumprod(np.full(56, 1.2)) * 2e-5
"""The errors that are allowed in turn, as shares of the mesh's size."""
_SHRINKING, _FINE_SHRINKING, _FEW = 0.6, 0.85, 2000
"""A level has at most this share of the triangles of the one before. Small ones take little memory, so lie closer."""
_NORMAL_WEIGHT, _COLOR_WEIGHT = 0.5, 2.0
"""An error of 1 in these counts as this many times the width of the patch that has it."""
_JOINT_WEIGHT = 0.1
"""How far, as a share of the mesh's size, a vertex is taken to move if it follows another joint."""


def simplify(mesh: Mesh) -> tuple[Level, ...]:
    """The levels below the full mesh, finest first. The kernels release the GIL."""
    solid = [each for each in mesh.primitives if each.mode == "triangles" and len(each.indices)]
    size = float(np.linalg.norm(mesh.bounds[1] - mesh.bounds[0]))
    if not solid or not 0 < size < np.inf:
        return ()
    with np.errstate(all="ignore"):
        surface = _Surface(solid, mesh.bounds.mean(axis=0), size)
    found: list[tuple[float, tuple[NDArray[np.uint32] | None, ...]]] = []

    def keep(error: float) -> None:
        indices = dict(zip(solid, map(in_patches, surface.indices()), strict=True))
        found.append((error * size, tuple(indices.get(each) for each in mesh.primitives)))

    kept, reached = mesh.triangle_count, 0.0
    for error in _ERRORS.tolist():
        if surface.collapse_within(error):
            reached = error
        if surface.count <= kept * (_SHRINKING if kept > _FEW else _FINE_SHRINKING):
            kept = surface.count
            keep(error)
    if surface.count <= kept * _FINE_SHRINKING:
        keep(reached)
    is_closed = surface.is_closed()
    return tuple(Level(*each, is_closed) for each in found[-MOST_LEVELS:])


class _Surface:
    """The welded triangles of some primitives, scaled to a size of 1, as `collapsing` describes them."""

    def __init__(self, primitives: list[Primitive], middle: NDArray[np.float64], size: float) -> None:
        used = [np.flatnonzero(each.used) for each in primitives]
        starts = np.cumsum([0, *map(len, used)])
        parts = list(zip(primitives, used, starts, strict=False))
        vertices = np.concatenate([(np.cumsum(each.used) - 1 + start)[each.indices] for each, _, start in parts])
        positions = (np.concatenate([each.positions[some] for each, some, _ in parts]) - middle) / size
        lengths = _joined([_lengths(each, some, size) for each, some, _ in parts], used)
        shades = _joined([_shades(each, some) for each, some, _ in parts], used)
        attributes, owners = np.hstack([lengths, shades]), np.arange(len(used)).repeat(np.diff(starts))
        first_of_point, point_of = _weld(np.rint(positions * 2**22).T)
        first_of_wedge, wedge_of = _weld([point_of, owners, *np.rint(lengths * 2**16).T, *np.rint(shades * 2**8).T])
        a, b, c = point_of[vertices].reshape(-1, 3).T
        vertices = vertices[((a != b) & (b != c) & (c != a)).repeat(3)]
        self._wedges, self._corners = wedge_of[vertices], point_of[vertices]
        self._vertex_of = np.concatenate(used).astype(np.uint32)[first_of_wedge]
        self._starts = np.searchsorted(owners[vertices], np.arange(len(used) + 1))
        self.count = len(vertices) // 3
        points, attributes = positions[first_of_point], attributes[first_of_wedge]
        free, on_seam = _edges(self._corners, self._wedges, len(points))
        self._points, self._has_borders = points, not free.all()
        quadrics, areas = np.zeros((len(attributes), GRADIENTS + 4 * attributes.shape[1])), np.zeros(self.count)
        shape = self._wedges, self._corners, points, np.ascontiguousarray(attributes), lengths.shape[1]
        sums = quadrics, areas, np.full(len(points), -1), np.full(len(vertices), -1)
        prepare.compiled()(*shape, on_seam, *sums)
        progress = free, np.zeros(len(points)), np.full(self.count, -1), np.full((len(points), 2), -1)
        self._state = *shape, *sums, *progress, np.zeros((3, SCRATCH), np.int64), np.zeros((2, SCRATCH))

    def collapse_within(self, error: float) -> bool:
        """Collapse nearly all that can go within this error, and say whether anything did."""
        before, run = self.count, collapse.compiled()
        while True:
            gone = 2 * run(error, *self._state)
            self.count -= gone
            if gone <= self.count // 200:
                return bool(self.count < before)

    def is_closed(self) -> bool:
        """Whether it has no open border, and each connected part has a positive volume."""
        if self._has_borders:
            return False
        triangles, parts = self._corners[self._corners >= 0].reshape(-1, 3), np.arange(len(self._points))
        while np.ptp(joined := parts[triangles], axis=1).any():
            np.minimum.at(parts, joined.ravel(), joined.min(axis=1).repeat(3))
            while ((above := parts[parts]) != parts).any():
                parts = above
        volumes = np.linalg.det(self._points[triangles] - self._points[joined])
        return bool((np.bincount(joined[:, 0], volumes)[joined[:, 0]] > 0).all())

    def indices(self) -> Iterator[NDArray[np.uint32]]:
        """Those of each primitive, as they are now."""
        for start, stop in zip(self._starts, self._starts[1:], strict=False):
            yield self._vertex_of[self._wedges[start:stop][self._corners[start:stop] >= 0]]


def _weld(columns: Any) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Group equal rows of whole numbers: a row of each group, and the group of each row, in order of first use.

    Rows are compared by a 64-bit hash, since numpy holds the GIL while it sorts whole rows.
    """
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        keys = (keys ^ keys >> np.uint64(29)) + column.astype(np.int64).view(np.uint64)
        keys *= np.uint64(0x9E3779B97F4A7C15)
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[groups]


def _edges(corners: Any, wedges: Any, count: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which points may move, and whether the edge from each corner is a seam.

    A point on an open border never moves: another mesh may meet this one there.
    """
    following = np.roll(np.arange(len(corners)).reshape(-1, 3), -1, axis=1).ravel()
    keys, reverse = corners * count + corners[following], corners[following] * count + corners
    order = np.argsort(keys)
    first, last = (np.searchsorted(keys[order], reverse, side) for side in ("left", "right"))
    unpaired, opposite = last - first != 1, order.take(first, mode="clip")
    free = np.ones(count, np.bool_)
    free[corners[unpaired]] = free[corners[following[unpaired]]] = False
    return free, ~unpaired & ((wedges != wedges[following[opposite]]) | (wedges[following] != wedges[opposite]))


def _joined(parts: list[list[Any]], used: list[NDArray[np.intp]]) -> NDArray[np.float32]:
    """The attributes of all primitives in one array. Columns need not match, as no wedge is in two primitives."""
    blocks = [np.hstack([np.zeros((len(some), 0)), *each]) for each, some in zip(parts, used, strict=True)]
    width = max(each.shape[1] for each in blocks)
    whole = np.concatenate([np.pad(each, ((0, 0), (0, width - each.shape[1]))) for each in blocks])
    return np.asarray(np.nan_to_num(whole).clip(-1e6, 1e6), np.float32)


def _lengths(primitive: Primitive, used: NDArray[np.intp], size: float) -> list[Any]:
    """The attributes whose errors are distances: a texture that slides, or a vertex that is posed elsewhere."""
    found, triangles = [], primitive.indices.reshape(-1, 3)[:: len(primitive.indices) // 30_000 + 1]
    for uv in (primitive.uv0, primitive.uv1):
        if uv is not None:
            spans = [np.diff(each[triangles].astype(float), axis=1) for each in (primitive.positions, uv)]
            along, across = (np.linalg.norm(each, axis=2).sum() for each in spans)
            found.append((uv[used] - uv[used[0]]) * (along / across / size if across else 0))
    # A random mix of many joints or targets keeps their differences, on average, in a few columns.
    random = np.random.RandomState(0)
    if primitive.joints is not None and primitive.weights is not None:
        directions = random.normal(size=(int(primitive.joints.max()) + 1, 3)) * _JOINT_WEIGHT
        found.append((directions[primitive.joints[used]] * primitive.weights[used, :, None]).sum(axis=1))
    if offsets := [each.positions for each in primitive.targets if each.positions is not None]:
        for _ in range(min(len(offsets), 2)):
            found.append(sum(each[used] * (random.choice((-1, 1)) * random.uniform(1, 1.5) / size) for each in offsets))
    return found


def _shades(primitive: Primitive, used: NDArray[np.intp]) -> list[Any]:
    """The attributes whose errors are in colour."""
    found = []
    if primitive.normals is not None:
        found.append(primitive.normals[used] * _NORMAL_WEIGHT)
    if primitive.colors is not None:
        found.append(np.sqrt(primitive.colors[used].clip(0)) * _COLOR_WEIGHT)
    if primitive.projections is not None:
        found.append(primitive.projections[used])
    if primitive.tangents is not None:
        found.append(primitive.tangents[used, 3:])
    return found
