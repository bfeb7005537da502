"""Recent messages in a corner, and the document in the status bar."""

import time
from itertools import islice

from imgui_bundle import imgui

from greenroom.editor.model.labels import counted

from .. import theme
from ..messages import Level
from ..service import Service
from ..widgets import LEVELS, em, tooltip

_SECONDS = {"print": 0, "info": 3, "warning": 8, "error": 10}
_FLAGS = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_inputs
    | imgui.WindowFlags_.always_auto_resize
    | imgui.WindowFlags_.no_saved_settings
    | imgui.WindowFlags_.no_focus_on_appearing
    | imgui.WindowFlags_.no_docking
)


class Notices(Service):
    _drawn: tuple[int, int] = (0, 0)

    def _current(self) -> list[tuple[Level, str]]:
        now, recent = time.monotonic(), islice(reversed(self.editor.messages.all), 200)
        return [(each.level, each.text) for each in recent if now < each.time + _SECONDS[each.level]][:4]

    def poll(self) -> None:
        if self._drawn != (self.editor.messages.version, len(self._current())):
            self.editor.keep_awake()

    def overlay(self) -> None:
        current = self._current()
        self._drawn = (self.editor.messages.version, len(current))
        if not current:
            return
        viewport = imgui.get_main_viewport()
        corner = viewport.work_pos + viewport.work_size
        imgui.set_next_window_pos((corner.x - em(1), corner.y - em(1)), imgui.Cond_.always, (1, 1))
        imgui.push_style_color(imgui.Col_.window_bg, imgui.get_style_color_vec4(imgui.Col_.button))
        imgui.begin("Notices", None, _FLAGS)
        imgui.internal.bring_window_to_display_front(imgui.internal.get_current_window())
        imgui.push_text_wrap_pos(em(30))
        for level, text in reversed(current):
            imgui.text_colored(LEVELS[level][1], LEVELS[level][0])
            imgui.same_line()
            imgui.text_unformatted(text if len(text) < 400 else text[:400] + "…")
        imgui.pop_text_wrap_pos()
        imgui.end()
        imgui.pop_style_color()

    def status(self) -> None:
        document, shown = self.editor.document, self.editor.shown
        imgui.text_unformatted(document.name)
        tooltip(document.path or "Not saved yet")
        if document.unsaved:
            imgui.text_colored(theme.WARNING, "• unsaved")
        imgui.separator()
        count, selected = len(shown.graph.objects) - 1, len(shown.selection)
        imgui.text_disabled(counted(count, "object") + (f", {selected:,} selected" if selected else ""))
        if shown.history.done:
            imgui.separator()
            imgui.text_disabled(shown.history.done[-1].label[:60].replace("\n", " "))
