"""Draws the meshes that components generate, with the mesh pass."""

from collections.abc import Hashable
from typing import Any

from greenroom.components.generated_mesh import update_generated
from greenroom.scene.component_state import state_of

from .instances import NO_STYLE, Instances
from .mesh_pass import MeshPass


class GeneratedInstances(Instances):
    def _style_key(self, renderer: Any) -> Hashable:
        return (state := state_of(renderer)).mesh, state.tint(), renderer.cast_shadows

    def _style(self, renderer: Any) -> tuple[float, ...]:
        if (mesh := (state := state_of(renderer)).mesh) is None:
            return NO_STYLE
        index = self._groups.index_of(mesh, (color := state.tint())[3] < 1)
        return index, renderer.cast_shadows, *self._groups.all[index].box, *color, 0, 0, 0, 1, -1, -1, 0, 0


class GeneratedMeshPass(MeshPass):
    """Subclass this, and set `family` to a class of GeneratedMesh."""

    instances_type = GeneratedInstances

    def sync(self) -> None:
        update_generated(self.graph)
        super().sync()
