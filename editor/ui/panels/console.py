"""The Console panel: script output, warnings and errors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from ..messages import Level, Message
from ..service import Panel
from ..widgets import LEVELS, colored, em, icon_button, literal, search_box, visible_rows

if TYPE_CHECKING:
    from ..editor import Editor

_FILTERS: tuple[tuple[str, str, set[Level]], ...] = (
    ("Show prints", fa.ICON_FA_COMMENT, {"print", "info"}),
    ("Show warnings", LEVELS["warning"][0], {"warning"}),
    ("Show errors", LEVELS["error"][0], {"error"}),
)


class Console(Panel):
    title = "Console"
    icon = fa.ICON_FA_TERMINAL
    order = 20

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._search = ""
        self._muted: frozenset[Level] = frozenset()
        self._chosen: Message | None = None
        self._listed: list[Message] = []
        self._listed_for: object = None
        self._errors = (0, 0)

    def badge(self) -> str:
        messages = self.editor.messages
        if self._errors[0] != messages.version:
            self._errors = messages.version, sum(each.level == "error" for each in messages.all)
        return f"({self._errors[1]})" if self._errors[1] else ""

    def draw(self) -> None:
        self._draw_toolbar()
        if self._listed_for != (wanted := (self.editor.messages.version, self._search, self._muted)):
            self._listed_for, search = wanted, self._search.casefold()
            kept = self.editor.messages.all
            self._listed = [each for each in kept if each.level not in self._muted and search in each.text.casefold()]
        imgui.begin_child("Messages", (imgui.get_content_region_avail().x * 0.5 if self._chosen else 0, 0))
        follow = imgui.get_scroll_y() >= imgui.get_scroll_max_y()
        for index in visible_rows(len(self._listed)):
            self._draw_row(self._listed[index], index)
        if follow:
            imgui.set_scroll_here_y(1.0)
        imgui.end_child()
        if self._chosen:
            imgui.same_line()
            self._draw_details(self._chosen)

    def _draw_toolbar(self) -> None:
        if icon_button(fa.ICON_FA_TRASH, "Clear"):
            self.editor.messages.clear()
            self._chosen = None
        for name, icon, levels in _FILTERS:
            imgui.same_line()
            if icon_button(icon, name, on=self._muted.isdisjoint(levels)):
                self._muted ^= levels
        imgui.same_line()
        self._search = search_box("Filter", self._search, em(16))

    def _draw_row(self, message: Message, index: int) -> None:
        icon, color = LEVELS[message.level]
        repeats = f"  ({message.count} times)" if message.count > 1 else ""
        first_line = literal(message.text.partition("\n")[0][:300])
        with colored(text=color if message.level != "info" else LEVELS["print"][1]):
            clicked = imgui.selectable(f"{icon}  {first_line}{repeats}###{index}".lstrip(), message is self._chosen)[0]
        if clicked:
            self._chosen = None if message is self._chosen else message
            if obj := self.editor.shown.graph.objects.get(message.object_id):
                self.editor.show_objects([obj])

    def _draw_details(self, message: Message) -> None:
        # A read-only input, so that the text can be selected and copied.
        flags = imgui.InputTextFlags_.read_only | imgui.InputTextFlags_.word_wrap
        imgui.push_font(self.editor.fonts.mono, 0)
        text = f"{message.text}\n\n{message.details}".strip()
        imgui.input_text_multiline("##Details", text, (-1, -1), flags)
        imgui.pop_font()
