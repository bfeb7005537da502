"""Every collider of a scene as a shape in the world, kept in arrays by proxy.

A proxy is a number that stands for one slot of one family's table. `refresh` costs what changed since the last.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ...assets.cache import Assets
from ...assets.mesh import Mesh
from ...components.body import Body
from ...components.collider import FAMILIES, Collider
from ...components.collider3d import Collider3D
from ...components.surface import Surface
from ...scene.columns import Floats
from ...scene.graph import Graph
from ...scene.objects import GameObject
from ...scene.tables import Watcher
from ...scene.tree import subtree
from .convex import BOX, WIDTH
from .groups import Groups
from .index import Index, Roster
from .meshes import Meshes
from .shapes import FORM, NO_FORM, form_of, place
from .surfaces import Placed, Source, Triangles
from .tree import EMPTY_BOX, NO_INDICES, NO_RAY, Indices

_COLUMNS: dict[str, tuple[tuple[int, ...], type, Any]] = {
    "forms": ((FORM,), np.float64, NO_FORM),
    "shapes": ((WIDTH,), np.float64, 0),
    "boxes": ((6,), np.float64, EMPTY_BOX),
    "starts": ((3,), np.float64, np.nan),
    "ranks": ((), np.int64, 0),
    "groups": ((), np.int64, 0),
    "wants": ((), np.int64, 0),
    "carriers": ((), np.int64, 0),
    "stamps": ((), np.int64, 0),
    "solid": ((), np.bool_, False),
    "fast": ((), np.bool_, False),
    "listened": ((), np.bool_, False),
    "pieced": ((), np.bool_, False),
}


def _first_rank(family: type) -> int:
    """By name, because the place in FAMILIES depends on what the program happened to import first."""
    return crc32(family.__name__.encode()) << 31


def carrier_of(obj: GameObject | None) -> GameObject | None:
    """The nearest object with a Body that is switched on, from this one up."""
    while obj is not None and not ((body := obj._components.get("Body")) and body.enabled):
        obj = obj._parent
    return obj


class Space:
    forms: Floats
    shapes: Floats
    """For a collider of pieces, the box of its bounds."""
    boxes: Floats
    starts: Floats
    """Where each centre was when collisions were last found in a step; NaN if it was not there."""
    ranks: Indices
    """An order that depends only on how the scene was built. Proxies also depend on when it was asked about."""
    groups: Indices
    wants: Indices
    carriers: Indices
    """The id of the object whose Body carries each collider, or 0."""
    stamps: Indices
    """The `clock` at each collider's last change."""
    solid: NDArray[np.bool_]
    fast: NDArray[np.bool_]
    listened: NDArray[np.bool_]
    """Whether one of the `listeners` is, or was, on or above each collider."""
    pieced: NDArray[np.bool_]

    def __init__(self, graph: Graph, assets: Assets) -> None:
        self.graph = graph
        self.colliders: list[Any] = []
        """The collider of each proxy, or None."""
        self.carried: dict[int, set[int]] = {}
        self.fast_ones: set[int] = set()
        self.listeners: set[int] = set()
        """The ids of the objects that have a collision hook. Who adds one has the colliders below it read again."""
        self.filter = Groups()
        self.meshes = Meshes(graph, assets)
        self.index = Index()
        self.clock = 0
        self._rosters, self._followers = [self.index.loose], [self.index.loose]
        self._parents_version = graph.parents_version
        self._watchers: list[Watcher[Any]] = []
        self._proxies: list[Indices] = []
        self._family_numbers: dict[type, int] = {}
        self._bodies, self._carrying = graph.watch(Body), dict[int, GameObject]()
        self._sources: dict[int, tuple[Source, Floats]] = {}
        self._placed: dict[int, tuple[int, Placed]] = {}
        for name, (shape, kind, _) in _COLUMNS.items():
            setattr(self, name, np.zeros((0, *shape), kind))

    def roster(self) -> Roster:
        """A roster with room for every proxy. Ask before the first `refresh`."""
        self._rosters.append(Roster())
        return self._rosters[-1]

    def follow(self) -> Roster:
        """A `roster` to which every proxy that changes is added."""
        self._followers.append(self.roster())
        return self._followers[-1]

    def proxies_of(self, family: type) -> Indices:
        number = self._family_numbers[family]
        return self._proxies[number][: len(self._watchers[number].table.items)]

    def proxy_of(self, collider: Collider) -> int:
        return int(self._proxies[self._family_numbers[collider._family]][collider._slot])

    def objects_of(self, proxies: Indices) -> list[GameObject]:
        return list(dict.fromkeys(self.colliders[proxy].object for proxy in proxies.tolist()))

    def mesh_of(self, proxy: int) -> Mesh | None:
        source = self._sources[proxy][0] if proxy in self._sources else None
        return source.mesh if isinstance(source, Triangles) else None

    def refresh(self) -> None:
        if len(self._watchers) < len(FAMILIES):
            self._follow_families()
        self._follow_carriers()
        for collider in self.meshes.outdated():
            self.read_again(collider)
        reparented, self._parents_version = (
            self._parents_version != self.graph.parents_version,
            self.graph.parents_version,
        )
        for number, watcher in enumerate(self._watchers):
            if not watcher.table.items:
                continue
            slots, changed = watcher.moved(), watcher.changed()
            if changed:
                self._make_room(number)
                for slot, proxy in zip(changed, self._proxies[number][changed].tolist(), strict=True):
                    self._read(proxy, watcher.table.items[slot])
                if len(slots) < len(watcher.table.items):
                    slots = np.union1d(slots, changed) if len(slots) > 200 else np.array([*{*slots.tolist(), *changed}])
            if not len(slots):
                continue
            proxies, columns = self._proxies[number][slots], self.graph.transforms.columns
            if reparented and (self._carrying or self.listeners):
                for proxy in proxies.tolist():
                    self._look_above(proxy)
            arrays = columns.world.ravel(), columns.live, self.forms.ravel(), self.shapes.ravel(), self.boxes.ravel()
            place(len(slots) * 2, proxies, watcher.table.rows[slots], *arrays)
            self.stamps[proxies] = self.clock = self.clock + 1
            for roster in self._followers:
                roster.add(proxies)

    def shift(self, proxy: int, offset: Iterable[float]) -> None:
        """Move a shape ahead of its object, so that the next Body meets it where it now is."""
        shape, box = self.shapes[proxy], self.boxes[proxy]
        for axis, part in enumerate(offset):
            shape[axis] += part
            box[axis] += part
            box[axis + 3] += part
        self.stamps[proxy] = self.clock = self.clock + 1
        if not self.index.loose.flags[proxy]:
            self.index.loose.add(np.array([proxy]))

    def near(self, box: Floats, ray: Floats = NO_RAY) -> Indices:
        """The proxies, by rank, whose boxes meet a box and, if there is one, a ray."""
        found = self.index.near(self.boxes, box, ray)
        return found[self.ranks[found].argsort()]

    def pairs(self, movers: Indices, reaches: Floats) -> tuple[Indices, Indices]:
        """The pairs with a mover in them whose boxes overlap and that may meet, the lower rank first."""
        ones, others = self.index.pairs(self.boxes, movers, reaches)
        if len(ones) and not self.filter.all_meet:
            accepts, wants, groups = self.filter.accepts, self.wants, self.groups
            agreed = accepts[wants[ones], groups[others]] & accepts[wants[others], groups[ones]]
            ones, others = ones[agreed], others[agreed]
        if len(ones) and self.carried:
            carriers = self.carriers[ones]
            apart = (carriers != self.carriers[others]) | (carriers == 0)
            ones, others = ones[apart], others[apart]
        swap = (others - ones) * (self.ranks.take(ones) > self.ranks.take(others))
        return ones + swap, others - swap

    def stops(self, one: int, other: int) -> bool:
        """Whether a collider of a Body may meet another."""
        accept, wants, groups = self.filter.accepts.item, self.wants.item, self.groups.item
        apart = self.carriers.item(one) != self.carriers.item(other)
        return bool(apart and accept(wants(one), groups(other)) and accept(wants(other), groups(one)))

    def placed(self, proxy: int) -> Placed:
        """The pieces of a collider that is `pieced`."""
        stamp, known = int(self.stamps[proxy]), self._placed.get(proxy)
        if known is None or known[0] != stamp:
            collider, (source, bounds) = self.colliders[proxy], self._sources[proxy]
            matrix = self.graph.transforms.columns.world[collider.object._row].copy()
            if isinstance(source, Triangles):
                matrix[:, 3] += matrix[:, :3] @ collider._stored("center")
            known = self._placed[proxy] = stamp, Placed(source, bounds, matrix, collider._flat)
        return known[1]

    def _follow_families(self) -> None:
        """A family is imported when it is first named, which may be in the middle of a run."""
        for family in FAMILIES[len(self._watchers) :]:
            self._family_numbers[family] = len(self._watchers)
            self._watchers.append(self.graph.watch(family))
            self._proxies.append(NO_INDICES)

    def _make_room(self, number: int) -> None:
        had, needed = len(self._proxies[number]), len(self._watchers[number].table.items)
        if needed <= had:
            return
        first, added = len(self.colliders), max(needed - had, had // 4, 8)
        self.colliders += [None] * added
        for name, (shape, kind, blank) in _COLUMNS.items():
            setattr(self, name, np.concatenate([getattr(self, name), np.full((added, *shape), blank, kind)]))
        for roster in self._rosters:
            roster.grow(first + added)
        self._proxies[number] = np.concatenate([self._proxies[number], np.arange(first, first + added)])
        self.ranks[first:] = np.arange(had, had + added) + _first_rank(FAMILIES[number])

    def _read(self, proxy: int, collider: Collider | None) -> None:
        if self.colliders[proxy] is not collider:
            self.colliders[proxy], self.starts[proxy] = collider, np.nan
        if self.pieced[proxy]:
            self.pieced[proxy] = False
            del self._sources[proxy]
            self._placed.pop(proxy, None)
        self._look_above(proxy)
        self.fast_ones.discard(proxy)
        self.fast[proxy] = False
        if collider is None or not collider.enabled:
            self.forms[proxy] = NO_FORM
            return
        stored, flat = collider._stored, collider._flat
        self.groups[proxy] = self.filter.group(flat, stored("group"))
        self.wants[proxy] = self.filter.wanted(flat, stored("collides_with"))
        self.solid[proxy] = stored("solid")
        if isinstance(collider, Surface):
            self._read_pieces(proxy, collider, (0.0, 0.0, 0.0))
        elif isinstance(collider, Collider3D) and stored("shape") == "mesh":
            self._read_pieces(proxy, self.meshes.triangles_of(collider), stored("center"))
        else:
            self.forms[proxy] = form_of(collider)
            if stored("fast"):
                self.fast_ones.add(proxy)
                self.fast[proxy] = True

    def _read_pieces(self, proxy: int, source: Source | None, offset: tuple[float, ...]) -> None:
        if source is None or (bounds := source._bounds()) is None:
            self.forms[proxy] = NO_FORM
            return
        low, high = bounds
        self.forms[proxy] = *((low + high) / 2 + offset), *((high - low) / 2), 0, BOX, self.colliders[proxy]._flat
        self.pieced[proxy], self._sources[proxy] = True, (source, bounds)

    def read_again(self, collider: Collider | None) -> None:
        """Have the next `refresh` take a collider for changed."""
        if collider is not None and collider._slot >= 0 and collider._family in self._family_numbers:
            self._watchers[self._family_numbers[collider._family]]._changed.add(collider._slot)

    def read_again_below(self, top: GameObject) -> None:
        for obj in subtree(top):
            for component in obj._components.values():
                if isinstance(component, Collider):
                    self.read_again(component)

    def _follow_carriers(self) -> None:
        for slot in self._bodies.changed():
            body, former = self._bodies.table.items[slot], self._carrying.get(slot)
            obj = body._object if body is not None and body.enabled else None
            if obj is former:
                continue
            if former is not None:
                del self._carrying[slot]
                for proxy in self.carried.get(former._id, ()):
                    self.read_again(self.colliders[proxy])
            if obj is not None:
                self._carrying[slot] = obj
                self.read_again_below(obj)

    def _look_above(self, proxy: int) -> None:
        collider, former = self.colliders[proxy], int(self.carriers[proxy])
        obj = collider._object if collider is not None and self.listeners else None
        while obj is not None and obj._id not in self.listeners:
            obj = obj._parent
        self.listened[proxy] = obj is not None
        carrier = carrier_of(collider._object) if collider is not None and self._carrying else None
        if (identity := carrier._id if carrier else 0) == former:
            return
        self.carriers[proxy] = identity
        if former:
            self.carried[former].discard(proxy)
            if not self.carried[former]:
                del self.carried[former]
        if identity:
            self.carried.setdefault(identity, set()).add(proxy)
