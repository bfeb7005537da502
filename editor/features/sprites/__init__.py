"""The editor's side of the sprites feature."""

from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.features.animation import clips
from greenroom.editor.ui.registry import EditorRegistry
from greenroom.features.sprites.light2d import Light2D
from greenroom.features.sprites.sprite import RegionType

from . import inspector, thumbnails
from .dropping import is_backdrop, make_sprites
from .lights import Lights2D
from .overlay import Sprites
from .regions import draw_region


def register(registry: EditorRegistry) -> None:
    registry.add_services(inspector.SheetTexture, thumbnails.Thumbnails, Lights2D, Sprites)
    registry.describe("Light2D", fa.ICON_FA_LIGHTBULB, rank=10, in_create_menu=False, is_light=True)
    registry.describe("Sprite", fa.ICON_FA_IMAGE, rank=45, dimensions=2, is_backdrop=is_backdrop)
    registry.describe("AnimatedTile", fa.ICON_FA_FILM, rank=60, in_create_menu=False)
    registry.describe("Animator2D", fa.ICON_FA_FILM, rank=60, in_create_menu=False)
    registry.add_preset("Light", "Global light 2D", fa.ICON_FA_SUN, partial(Light2D, kind="global"))
    registry.add_preset("Light", "Point light 2D", fa.ICON_FA_LIGHTBULB, Light2D)
    registry.add_preset("Light", "Cone light 2D", fa.ICON_FA_LIGHTBULB, partial(Light2D, kind="cone", range=8))
    registry.add_widget(RegionType, draw_region)
    registry.add_widget("Sprite.frame", thumbnails.draw_frame_name)
    registry.add_widget("Animator2D.autoplay", thumbnails.draw_autoplay)
    registry.add_section("Sprite", inspector.draw_still)
    registry.add_section("Animator2D", partial(clips.draw_controls, chooser=thumbnails.choose_clip))
    registry.add_section("Animator2D", inspector.draw_animated)
    registry.place_images = make_sprites
