"""Asks for the key or button to bind, by waiting for it to be pressed."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.simulation.controls import COMMON_CONTROLS, CONTROLS, MOUSE_BUTTONS, PAD_AXES

from .. import theme
from ..dialogs import Dialog
from ..picker import Option, Picker, narrowed
from ..widgets import colored, em
from .game import Game, imgui_keys

if TYPE_CHECKING:
    from ..editor import Editor

_MODIFIERS = {f"{side}_{name}": name for side in ("left", "right") for name in ("shift", "ctrl", "alt", "super")}


def control_icon(name: str) -> str:
    if name.startswith("pad"):
        return fa.ICON_FA_GAMEPAD
    return fa.ICON_FA_COMPUTER_MOUSE if name in MOUSE_BUTTONS else fa.ICON_FA_KEYBOARD


class BindingDialog(Dialog):
    def __init__(self, editor: Editor, what: str, take: Callable[[str], object]) -> None:
        self.title, self._editor, self._take = f"Bind {what}", editor, take
        self._held = self._pad_controls()

    def _pad_controls(self) -> set[str]:
        found = set()
        for buttons, axes in self._editor.service(Game).read_gamepads().values():
            found |= buttons | {PAD_AXES[axis][value > 0] for axis, value in axes.items() if abs(value) > 0.75}
        return {f"pad_{each}" for each in found}

    def draw(self) -> None:
        # A gamepad sends no event that would wake the editor.
        self._editor.keep_awake()
        text = "Press a key or a gamepad button,\npush a stick, or click here."
        flags = imgui.ButtonFlags_.mouse_button_mask_ | imgui.internal.ButtonFlagsPrivate_.pressed_on_click
        with colored(button=imgui.get_style_color_vec4(imgui.Col_.frame_bg), text=theme.TEXT):
            is_clicked = imgui.internal.button_ex(f"{text}###Press", (em(22), em(6)), flags)
        before, self._held = self._held, self._pad_controls()
        pressed = sorted(self._held - before)
        pressed += [name for index, name in enumerate(MOUSE_BUTTONS) if is_clicked and imgui.is_mouse_clicked(index)]
        if not (imgui.is_popup_open("Controls") or imgui.is_window_appearing()):
            keys = [name for name, key in imgui_keys().items() if imgui.is_key_pressed(key, False)]
            pressed += [_MODIFIERS.get(name, name) for name in keys]
        imgui.spacing()
        answer = self.buttons(["Cancel", "Choose from a list"])
        if answer == "Choose from a list":
            imgui.open_popup("Controls")
        self._editor.service(Picker).popup("Controls", lambda: partial(narrowed, self._options()))
        if pressed:
            self._choose(pressed[0])
        elif answer == "Cancel":
            self.close()

    def _options(self) -> list[Option]:
        names = dict.fromkeys((*COMMON_CONTROLS, *CONTROLS))
        return [Option(control_icon(name), name, partial(self._choose, name)) for name in names]

    def _choose(self, name: str) -> None:
        self.close(partial(self._take, name))

    def escape(self) -> None:
        """Escape is a key to bind like any other."""
