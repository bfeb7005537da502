"""Editor support for decals."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry

from .overlay import Decals


def register(registry: EditorRegistry) -> None:
    registry.add_services(Decals)
    registry.describe("Decal", fa.ICON_FA_STAMP, rank=30, faces_surfaces=True)
