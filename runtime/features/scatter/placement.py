"""Where a Scatter's copies are now.

A copy that stands on a Landscape takes its height from it when it is read. So sculpting edits no copy, and undo, Play
and a merge of one branch's hills with another's wood all leave the trees on the ground.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import floor
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from greenroom.core.arrays import with_room
from greenroom.engine import engine_of
from greenroom.features.landscape.landscape import Landscape
from greenroom.scene.chunked import Key
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import ComponentState
from greenroom.scene.point_set import PointSet, Records
from greenroom.spatial.bounds import around, transformed
from greenroom.spatial.rays import unit

from . import turns
from .copies import CELL, COPIES, Keys, finite, item_id, leans_of, points_of
from .grounds import Ground, draped
from .items import Item

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_NO_BOX = np.array([[np.inf] * 3, [-np.inf] * 3])
_AT_ONCE = 32_768
"""Copies that are worked on together, which bounds the temporary arrays."""
_KEPT_CELLS = 256


@dataclass(frozen=True, eq=False)
class Placed:
    """Copies in local space, in the order of their cells."""

    keys: Keys
    records: Records
    kinds: NDArray[np.intp]
    """Indices into `Placement.items`. The last of those stands for any item that is gone."""
    points: Floats
    turns: Floats
    scales: Floats

    @cached_property
    def matrices(self) -> Floats:
        """(N, 3, 4)."""
        axes = turns.as_matrices(self.turns) * self.scales[:, None, None]
        return np.concatenate([axes, self.points[:, :, None]], axis=2)

    def only(self, which: NDArray[Any]) -> Placed:
        parts = self.keys, self.records, self.kinds, self.points, self.turns, self.scales
        return Placed(*(each[which] for each in parts))


class Placement:
    """One Scatter's cells and their boxes. `follow` updates them at a cost proportional to what changed."""

    def __init__(self) -> None:
        self.copies = PointSet(COPIES)
        self.names: list[str] = []
        self.items: list[Item] = []
        self.sizes: list[float] = []
        self.grounds: list[Ground] = []
        self.keys: list[Key] = []
        """Every cell that has had copies. The arrays below have a row for each."""
        self.boxes = np.zeros((0, 2, 3))
        """Around what is drawn, and what collides. From inf to -inf in an empty cell."""
        self.stamps = np.zeros(0, np.int64)
        """The `version` at each cell's last change."""
        self.version = 0
        self.counts = np.zeros(0, np.int64)
        """The number of copies of each item."""
        self.longest = 0.0
        """The greatest distance there has been from a copy's origin to a corner of its box."""
        self._ids, self._item_boxes = np.zeros(0, np.uint32), np.zeros((0, 2, 3))
        self._is_solid = False
        self._rows: dict[Key, int] = {}
        self._painted = _NO_BOX
        """Around every place at which a copy has been painted."""
        self._overhang = 0.0
        """The furthest that any box has reached beyond its cell."""
        self._bounds: tuple[int, Floats | None] = 0, None
        self._solids: dict[Key, tuple[Placed, Floats]] = {}

    def follow(
        self, copies: PointSet, items: dict[str, tuple[Item, float]], grounds: list[Ground], is_solid: bool
    ) -> None:
        changed = set(copies.changed_chunks(self.copies))
        names = sorted(items, key=item_id)
        wanted = names, [items[name][0] for name in names], [items[name][1] for name in names], is_solid
        if wanted != (self.names, self.items, self.sizes, self._is_solid) or not len(self.counts):
            self.names, self.items, self.sizes, self._is_solid = wanted
            self._ids = np.array([item_id(name) for name in names], np.uint32)
            boxes = [around(np.array([each.box, each.solid_box])) if is_solid else each.box for each in self.items]
            self._item_boxes = np.array([*boxes, np.zeros((2, 3))])
            changed.update(self.keys)
            self.counts = self._counted(copies, changed)
        elif changed:
            self.counts = self.counts + self._counted(copies, changed) - self._counted(self.copies, changed)
        if len(grounds) != len(self.grounds) or not all(map(Ground.lies_like, grounds, self.grounds)):
            changed.update(self.keys)
        else:
            for ground, former in zip(grounds, self.grounds, strict=True):
                changed.update(self._sculpted(ground, former))
            grounds = [new._replace(matrix=old.matrix) for new, old in zip(grounds, self.grounds, strict=True)]
        self.copies, self.grounds = copies, grounds
        if changed:
            self.version += 1
            for keys in self.batches(changed):
                self._measure(keys)

    def batches(self, keys: Iterable[Key]) -> Iterator[list[Key]]:
        """Cells in groups of a size to `place` at once, row by row."""
        batch, size = list[Key](), 0
        for key in sorted(keys, key=lambda key: key[::-1]):
            batch.append(key)
            size += len(chunk.data) if (chunk := self.copies.chunk(key)) else 0
            if size > _AT_ONCE * COPIES.size:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def place(self, keys: list[Key], copies: PointSet | None = None) -> Placed:
        cells, records = (self.copies if copies is None else copies).read(keys)
        points, kinds, rotations = points_of(cells, records), self._kinds(records), unit(records["turn"] / 1.0)
        rotations[~rotations.any(axis=1), 3] = 1
        if len(following := np.flatnonzero(records["ground"])):
            spots, normals, ups = draped(self.grounds, points[following])
            points[following] = spots - ups * finite(records["sink"][following])[:, None]
            if len(some := np.flatnonzero((records["ground"][following] > 1) & ups.any(axis=1))):
                lean = turns.leaning(ups[some], normals[some], leans_of(records[following[some]]))
                rotations[following[some]] = turns.product(lean, rotations[following[some]])
        scales = np.abs(finite(records["scale"])) * np.array([*self.sizes, 0.0])[kinds]
        return Placed(cells, records, kinds, points, rotations, scales)

    def keys_near(self, low: Floats, high: Floats) -> list[Key]:
        """The cells whose copies may reach into a box."""
        keys = self._keys_in(low - self._overhang, high + self._overhang)
        boxes = self.boxes[[self._rows[key] for key in keys]]
        meets = ((boxes[:, 0] <= high) & (boxes[:, 1] >= low)).all(axis=1)
        return [keys[index] for index in np.flatnonzero(meets).tolist()]

    def keys_near_each(self, lows: Floats, highs: Floats) -> Iterator[tuple[Key, NDArray[np.intp]]]:
        """`keys_near` for many boxes: each cell, in the same order, with the indices of the boxes that it may reach."""
        found: dict[Key, list[int]] = {}
        ends = np.stack([lows[:, ::2] - self._overhang, highs[:, ::2] + self._overhang], axis=2)
        for box, each in enumerate((ends.clip(-1e12, 1e12) / CELL).tolist()):
            for key in self._keys_between(each):
                found.setdefault(key, []).append(box)
        for key in sorted(found):
            boxes, (low, high) = np.array(found[key]), self.boxes[self._rows[key]]
            if len(boxes := boxes[((low <= highs[boxes]) & (high >= lows[boxes])).all(axis=1)]):
                yield key, boxes

    def solids_in(self, key: Key) -> tuple[Placed, Floats]:
        """A cell's copies, and the box of each one's collision triangles. Those in use are cached."""
        if key not in self._solids:
            if len(self._solids) >= _KEPT_CELLS:
                del self._solids[next(iter(self._solids))]
            placed = self.place([key])
            placed = placed.only(np.array([*(len(each.triangles) > 0 for each in self.items), False])[placed.kinds])
            boxes = np.array([each.solid_box for each in self.items]).reshape(-1, 2, 3)[placed.kinds]
            self._solids[key] = placed, transformed(boxes, placed.matrices)
        return self._solids[key]

    @property
    def bounds(self) -> Floats | None:
        if self._bounds[0] != self.version:
            box = around(self.boxes[: len(self.keys)])
            self._bounds = self.version, box if (box[0] <= box[1]).all() else None
        return self._bounds[1]

    def _kinds(self, records: Records) -> NDArray[np.intp]:
        kinds = np.searchsorted(self._ids, records["item"])
        return np.where(np.append(self._ids, 0)[kinds] == records["item"], kinds, len(self._ids))

    def _counted(self, copies: PointSet, keys: set[Key]) -> NDArray[np.int64]:
        return np.bincount(self._kinds(copies.read(list(keys))[1]), minlength=len(self._ids) + 1)

    def _keys_in(self, low: Floats, high: Floats) -> list[Key]:
        return self._keys_between((np.array([low[::2], high[::2]]).clip(-1e12, 1e12) / CELL).T.tolist())

    def _keys_between(self, ends: list[list[float]]) -> list[Key]:
        (x, last_x), (z, last_z) = ends
        columns, rows = range(floor(x), floor(last_x) + 1), range(floor(z), floor(last_z) + 1)
        if len(columns) * len(rows) > len(self.keys):
            return sorted(key for key in self.keys if key[0] in columns and key[1] in rows)
        return [key for key in product(columns, rows) if key in self._rows]

    def _sculpted(self, ground: Ground, former: Ground) -> Iterator[Key]:
        if ground.heights is former.heights or self._painted is _NO_BOX:
            return
        bottom, top = transformed(self._painted[None], ground.inverse[None, :3])[0, :, 1]
        for x, z, last_x, last_z in ground.sculpted_since(former):
            column = np.array([[(x, bottom, z), (last_x, top, last_z)]])
            yield from self._keys_in(*transformed(column, ground.matrix[None, :3])[0])

    def _measure(self, keys: list[Key]) -> None:
        for key in keys:
            self._solids.pop(key, None)
            if key not in self._rows:
                self._rows[key] = len(self.keys)
                self.keys.append(key)
        self.boxes, self.stamps = with_room(self.boxes, len(self.keys)), with_room(self.stamps, len(self.keys))
        rows, placed = np.array([self._rows[key] for key in keys]), self.place(keys)
        self.boxes[rows], self.stamps[rows] = _NO_BOX, self.version
        if not len(placed.keys):
            return
        painted = points_of(placed.keys, placed.records)
        self._painted = around(np.array([self._painted, (painted.min(axis=0), painted.max(axis=0))]))
        boxes = transformed(self._item_boxes[placed.kinds], placed.matrices)
        self.longest = max(self.longest, np.abs(boxes - placed.points[:, None]).max() * 3**0.5)
        starts = np.flatnonzero(np.append(True, np.diff(placed.keys, axis=0).any(axis=1)))
        # A model need not surround its origin, by which the brush finds it.
        low = np.minimum.reduceat(np.minimum(boxes[:, 0], placed.points), starts)
        high = np.maximum.reduceat(np.maximum(boxes[:, 1], placed.points), starts)
        self.boxes[rows[[self.copies.chunk(key) is not None for key in keys]]] = np.stack([low, high], axis=1)
        corners = placed.keys[starts] * CELL
        self._overhang = max(self._overhang, (corners - low[:, ::2]).max(), (high[:, ::2] - corners - CELL).max())


class Placements:
    """A scene's items and placements. It is a `Simulation.helper`, and each answer is checked against the scene."""

    def __init__(self, simulation: Simulation) -> None:
        self._graph, self._assets = simulation.graph, simulation.assets
        self._items: dict[str, Item] = {}
        self._file_version = self._assets.file_version
        self._known: WeakKeyDictionary[ComponentState[Any], tuple[Placement, list[Any]]] = WeakKeyDictionary()

    def item(self, path: str) -> Item:
        if self._file_version != self._assets.file_version:
            self._file_version = self._assets.file_version
            self._items = {name: each for name, each in self._items.items() if each.is_current}
        if path not in self._items:
            self._items[path] = Item(path, engine_of(self._graph.host.scene).prefabs)
        return self._items[path]

    def of(self, state: ComponentState[Any]) -> Placement:
        placement, seen = self._known.get(state) or (Placement(), [])
        landscapes = list(self._graph.tables.of(Landscape)) if self._graph.tables.holds("Landscape") else []
        world = state.component.object.world_matrix
        now = [state.values, world, self._assets.file_version]
        now += [(each.heights, each.resolution, each.spacing, each.object.world_matrix) for each in landscapes]
        if now != seen:
            matrix, sizes = np.array(world), state.stored("sizes")
            is_usable = 1e-200 < abs(np.linalg.det(matrix)) < 1e200
            grounds = [Ground.of(each, np.linalg.inv(matrix)) for each in landscapes] if is_usable else []
            items = {name: (self.item(path), sizes.get(name, 1.0)) for name, path in state.stored("items").items()}
            former = {each.path: each for each in placement.items}
            placement.follow(state.stored("copies"), items, list(filter(None, grounds)), state.stored("solid"))
            self._known[state] = placement, now
            if any(former.get(each.path, each) is not each for each in placement.items):
                # The engine does not know the files behind a prefab that only a field names.
                state.note_changed()
        return placement
