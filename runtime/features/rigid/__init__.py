"""Rigid bodies and joints, solved by Rapier."""

from greenroom.scene.registry import Registry
from greenroom.simulation.system import Phase


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.rigid_body:RigidBody", f"{__name__}.joint:Joint")
    registry.add_system(f"{__name__}.system:RigidBodies", Phase.RIGID_BODIES, serves="RigidBody")
