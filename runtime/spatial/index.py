"""The spatial index of a scene's objects, used for framing, picking, placing and box select.

A component's state supplies local bounds and a ray test. The index caches the bounds and transforms them.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.cache import Assets
from greenroom.core.arrays import with_room
from greenroom.core.errors import GreenroomError
from greenroom.scene.columns import Floats, Rows
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, class_info, state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject

from .bounds import around, transformed
from .rays import Ray, unit

Mask = NDArray[np.bool_]
_NO_BOX = np.full((2, 3), np.nan)
_MOST_POSED = 64
"""The most deformed meshes per component class whose posed bounds are recomputed when framing a scene."""


class Scrolling:
    """A base for the state of a component that scrolls at its own rate: it shows `(1 - parallax) * viewpoint` away."""

    __slots__ = ()

    @classmethod
    def parallax(cls, graph: Graph) -> Floats:
        """(N, 2), by slot."""
        raise NotImplementedError


class _Family:
    """The local boxes of one class of component, by slot."""

    def __init__(self, family: type[Component], graph: Graph, assets: Assets) -> None:
        self.watcher, self.state_type = graph.watch(family), class_info(family).state_type
        self.deformed: set[int] = set()
        self._graph, self._assets = graph, assets
        self._boxes = np.zeros((0, 2, 3))

    def boxes(self) -> Floats:
        items = self.watcher.table.items
        self._boxes = with_room(self._boxes, len(items))
        if items and (slots := [*{*self.watcher.changed(), *self.state_type.reshaped(self._graph)}]):
            self.deformed.difference_update(slots)
            known: dict[object, tuple[Floats, bool]] = {}
            self._boxes[slots] = [self._box(slot, known) for slot in slots]
        return self._boxes[: len(items)]

    def _box(self, slot: int, known: dict[object, tuple[Floats, bool]]) -> Floats:
        component = self.watcher.table.items[slot]
        if component is None or not component.enabled:
            return _NO_BOX
        if (key := (state := state_of(component)).shape_key()) is None or key not in known:
            try:
                box = state.bounds(self._assets)
                known[key] = _NO_BOX if box is None else box, state.is_deformed(self._assets)
            except GreenroomError:
                # `Scene.problems` lists missing and broken assets.
                known[key] = _NO_BOX, False
        if known[key][1]:
            self.deformed.add(slot)
        return known[key][0]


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


class SpatialIndex:
    def __init__(self, graph: Graph, assets: Assets) -> None:
        self.graph, self._assets = graph, assets
        self._families: list[_Family] = []
        self._drifts = False
        self.viewpoint: Floats = np.zeros(2)
        """The x and y of the camera for which boxes and vertices with parallax are placed."""
        self._cached: tuple[object, Pieces] | None = None

    @property
    def stamp(self) -> object:
        """Changes whenever anything in the scene moves or is edited, by a pose too."""
        self.graph.transforms.propagate()
        return self.graph.structure_version, self.graph.tables.version

    def pieces(self, within: Mask | None = None) -> Pieces:
        """The world boxes of all active components with a shape, or of those on the rows flagged in `within`."""
        self.graph.transforms.propagate()
        if within is not None:
            return self._gather(within)
        if self._cached is None or self._cached[0] != self._key:
            pieces = self._gather(None)
            self._drifts = bool(self._lags(pieces).any())
            self._cached = self._key, pieces
        return self._cached[1]

    @property
    def _key(self) -> object:
        return self.stamp, self._drifts and self.viewpoint.tolist()

    def _lags(self, pieces: Pieces) -> Floats:
        """(N, 2): the share of the viewpoint's x and y by which parallax moves each piece."""
        lags = np.zeros((len(pieces.rows), 2))
        for index, each in enumerate(self._families):
            if each.watcher.table.items and issubclass(each.state_type, Scrolling):
                own = pieces.families == index
                lags[own] = 1 - each.state_type.parallax(self.graph)[pieces.slots[own]]
        return lags

    def drift_of(self, obj: GameObject) -> Floats:
        """How far from an object its parallax makes it show."""
        drift = np.zeros(3)
        for state in map(state_of, components_of(obj).values()):
            if isinstance(state, Scrolling):
                drift[:2] = (1 - state.parallax(self.graph)[state.slot]) * self.viewpoint
        return drift

    def to_frame(self, pieces: Pieces) -> Pieces:
        """The pieces that stay put as the camera moves. If none does, all, where a camera would be centred on them."""
        if not (lags := self._lags(pieces)).any():
            return pieces
        if (still := np.asarray(~lags.any(axis=1))).any():
            return pieces.only(still)
        boxes, middles = pieces.boxes.copy(), pieces.boxes[:, :, :2].mean(axis=1)
        resting = np.divide(middles - lags * self.viewpoint, 1 - lags, out=middles.copy(), where=lags != 1)
        boxes[:, :, :2] += (resting - middles)[:, None]
        return replace(pieces, boxes=boxes)

    def _gather(self, within: Mask | None) -> Pieces:
        for family in self.graph.tables.defining("bounds")[len(self._families) :]:
            self._families.append(_Family(family, self.graph, self._assets))
        columns, none = self.graph.transforms.columns, np.zeros(0, np.intp)
        found: list[tuple[Any, ...]] = [(none.astype(np.int32), np.zeros((0, 2, 3)), none, none)]
        for index, each in enumerate(self._families):
            rows, boxes = each.watcher.table.rows, each.boxes()
            wanted = (columns.active_in_hierarchy[rows] > 0) & ~np.isnan(boxes[:, 0, 0])
            slots = np.flatnonzero(wanted if within is None else wanted & within[rows])
            found.append((rows[slots], boxes.take(slots, axis=0), np.full(len(slots), index), slots))
        rows, local, families, slots = (np.concatenate(each) for each in zip(*found, strict=True))
        pieces = Pieces(rows, transformed(local, columns.world.take(rows, axis=0)), families, slots)
        if (lags := self._lags(pieces)).any():
            pieces.boxes[:, :, :2] += (lags * self.viewpoint)[:, None]
        return pieces

    def piece(self, pieces: Pieces, index: int) -> tuple[ComponentState[Any], Floats]:
        component: Any = self._families[pieces.families[index]].watcher.table.items[pieces.slots[index]]
        return state_of(component), self.graph.transforms.columns.world[pieces.rows[index]]

    def vertices(self, pieces: Pieces, index: int) -> Floats:
        """The world-space vertices of one piece."""
        state, world = self.piece(pieces, index)
        points: Floats = state.vertices(self._assets) @ world[:, :3].T + world[:, 3]
        return points + self.drift_of(state.component.object) if isinstance(state, Scrolling) else points

    def scene_bounds(self) -> Floats | None:
        """Two corners around all that is drawn, (2, 3), for framing it. They may be a little wide."""
        with np.errstate(all="ignore"):
            pieces = self.to_frame(self.pieces())
            boxes = pieces.boxes.copy()
            for number, family in enumerate(self._families):
                posed = (pieces.families == number) & np.isin(pieces.slots, sorted(family.deformed)[:_MOST_POSED])
                for index in np.flatnonzero(posed).tolist():
                    boxes[index] = around(self.vertices(pieces, index)[:, None].repeat(2, axis=1))
            shapeless = [
                each for family in self.graph.tables.defining("extent") for each in self.graph.tables.of(family)
            ]
            shown = [each for each in shapeless if each.enabled and each.object.active_in_hierarchy]
            extents = [box for each in shown if (box := state_of(each).extent(self._assets)) is not None]
            boxes = np.concatenate([boxes, np.reshape(extents, (-1, 2, 3))])
            # Boxes beyond the float32 range cannot be drawn or framed.
            boxes = boxes[(np.abs(boxes) < np.finfo(np.float32).max).all(axis=(1, 2))]
        return around(boxes) if len(boxes) else None

    def cast(self, ray: Ray, ignored: Mask, pieces: Pieces | None = None) -> Surface | None:
        """The ray's nearest hit, skipping the objects whose rows are flagged in `ignored`."""
        pieces = pieces or self.pieces()
        entries = ray.enters(pieces.boxes)
        met = np.flatnonzero(np.isfinite(entries) & ~ignored[pieces.rows])
        nearest, found = np.inf, None
        for index in met[np.argsort(entries[met])].tolist():
            if entries[index] > nearest:
                break
            state, world = self.piece(pieces, index)
            if (local := ray.into(world)) and (hit := state.raycast(self._assets, local)) and hit[0] < nearest:
                nearest, normal = hit[0], unit(hit[1] @ np.linalg.inv(world[:, :3]))
                facing = -normal if normal @ ray.direction > 0 else normal
                found = Surface(ray.at(nearest), facing, state.object, state.is_ground)
        return found

    def grounds(self, pieces: Pieces) -> Mask:
        return np.array([each.state_type.is_ground for each in self._families], np.bool_)[pieces.families]
