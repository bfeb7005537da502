"""Clip playback, 3D animators, and character state machines."""

from greenroom.scene.registry import Registry
from greenroom.simulation.system import Phase


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.actions:Actions", f"{__name__}.animator3d:Animator3D")
    registry.add_public_names(f"{__name__}.actions:Action")
    registry.add_system(f"{__name__}.machines:Machines", Phase.ACTIONS, serves="Actions")
    registry.add_system(f"{__name__}.animators3d:Animators3D", Phase.ANIMATORS, serves="Animator3D")
    registry.add_exporter("Animator3D", f"{__name__}.export:AnimatorExporter")
    registry.add_service("start clips", f"{__name__}.starting:start_clips")
