"""Heightfield terrain that can be sculpted and painted."""

from greenroom.scene.registry import Registry


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.landscape:Landscape")
    registry.add_exporter("Landscape", f"{__name__}.export:LandscapeExporter")
    # After meshes, which usually occlude more of the terrain than it does of them.
    registry.add_pass(f"{__name__}.render.landscape_pass:LandscapePass", serves="Landscape", order=1)
