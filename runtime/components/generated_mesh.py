"""The base of components that generate their mesh. It is drawn, picked, bounded and exported like a MeshRenderer's."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from greenroom.assets.cache import Assets
from greenroom.assets.material import MISSING, Material
from greenroom.assets.mesh import Mesh
from greenroom.core.errors import GreenroomError
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import C, ComponentState, class_info
from greenroom.scene.fields import field
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of, graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.tables import Watcher
from greenroom.scene.tree import subtree
from greenroom.spatial.rays import Ray
from greenroom.spatial.triangles import triangles_of

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation


class GeneratedMeshState(ComponentState[C]):
    def generate(self, assets: Assets) -> Mesh | None:
        """The mesh in local space, with a material on each primitive. Components that return one Mesh are instanced.

        It is asked for again after an edit, and after a change to a file that a field names. It must not raise.
        """
        raise NotImplementedError

    @classmethod
    def outdated(cls, graph: Graph) -> Iterable[int]:
        """The slots whose meshes have changed for any other reason since the last call. They then count as edited."""
        return ()

    def tint(self) -> tuple[float, ...]:
        """An sRGB colour with alpha, which multiplies the materials'."""
        return 1.0, 1.0, 1.0, 1.0

    @property
    def mesh(self) -> Mesh | None:
        """The current mesh, or None if there is nothing to draw."""
        return _cache(graph_of(self.component.object)).mesh_of(self)

    @classmethod
    def reshaped(cls, graph: Graph) -> Iterable[int]:
        return [slot for family, slot in update_generated(graph) if class_info(family).state_type is cls]

    def bounds(self, assets: Assets) -> Floats | None:
        return None if (mesh := self.mesh) is None else mesh.bounds

    def materials(self, assets: Assets) -> list[Material]:
        return [] if (mesh := self.mesh) is None else [each.material for each in mesh.primitives]

    def vertices(self, assets: Assets) -> Floats:
        return np.zeros((0, 3)) if (mesh := self.mesh) is None else mesh.points

    def raycast(self, assets: Assets, ray: Ray) -> tuple[float, Floats] | None:
        return None if (mesh := self.mesh) is None else triangles_of(mesh).raycast(ray.origin, ray.direction)

    def measure(self, assets: Assets) -> tuple[int, Floats, bool]:
        return (
            (0, np.zeros((0, 3)), False) if (mesh := self.mesh) is None else (mesh.triangle_count, mesh.points, False)
        )


class GeneratedMesh(Component, abstract=True):
    """Declare one as `class Road(GeneratedMesh, Component)`, with a subclass of GeneratedMeshState."""

    __slots__ = ()
    __greenroom__: ClassVar[GeneratedMeshState[Any]]

    cast_shadows: bool = field(True, help="Whether it blocks light.")


class _Cache:
    """A scene's generated meshes. Each is made when it is first asked for."""

    def __init__(self, simulation: Simulation) -> None:
        self._graph, self._assets = simulation.graph, simulation.assets
        self._families: dict[type[Component], tuple[Watcher[Any], dict[int, Mesh | None]]] = {}
        self._stamp: object = None
        self._is_updating = False

    def update(self) -> list[tuple[type[Component], int]]:
        graph, outdated = self._graph, list[tuple[type[Component], int]]()
        graph.transforms.propagate()
        # An `outdated` may read another component's mesh.
        if self._is_updating or self._stamp == (graph.tables.version, graph.structure_version, self._assets.version):
            return outdated
        self._is_updating = True
        try:
            for family in graph.tables.families():
                if issubclass(family, GeneratedMesh) and family is not GeneratedMesh:
                    outdated += [(family, slot) for slot in self._update(family)]
        finally:
            self._is_updating = False
        self._stamp = graph.tables.version, graph.structure_version, self._assets.version
        return outdated

    def _update(self, family: type[Component]) -> list[int]:
        watcher, meshes = self._of(family)
        state_type: Any = class_info(family).state_type
        for slot in (slots := list(state_type.outdated(self._graph))):
            watcher.table.note_changed(slot)
        for slot in watcher.changed():
            meshes.pop(slot, None)
        return slots

    def _of(self, family: type[Component]) -> tuple[Watcher[Any], dict[int, Mesh | None]]:
        return self._families.get(family) or self._families.setdefault(family, (self._graph.watch(family), {}))

    def mesh_of(self, state: GeneratedMeshState[Any]) -> Mesh | None:
        self.update()
        meshes = self._of(state.info.family)[1]
        if state.slot not in meshes:
            mesh = state.generate(self._assets) if state.slot >= 0 and state.stored("enabled") else None
            meshes[state.slot] = mesh if mesh is not None and mesh.primitives else None
        return meshes[state.slot]


def _cache(graph: Graph) -> _Cache:
    return graph.host.simulation.helper(_Cache)


def update_generated(graph: Graph) -> list[tuple[type[Component], int]]:
    """Mark the components with outdated meshes as changed, and list them. Call this before asking a Watcher."""
    return _cache(graph).update()


def generated_below(top: GameObject) -> list[GeneratedMesh]:
    """The components that generate a mesh, on an object and its descendants."""
    return [each for obj in subtree(top) for each in components_of(obj).values() if isinstance(each, GeneratedMesh)]


def material_or(assets: Assets, reference: str, otherwise: Material) -> Material:
    """The material that a field names. One that cannot be read shows as it does on a MeshRenderer."""
    try:
        return assets.material(reference) if reference else otherwise
    except GreenroomError:
        return MISSING
