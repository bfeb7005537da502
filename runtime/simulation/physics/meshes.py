"""Which triangles each mesh collider has, and when that changes though the collider did not."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from ...assets.cache import Assets
from ...assets.mesh import Mesh, Primitive
from ...components.collider import Collider
from ...components.collider3d import Collider3D, MeshParts
from ...components.mesh_renderer import MeshRenderer
from ...errors import GreenroomError
from ...scene.graph import Graph
from ...scene.objects import GameObject
from ...scene.tables import Watcher
from .surfaces import Triangles


class Meshes:
    def __init__(self, graph: Graph, assets: Assets) -> None:
        self._graph, self._assets, self._assets_version = graph, assets, assets.version
        self._parents_version = graph.parents_version
        self._renderers: Watcher[MeshRenderer] | None = None
        self._parts: WeakKeyDictionary[Collider, MeshParts] = WeakKeyDictionary()
        """What each collider was last made of."""
        self._users: dict[int, set[Collider]] = {}
        """By the slot of a MeshRenderer, the colliders that it may lend its mesh to."""
        self._below: set[int] = set()
        """The slots of those that lend it to an object above them, and so matter by where they are."""
        self._triangles: WeakValueDictionary[MeshParts, Triangles] = WeakValueDictionary()
        """Instances of one model share their tree."""

    def triangles_of(self, collider: Collider3D) -> Triangles | None:
        if self._renderers is None:
            self._renderers = self._graph.watch(MeshRenderer)
            self._renderers.changed()
        parts = self._parts[collider] = collider._mesh_parts()
        for renderer in collider._lenders():
            self._users.setdefault(renderer._slot, set()).add(collider)
            if renderer._object is not collider._object:
                self._below.add(renderer._slot)
        if (found := self._triangles.get(parts)) is None and (mesh := self._combined(parts)) is not None:
            found = self._triangles[parts] = Triangles(mesh)
        return found

    def _combined(self, parts: MeshParts) -> Mesh | None:
        primitives = []
        for reference, matrix in parts:
            try:
                mesh = self._assets.mesh(reference)
            except GreenroomError:
                # It is in `scene.problems`.
                continue
            if matrix is None:
                return mesh
            axes = np.reshape(matrix, (4, 4))[:, :3]
            primitives += [
                Primitive(each.positions @ axes[:3] + axes[3], each.indices, each.mode) for each in mesh.primitives
            ]
        return Mesh(tuple(primitives)) if primitives else None

    def outdated(self) -> Iterator[Collider]:
        """The colliders whose triangles may be others since the last call."""
        if self._renderers is None:
            return
        if self._assets_version != self._assets.version:
            self._assets_version = self._assets.version
            self._forget_changed_meshes()
            yield from (each for each in self._graph.tables.of(Collider3D) if each.shape == "mesh")
        suspects: dict[Collider, None] = {}
        for slot in self._touched_slots(self._renderers):
            suspects |= dict.fromkeys(self._users.get(slot, ()))
            if (renderer := self._renderers.table.items[slot]) is None:
                self._users.pop(slot, None)
                self._below.discard(slot)
            else:
                suspects |= dict.fromkeys(_mesh_colliders_from(renderer.object))
        for each in suspects:
            if isinstance(each, Collider3D) and each._slot >= 0 and self._parts.get(each) != each._mesh_parts():
                yield each

    def _forget_changed_meshes(self) -> None:
        for parts, triangles in list(self._triangles.items()):
            if parts[0][1] is not None or self._combined(parts) is not triangles.mesh:
                del self._triangles[parts]

    def _touched_slots(self, renderers: Watcher[MeshRenderer]) -> list[int]:
        reparented, self._parents_version = (
            self._parents_version != self._graph.parents_version,
            self._graph.parents_version,
        )
        if not (self._below or reparented):
            return renderers.changed()
        moved = renderers.moved().tolist()
        return sorted({*renderers.changed(), *(moved if reparented else self._below.intersection(moved))})


def _mesh_colliders_from(obj: GameObject | None) -> Iterator[Collider3D]:
    """On an object and above it."""
    while obj is not None:
        if isinstance(collider := obj._components.get("Collider3D"), Collider3D) and collider.shape == "mesh":
            yield collider
        obj = obj._parent
