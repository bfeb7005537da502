"""The command palette: every action and every object, found by typing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.search import find_objects
from greenroom.scene.objects import GameObject

from ..menus import MENUS
from ..picker import MOST_OBJECTS, Option, Picker, narrowed, object_option, ranked
from ..service import Command, Service
from ..widgets import em, keys_text

_TITLE = "Command palette…"
_REMEMBERED = 8


class Palette(Service):
    _opens = False

    def commands(self) -> Iterator[Command]:
        yield Command("Window", _TITLE, self._open, ("Ctrl+Shift+P", "F3"), fa.ICON_FA_MAGNIFYING_GLASS, group=20)

    def _open(self) -> None:
        self._opens = True

    def overlay(self) -> None:
        if self._opens:
            self._opens = False
            imgui.open_popup(_TITLE)
        viewport = imgui.get_main_viewport()
        imgui.set_next_window_pos((viewport.get_center().x, viewport.work_pos.y + em(3)), imgui.Cond_.always, (0.5, 0))
        hint = "An action or an object; > for actions only, @ for objects"
        self.editor.service(Picker).popup_in_place(_TITLE, self._prepare, hint, width=38, lines=14)

    def _prepare(self) -> Callable[[str], list[Option]]:
        recent = self.editor.settings.get("palette", [])
        commands = [each for each in self.editor.commands() if each.label != _TITLE]
        commands.sort(key=lambda each: (_menu_order(each), each.group))
        commands.sort(key=lambda each: recent.index(_key(each)) if _key(each) in recent else len(recent))
        return partial(self._find, [self._option(command) for command in commands])

    def _option(self, command: Command) -> Option:
        keys = f"     {keys_text(command.keys[0])}" if command.keys else ""
        detail = command.menu.replace("/", " / ") + keys
        return Option(command.icon, command.label, partial(self._run, command), detail, enabled=bool(command.enabled()))

    def _find(self, actions: list[Option], text: str) -> list[Option]:
        sign, words = (text[0], text[1:]) if text.startswith((">", "@")) else ("", text)
        objects = find_objects(self.editor.shown.graph, words) if sign == "@" or (words.strip() and not sign) else []
        # Exact matches come first, however many other names contain the text.
        objects = [
            *filter(None, [self.editor.shown.scene.find(words.strip())] if objects else []),
            *objects[:MOST_OBJECTS],
        ]
        found = [object_option(obj, self._show) for obj in dict.fromkeys(objects)]
        return ranked(([] if sign == "@" else narrowed(actions, words)) + found, words)

    def _show(self, obj: GameObject) -> None:
        if obj.alive:
            self.editor.show_objects([obj])

    def _run(self, command: Command) -> None:
        others = [each for each in self.editor.settings.get("palette", []) if each != _key(command)]
        self.editor.settings.set("palette", [_key(command), *others][:_REMEMBERED])
        if command.enabled():
            command.run()


def _key(command: Command) -> str:
    return f"{command.menu}/{command.label}"


def _menu_order(command: Command) -> int:
    menu = command.menu.partition("/")[0]
    return MENUS.index(menu) if menu in MENUS else len(MENUS)
