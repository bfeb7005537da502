"""The inspector's first row: the steps through selections, the filter and the lock."""

from __future__ import annotations

from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.inspector_lock import InspectorLock
from greenroom.editor.ui.services.selection_steps import SelectionSteps
from greenroom.editor.ui.widgets import icon_button, search_box

from . import lines

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


def draw_top_row(editor: Editor, lock: InspectorLock, filter_text: str) -> str:
    """Returns the filter's new text."""
    for command in editor.service(SelectionSteps).commands():
        if icon_button(command.icon, command.label, enabled=bool(command.enabled()), keys=command.keys[0]):
            editor.later(command.run, command.label)
        imgui.same_line(0, 0)
    button = imgui.get_frame_height() * 1.15 + imgui.get_style().item_inner_spacing.x
    filter_text = search_box("Filter fields", filter_text, -button)
    lines.beside()
    if lock.on:
        if icon_button(fa.ICON_FA_LOCK, "Unlock inspector", on=True):
            editor.later(lock.unlock)
    elif icon_button(fa.ICON_FA_LOCK_OPEN, "Lock inspector", enabled=bool(editor.shown.selection.active)):
        editor.later(lambda: lock.lock(editor.shown))
    return filter_text
