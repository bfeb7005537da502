"""Every collider of a scene as a shape in the world, kept in arrays by proxy.

A proxy is a number that stands for one slot of one family's table. `refresh` costs what changed since the last.
"""

from __future__ import annotations

from functools import cache
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.cache import Assets
from greenroom.assets.mesh import Mesh
from greenroom.components.generated_mesh import update_generated
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.collector import collector_paused
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of, row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.tables import Slots, Watcher
from greenroom.scene.tree import subtree
from greenroom.scene.values import ZERO
from greenroom.spatial.bvh import EMPTY_BOX, NO_INDICES, Indices
from greenroom.spatial.triangles import triangles_of

from .broad_phase import BroadPhase, IndexSet
from .carriers import CarrierState, carrier_of
from .collider import Collider
from .collider3d import Collider3DState
from .convex import BOX, KIND, WIDTH
from .generated import GeneratedCollider, GeneratedColliderState, are_same_triangles
from .groups import Groups
from .hull_pool import HullPool
from .hulls import Hull
from .mesh_pool import NOT_A_MESH, NOT_LOADED, MeshPool
from .meshes import Meshes
from .shapes import FORM, NO_FORM, NO_MESH, form_of, hull_form, place
from .surface import SurfaceState
from .surfaces import PieceSource, Placed, Triangles

_COLUMNS: dict[str, tuple[tuple[int, ...], type, Any]] = {
    "forms": ((FORM,), np.float64, NO_FORM),
    "shapes": ((WIDTH,), np.float64, 0),
    "boxes": ((6,), np.float64, EMPTY_BOX),
    "starts": ((3,), np.float64, np.nan),
    "matrices": ((12,), np.float64, 0),
    "mesh_starts": ((), np.int64, NOT_A_MESH),
    "owners": ((), np.int64, 0),
    "ranks": ((), np.int64, 0),
    "groups": ((), np.int64, 0),
    "wants": ((), np.int64, 0),
    "carriers": ((), np.int64, 0),
    "stamps": ((), np.int64, 0),
    "solid": ((), np.bool_, False),
    "fast": ((), np.bool_, False),
    "one_way": ((), np.bool_, False),
    "listened": ((), np.bool_, False),
    "pieced": ((), np.bool_, False),
}


_FEW_ROWS = 8


def _first_rank(family: type) -> int:
    """A family's base rank. It hashes the name, because family order depends on which the program used first."""
    return crc32(family.__name__.encode()) << 31


class Space:
    __transient__ = ("pool", "_placed")
    forms: Floats
    shapes: Floats
    """World shapes. A mesh or Surface collider has its bounding box here."""
    boxes: Floats
    starts: Floats
    """Each centre at the end of the last step's collision pass; NaN if the collider was absent."""
    matrices: Floats
    """For a mesh collider: from its triangles' space to the world."""
    mesh_starts: Indices
    """Each collider's mesh offset in the pool, or NOT_LOADED or NOT_A_MESH."""
    owners: Indices
    """The id of each collider's object."""
    ranks: Indices
    """A sort key that depends only on how the scene was built. Proxy numbers also depend on when queries ran."""
    groups: Indices
    wants: Indices
    carriers: Indices
    """The id of the object whose Body or RigidBody carries each collider, or 0."""
    stamps: Indices
    """The `clock` at each collider's last change."""
    solid: NDArray[np.bool_]
    fast: NDArray[np.bool_]
    one_way: NDArray[np.bool_]
    listened: NDArray[np.bool_]
    """Whether one of the `listeners` is, or was, on or above each collider."""
    pieced: NDArray[np.bool_]

    def __init__(self, graph: Graph, assets: Assets) -> None:
        self.graph = graph
        self.colliders: list[Any] = []
        """The collider of each proxy, or None."""
        self.carried: dict[int, set[int]] = {}
        self.carrying_pieces: set[int] = set()
        """The ids of the Bodies that have, or had, a mesh or Surface collider."""
        self.fast_ones: set[int] = set()
        self.listeners: set[int] = set()
        """The ids of the objects with a collision hook. After adding one, call `read_again_below` on it."""
        self.filter = Groups()
        self.meshes = Meshes(graph, assets)
        self.broad_phase = BroadPhase()
        self.clock = 0
        self._index_sets, self._followers = [self.broad_phase.loose], [self.broad_phase.loose]
        self.pool, self.hulls = MeshPool(), HullPool()
        self.hull_of: dict[int, Hull] = {}
        """By proxy, for convex, cylinder and polygon colliders."""
        self._moves, self._parents_version, self._edits = graph.log_moves(), graph.parents_version, -1
        self._renderers, self._families_seen = graph.watch(MeshRenderer), 0
        self._proxy_of: dict[Component, int] = {}
        self._one_proxy, self._one_row = np.zeros(1, np.int64), np.zeros(1, np.int32)
        self._watchers: list[Watcher[Any]] = []
        self._proxies: list[Indices] = []
        self._family_numbers: dict[type, int] = {}
        self._carriers, self._carrying = dict[type, Watcher[Any]](), dict[tuple[type, int], GameObject]()
        self._sources: dict[int, tuple[PieceSource, Floats]] = {}
        self._placed: dict[int, tuple[int, Placed]] = {}
        self._was_restored = False
        for name, (shape, kind, _) in _COLUMNS.items():
            setattr(self, name, np.zeros((0, *shape), kind))
        self._flatten()

    def after_restore(self) -> None:
        """The packed meshes and placed pieces are caches, which fill again as things come near them."""
        self.pool, self._placed, self._families_seen = vars(self).get("pool") or MeshPool(), {}, 0
        self.mesh_starts[self.mesh_starts >= 0] = NOT_LOADED
        self._was_restored = True

    def _flatten(self) -> None:
        self.flat_shapes, self.flat_boxes, self.flat_matrices = (
            self.shapes.ravel(),
            self.boxes.ravel(),
            self.matrices.ravel(),
        )
        self._placement = self.forms.ravel(), self.flat_shapes, self.flat_boxes, self.flat_matrices

    def for_bodies(self, scratch: Indices) -> tuple[Any, ...]:
        """The arrays that `body_kernels` reads and updates."""
        geometry = (
            self.flat_shapes,
            self.flat_boxes,
            self.flat_matrices,
            self.mesh_starts,
            self.pool.numbers,
            self.pieced,
        )
        facts = self.owners, self.carriers, self.stamps, self.groups, self.wants, self.filter.accepts
        return *geometry, *facts, scratch, self.one_way, self.starts.ravel()

    def next_stamp(self) -> int:
        self.clock += 1
        return self.clock

    def index_set(self) -> IndexSet:
        """A new IndexSet that grows to fit every proxy. Call this before the first `refresh`."""
        self._index_sets.append(IndexSet())
        return self._index_sets[-1]

    def follow(self) -> IndexSet:
        """A new IndexSet to which every proxy that changes is added."""
        self._followers.append(self.index_set())
        return self._followers[-1]

    def proxies_of(self, family: type) -> Indices:
        if (number := self._family_numbers.get(family)) is None:
            return NO_INDICES
        return self._proxies[number][: len(self._watchers[number].table.items)]

    def proxy_of(self, collider: Collider) -> int:
        return int(self._proxies[self._family_numbers[class_info(collider).family]][state_of(collider).slot])

    def objects_of(self, proxies: Indices) -> list[GameObject]:
        return list(dict.fromkeys(self.colliders[proxy].object for proxy in proxies.tolist()))

    def mesh_of(self, proxy: int) -> Mesh | None:
        source = self._sources[proxy][0] if proxy in self._sources else None
        return source.mesh if isinstance(source, Triangles) else None

    def refresh(self) -> None:
        graph = self.graph
        if graph.tables.holds("GeneratedCollider"):
            self._follow_generated()
        rows = self._moves.take()
        reparented, self._parents_version = self._parents_version != graph.parents_version, graph.parents_version
        is_quiet = self._edits == graph.tables.edits and not reparented
        if is_quiet and rows is not None and len(rows) <= _FEW_ROWS and self._place_few(rows.tolist()):
            return
        self._follow_families()
        self._follow_carriers()
        if self.meshes.are_in_use:
            moved = self._renderers.slots_at(rows).tolist() if reparented or self.meshes.lending_upwards else []
            for collider in self.meshes.outdated(
                moved if reparented else self.meshes.lending_upwards.intersection(moved)
            ):
                self.read_again(collider)
        if self.pool.drop_if_full(self.mesh_starts):
            self.mesh_starts[self.mesh_starts >= 0] = NOT_LOADED
        if self.hulls.is_full:
            self.hulls.compact(self.forms[:, 7], self.shapes[:, KIND])
        for number, watcher in enumerate(self._watchers):
            if watcher.table.items:
                self._refresh_family(number, watcher, watcher.slots_at(rows), reparented)
        self._edits = graph.tables.edits

    def _follow_generated(self) -> None:
        update_generated(self.graph)
        # The snapshot may have been taken between an edit and the update that would have reported its effects.
        for proxy, each in enumerate(self.colliders if self._was_restored else ()):
            is_present = isinstance(each, GeneratedCollider) and state_of(each).slot >= 0
            if is_present and not are_same_triangles(self.mesh_of(proxy), state_of(each).collision_mesh()):
                self.read_again(each)
        self._was_restored = False

    def _place_few(self, rows: list[int]) -> bool:
        """Fast path for a query after a few objects moved. Return False, changing nothing, if that is not enough."""
        transforms, moved = self.graph.transforms, []
        for row in rows:
            if (obj := transforms.owners[row]) is not None and obj.alive:
                for component in components_of(obj).values():
                    if class_info(component).is_built_in and (proxy := self._proxy_of.get(component)) is not None:
                        moved.append((proxy, row))
                    elif (
                        isinstance(component, MeshRenderer) and state_of(component).slot in self.meshes.lending_upwards
                    ):
                        return False
        columns = transforms.columns
        for self._one_proxy[0], self._one_row[0] in moved:
            place(
                2, self._one_proxy, self._one_row, columns.world.ravel(), columns.active_in_hierarchy, *self._placement
            )
        for proxy, _ in moved:
            self.stamps[proxy] = self.clock = self.clock + 1
            for index_set in self._followers:
                index_set.add_one(proxy)
        return True

    def _refresh_family(self, number: int, watcher: Watcher[Any], slots: Slots, reparented: bool) -> None:
        if changed := watcher.changed():
            self._make_room(number)
            with collector_paused():
                self._read(self._proxies[number][changed].tolist(), [watcher.table.items[slot] for slot in changed])
            if len(slots) < len(watcher.table.items):
                slots = np.union1d(slots, changed) if len(slots) > 200 else np.array([*{*slots.tolist(), *changed}])
        if not len(slots):
            return
        proxies, columns = self._proxies[number][slots], self.graph.transforms.columns
        if reparented and (self._carrying or self.listeners):
            for proxy in proxies.tolist():
                self._look_above(proxy)
        rows = watcher.table.rows[slots]
        place(len(slots) * 2, proxies, rows, columns.world.ravel(), columns.active_in_hierarchy, *self._placement)
        self.stamps[proxies] = self.next_stamp()
        for index_set in self._followers:
            index_set.add(proxies)

    def near(self, box: Floats) -> Indices:
        """The proxies, by rank, whose boxes meet a (1, 6) box."""
        found = self.broad_phase.near(self.boxes, box)
        return found[self.ranks[found].argsort()]

    def load_mesh(self, proxy: int) -> None:
        if self.mesh_starts[proxy] == NOT_LOADED and (mesh := self.mesh_of(proxy)):
            self.mesh_starts[proxy] = self.pool.start_of(triangles_of(mesh))

    def pairs(self, movers: Indices, reaches: Floats) -> tuple[Indices, Indices]:
        """The pairs that include a mover, overlap by box and pass the collision filter, with the lower rank first."""
        return self.filtered(*self.broad_phase.pairs(self.boxes, movers, reaches))

    def filtered(self, ones: Indices, others: Indices) -> tuple[Indices, Indices]:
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

    def placed(self, proxy: int) -> Placed:
        """The world-space piece source of a mesh or Surface collider, cached until the collider changes."""
        stamp, known = int(self.stamps[proxy]), self._placed.get(proxy)
        if known is None or known[0] != stamp:
            collider, (source, bounds) = self.colliders[proxy], self._sources[proxy]
            matrix = self.graph.transforms.columns.world[row_of(collider.object)].copy()
            if isinstance(source, Triangles) and not isinstance(collider, GeneratedCollider):
                matrix[:, 3] += matrix[:, :3] @ state_of(collider).stored("center")
            # Every stamp is renewed when much of the scene moves. An edit drops the entry itself.
            if known is not None and known[1].matrix.tobytes() == matrix.tobytes():
                known = self._placed[proxy] = stamp, known[1]
            else:
                known = self._placed[proxy] = stamp, Placed(source, bounds, matrix, state_of(collider).is_2d)
        return known[1]

    def _follow_families(self) -> None:
        """A family gets its table when it is first used, which may be in the middle of a run."""
        families = self.graph.tables.families()
        for family in families[self._families_seen :]:
            if issubclass(family, Collider) and family is not Collider and family not in self._family_numbers:
                self._family_numbers[family] = len(self._watchers)
                self._watchers.append(self.graph.watch(family))
                self._proxies.append(NO_INDICES)
            elif issubclass(class_info(family).state_type, CarrierState) and family not in self._carriers:
                self._carriers[family] = self.graph.watch(family)
        self._families_seen = len(families)

    def _make_room(self, number: int) -> None:
        had, needed = len(self._proxies[number]), len(self._watchers[number].table.items)
        if needed <= had:
            return
        first, added = len(self.colliders), max(needed - had, had // 4, 8)
        self.colliders += [None] * added
        for name, (shape, kind, blank) in _COLUMNS.items():
            setattr(self, name, np.concatenate([getattr(self, name), np.full((added, *shape), blank, kind)]))
        for index_set in self._index_sets:
            index_set.grow(first + added)
        self._proxies[number] = np.concatenate([self._proxies[number], np.arange(first, first + added)])
        self.ranks[first:] = np.arange(had, had + added) + _first_rank(list(self._family_numbers)[number])
        self._flatten()

    def _read(self, proxies: list[int], colliders: list[Collider | None]) -> None:
        """Read colliders into the arrays. Those that share values and pieces, as prefab instances do, are batched."""
        states = [state_of(each) if each is not None and each.enabled else None for each in colliders]
        meshes = [each for each in states if isinstance(each, Collider3DState) and each.is_from_meshes]
        triangles: dict[Any, Any] = dict(zip(meshes, self.meshes.triangles_of(meshes), strict=True)) if meshes else {}
        shared = cache(Triangles)
        for each in states:
            if isinstance(each, GeneratedColliderState) and (mesh := each.collision_mesh()) is not None:
                triangles[each] = shared(mesh)
        alike: dict[tuple[int, object], tuple[Any, Any, list[int]]] = {}
        looks_above, owners = bool(self._carrying or self.carried or self.listeners), self.owners.data
        for proxy, collider, state in zip(proxies, colliders, states, strict=True):
            if (former := self.colliders[proxy]) is not collider:
                if former is not None:
                    self.starts[proxy] = np.nan
                    if self._proxy_of.get(former) == proxy:
                        del self._proxy_of[former]
                self.colliders[proxy] = collider
            if collider is not None:
                self._proxy_of[collider], owners[proxy] = proxy, collider.object.id
            if self._sources.pop(proxy, None):
                self._placed.pop(proxy, None)
            self.hull_of.pop(proxy, None)
            if looks_above:
                self._look_above(proxy)
            source = state if isinstance(state, SurfaceState) else triangles.get(state)
            key = id(state and state.values), source
            (alike.get(key) or alike.setdefault(key, (state, source, [])))[2].append(proxy)
        self.fast_ones.difference_update(proxies)
        for state, source, group in alike.values():
            self._write(group[0] if len(group) == 1 else group, group, state, source)

    def _write(self, at: int | list[int], proxies: list[int], state: Any, source: PieceSource | None) -> None:
        """Write one collider state to several proxies. `at` is `proxies` as the index that numpy handles fastest."""
        self.pieced[at] = self.fast[at] = False
        self.forms[at], self.mesh_starts[at] = NO_FORM, NOT_A_MESH
        if state is None:
            return
        is_generated = isinstance(state, GeneratedColliderState)
        stored, is_mesh = state.stored, is_generated or state.values.get("shape") == "mesh"
        self.groups[at] = self.filter.group(state.is_2d, stored("group"))
        self.wants[at] = self.filter.wanted(state.is_2d, stored("collides_with"))
        self.solid[at] = stored("solid")
        self.one_way[at] = not (is_generated or isinstance(state, SurfaceState)) and stored("one_way")
        if not isinstance(state, SurfaceState) and not is_mesh:
            if state.values.get("shape") not in ("convex", "cylinder", "polygon"):
                self.forms[at] = form_of(state.component)
            elif hull := source.hull if isinstance(source, Triangles) else state.hull():
                self.forms[at] = hull_form(state.component, hull, self.hulls.kind_of(hull))
                self.hull_of |= dict.fromkeys(proxies, hull)
            self.fast[at] = stored("fast")
            self.fast_ones.update(proxies if stored("fast") else ())
        elif source is not None and (bounds := source.collision_bounds()) is not None:
            (low, high), mesh = bounds, (1.0, *(ZERO if is_generated else stored("center"))) if is_mesh else NO_MESH
            self.forms[at] = *((low + high) / 2 + mesh[1:]), *((high - low) / 2), 0, BOX, state.is_2d, *mesh
            self.pieced[at], self.mesh_starts[at] = True, NOT_LOADED if is_mesh else NOT_A_MESH
            self._sources |= dict.fromkeys(proxies, (source, bounds))
            self.carrying_pieces.update(filter(None, self.carriers[proxies].tolist()))

    def read_again(self, collider: Collider | None) -> None:
        """Mark a collider as changed for the next `refresh`."""
        number = None if collider is None else self._family_numbers.get(class_info(collider).family)
        if collider is not None and number is not None and state_of(collider).slot >= 0:
            self._watchers[number].add_changed(state_of(collider).slot)
            self._edits = -1

    def read_again_below(self, top: GameObject) -> None:
        for obj in subtree(top):
            for component in components_of(obj).values():
                if isinstance(component, Collider):
                    self.read_again(component)

    def _follow_carriers(self) -> None:
        for key in [(family, slot) for family, watcher in self._carriers.items() for slot in watcher.changed()]:
            body, former = self._carriers[key[0]].table.items[key[1]], self._carrying.get(key)
            obj = state_of(body).object if body is not None and body.enabled else None
            if obj is former:
                continue
            if former is not None:
                del self._carrying[key]
                for proxy in self.carried.get(former.id, ()):
                    self.read_again(self.colliders[proxy])
            if obj is not None:
                self._carrying[key] = obj
                self.read_again_below(obj)

    def _look_above(self, proxy: int) -> None:
        collider, former = self.colliders[proxy], int(self.carriers[proxy])
        obj = state_of(collider).object if collider is not None and self.listeners else None
        while obj is not None and obj.id not in self.listeners:
            obj = obj.parent
        self.listened[proxy] = obj is not None
        carrier = carrier_of(state_of(collider).object) if collider is not None and self._carrying else None
        if (identity := carrier.id if carrier else 0) == former:
            return
        self.carriers[proxy] = identity
        if former:
            self.carried[former].discard(proxy)
            if not self.carried[former]:
                del self.carried[former]
                self.carrying_pieces.discard(former)
        if identity:
            self.carried.setdefault(identity, set()).add(proxy)
            if proxy in self._sources:
                self.carrying_pieces.add(identity)
