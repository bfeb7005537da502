"""The editor's side of the text feature."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry

from .inspector import draw_text_values


def register(registry: EditorRegistry) -> None:
    registry.describe("Text", fa.ICON_FA_FONT, rank=35)
    registry.add_widget("Text.text", draw_text_values)
