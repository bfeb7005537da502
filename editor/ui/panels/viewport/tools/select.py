from imgui_bundle import icons_fontawesome_6 as fa

from ..extending import Tool


class Select(Tool):
    """Selects only: there is no gizmo in the way of a click or a box."""

    name, icon, keys, order, selects = "Select", fa.ICON_FA_ARROW_POINTER, ("Q",), 0, True
