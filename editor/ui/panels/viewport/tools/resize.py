from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from ..extending import Tool


class Resize(Tool):
    """Shows the size handles of colliders, decals and emitters, with no gizmo in the way."""

    name, icon, keys, order = "Resize", fa.ICON_FA_VECTOR_SQUARE, ("Shift+R",), 5
    selects = resizes = True

    def draw_bar(self) -> None:
        if not self.handles.places:
            imgui.align_text_to_frame_padding()
            imgui.text_disabled("Select a collider, a decal or an emitter")
            imgui.same_line()
