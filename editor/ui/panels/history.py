"""The History panel: the list of undo steps. Clicking one undoes or redoes up to it."""

from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.document import Document

from .. import theme
from ..service import Panel
from ..widgets import colored, literal, visible_rows


class HistoryList(Panel):
    title = "History"
    icon = fa.ICON_FA_CLOCK_ROTATE_LEFT
    order = 50
    _followed: object = None

    def draw(self) -> None:
        document = self.editor.shown
        history, now = document.history, len(document.history.done)
        for index in visible_rows(now + len(history.undone) + 1):
            step = None if not index else history.done[index - 1] if index <= now else history.undone[now - index]
            label = literal(step.label[:200]) if step else "Start of play" if self.editor.playing else "As opened"
            icon = fa.ICON_FA_CARET_RIGHT if index == now else ""
            with colored(text=theme.TEXT if index <= now else theme.DIM):
                if imgui.selectable(f"{' ' * 5}{label}###{index}", index == now)[0]:
                    self.editor.later(partial(_travel, document, index), "Travelling in the history")
            imgui.get_window_draw_list().add_text(
                (
                    imgui.get_cursor_screen_pos().x + 2,
                    imgui.get_item_rect_min().y + imgui.get_style().item_spacing.y / 2,
                ),
                imgui.get_color_u32(theme.ACCENT),
                icon,
            )
            if step is history.saved_step and document.path and not self.editor.playing:
                imgui.same_line()
                imgui.text_disabled(f"  {fa.ICON_FA_FLOPPY_DISK} saved")
        if self._followed != (place := (id(history), now, imgui.get_scroll_max_y())):
            self._followed, line = place, imgui.get_text_line_height_with_spacing()
            lowest = (now + 4) * line - imgui.get_window_height()
            imgui.set_scroll_y(min(max(imgui.get_scroll_y(), lowest), now * line))


def _travel(document: Document, steps_done: int) -> None:
    for _ in range(len(document.history.done) - steps_done):
        document.undo()
    for _ in range(steps_done - len(document.history.done)):
        document.redo()
