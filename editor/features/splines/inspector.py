"""Inspector additions for splines."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from imgui_bundle import imgui

from greenroom.editor.model.typed_numbers import Change
from greenroom.editor.ui.panels.inspector.slot import Slot, draw_widget
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.widgets import primary_button, tooltip
from greenroom.features.splines.points import VECTOR, Point, joined, position_of, tangents_of

from . import building
from .tool import DrawSpline

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


def draw_point(slot: Slot) -> None:
    """A point's position. Its tangents are edited in the viewport."""

    def widen(change: Change) -> Change:
        def change_position(old: Point) -> Point:
            return joined(change(position_of(old)), tangents_of(old))

        return change_position

    samples = list(map(position_of, slot.samples))
    within = slot.through(widen, field_type=VECTOR, value=position_of(slot.value), samples=samples)
    draw_widget(replace(within, declared=replace(slot.declared, default=(0, 0, 0))), imgui.calc_item_width())


def draw_spline(editor: Editor, splines: list[Any]) -> None:
    tool = editor.service(DrawSpline)
    if primary_button(f"{tool.icon}  Edit points", imgui.get_content_region_avail().x):
        editor.service(Bar).choose(tool)
    if len(splines) == 1 and not tool.in_use:
        tool.draw_additions(splines[0])


def draw_repeat(editor: Editor, repeats: list[Any]) -> None:
    if imgui.button("Convert to objects", (imgui.get_content_region_avail().x, 0)):
        editor.later(partial(building.convert, editor.shown, repeats))
    tooltip("Replace the row with an instance of the prefab for each copy. They no longer follow the spline.")
