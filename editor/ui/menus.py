"""Menus and keyboard shortcuts for commands."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from .service import Command
from .widgets import keys_text, literal

if TYPE_CHECKING:
    from .editor import Editor

MENUS = ("File", "Edit", "Create", "Object", "View", "Play", "Tools", "Window", "Help")
_KEY_NAMES = {"ctrl": "mod_ctrl", "shift": "mod_shift", "alt": "mod_alt", "=": "equal", "-": "minus", ".": "period"}

_REPEAT_DELAY, _SLOW_FRAME = 0.275, 0.05
_REPEATING_KEYS = [
    key
    for key in imgui.Key
    if imgui.Key.tab <= key < imgui.Key.f24 and not imgui.Key.left_ctrl <= key <= imgui.Key.right_super
]


def chord(keys: str) -> int:
    """ImGui's code for text such as "Ctrl+Shift+Z", "F5" or "Keypad 1"."""
    code = 0
    for name in keys.lower().split("+"):
        name = _KEY_NAMES.get(name) or (f"_{name}" if name.isdigit() else name.replace("keypad ", "keypad"))
        code |= int(getattr(imgui.Key, name.replace(" ", "_")))
    return code


def draw_items(editor: Editor, commands: Iterable[Command], menu: str) -> None:
    """Draw a menu's commands, with nested ones in submenus."""
    inside = [each for each in commands if f"{each.menu}/".startswith(f"{menu}/")]
    group, submenus = None, set()
    for command in sorted(inside, key=lambda each: each.group):
        submenu = command.menu[len(menu) + 1 :].partition("/")[0]
        if submenu in submenus:
            continue
        if group not in (None, command.group):
            imgui.separator()
        group = command.group
        if not submenu:
            _draw_item(editor, command)
            continue
        submenus.add(submenu)
        if imgui.begin_menu(submenu):
            draw_items(editor, inside, f"{menu}/{submenu}")
            imgui.end_menu()


def for_focus(editor: Editor, command: Command) -> Command:
    """The command, or the focused panel's replacement for it if it has one."""
    panel = editor.layout.focused
    own = panel.own_edits().get(command.label) if panel and command.menu == "Edit" else None
    return command if own is None else replace(command, run=own, enabled=lambda: True, context=False, selects=False)


def _draw_item(editor: Editor, command: Command) -> None:
    keys, command = keys_text(command.keys[0]) if command.keys else "", for_focus(editor, command)
    if imgui.internal.menu_item_ex(
        literal(command.label), command.icon, keys, command.checked(), bool(command.enabled())
    ):
        editor.later(command.run, command.label)


def draw_context_menu(editor: Editor) -> None:
    """Draw the context menu items for the selected objects, inside a popup that the caller has begun."""
    commands = editor.commands()
    if imgui.begin_menu("Create child" if editor.shown.selection.active else "Create"):
        draw_items(editor, [each for each in commands if each.context], "Create child")
        imgui.end_menu()
    for menu in ("Edit", "Object", "View"):
        if chosen := [each for each in commands if each.context and each.menu.partition("/")[0] == menu]:
            imgui.separator()
            draw_items(editor, chosen, menu)


def end_input_frame() -> None:
    """Defer any input queued after this call to a later frame.

    After a slow frame ImGui would process a key press and Ctrl's release together, and miss the chord. It stops
    processing at a key that changes twice, so this taps an unused key.
    """
    for down in (True, False):
        imgui.get_io().add_key_event(imgui.Key.f24, down)


class Shortcuts:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._bound = [(chord(keys), keys, command) for command in editor.commands() for keys in command.keys]
        self._lag = 0.0

    def hold_back_repeats(self) -> None:
        """Stop time lost in slow frames from counting towards key repeat. Call before each frame."""
        io = imgui.get_io()
        if self._lag and not any(map(imgui.is_key_down, _REPEATING_KEYS)):
            self._lag = 0.0
        self._lag += max(io.delta_time - _SLOW_FRAME, 0)
        io.key_repeat_delay = _REPEAT_DELAY + self._lag

    def pressed(self, *, plain_keys: bool) -> list[Command]:
        """The commands whose shortcuts were pressed. An active text field keeps the keys that it uses."""
        found = []
        for code, keys, command in self._bound:
            plain = "Ctrl" not in keys and not (keys.rpartition("+")[2][1:].isdigit() and "F" in keys)
            if plain and (not plain_keys or imgui.get_io().want_text_input):
                continue
            repeats = imgui.InputFlags_.repeat if command.label in ("Undo", "Redo") else 0
            if imgui.shortcut(code, imgui.InputFlags_.route_global | repeats):
                command = for_focus(self._editor, command)
                if (self._reach_objects() or not (command.context or command.selects)) and command.enabled():
                    found.append(command)
        return found

    def _reach_objects(self) -> bool:
        panel, any_popup = self._editor.layout.focused, imgui.PopupFlags_.any_popup
        return (panel is None or panel.edits_objects) and not imgui.is_popup_open("", any_popup)
