"""Decals: images projected onto surfaces."""

from greenroom.scene.registry import Registry


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.decal:Decal")
    registry.add_pass(f"{__name__}.render:DecalPass", serves="Decal")
