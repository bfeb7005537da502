"""Breadcrumb buttons for a folder's path. Clicking beside them switches to a text field."""

import os
from collections.abc import Callable

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.paths import resolved_path
from greenroom.editor.ui import theme
from greenroom.editor.ui.messages import Messages
from greenroom.editor.ui.widgets import begin_typing, colored, em, literal, tooltip


class Crumbs:
    def __init__(self, messages: Messages, go_to: Callable[[str], object]) -> None:
        self._messages, self._go_to = messages, go_to
        self._typed: str | None = None
        self._starts_typing = False

    def draw(self, folder: str, home: str, width: float) -> None:
        if self._typed is not None:
            self._draw_field(self._typed, folder, width)
            return
        end, steps = imgui.get_cursor_pos_x() + width, _steps(folder, home)
        while len(steps) > 1 and sum(imgui.calc_text_size(name).x + em(2) for name, _ in steps) > width - em(2):
            del steps[0]
        for name, path in steps:
            with colored(button=theme.CLEAR, text=theme.TEXT if path == folder else theme.DIM):
                if imgui.button(f"{literal(name)}###{len(path)}"):
                    self._go_to(path)
            imgui.same_line(0, 0)
            if path != folder:
                imgui.text_disabled(fa.ICON_FA_ANGLE_RIGHT)
                imgui.same_line(0, 0)
        if imgui.invisible_button("Type a path", (max(end - imgui.get_cursor_pos_x(), 1), imgui.get_frame_height())):
            self._typed, self._starts_typing = folder, True
        tooltip(f"{folder}\nClick to type a path.")

    def _draw_field(self, typed: str, folder: str, width: float) -> None:
        if starts := self._starts_typing:
            self._starts_typing = False
            begin_typing("##Assets folder")
        imgui.set_next_item_width(width)
        flags = imgui.InputTextFlags_.elide_left | imgui.InputTextFlags_.auto_select_all
        self._typed = typed = imgui.input_text("##Assets folder", typed, flags)[1]
        if starts or imgui.is_item_active():
            return
        self._typed = None
        if os.path.isdir(wanted := resolved_path(folder, typed.strip().strip('"'))):
            self._go_to(str(wanted))
        else:
            self._messages.add("warning", f"{wanted} is not a folder.")


def _steps(folder: str, home: str) -> list[tuple[str, str]]:
    """The name and path of each crumb, starting at `home` if the folder is inside it, else at the root."""
    steps = [(os.path.basename(folder) or folder, folder)]
    while folder not in (home, above := os.path.dirname(folder)):
        folder = above
        steps.insert(0, (os.path.basename(folder) or folder, folder))
    return steps
