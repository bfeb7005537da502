"""Objects and files that are dropped on the hierarchy."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.editor.model import applying, operations
from greenroom.editor.ui import theme
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.services.files import PLACEABLE, is_placeable
from greenroom.editor.ui.services.importing import Importing
from greenroom.editor.ui.widgets import em
from greenroom.scene.internal import first_child, next_sibling
from greenroom.scene.objects import GameObject

from .view import View

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_EDGE = 0.25
"""The fraction of a row's height, at its top and bottom, where a drop inserts beside it rather than into it."""


def onto_row(editor: Editor, view: View, obj: GameObject, left: float) -> None:
    """Handle drops on the row just drawn, whose label starts at `left`."""
    dragging = editor.service(Dragging)
    low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    draw, color = imgui.get_window_draw_list(), imgui.get_color_u32(theme.ACCENT)
    parent, before, line = obj, None, None
    if dragging.objects and obj.parent is not None and view.matches is None:
        down = (imgui.get_mouse_pos().y - low.y) / (high.y - low.y)
        if down < _EDGE:
            parent, before, line = obj.parent, obj, low.y
        elif down > 1 - _EDGE and first_child(obj) is not None and view.outline.is_open(obj):
            before, line, left = first_child(obj), high.y, left + imgui.get_style().indent_spacing
        elif down > 1 - _EDGE:
            parent, before, line = obj.parent, next_sibling(obj), high.y
    if dragging.objects:
        move = partial(_move, view, parent, before)
        held = not _would_hold_itself(dragging.objects, parent) and dragging.accept_objects(move, outline=False)
    else:
        take = partial(give_files, editor, view.with_selected(obj), obj)
        held = dragging.accept_files_from_anywhere((*PLACEABLE, *applying.APPLICABLE), take, outline=False)
    if held and line is None:
        draw.add_rect((low.x + 1, low.y), (high.x - 1, high.y), color, em(0.2))
    elif held and line is not None:
        draw.add_rect_filled((left, line - em(0.07)), (high.x, line + em(0.07)), color)
        draw.add_circle_filled((left, line), em(0.2), color)


def onto_empty_space(editor: Editor, view: View) -> None:
    dragging, root = editor.service(Dragging), view.document.scene.root
    dragging.accept_objects(partial(_move, view, root, None))
    dragging.accept_files(PLACEABLE, editor.service(Importing).place)


def give_files(editor: Editor, objects: list[GameObject], parent: GameObject, paths: list[str]) -> None:
    """Place models and scenes as children of `parent`, and apply other files to each of the objects."""
    if placeable := [path for path in paths if is_placeable(path)]:
        editor.service(Importing).place(placeable, parent)
    if others := [path for path in paths if path not in placeable]:
        with editor.shown.history.step(f"Put {os.path.basename(others[0])} on {parent.name}"):
            for path in others:
                applying.apply_to_each(editor.shown, objects, path)


def _would_hold_itself(objects: list[GameObject], parent: GameObject) -> bool:
    above: GameObject | None = parent
    line = set()
    while above is not None:
        line.add(above)
        above = above.parent
    return not line.isdisjoint(objects)


def _move(view: View, parent: GameObject, before: GameObject | None, objects: list[GameObject]) -> None:
    moving = [obj for obj in objects if obj.parent is not None]
    if moving and parent.alive:
        operations.reparent(view.document, moving, parent, before if before and before.parent is parent else None)
        view.document.selection.set(moving)
