"""Ray casts, shape casts, overlap queries and paths, as Scene offers them."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import TYPE_CHECKING, TypedDict, Unpack

from .core.errors import InvalidValueError
from .scene.objects import GameObject, Numbers
from .scene.registry import registry

if TYPE_CHECKING:
    from pyglm import glm

    from .engine import Engine
    from .features.navigation.nav_mesh import NavMesh
    from .features.physics.collider import RayHit


class Choice(TypedDict, total=False):
    """The keyword arguments with which every query filters colliders."""

    groups: str | Iterable[str] | None
    """Only colliders in these groups."""
    ignore: GameObject | Iterable[GameObject] | None
    """No collider on these objects or below them."""
    solid_only: bool
    """No triggers."""


class Queries:
    """Scene's physics queries. Points of two numbers query 2D colliders, and points of three query 3D ones."""

    _engine: Engine

    def raycast(
        self, origin: Numbers, direction: Numbers, distance: float = inf, **choice: Unpack[Choice]
    ) -> RayHit | None:
        """The first collider that a ray meets within a distance, or None. It passes out of one that it starts in."""
        hits: list[RayHit] = self._engine.queries.cast(origin, direction, distance, choice, first_only=True)
        return hits[0] if hits else None

    def raycast_all(
        self, origin: Numbers, direction: Numbers, distance: float = inf, **choice: Unpack[Choice]
    ) -> list[RayHit]:
        """Where a ray first meets each collider on its way, the nearest first."""
        return list(self._engine.queries.cast(origin, direction, distance, choice, first_only=False))

    def sphere_cast(
        self, origin: Numbers, radius: float, direction: Numbers, distance: float = inf, **choice: Unpack[Choice]
    ) -> RayHit | None:
        """The first collider that a moving sphere or circle meets, or None. `distance` is how far its centre goes."""
        hit: RayHit | None = self._engine.queries.cast_shape(origin, direction, distance, choice, radius=radius)
        return hit

    def box_cast(
        self,
        origin: Numbers,
        size: Numbers,
        direction: Numbers,
        distance: float = inf,
        rotation: Numbers | float | None = None,
        **choice: Unpack[Choice],
    ) -> RayHit | None:
        """Like `sphere_cast`, for a box or a rectangle. `rotation` is Euler angles, or in 2D one angle."""
        cast = self._engine.queries.cast_shape
        hit: RayHit | None = cast(origin, direction, distance, choice, size=size, rotation=rotation)
        return hit

    def capsule_cast(
        self,
        origin: Numbers,
        radius: float,
        height: float,
        direction: Numbers,
        distance: float = inf,
        rotation: Numbers | float | None = None,
        **choice: Unpack[Choice],
    ) -> RayHit | None:
        """Like `sphere_cast`, for a capsule in 3D or 2D. It is `height` from tip to tip, along Y until it is turned."""
        cast = self._engine.queries.cast_shape
        hit: RayHit | None = cast(origin, direction, distance, choice, radius=radius, height=height, rotation=rotation)
        return hit

    def find_path(
        self,
        start: GameObject | Numbers,
        end: GameObject | Numbers,
        *,
        nav_mesh: GameObject | NavMesh | None = None,
        partial: bool = False,
    ) -> list[glm.dvec3] | None:
        """The points of a walk over the ground between two places, or None if there is no way.

        It uses the scene's first NavMesh unless given one. With `partial`, it leads as near to `end` as it can.
        """
        if (paths := registry().service("paths")) is None:
            raise InvalidValueError("find_path needs the navigation feature.")
        found: list[glm.dvec3] | None = self._engine.simulation.helper(paths).find_path(start, end, nav_mesh, partial)
        return found

    def overlap_sphere(self, center: Numbers, radius: float, **choice: Unpack[Choice]) -> list[GameObject]:
        """The objects whose colliders overlap a sphere or a circle. With a radius of 0, that is a point."""
        return list(self._engine.queries.overlap_sphere(center, radius, choice))

    def overlap_box(
        self, center: Numbers, size: Numbers, rotation: Numbers | float | None = None, **choice: Unpack[Choice]
    ) -> list[GameObject]:
        """The objects whose colliders overlap a box or a rectangle. `rotation` is Euler angles, or in 2D one angle."""
        return list(self._engine.queries.overlap_box(center, size, rotation, choice))
