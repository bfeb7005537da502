"""Sprites, their clips, and 2D lights."""

from greenroom.assets.file_kinds import IMAGE_SUFFIXES
from greenroom.scene.registry import Registry
from greenroom.simulation.system import Phase


def register(registry: Registry) -> None:
    registry.add_components(
        f"{__name__}.animator2d:Animator2D", f"{__name__}.light2d:Light2D", f"{__name__}.sprite:Sprite"
    )
    registry.add_components(f"{__name__}.animated_tile:AnimatedTile")
    registry.add_system(f"{__name__}.animators2d:Animators2D", Phase.ANIMATORS, serves="Animator2D")
    registry.add_pass(f"{__name__}.render.light_pass:Lights2DPass", serves="Light2D")
    registry.add_pass(f"{__name__}.render.sprite_pass:SpritesPass", serves="Sprite")
    registry.add_asset_kind("sprite", (*IMAGE_SUFFIXES, ".json", ".xml"))
    registry.add_dependency_reader(f"{__name__}.atlas:note_dependencies")
    registry.add_service("silhouette", f"{__name__}.silhouette:silhouette_of")
