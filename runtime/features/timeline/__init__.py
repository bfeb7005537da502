"""Keyframe animation of any field, and tweens."""

from greenroom.scene.registry import Registry
from greenroom.simulation.system import Phase


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.timeline:Timeline")
    registry.add_public_names(f"{__name__}.tracks:Key", f"{__name__}.tracks:Track", f"{__name__}.tweens:Tween")
    registry.add_system(f"{__name__}.system:Timelines", Phase.ANIMATORS, serves="Timeline")
    registry.add_system(f"{__name__}.tweens:Tweens", Phase.ANIMATORS, serves="")
    registry.add_exporter("Timeline", f"{__name__}.export:TimelineExporter")
    registry.add_service("tween", f"{__name__}.tweens:start_tween")
    registry.add_service("objects under way", f"{__name__}.under_way:ids_under_way")
