"""The triangles of mesh colliders, packed so that kernels can search any of them."""

from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.arrays import with_room
from greenroom.core.kernel import helper
from greenroom.scene.values import Vec3
from greenroom.spatial.bvh import entry_time, next_node
from greenroom.spatial.triangles import TriangleSet
from greenroom.spatial.vectors import dot, minus, plus, vector_at

NOT_LOADED, NOT_A_MESH = -1, -2
"""Sentinels for a collider's mesh offset in the pool."""
_SPARE = 1 << 22


class MeshPool:
    """One array of packed meshes. A mesh is copied in when something first comes near it.

    From a mesh's offset, `numbers` holds the counts of its BVH's nodes and leaf slots, the nodes' boxes, and then for
    each leaf slot the triangle's index (-1 for none), its box and its corners.
    """

    def __init__(self) -> None:
        self.numbers = np.zeros(0)
        self._starts: dict[TriangleSet, int] = {}
        self._used, self._limit = 0, _SPARE

    def drop_if_full(self, starts: NDArray[Any]) -> bool:
        """Empty the pool when it exceeds its limit, so that unused meshes do not pile up. Return whether it did.

        `starts` holds the offsets that colliders have now. The next limit leaves room for twice their meshes.
        """
        if self._used <= self._limit:
            return False
        edges = np.array([*self._starts.values(), self._used])
        in_use = int(np.diff(edges)[np.isin(edges[:-1], starts)].sum())
        self._starts, self._used, self._limit = {}, 0, _SPARE + 2 * in_use
        return True

    def start_of(self, triangles: TriangleSet) -> int:
        if triangles not in self._starts:
            bvh, start = triangles.bvh, self._used
            places = np.column_stack(
                [bvh.order, triangles.boxes[bvh.order], triangles.corners[bvh.order].reshape(-1, 9)]
            )
            packed = np.concatenate([(len(bvh.nodes) // 6, len(places)), bvh.nodes, places.ravel()])
            self._starts[triangles], self._used = start, start + len(packed)
            self.numbers = with_room(self.numbers, self._used)
            self.numbers[start : self._used] = packed
        return self._starts[triangles]


@helper
def to_world(matrices: Any, matrix: int, point: Vec3) -> Vec3:
    return (
        dot(vector_at(matrices, matrix), point) + matrices[matrix + 3],
        dot(vector_at(matrices, matrix + 4), point) + matrices[matrix + 7],
        dot(vector_at(matrices, matrix + 8), point) + matrices[matrix + 11],
    )


@helper
def _reach(matrices: Any, at: int, half: Vec3) -> float:
    return float(abs(matrices[at]) * half[0] + abs(matrices[at + 1]) * half[1] + abs(matrices[at + 2]) * half[2])


@helper
def _meets(pool: Any, at: int, matrices: Any, matrix: int, start: Vec3, end: Vec3, is_ray: bool) -> bool:
    """Test a mesh's box against a world box or ray. Boxes go to world space, so a singular matrix still works."""
    x0, y0, z0, x1, y1, z1 = pool[at], pool[at + 1], pool[at + 2], pool[at + 3], pool[at + 4], pool[at + 5]
    half = (x1 - x0) / 2, (y1 - y0) / 2, (z1 - z0) / 2
    centre = to_world(matrices, matrix, ((x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2))
    reach = (
        _reach(matrices, matrix, half) + 1e-7,
        _reach(matrices, matrix + 4, half) + 1e-7,
        _reach(matrices, matrix + 8, half) + 1e-7,
    )
    low, high = minus(centre, reach), plus(centre, reach)
    for axis in range(3):
        if not (low[axis] <= max(start[axis], end[axis]) and high[axis] >= min(start[axis], end[axis])):
            return False
    return not is_ray or entry_time(start, minus(end, start), low, high) < inf


@helper
def find_triangles(
    pool: Any, mesh: int, matrices: Any, matrix: int, start: Vec3, end: Vec3, is_ray: bool, found: Any
) -> int:
    """Write to `found` the corner offsets of the triangles near a world box or segment, in the mesh's order.

    Returns their count, which may exceed the capacity of `found`.
    """
    leaves, count = int(pool[mesh]) // 2, 0
    size, places = int(pool[mesh + 1]) // max(leaves, 1), mesh + 2 + leaves * 12
    node = min(leaves, 1)
    while node:
        if not _meets(pool, mesh + 2 + node * 6, matrices, matrix, start, end, is_ray):
            node = next_node(node)
        elif node < leaves:
            node *= 2
        else:
            first = places + (node - leaves) * size * 16
            for at in range(first, first + size * 16, 16):
                if pool[at] >= 0 and _meets(pool, at + 1, matrices, matrix, start, end, is_ray):
                    if count < len(found):
                        found[count] = at + 7
                    count += 1
            node = next_node(node)
    _sort_by_index(pool, found, min(count, len(found)))
    return count


@helper
def _sort_by_index(pool: Any, found: Any, count: int) -> None:
    """Shell sort by triangle index, so that ties between triangles do not depend on how the BVH was built."""
    gap = count // 2
    while gap:
        for item in range(gap, count):
            moving, at = found[item], item
            while at >= gap and pool[found[at - gap] - 7] > pool[moving - 7]:
                found[at] = found[at - gap]
                at -= gap
            found[at] = moving
        gap = 1 if gap == 2 else gap * 5 // 11
