"""The editor's side of the timeline feature."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry


def register(registry: EditorRegistry) -> None:
    registry.describe("Timeline", fa.ICON_FA_TIMELINE, rank=45, in_create_menu=False)
