"""A bounding volume hierarchy over boxes that stay still: a mesh's triangles, or the colliders at rest."""

from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.constant import Constant
from greenroom.core.kernel import helper, kernel
from greenroom.scene.columns import Floats
from greenroom.scene.values import Vec3

from .vectors import vector_at

Indices = NDArray[np.int64]
Flags = NDArray[np.uint8]

NO_INDICES: Indices = np.zeros(0, np.int64)
NO_RAY = np.zeros(0)
_NO_FLAGS = np.zeros(0, np.uint8)
EMPTY_BOX = (np.inf,) * 3 + (-np.inf,) * 3
_LEAF = 6


class BVH(Constant):
    """A complete, implicit binary tree: node n has children 2n and 2n + 1, and all leaves have equally many slots."""

    def __init__(self, boxes: Floats, items: Indices) -> None:
        """Build over the rows `items` of (N, 6) boxes."""
        self.count = len(items)
        if not self.count:
            self.order, self.nodes = NO_INDICES, NO_RAY
            return
        leaves = 1 << ((self.count - 1) // _LEAF).bit_length()
        places = -(-self.count // leaves) * leaves
        # Padding slots take the centres of evenly sampled items, so that they spread among the leaves.
        spare = np.linspace(0, self.count - 1, places - self.count).astype(np.int64)
        held = boxes[np.concatenate([items, items[spare]])]
        order = _split_at_medians(np.ascontiguousarray((held[:, :3] + held[:, 3:]).T), leaves)
        held[self.count :] = EMPTY_BOX
        self.order = np.concatenate([items, np.full(len(spare), -1)])[order]
        levels = [_united(held[order].reshape(leaves, -1, 6))]
        while len(levels[-1]) > 1:
            levels.append(_united(levels[-1].reshape(-1, 2, 6)))
        self.nodes = np.concatenate([levels[-1], *reversed(levels)]).ravel()

    def search(
        self, queries: Floats, boxes: Floats, ray: Floats = NO_RAY, left: Flags = _NO_FLAGS, loose: Indices = NO_INDICES
    ) -> tuple[Indices, Indices]:
        """Return (query, item) index pairs whose boxes overlap. With a ray (origin, motion), it must hit the item too.

        Items flagged in `left` are skipped in the tree. The `loose` items are tested one by one.
        """
        arrays = queries.ravel(), ray, self.nodes, self.order, left, loose, boxes.ravel()
        work, room = len(queries) * (len(loose) // 16 + self.count.bit_length()), len(queries) * 4 + 252
        while True:
            found = np.empty((2, room), np.int64)
            count = search_boxes(work, *arrays, found[0], found[1])
            if count <= room:
                return found[0, :count], found[1, :count]
            room = count


def _split_at_medians(centres: Floats, leaves: int) -> Indices:
    order, nodes = np.arange(centres.shape[1]), 1
    while nodes < leaves:
        parts = centres.reshape(3, nodes, -1)
        size = parts.shape[2]
        sample = parts[:, :, :: max(size // 64, 1)]
        widest = (sample.max(axis=2) - sample.min(axis=2)).argmax(axis=0)
        within = np.argpartition(parts[widest, np.arange(nodes)], size // 2, axis=1)
        moves = (within + np.arange(nodes)[:, None] * size).ravel()
        centres, order, nodes = centres.take(moves, axis=1), order.take(moves), nodes * 2
    return order


def _united(boxes: Floats) -> Floats:
    united = boxes[:, 0].copy()
    for index in range(1, boxes.shape[1]):
        np.minimum(united[:, :3], boxes[:, index, :3], out=united[:, :3])
        np.maximum(united[:, 3:], boxes[:, index, 3:], out=united[:, 3:])
    return united


@helper
def entry_time(origin: Vec3, motion: Vec3, low: Vec3, high: Vec3) -> float:
    """Slab test: the fraction of `motion` at which a ray enters a box, or inf. Their bounds must overlap."""
    enters, leaves = 0.0, 1.0
    for axis in range(3):
        if motion[axis] != 0.0:
            one, other = (low[axis] - origin[axis]) / motion[axis], (high[axis] - origin[axis]) / motion[axis]
            enters, leaves = max(enters, min(one, other)), min(leaves, max(one, other))
    return enters if enters <= leaves else inf


@helper
def _crossed(ray: Any, boxes: Any, at: int) -> bool:
    return entry_time(vector_at(ray, 0), vector_at(ray, 3), vector_at(boxes, at), vector_at(boxes, at + 3)) < inf


@helper
def next_node(node: int) -> int:
    """The node after a subtree in depth-first order, or 0 after the last."""
    while node & 1:
        node >>= 1
    return node + 1 if node else 0


@helper
def find_boxes(
    queries: Any, ray: Any, nodes: Any, order: Any, left: Any, loose: Any, boxes: Any, askers: Any, found: Any
) -> int:
    """The traversal behind `BVH.search`. Return the number of pairs, which may exceed the capacity of `found`."""
    count, leaves = 0, len(nodes) // 12
    size = len(order) // max(leaves, 1)
    for query in range(len(queries) // 6):
        at = query * 6
        x0, y0, z0 = queries[at], queries[at + 1], queries[at + 2]
        x1, y1, z1 = queries[at + 3], queries[at + 4], queries[at + 5]
        # Node 0 stands for the loose items.
        node = 0
        while True:
            items, start, stop, at = order, 0, 0, node * 6
            if node == 0:
                items, stop = loose, len(loose)
            elif (
                nodes[at] <= x1
                and nodes[at + 3] >= x0
                and nodes[at + 2] <= z1
                and nodes[at + 5] >= z0
                and nodes[at + 1] <= y1
                and nodes[at + 4] >= y0
                and (len(ray) == 0 or _crossed(ray, nodes, at))
            ):
                if node < leaves:
                    node *= 2
                    continue
                start = (node - leaves) * size
                stop = start + size
            for item in items[start:stop]:
                at = item * 6
                if (
                    item >= 0
                    and boxes[at] <= x1
                    and boxes[at + 3] >= x0
                    and boxes[at + 2] <= z1
                    and boxes[at + 5] >= z0
                    and boxes[at + 1] <= y1
                    and boxes[at + 4] >= y0
                    and (node == 0 or len(left) == 0 or not left[item])
                    and (len(ray) == 0 or _crossed(ray, boxes, at))
                ):
                    if count < len(found):
                        askers[count], found[count] = query, item
                    count += 1
            node = next_node(node) if node else min(leaves, 1)
            if not node:
                break
    return count


search_boxes = kernel("i8(f8[::1], f8[::1], f8[::1], i8[::1], u1[::1], i8[::1], f8[::1], i8[::1], i8[::1])")(find_boxes)


def box_of_ray(ray: Floats) -> Floats:
    """The (1, 6) bounding box of a ray given as origin and motion."""
    x, y, z, dx, dy, dz = ray.tolist()
    ends = (x, x + dx), (y, y + dy), (z, z + dz)
    return np.array([[*map(min, ends), *map(max, ends)]])
