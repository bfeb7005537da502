"""Editor support for Solids."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry


def register(registry: EditorRegistry) -> None:
    registry.describe("Solid", fa.ICON_FA_CUBES, rank=45, dimensions=3)
