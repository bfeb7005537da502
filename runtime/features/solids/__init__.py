"""Solids: simple shapes that add to and cut one another, for building levels."""

from greenroom.scene.registry import Registry


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.solid:Solid")
    registry.add_exporter("Solid", f"{__name__}.export:SolidExporter")
    registry.add_pass(f"{__name__}.render:SolidPass", serves="Solid")
