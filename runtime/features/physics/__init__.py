"""Colliders, collision events, queries and Bodies."""

from greenroom.scene.registry import Registry
from greenroom.simulation.system import Phase


def register(registry: Registry) -> None:
    registry.add_components(
        f"{__name__}.body:Body", f"{__name__}.collider2d:Collider2D", f"{__name__}.collider3d:Collider3D"
    )
    registry.add_public_names(
        f"{__name__}.collider:Collider", f"{__name__}.collider:Hit", f"{__name__}.collider:RayHit"
    )
    registry.add_system(f"{__name__}.bodies:Bodies", Phase.BODIES, serves="Body")
    registry.add_system(f"{__name__}.collisions:Collisions", Phase.COLLISIONS, serves="Collider")
    registry.add_service("queries", f"{__name__}.queries:PhysicsQueries")
