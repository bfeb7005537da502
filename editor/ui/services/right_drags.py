"""Keeps the end of a right drag from being taken for a right click."""

from imgui_bundle import imgui

from ..service import Service
from ..widgets import em


class RightDrags(Service):
    """Context menus open on release, and a drag that looks around a view often ends over another panel."""

    def update(self) -> None:
        if imgui.is_mouse_released(1) and imgui.get_io().mouse_drag_max_distance_sqr[1] > em(1) ** 2:
            lock = imgui.internal.InputFlagsPrivate_.lock_this_frame
            imgui.internal.set_key_owner(imgui.Key.mouse_right, imgui.get_id("Right drag"), lock)
