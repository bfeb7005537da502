"""The editor's side of the rigid feature."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry


def register(registry: EditorRegistry) -> None:
    registry.describe("RigidBody", fa.ICON_FA_WEIGHT_HANGING, rank=40, in_create_menu=False)
    registry.describe("Joint", fa.ICON_FA_LINK, rank=45, in_create_menu=False)
