"""The Python prompt."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import ImVec4, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.model.prompt import Interpreter, is_unfinished

from .. import theme
from ..dialogs import enter_pressed
from ..messages import encodable
from ..service import Command, Panel
from ..services.play import Play
from ..widgets import colored, em, end_popup, note, visible_rows

if TYPE_CHECKING:
    from ..editor import Editor

_KEPT_LINES, _KEPT_ENTRIES, _LINE_LENGTH = 5000, 100, 500
_INDENT = "    "
_WELCOME = (
    "scene is the open scene, and selection the list of selected objects; gr, glm and np are imported. "
    "Each entry is one undo step."
)


class Prompt(Panel):
    title = "Python"
    icon = fa.ICON_FA_CODE
    order = 60

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._interpreter = Interpreter()
        self._lines: deque[tuple[ImVec4, str]] = deque(maxlen=_KEPT_LINES)
        self._text = self._draft = ""
        self._entries = [each for each in editor.settings.get("prompt", []) if isinstance(each, str)]
        self._recalled = 0
        """How far back in the entry history the text comes from."""
        self._cursor = 0
        self._focus_in = self._scroll_frames = 0

    def commands(self) -> Iterator[Command]:
        yield Command("Window", "Type Python", self._focus, ("Ctrl+J",), fa.ICON_FA_CODE, group=20)

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Enter, Shift+Enter", "Run the entry; start another line"
        yield "Up, Down", "Earlier entries"
        yield "Tab", "Complete a name"

    def opened(self) -> None:
        """Reset the namespace, whose variables would keep the previous scene alive and let entries edit it unseen."""
        self._interpreter = Interpreter()

    def _focus(self) -> None:
        self.editor.layout.show(self)
        self._focus_in = 2

    def draw(self) -> None:
        imgui.push_font(self.editor.fonts.mono, 0)
        height = imgui.get_frame_height() + imgui.get_text_line_height() * min(self._text.count("\n"), 6)
        self._draw_output(height + imgui.get_style().item_spacing.y)
        imgui.align_text_to_frame_padding()
        imgui.text_colored(theme.ACCENT, ">>>")
        imgui.same_line()
        self._focus_in -= 1
        if self._focus_in == 0:
            imgui.set_keyboard_focus_here()
        flags = imgui.InputTextFlags_.callback_always | imgui.InputTextFlags_.callback_completion
        self._text = imgui.input_text_multiline("##Entry", self._text, (-1, height), flags, self._take_keys)[1]
        imgui.pop_font()

    def _draw_output(self, room_below: float) -> None:
        imgui.begin_child("Output", (0, -room_below), 0, imgui.WindowFlags_.horizontal_scrollbar)
        if not self._lines:
            note(_WELCOME)
        imgui.push_style_var_y(imgui.StyleVar_.item_spacing, round(em(0.1)))
        for index in visible_rows(len(self._lines)):
            color, line = self._lines[index]
            with colored(text=color):
                imgui.text_unformatted(line)
        imgui.pop_style_var()
        if self._scroll_frames:
            self._scroll_frames -= 1
            imgui.set_scroll_here_y(1.0)
        if imgui.begin_popup_context_window():
            if imgui.menu_item_simple("Copy all"):
                imgui.set_clipboard_text("\n".join(line for _, line in self._lines))
            if imgui.menu_item_simple("Clear"):
                self._lines.clear()
            end_popup()
        imgui.end_child()

    def _take_keys(self, data: imgui.InputTextCallbackData) -> int:
        """The text field's callback. ImGui has already applied the key, and its cursor position is in bytes."""
        whole = str(data.buf).encode()
        before, after = whole[: data.cursor_pos].decode(), whole[data.cursor_pos :].decode()
        if data.event_flag == imgui.InputTextFlags_.callback_completion:
            data.insert_chars(data.cursor_pos, self._completed(before))
        elif enter_pressed() and before.endswith("\n"):
            source = before[:-1] + after
            if imgui.get_io().key_shift or is_unfinished(source):
                line = before[:-1].rpartition("\n")[2]
                data.insert_chars(
                    data.cursor_pos, line[: len(line) - len(line.lstrip())] + _INDENT * line.endswith(":")
                )
            else:
                _replace(data, "")
                self.editor.later(partial(self._run, source.rstrip()), "Python")
        elif imgui.is_key_pressed(imgui.Key.up_arrow) and b"\n" not in whole[: self._cursor]:
            self._recall(data, 1)
        elif imgui.is_key_pressed(imgui.Key.down_arrow) and b"\n" not in whole[self._cursor :]:
            self._recall(data, -1)
        self._cursor = data.cursor_pos
        return 0

    def _completed(self, before: str) -> str:
        if not before.rpartition("\n")[2].strip():
            return _INDENT
        addition, ways = self._interpreter.complete(self.editor.shown, before)
        if ways[1:] and not addition:
            names = [way.rpartition(".")[2] for way in ways]
            self._show(theme.DIM, "\n".join("  ".join(names[at : at + 8]) for at in range(0, len(names), 8)))
        return addition

    def _recall(self, data: imgui.InputTextCallbackData, steps: int) -> None:
        if 0 <= self._recalled + steps <= len(self._entries):
            self._draft = self._draft if self._recalled else str(data.buf)
            self._recalled += steps
            _replace(data, self._entries[-self._recalled] if self._recalled else self._draft)

    def _run(self, source: str) -> None:
        self._recalled = 0
        if not source:
            return
        self._entries = [*(each for each in self._entries if each != source), source][-_KEPT_ENTRIES:]
        self.editor.settings.set("prompt", self._entries)
        self._show(theme.DIM, ">>> " + source.replace("\n", "\n... "))
        if tape := self.editor.service(Play).tape:
            tape.touch()
        printed, error = self._interpreter.run(self.editor.shown, source.strip())
        self._show(theme.TEXT, printed)
        self._show(theme.ERROR, error)

    def _show(self, color: ImVec4, text: str) -> None:
        for line in encodable(text).splitlines()[-_KEPT_LINES:]:
            self._lines.append((color, line[:_LINE_LENGTH] + "…" * (len(line) > _LINE_LENGTH)))
        self._scroll_frames = 2


def _replace(data: imgui.InputTextCallbackData, text: str) -> None:
    data.delete_chars(0, data.buf_text_len)
    data.insert_chars(0, text)
