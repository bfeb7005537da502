"""The list of shortcuts, and About."""

from __future__ import annotations

from collections.abc import Iterator
from importlib.metadata import version
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from .. import theme
from ..dialogs import Dialog, Question
from ..menus import MENUS
from ..service import Command, Service
from ..widgets import em, keys_text

if TYPE_CHECKING:
    from ..editor import Editor


class Help(Service):
    def commands(self) -> Iterator[Command]:
        editor = self.editor
        yield Command("Help", "Shortcuts", lambda: editor.ask(ShortcutList(editor)), ("F1",), fa.ICON_FA_KEYBOARD)
        yield Command("Help", "About", self._about)

    def _about(self) -> None:
        text = f"Greenroom {version('greenroom')}, under the MIT licence.\n\n{self.editor.ctx.info['GL_RENDERER']}"
        self.editor.ask(Question("About", text, {"Close": None}))


class ShortcutList(Dialog):
    title = "Shortcuts"
    size = (42.0, 46.0)

    def __init__(self, editor: Editor) -> None:
        self._sections: dict[str, list[tuple[str, str]]] = {menu: [] for menu in MENUS}
        for command in editor.commands():
            if command.keys:
                section = self._sections.setdefault(command.menu.partition("/")[0] or "Other", [])
                section.append((" or ".join(command.keys), command.label.rstrip("…")))
        for part in editor.services:
            self._sections.setdefault(f"In the {getattr(part, 'title', 'editor').lower()}", []).extend(part.gestures())

    def draw(self) -> None:
        imgui.begin_child("List", (0, -imgui.get_frame_height_with_spacing()))
        for title, rows in self._sections.items():
            if rows:
                imgui.separator_text(title)
            for keys, effect in rows:
                imgui.text_colored(theme.ACCENT, keys_text(keys))
                imgui.same_line(em(17))
                imgui.text_wrapped(effect)
        imgui.end_child()
        if self.buttons(["Close"]):
            self.close()
