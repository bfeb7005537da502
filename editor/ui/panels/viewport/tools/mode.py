"""The base of tools that add objects with each click, until Enter or Escape leaves them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.editor.ui.services.files import is_placeable
from greenroom.editor.ui.widgets import checkbox

from ...assets.panel import AssetBrowser
from ..bar import Bar
from ..extending import Tool
from .move import Move

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_LEAVING = imgui.Key.escape, imgui.Key.enter, imgui.Key.keypad_enter


def chosen_asset(editor: Editor) -> str:
    """The first model or prefab that is selected in the Assets panel, or ""."""
    return next(filter(is_placeable, editor.service(AssetBrowser).selection.paths), "")


class Mode(Tool):
    @property
    def in_use(self) -> bool:
        return self.editor.service(Bar).tool is self

    def update(self) -> None:
        if any(imgui.is_key_pressed(key, False) for key in _LEAVING) and self.in_use:
            is_busy = self.stage.drag or self.editor.dialogs or imgui.get_io().want_text_input
            if self.stage.pointing and not is_busy:
                self.editor.service(Bar).choose(self.editor.service(Move))

    def draw(self) -> None:
        # After a file has been picked, Enter and Delete are meant for the tool, and not for that file.
        is_on_files = isinstance(self.editor.layout.focused, AssetBrowser) and not imgui.get_io().want_text_input
        if is_on_files and self.stage.hovered and not imgui.is_any_mouse_down():
            imgui.set_window_focus()

    def draw_snap(self) -> None:
        preferences = self.stage.preferences
        preferences.snap = checkbox(
            f"Snap to the {preferences.move_step:g} m grid###Snap to the grid", preferences.snap
        )[1]
