"""Painted copies of models and prefabs: woods, rocks and grass."""

from greenroom.scene.registry import Registry


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.scatter:Scatter")
    registry.add_public_names(f"{__name__}.copies:Copies")
    registry.add_exporter("Scatter", f"{__name__}.export:ScatterExporter")
    registry.add_pass(f"{__name__}.render:ScatterPass", serves="Scatter")
