"""The base of components that generate a mesh and collide as its triangles."""

from typing import Any, ClassVar

import numpy as np

from greenroom.assets.mesh import Mesh
from greenroom.components.generated_mesh import GeneratedMesh, GeneratedMeshState
from greenroom.scene.component_state import C
from greenroom.scene.fields import field
from greenroom.spatial.triangles import triangles_of

from .collider import Collider, ColliderState


class GeneratedColliderState(GeneratedMeshState[C], ColliderState[C]):
    def collision_mesh(self) -> Mesh | None:
        """The triangles to collide with, which need not be those that are drawn."""
        return self.mesh if self.stored("collide") else None


class GeneratedCollider(GeneratedMesh, Collider, abstract=True):
    """Declare one as `class Road(GeneratedCollider, Component)`, with a subclass of GeneratedColliderState."""

    __slots__ = ()
    __greenroom__: ClassVar[GeneratedColliderState[Any]]

    collide: bool = field(True, help="Whether Bodies, rays and other colliders meet it.")


def are_same_triangles(one: Mesh | None, other: Mesh | None) -> bool:
    if one is None or other is None or one is other:
        return one is other
    return np.array_equal(triangles_of(one).corners, triangles_of(other).corners)
