"""The space that objects take up: their boxes, their vertices and the surfaces that a ray meets."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ....assets.mesh import Mesh
from ....components.mesh_renderer import MeshRenderer
from ....errors import GreenroomError
from ....scene.columns import Floats, Rows
from ....scene.component import Component
from ....scene.objects import GameObject
from ....stats import _bent_points
from ..document import Document
from .marks import Mask, labels_below, rows_of
from .rays import Ray, unit

C = TypeVar("C", bound=Component)
_NO_BOX = np.full((2, 3), np.nan)
_CORNERS = np.array(list(product((0, 1), repeat=3)))
_MOST_FITTED = 5000
"""Turned shapes whose boxes are fitted to their vertices in one call; past that, to their corners."""


def corners(boxes: Floats) -> Floats:
    """(..., 2, 3) as (..., 8, 3)."""
    return boxes[..., _CORNERS, (0, 1, 2)]


def around(boxes: Floats) -> Floats:
    """One box around (N, 2, 3) boxes."""
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


class Extent(Generic[C]):
    """The shape of one class of component, in its object's space."""

    family: type[C]
    is_ground = False
    """Things stand on it by their middles, as a tree does on a slope, and are never meant to lie under it."""

    def bounds(self, component: C) -> Floats | None:
        """The least and the greatest corner, for framing, box select and aligning. Asked again after an edit."""
        return None

    def reshaped(self) -> set[int]:
        """The slots whose bounds have changed with no edit of their own, since this was last asked."""
        return set()

    def vertices(self, component: C) -> Floats:
        """(N, 3) points to snap to."""
        box = self.bounds(component)
        return np.zeros((0, 3)) if box is None else corners(box)

    def hit(self, component: C, ray: Ray) -> tuple[float, Floats] | None:
        """The distance along the ray and the normal there, if things can be placed on this."""
        return None


class MeshExtent(Extent[MeshRenderer]):
    family = MeshRenderer

    def __init__(self, document: Document) -> None:
        self._graph, self._mesh = document.graph, document.scene._assets.mesh
        self._skinned: WeakKeyDictionary[Mesh, Floats] = WeakKeyDictionary()

    def bounds(self, component: MeshRenderer) -> Floats | None:
        if not (reference := component._stored("mesh")):
            return None
        if (mesh := self._mesh(reference)).inverse_binds is None or not len(mesh.points):
            return mesh.bounds
        # One character's pose stands for that of all with this mesh.
        if mesh not in self._skinned:
            self._skinned[mesh] = around(self.vertices(component)[:, None].repeat(2, axis=1))
        return self._skinned[mesh]

    def vertices(self, component: MeshRenderer) -> Floats:
        if (mesh := self._mesh(component.mesh)).inverse_binds is None:
            return mesh.points
        world = self._graph.transforms.columns.world[component.object._row]
        points: Floats = (_bent_points(self._graph, mesh, component) - world[:, 3]) @ np.linalg.pinv(world[:, :3]).T
        return points

    def hit(self, component: MeshRenderer, ray: Ray) -> tuple[float, Floats] | None:
        primitives = self._mesh(component.mesh).primitives
        solid = [each for each in primitives if each.mode == "triangles" and each.joints is None]
        hits = filter(None, [ray.on_triangles(each.positions, each.indices) for each in solid])
        return min(hits, key=lambda hit: hit[0], default=None)


class _Family:
    """The local boxes of one class of component, by slot."""

    def __init__(self, extent: Extent[Any], document: Document) -> None:
        self.extent, self.watcher = extent, document.graph.watch(extent.family)
        self._boxes = np.zeros((0, 2, 3))

    def boxes(self) -> Floats:
        items = self.watcher.table.items
        if len(items) > len(self._boxes):
            self._boxes = np.resize(self._boxes, (len(items) * 5 // 4, 2, 3))
        if slots := [*{*self.watcher.changed(), *self.extent.reshaped()}]:
            self._boxes[slots] = [self._box(items[slot]) for slot in slots]
        return self._boxes[: len(items)]

    def _box(self, component: Component | None) -> Floats:
        try:
            box = self.extent.bounds(component) if component is not None and component.enabled else None
        except GreenroomError:
            # The Problems panel lists missing and broken assets.
            box = None
        return _NO_BOX if box is None else box


@dataclass(frozen=True, eq=False)
class Pieces:
    """The active components that have a shape."""

    rows: Rows
    boxes: Floats
    """(N, 2, 3) in the world."""
    families: NDArray[np.intp]
    slots: NDArray[np.intp]

    def only(self, chosen: Mask) -> "Pieces":
        at = np.flatnonzero(chosen)
        return Pieces(self.rows[at], self.boxes[at], self.families[at], self.slots[at])


@dataclass(frozen=True, eq=False)
class Surface:
    point: Floats
    normal: Floats
    """Of length 1, on the side that the ray came from."""
    object: GameObject | None = None
    is_ground: bool = False


class Shapes:
    def __init__(self, document: Document, extents: Sequence[Extent[Any]] = ()) -> None:
        self._document, self._graph = document, document.graph
        self._extents = [MeshExtent(document), *(each for each in extents if type(each).bounds is not Extent.bounds)]
        self._families: list[_Family] = []
        self._assets_version = -1
        self._cached: tuple[object, Pieces] | None = None

    @property
    def stamp(self) -> object:
        """Changes whenever anything in the scene moves or is edited, by a pose too."""
        graph = self._graph
        graph.transforms.settle()
        return graph.structure_version, graph.tables.version, self._document.scene._assets.version

    def pieces(self, within: Mask | None = None) -> Pieces:
        """All of them, or those on the marked rows."""
        self._graph.transforms.settle()
        if within is not None:
            return self._gather(within)
        if self._cached is None or self._cached[0] != self.stamp:
            self._cached = self.stamp, self._gather(None)
        return self._cached[1]

    def _gather(self, within: Mask | None) -> Pieces:
        if self._assets_version != (version := self._document.scene._assets.version):
            self._assets_version, self._families = version, [_Family(each, self._document) for each in self._extents]
        columns, found = self._graph.transforms.columns, []
        for index, family in enumerate(self._families):
            rows, boxes = family.watcher.table.rows, family.boxes()
            wanted = (columns.live[rows] > 0) & ~np.isnan(boxes[:, 0, 0])
            slots = np.flatnonzero(wanted if within is None else wanted & within[rows])
            found.append((rows[slots], boxes.take(slots, axis=0), np.full(len(slots), index), slots))
        rows, local, families, slots = (np.concatenate(each) for each in zip(*found, strict=True))
        world = columns.world.take(rows, axis=0)
        centres = np.einsum("nij,nj->ni", world[:, :, :3], (local[:, 0] + local[:, 1]) / 2) + world[:, :, 3]
        reach = np.einsum("nij,nj->ni", np.abs(world[:, :, :3]), (local[:, 1] - local[:, 0]) / 2)
        return Pieces(rows, np.stack([centres - reach, centres + reach], axis=1), families, slots)

    def _piece(self, pieces: Pieces, index: int) -> tuple[Extent[Any], Any, Floats]:
        family = self._families[pieces.families[index]]
        world = self._graph.transforms.columns.world[pieces.rows[index]]
        return family.extent, family.watcher.table.items[pieces.slots[index]], world

    def vertices(self, pieces: Pieces, index: int) -> Floats:
        """Of one piece, in the world."""
        extent, component, world = self._piece(pieces, index)
        points: Floats = extent.vertices(component) @ world[:, :3].T + world[:, 3]
        return points

    def boxes_of(self, tops: Sequence[GameObject], *, fitted: bool = False) -> Floats:
        """(N, 2, 3) around each object and all below it; just its origin if nothing there has a shape."""
        self._graph.transforms.settle()
        rows, world = rows_of(tops), self._graph.transforms.columns.world
        labels = labels_below(self._graph, rows)
        pieces = self.pieces(labels > 0)
        if fitted:
            turned = np.flatnonzero((np.abs(unit(world[pieces.rows, :, :3])).max(axis=2) < 1 - 1e-12).any(axis=1))
            for index in turned.tolist() if len(turned) <= _MOST_FITTED else ():
                if len(points := self.vertices(pieces, index)):
                    pieces.boxes[index] = points.min(axis=0), points.max(axis=0)
        boxes = merged(pieces.boxes, labels[pieces.rows] - 1, len(rows))
        empty = np.isinf(boxes[:, 0, 0])
        boxes[empty] = world[rows[empty], None, :, 3]
        return boxes

    def cast(self, ray: Ray, ignored: Mask, pieces: Pieces | None = None) -> Surface | None:
        """The nearest surface of an object whose row is not marked."""
        pieces = pieces or self.pieces()
        entries = ray.enters(pieces.boxes)
        met = np.flatnonzero(np.isfinite(entries) & ~ignored[pieces.rows])
        nearest, found = np.inf, None
        for index in met[np.argsort(entries[met])].tolist():
            if entries[index] > nearest:
                break
            extent, component, world = self._piece(pieces, index)
            if (local := ray.into(world)) and (hit := extent.hit(component, local)) and hit[0] < nearest:
                nearest, normal = hit[0], unit(hit[1] @ np.linalg.inv(world[:, :3]))
                facing = -normal if normal @ ray.direction > 0 else normal
                found = Surface(ray.at(nearest), facing, component.object, extent.is_ground)
        return found

    def grounds(self, pieces: Pieces) -> Mask:
        return np.array([each.is_ground for each in self._extents])[pieces.families]


def merged(boxes: Floats, groups: NDArray[Any], count: int) -> Floats:
    """One box around those of each group. An empty group's runs from inf to -inf."""
    result = np.empty((2, boxes.shape[2], count))
    result[0], result[1] = np.inf, -np.inf
    for axis in range(boxes.shape[2]):
        np.minimum.at(result[0, axis], groups, boxes[:, 0, axis])
        np.maximum.at(result[1, axis], groups, boxes[:, 1, axis])
    return result.transpose(2, 0, 1).copy()
