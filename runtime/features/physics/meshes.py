"""Builds each mesh collider's triangles, and detects when its MeshRenderers make them out of date."""

from collections.abc import Iterable, Iterator
from typing import Any, cast
from weakref import WeakValueDictionary

import numpy as np
from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.assets.mesh import Mesh, Primitive
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.errors import GreenroomError
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.geometry import compose
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of, first_child, next_sibling, of_family, row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.tables import Watcher

from .carriers import CarrierState
from .collider3d import Collider3D, Collider3DState
from .surfaces import Triangles

Parts = tuple[tuple[str, int, tuple[Any, ...]], ...]
"""Meshes, each with its asset's version and the local transforms from it up to the collider's object.

Local transforms do not depend on where the model is, so all its instances share their triangles.
"""


class Meshes:
    def __init__(self, graph: Graph, assets: Assets) -> None:
        self._graph, self._assets = graph, assets
        self._renderers: Watcher[MeshRenderer] | None = None
        self._parts: dict[int, Parts] = {}
        """The parts that each collider was last built from, by collider slot."""
        self._users: dict[int, tuple[int, ...]] = {}
        """The slots of the colliders that may use each MeshRenderer's mesh, by renderer slot."""
        self.lending_upwards: set[int] = set()
        """The slots of MeshRenderers used by an ancestor's collider. Moving one changes that collider's triangles."""
        self._triangles: WeakValueDictionary[Parts, Triangles] = WeakValueDictionary()

    def triangles_of(self, colliders: list[Collider3DState]) -> list[Triangles | None]:
        if self._renderers is None:
            self._renderers = self._graph.watch(MeshRenderer)
            self._renderers.changed()
        found: dict[Parts, tuple[Parts, Triangles | None]] = {}
        result, users, versions = [], self._users, dict[str, int]()
        models: dict[object, tuple[Parts, Triangles | None]] = {}
        columns = self._graph.transforms.columns
        for collider in colliders:
            # Fast path: most of a level is one-mesh models, whose instances can be matched without a tree walk.
            if (only := _only_part(collider)) is not None:
                row = row_of(cast(GameObject, only.object))
                key = only.values.get("mesh"), columns.cells.active[row], columns.read_transform(row)
                if only.slot not in users and (model := models.get(key)) is not None:
                    users[only.slot], self._parts[collider.slot] = (collider.slot,), model[0]
                    self.lending_upwards.add(only.slot)
                    result.append(model[1])
                    continue
            lenders = collider.lenders()
            for lender in map(state_of, lenders):
                if collider.slot not in (known := users.get(lender.slot, ())):
                    users[lender.slot] = (*known, collider.slot)
                if lender.object is not collider.object:
                    self.lending_upwards.add(lender.slot)
            parts = self._parts_of(collider, lenders, versions)
            if (known_parts := found.get(parts)) is None:
                known_parts = found[parts] = parts, self._shared(parts)
            if only is not None:
                models[key] = known_parts
            self._parts[collider.slot] = known_parts[0]
            result.append(known_parts[1])
        return result

    def _parts_of(self, collider: Collider3DState, lenders: list[MeshRenderer], versions: dict[str, int]) -> Parts:
        meshes = [(state_of(each).stored("mesh"), self._chain(each.object, collider.object)) for each in lenders]
        parts = []
        for mesh, chain in meshes if lenders else [(collider.stored("mesh"), ())]:
            if mesh and chain is not None:
                if mesh not in versions:
                    versions[mesh] = self._assets.version_of(mesh)
                parts.append((mesh, versions[mesh], chain))
        return tuple(parts)

    def _chain(self, obj: GameObject, top: GameObject | None) -> tuple[Any, ...] | None:
        """The local transforms from `obj` up to `top`, or None if an object on the way is inactive or has a body."""
        columns, chain = self._graph.transforms.columns, []
        while obj is not top and (parent := obj.parent) is not None:
            if not columns.cells.active[row := row_of(obj)] or any(
                isinstance(state_of(each), CarrierState) for each in components_of(obj).values()
            ):
                return None
            chain.append(columns.read_transform(row))
            obj = parent
        return tuple(chain)

    def _shared(self, parts: Parts) -> Triangles | None:
        if (found := self._triangles.get(parts)) is None and (mesh := self._combined(parts)) is not None:
            found = self._triangles[parts] = Triangles(mesh)
        return found

    def _combined(self, parts: Parts) -> Mesh | None:
        primitives = []
        for reference, _, chain in parts:
            try:
                mesh = self._assets.mesh(reference)
            except GreenroomError:
                # `scene.problems` reports the missing or broken mesh.
                continue
            if not chain:
                return mesh
            matrix = glm.dmat4()
            for transform in chain:
                matrix = glm.dmat4(compose(*transform) * matrix)
            axes = np.array(matrix.to_list())[:, :3]
            primitives += [
                Primitive(each.positions @ axes[:3] + axes[3], each.indices, each.mode) for each in mesh.primitives
            ]
        return Mesh(tuple(primitives)) if primitives else None

    @property
    def are_in_use(self) -> bool:
        return self._renderers is not None

    def outdated(self, moved: Iterable[int]) -> Iterator[Collider3D]:
        """The colliders whose triangles have changed. `moved` holds the slots of MeshRenderers that may affect them."""
        if self._renderers is None:
            return
        colliders, versions = self._graph.tables.of(Collider3D).items, dict[str, int]()
        suspects: set[int] = set()
        for slot in {*self._renderers.changed(), *moved}:
            suspects.update(self._users.get(slot, ()))
            if (renderer := self._renderers.table.items[slot]) is None:
                self._users.pop(slot, None)
                self.lending_upwards.discard(slot)
            else:
                suspects.update(state_of(each).slot for each in _colliders_from(renderer.object))
        for slot in sorted(suspects):
            if (collider := colliders[slot]) is not None and state_of(collider).is_from_meshes:
                state = state_of(collider)
                if self._parts.get(slot) != self._parts_of(state, state.lenders(), versions):
                    yield collider


def _only_part(collider: Collider3DState) -> ComponentState[Any] | None:
    """The MeshRenderer that a collider gets all its triangles from, if that is all there is on or below its object."""
    obj = cast(GameObject, collider.object)
    child = first_child(obj)
    if child is None or first_child(child) is not None or next_sibling(child) is not None:
        return None
    components = components_of(child)
    if len(components) != 1 or len(components_of(obj)) != 1 or collider.values.get("mesh"):
        return None
    return state_of(components["MeshRenderer"]) if "MeshRenderer" in components else None


def _colliders_from(obj: GameObject | None) -> Iterator[Collider3D]:
    """The Collider3Ds on an object and its ancestors."""
    while obj is not None:
        if collider := of_family(obj, Collider3D):
            yield collider
        obj = obj.parent
