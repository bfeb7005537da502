"""Editor support for decals."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry

from .inspector import draw_only_on
from .overlay import Decals


def register(registry: EditorRegistry) -> None:
    registry.add_services(Decals)
    registry.describe("Decal", fa.ICON_FA_STAMP, rank=30, faces_surfaces=True)
    registry.add_widget("Decal.only_on", draw_only_on)
