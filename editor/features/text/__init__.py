"""The editor's side of the text feature."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry


def register(registry: EditorRegistry) -> None:
    registry.describe("Text", fa.ICON_FA_FONT, rank=35)
