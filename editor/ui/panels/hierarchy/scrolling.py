"""Scrolling by whole rows. ImGui scrolls by float32 pixels, which cannot address a million rows."""

from imgui_bundle import imgui

from greenroom.editor.ui.widgets import em

from .view import View

_ROWS_A_NOTCH = 3


class Scrolling:
    def __init__(self) -> None:
        self._owed = 0.0
        self._grabbed_at = 0.5

    def by(self, view: View, rows: float) -> None:
        """Scroll by some rows. Fractions accumulate, for touchpads."""
        whole, self._owed = int(self._owed + rows), self._owed + rows - int(self._owed + rows)
        view.rows.scroll(whole)

    def follow_mouse(self, view: View, dragging: bool) -> None:
        """Scroll with the wheel, or while a drag is held near the top or bottom edge."""
        if not imgui.is_window_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item):
            return
        io = imgui.get_io()
        if io.mouse_wheel and imgui.internal.test_key_owner(imgui.Key.mouse_wheel_y, imgui.get_id("Wheel")):
            self.by(view, -io.mouse_wheel * _ROWS_A_NOTCH)
        if dragging:
            y, zone = io.mouse_pos.y - imgui.get_window_pos().y, em(1.2)
            push = min(y - zone, 0) + max(y - imgui.get_window_height() + zone, 0)
            self.by(view, push / zone * min(io.delta_time, 0.1) * 40)

    def draw_bar(self, view: View, rows_shown: int) -> None:
        corner, size, width = imgui.get_window_pos(), imgui.get_window_size(), imgui.get_style().scrollbar_size
        hidden = max(len(view.rows) + 1 - rows_shown, view.rows.first, 1)
        length = min(max(size.y * rows_shown / (hidden + rows_shown), em(1.6)), size.y - 1)
        top = corner.y + (size.y - length) * view.rows.first / hidden
        left, mouse = corner.x + size.x - width, imgui.get_mouse_pos().y
        imgui.set_cursor_screen_pos((left, corner.y))
        imgui.invisible_button("##Scroll bar", (width, max(size.y, 1)))
        if imgui.is_item_activated():
            self._grabbed_at = (mouse - top) / length if top <= mouse <= top + length else 0.5
        color = imgui.Col_.scrollbar_grab_hovered if imgui.is_item_hovered() else imgui.Col_.scrollbar_grab
        if imgui.is_item_active() and imgui.is_mouse_pos_valid():
            share = (mouse - self._grabbed_at * length - corner.y) / max(size.y - length, 1)
            view.rows.jump(round(min(max(share, 0), 1) * hidden))
        inset = width / 5
        imgui.get_window_draw_list().add_rect_filled(
            (left + inset, top + inset), (left + width - inset, top + length - inset), imgui.get_color_u32(color), width
        )
