"""The table's columns: which are shown, and the header row that sorts and arranges them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.labels import field_label
from greenroom.editor.model.table import FIRST_COLUMNS, NAME, Column, Sort, Table, axes_of, columns_for
from greenroom.editor.ui.icons import component_icon
from greenroom.editor.ui.picker import Option, Picker, narrowed
from greenroom.editor.ui.widgets import elided, em, end_popup, literal, tooltip
from greenroom.scene.component import short_name
from greenroom.scene.records import OBJECT
from greenroom.storage.dependencies import script_file

from ..inspector.lines import menu_item

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

MOST_COLUMNS = 60


class Headers:
    def __init__(self, editor: Editor, table: Table) -> None:
        self._editor, self._table = editor, table
        self.columns = [NAME, *FIRST_COLUMNS]
        self._project = ""
        self._axes = ""

    def recall(self) -> None:
        """Take the columns last used in the open project, since another's scripts mean nothing here."""
        self._project = str(self._editor.document.project)
        stored = self._editor.settings.get("table_columns", {}).get(self._project)
        if not isinstance(stored, list):
            stored = [list(column) for column in FIRST_COLUMNS]
        found = [Column(*each) for each in stored if isinstance(each, list) and list(map(type, each)) == [str, str]]
        self.columns = list(dict.fromkeys([NAME, *found]))[:MOST_COLUMNS]

    def _show(self, columns: list[Column]) -> None:
        self.columns, settings = columns, self._editor.settings
        stored = [[str(key), field] for key, field in columns[1:]]
        settings.set("table_columns", settings.get("table_columns", {}) | {self._project: stored})
        if self._table.sort and self._table.sort.column not in columns:
            self._table.sort_by(None)

    def follow_files(self, moves: dict[str, str]) -> None:
        """A script's key holds its file's path."""

        def moved(column: Column) -> Column:
            file = script_file(column.key)
            return column._replace(key=moves[file] + column.key[len(file) :]) if file in moves else column

        if (columns := list(map(moved, self.columns))) != self.columns:
            self._show(columns)

    def toggle(self, column: Column) -> None:
        if column in self.columns:
            self._show([each for each in self.columns if each != column])
        else:
            self._show([*self.columns, column])

    def _swap(self, index: int) -> None:
        columns = self.columns
        self._show([*columns[:index], columns[index + 1], columns[index], *columns[index + 2 :]])

    def draw_button(self) -> None:
        if imgui.button(f"{fa.ICON_FA_TABLE_COLUMNS}  Columns"):
            imgui.open_popup("Columns")
        self._editor.service(Picker).popup("Columns", self._finder)

    def _finder(self) -> Callable[[str], list[Option]]:
        def option(column: Column) -> Option:
            own, shown = column.key == OBJECT, column in self.columns
            return Option(
                fa.ICON_FA_CHECK if shown else fa.ICON_FA_CIRCLE_DOT if own else component_icon(column.key),
                field_label(column.field),
                partial(self.toggle, column),
                "Object" if own else short_name(column.key),
                enabled=shown or len(self.columns) < MOST_COLUMNS,
            )

        return partial(narrowed, list(map(option, dict.fromkeys(columns_for(self._table.rows) + self.columns[1:]))))

    def set_up(self) -> None:
        for column in self.columns:
            declared = next(filter(None, map(column.declared_on, self._table.rows[:20])), None)
            width = 14 if declared and axes_of(declared) else 4.5 if column.field == "active" else 11
            imgui.table_setup_column(literal(f"{column.key}.{column.field}"), 0, em(width))
        imgui.table_setup_scroll_freeze(1, 1)

    def draw(self) -> None:
        table, later = self._table, self._editor.later
        imgui.table_next_row(imgui.TableRowFlags_.headers)
        for index, column in enumerate(self.columns):
            if not imgui.table_set_column_index(index):
                continue
            sort = table.sort if table.sort and table.sort.column == column else None
            arrow = f"  {fa.ICON_FA_CARET_DOWN if sort.descending else fa.ICON_FA_CARET_UP}" if sort else ""
            title = elided(column.title, imgui.get_content_region_avail().x - em(1.2) * bool(sort))
            imgui.push_id(index)
            imgui.align_text_to_frame_padding()
            if imgui.selectable(f"{literal(title)}{arrow}###{column.field} header", False)[0]:
                later(partial(table.sort_by, sort._replace(descending=not sort.descending) if sort else Sort(column)))
            tooltip(column.title if title != column.title else "")
            if imgui.begin_popup_context_item("Header menu"):
                self._draw_menu(index, column, sort)
                end_popup()
            imgui.pop_id()

    def _draw_menu(self, index: int, column: Column, sort: Sort | None) -> None:
        table, later = self._table, self._editor.later
        if imgui.is_window_appearing():
            declared = next(filter(None, map(column.declared_on, table.rows)), None)
            self._axes = axes_of(declared) if declared else ""
        for axis, letter in enumerate(self._axes):
            if imgui.internal.menu_item_ex(f"Sort by {letter}", "", "", sort is not None and sort.axis == axis):
                later(partial(table.sort_by, Sort(column, bool(sort and sort.descending), axis)))
        if menu_item("Order as selected", enabled=table.sort is not None):
            later(partial(table.sort_by, None))
        if column != NAME:
            imgui.separator()
            if menu_item("Move left", fa.ICON_FA_ARROW_LEFT, index > 1):
                later(partial(self._swap, index - 1))
            if menu_item("Move right", fa.ICON_FA_ARROW_RIGHT, index < len(self.columns) - 1):
                later(partial(self._swap, index))
            if menu_item("Remove column", fa.ICON_FA_XMARK):
                later(partial(self.toggle, column))
