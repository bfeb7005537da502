"""Editing one cell with the inspector's widgets. In a chosen row, the edit goes to all the chosen rows."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.multi_edit import FEW, Components, Objects
from greenroom.editor.model.table import NAME, Column, Table, components_in
from greenroom.editor.model.typed_numbers import Change
from greenroom.editor.ui.entry import Entry
from greenroom.editor.ui.widgets import drop_down, elided, em, end_popup
from greenroom.scene import field_types as types
from greenroom.scene import properties
from greenroom.scene.fields import Field
from greenroom.scene.internal import components_of, graph_of, origin_of, sorted_tags
from greenroom.scene.objects import GameObject
from greenroom.scene.records import OBJECT

from ..inspector import lines, overrides
from ..inspector.heading import typed_tags
from ..inspector.slot import Slot, draw_widget
from ..inspector.transform import draw_axes
from .glances import summary

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_ON_ONE_LINE = (
    types.BoolType,
    types.NumberType,
    types.VectorType,
    types.TextType,
    types.ChoiceType,
    types.ColorType,
    types.AssetType,
    types.ReferenceType,
)


class _RowTransform(Objects):
    """Shows one row's transform, and edits that of its targets."""

    def __init__(self, table: Table, obj: GameObject) -> None:
        super().__init__([obj])
        self._table = table

    def change_axis(self, field: str, axis: int, change: Change) -> None:
        self._table.targets(self.last).change_axis(field, axis, change)


class Cell:
    def __init__(self, editor: Editor, table: Table, obj: GameObject, column: Column, declared: Field) -> None:
        self._editor, self._table, self._obj, self._column, self._declared = editor, table, obj, column, declared

    @property
    def _targets(self) -> Objects:
        return self._table.targets(self._obj)

    def draw(self, width: float) -> None:
        obj, (key, field) = self._obj, self._column
        if key != OBJECT:
            self._draw_field(width)
        elif field == "active":
            if (active := lines.check_box("##active", obj.active, False)) is not None:
                self._set(active)
        elif field == "tags":
            imgui.set_next_item_width(width)
            text = ", ".join(sorted_tags(obj))
            self._editor.service(Entry).text("##tags", text, lambda typed: self._set(tuple(sorted(typed_tags(typed)))))
        else:
            draw_axes(self._editor, _RowTransform(self._table, obj), field, width)

    def _draw_field(self, width: float) -> None:
        obj, (key, name), kind = self._obj, self._column, self._declared.field_type
        component, value = components_of(obj)[key], properties.read(obj, key, name)
        many = obj.id in self._table.chosen and len(self._table.chosen) > FEW
        preview = partial(Components([component]).preview, name) if many else None
        slot = Slot(self._editor, name, kind, self._declared.declared, component, value, [], self._change, preview)
        if isinstance(kind.inner if isinstance(kind, types.OptionalType) else kind, _ON_ONE_LINE):
            draw_widget(slot, width)
            return
        # A list's widget takes several lines, so it opens below the cell.
        if lines.field_button(elided(summary(kind, value, graph_of(obj)), width - em(1)), f"Open {name}", width):
            imgui.open_popup("Value")
        drop_down("Value", 25, 14)
        imgui.set_next_window_size_constraints((em(25), 0), (em(25), em(25)))
        if imgui.begin_popup("Value"):
            draw_widget(slot, lines.label(self._column.title))
            end_popup()

    def _change(self, change: Change) -> None:
        if group := components_in(self._targets.objects, self._column.key):
            group.change(self._column.field, change)

    def _set(self, stored: Any) -> None:
        if self._column.key == OBJECT:
            self._targets.assign(self._column.field, stored)
        else:
            self._change(lambda old: stored)

    def draw_menu(self) -> None:
        editor, obj, (key, field) = self._editor, self._obj, self._column
        targets = self._targets.objects
        if self._column != NAME:
            if lines.menu_item("Set selected rows to this", fa.ICON_FA_FILL_DRIP, len(targets) > 1):
                editor.later(partial(self._set, properties.read(obj, key, field)), "Setting the rows")
            if lines.menu_item("Reset", fa.ICON_FA_ARROW_ROTATE_LEFT):
                editor.later(self._reset, "Resetting")
            imgui.separator()
        if lines.menu_item("Frame in the viewport", fa.ICON_FA_CROSSHAIRS):
            editor.later(partial(editor.tell_services, "focus_on", targets))
        if lines.menu_item("Keep only these rows", fa.ICON_FA_FILTER):
            editor.later(partial(editor.shown.selection.set, targets))
        if origin_of(obj):
            # Apply takes the last object's value.
            overrides.draw_menu_items(editor, [*targets, obj] if len(targets) > 1 else targets, key, (field,))

    def _reset(self) -> None:
        if self._column.key == OBJECT:
            self._set(self._declared.default)
        elif group := components_in(self._targets.objects, self._column.key):
            group.reset([self._column.field])
