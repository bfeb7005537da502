"""Which mesh each mesh collider has, and when that changes though the collider did not."""

from collections.abc import Iterator

from ...assets.cache import Assets
from ...assets.mesh import Mesh
from ...components.collider import Collider
from ...components.collider3d import Collider3D
from ...components.mesh_renderer import MeshRenderer
from ...errors import GreenroomError
from ...scene.graph import Graph
from ...scene.tables import Watcher
from .surfaces import Triangles


class Meshes:
    def __init__(self, graph: Graph, assets: Assets) -> None:
        self._graph, self._assets, self._assets_version = graph, assets, assets.version
        self._renderers: Watcher[MeshRenderer] | None = None
        self._lent: dict[int, tuple[Collider, str]] = {}
        """By the slot of a MeshRenderer, the mesh collider beside it and the mesh that it had then."""
        self._triangles: dict[Mesh, Triangles] = {}

    def mesh_of(self, collider: Collider) -> Mesh | None:
        """One that cannot be read is in `scene.problems`."""
        renderer = collider.object._components.get("MeshRenderer")
        reference = collider._stored("mesh") or (renderer and renderer._stored("mesh"))
        try:
            return self._assets.mesh(reference) if reference else None
        except GreenroomError:
            return None

    def triangles_of(self, collider: Collider) -> Triangles | None:
        if self._renderers is None:
            self._renderers = self._graph.watch(MeshRenderer)
            self._renderers.changed()
        if renderer := collider.object._components.get("MeshRenderer"):
            self._lent[renderer._slot] = collider, renderer._stored("mesh")
        mesh = self.mesh_of(collider)
        return None if mesh is None else self._triangles.setdefault(mesh, Triangles(mesh))

    def outdated(self) -> Iterator[Collider]:
        """The colliders whose mesh may be another since the last call."""
        if self._renderers is None:
            return
        if self._assets_version != self._assets.version:
            self._assets_version = self._assets.version
            colliders = [each for each in self._graph.tables.of(Collider3D) if each.shape == "mesh"]
            used = {self.mesh_of(each) for each in colliders}
            self._triangles = {mesh: each for mesh, each in self._triangles.items() if mesh in used}
            yield from colliders
        for slot in self._renderers.changed():
            renderer, lent = self._renderers.table.items[slot], self._lent.get(slot)
            beside = renderer.object._components.get("Collider3D") if renderer else None
            if renderer is not None and lent == (beside, renderer._stored("mesh")):
                continue
            if lent is not None:
                yield self._lent.pop(slot)[0]
            if isinstance(beside, Collider3D) and beside.shape == "mesh":
                yield beside
