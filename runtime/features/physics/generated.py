"""The base of components that generate a mesh and collide as its triangles."""

from collections.abc import Iterator
from math import inf
from typing import Any, ClassVar

import numpy as np

from greenroom.assets.mesh import Mesh
from greenroom.components.generated_mesh import GeneratedMesh, GeneratedMeshState
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import C
from greenroom.scene.fields import field
from greenroom.spatial.triangles import triangles_of

from .collider import Collider
from .surface import SurfaceState
from .surfaces import Triangles


class GeneratedColliderState(GeneratedMeshState[C], SurfaceState[C]):
    def collision_mesh(self) -> Mesh | None:
        """The triangles to collide with, which need not be those that are drawn."""
        return self.mesh if self.stored("collide") else None

    def collision_bounds(self) -> Floats | None:
        return None if (mesh := self.collision_mesh()) is None else Triangles(mesh).collision_bounds()

    def span(self) -> float:
        return inf

    def pieces(self, low: Floats, high: Floats) -> Floats:
        return Triangles(self.collision_mesh() or Mesh(())).pieces(low, high)

    def pieces_along(self, start: Floats, end: Floats) -> Iterator[tuple[float, Floats]]:
        return Triangles(self.collision_mesh() or Mesh(())).pieces_along(start, end)


class GeneratedCollider(GeneratedMesh, Collider, abstract=True):
    """Declare one as `class Road(GeneratedCollider, Component)`, with a subclass of GeneratedColliderState."""

    __slots__ = ()
    __greenroom__: ClassVar[GeneratedColliderState[Any]]

    collide: bool = field(True, help="Whether Bodies, rays and other colliders meet it.")


def are_same_triangles(one: Mesh | None, other: Mesh | None) -> bool:
    if one is None or other is None or one is other:
        return one is other
    return np.array_equal(triangles_of(one).corners, triangles_of(other).corners)
