"""The Table panel: its toolbar and its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.labels import counted
from greenroom.editor.model.search import place_of
from greenroom.editor.model.table import NAME, Column, Table
from greenroom.editor.ui import theme
from greenroom.editor.ui.entry import MIXED
from greenroom.editor.ui.icons import object_icon
from greenroom.editor.ui.name_field import NameField
from greenroom.editor.ui.service import Command, Panel
from greenroom.editor.ui.services.eyedropper import Eyedropper
from greenroom.editor.ui.widgets import colored, em, end_popup, note, tooltip, visible_rows
from greenroom.scene import properties
from greenroom.scene.internal import origin_of
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import overrides_of
from greenroom.scene.records import OBJECT, STATE, Overrides

from ..hierarchy.rename_dialog import RenameDialog
from .cells import Cell
from .glances import Glances
from .headers import Headers

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_FLAGS = (
    imgui.TableFlags_.scroll_x
    | imgui.TableFlags_.scroll_y
    | imgui.TableFlags_.resizable
    | imgui.TableFlags_.row_bg
    | imgui.TableFlags_.borders_inner_v
    | imgui.TableFlags_.sizing_fixed_fit
    | imgui.TableFlags_.no_saved_settings
)
_TEXT, _DIM, _LINKED, _ADDED = map(
    imgui.color_convert_float4_to_u32, (theme.TEXT, theme.DIM, theme.LINKED, theme.ACCENT)
)
Place = tuple[int, Column, float, float]
"""A column in view: its index, and the left edge and width of its cells."""


class TablePanel(Panel):
    title, icon, dock, order = "Table", fa.ICON_FA_TABLE, "bottom", 60

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.table = Table()
        self.headers = Headers(editor, self.table)
        self._held: GameObject | None = None
        """The row that keeps its widgets while one of them is in use, wherever the mouse goes."""
        self._renaming: GameObject | None = None
        self._rename_begins = False
        self._menu: tuple[GameObject, Column] | None = None
        self._wants_menu = False
        self._cursor = 0
        self._reveal_cursor = False

    def commands(self) -> Iterator[Command]:
        yield Command("View", "Selection as a table", self._show, ("Ctrl+Shift+L",), self.icon)

    def _show(self) -> None:
        self.editor.layout.show(self)

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Click a header", "Sort by it, or reverse; right-click for an axis"
        yield "Click a name; Ctrl, Shift, Up, Down", "Select rows, to edit them together"
        yield "Double click a name", "Rename"
        yield "Right click a cell", "Set the selected rows to it, reset, revert or apply"

    def opened(self) -> None:
        self._held = self._renaming = self._menu = None
        self.table.clear()
        self.headers.recall()

    def files_moved(self, moves: dict[str, str]) -> None:
        self.headers.follow_files(moves)

    def own_edits(self) -> Mapping[str, Callable[[], object]]:
        choose_all = self.table.choose_all
        return {"Select all": choose_all, "Select none": partial(choose_all, False), "Rename": self._rename}

    def _rename(self) -> None:
        chosen = [obj for obj in self.table.rows if obj.id in self.table.chosen]
        if len(chosen) > 1:
            self.editor.ask(RenameDialog(self.editor.shown, chosen))
        elif chosen:
            self._renaming, self._rename_begins = chosen[0], True
            self._cursor, self._reveal_cursor = self.table.rows.index(chosen[0]), True

    def draw(self) -> None:
        table = self.table
        table.follow(self.editor.shown.selection)
        if not table.rows:
            note("Select objects, in the hierarchy or the viewport, to list them here.")
            return
        self.headers.draw_button()
        imgui.same_line()
        count, chosen = len(table.rows), min(len(table.chosen), len(table.rows))
        together = f", {chosen:,} selected. An edit in one of those sets them all." if chosen > 1 else ""
        imgui.text_disabled(f"{counted(count, 'row')}{together}")
        self._take_keys()
        imgui.push_style_var(imgui.StyleVar_.cell_padding, (em(0.3), 1))
        imgui.push_style_var_y(imgui.StyleVar_.frame_padding, round(em(0.2)))
        # Widths belong to places in ImGui's table, so another set of columns needs another table.
        if imgui.begin_table(f"Rows {hash(tuple(self.headers.columns))}", len(self.headers.columns), _FLAGS):
            self.headers.set_up()
            self.headers.draw()
            self._draw_rows()
            imgui.end_table()
        imgui.pop_style_var(2)
        self._draw_menu()

    def _take_keys(self) -> None:
        flags = imgui.FocusedFlags_.child_windows | imgui.FocusedFlags_.no_popup_hierarchy
        if not imgui.is_window_focused(flags) or imgui.is_any_item_active():
            return
        keys, count = imgui.Key, len(self.table.rows)
        page = max(int(imgui.get_content_region_avail().y / imgui.get_frame_height()) - 1, 1)
        moves = {keys.up_arrow: -1, keys.down_arrow: 1, keys.page_up: -page, keys.page_down: page}
        if steps := sum(
            by for key, by in (moves | {keys.home: -count, keys.end: count}).items() if imgui.is_key_pressed(key)
        ):
            self._cursor = min(max((self._cursor if self.table.chosen else -1) + steps, 0), count - 1)
            self.table.choose(self._cursor, extend=imgui.get_io().key_shift)
            self._reveal_cursor = True

    def _draw_rows(self) -> None:
        rows, height = self.table.rows, imgui.get_frame_height() + 2
        if self._reveal_cursor:
            self._reveal_cursor, top = False, self._cursor * height
            room = imgui.get_window_height() - imgui.get_style().scrollbar_size - 2 * height
            imgui.set_scroll_y(min(max(imgui.get_scroll_y(), top - room), top))
        if not (imgui.is_any_item_active() or imgui.is_popup_open("", imgui.PopupFlags_.any_popup)):
            self._held = None
        hovered, glances = (
            imgui.is_window_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item),
            Glances(self.editor.shown.graph),
        )
        mouse_x, mouse_y = imgui.get_mouse_pos()
        if not hovered or mouse_y < imgui.get_window_pos().y + height:
            mouse_y = -1e9
        places: list[Place] = []
        chosen_color = imgui.get_color_u32(imgui.Col_.header, 0.6)
        for index in visible_rows(len(rows), height):
            obj = rows[index]
            imgui.table_next_row(0, height)
            if obj.id in self.table.chosen:
                imgui.table_set_bg_color(imgui.TableBgTarget_.row_bg1, chosen_color)
            for at, column in enumerate(self.headers.columns) if not places else ():
                if imgui.table_set_column_index(at) or not at:
                    places.append((at, column, imgui.get_cursor_screen_pos().x, imgui.get_content_region_avail().x))
            imgui.table_set_column_index(0)
            top = imgui.get_cursor_screen_pos().y
            pointed = top - 1 <= mouse_y < top - 1 + height
            if pointed or obj is self._held or obj is self._renaming:
                self._draw_live_row(index, top, places, glances)
            else:
                self._draw_row(obj, top, places, glances)
            if pointed and imgui.is_mouse_released(1):
                under = next((each for _, each, x, width in places if x <= mouse_x <= x + width), NAME)
                self._menu, self._wants_menu = (obj, under if under.declared_on(obj) else NAME), True

    def _draw_row(self, obj: GameObject, top: float, places: list[Place], glances: Glances) -> None:
        overrides = overrides_of(obj)
        for at, column, x, width in places:
            imgui.table_set_column_index(at)
            color = _mark(overrides, column, x, top) if overrides else _TEXT
            if not at:
                self._draw_name(obj, x, top, width, glances)
            elif (declared := column.declared_on(obj)) is None:
                glances.text(MIXED, x, top, width, _DIM)
            else:
                key, field = column
                # A rotation may be stored as a quaternion.
                value = (
                    tuple(obj.rotation) if key == OBJECT and field == "rotation" else properties.read(obj, key, field)
                )
                glances.value(declared.field_type, value, declared.declared.unit, x, top, width, color)

    def _draw_name(self, obj: GameObject, x: float, top: float, width: float, glances: Glances) -> None:
        color = _DIM if not obj.active_in_hierarchy else _LINKED if origin_of(obj) else _TEXT
        glances.text(object_icon(obj), x, top, width, _DIM)
        glances.text(obj.name, x + em(1.4), top, width - em(1.4), color)
        # Names repeat from one Actor to the next, as in every instance of a prefab.
        if obj.actor.parent is not None and (used := imgui.calc_text_size(obj.name[:400]).x + em(2)) < width - em(2.5):
            glances.text(obj.actor.name, x + used, top, width - used, _DIM)

    def _draw_live_row(self, index: int, top: float, places: list[Place], glances: Glances) -> None:
        obj, context = self.table.rows[index], self.editor.imgui_context
        before = context.active_id, len(context.open_popup_stack)
        imgui.push_id(str(obj.id))
        for at, column, x, width in places:
            imgui.table_set_column_index(at)
            imgui.push_id(at)
            overridden = _mark(overrides_of(obj), column, x, top) == _LINKED
            if not at:
                self._draw_live_name(index, x, top, width, glances)
            elif declared := column.declared_on(obj):
                with self.editor.guard(column.title), colored(text=theme.LINKED if overridden else theme.TEXT):
                    Cell(self.editor, self.table, obj, column, declared).draw(width)
            else:
                glances.text(MIXED, x, top, width, _DIM)
            imgui.pop_id()
        imgui.pop_id()
        if (context.active_id and context.active_id != before[0]) or len(context.open_popup_stack) > before[1]:
            self._held = obj

    def _draw_live_name(self, index: int, x: float, top: float, width: float, glances: Glances) -> None:
        obj, io = self.table.rows[index], imgui.get_io()
        if obj is self._renaming:
            begins, self._rename_begins = self._rename_begins, False
            imgui.set_next_item_width(width)
            if not self.editor.service(NameField).draw("##name", obj, start=begins):
                self._renaming = None
            return
        clicked = imgui.invisible_button("##Row", (max(width, 1), imgui.get_frame_height()))
        tooltip(f"{obj.name[:400]}\n{place_of(obj)}".strip())
        self._draw_name(obj, x, top, width, glances)
        if clicked and not self.editor.service(Eyedropper).offer(obj):
            self._cursor = index
            self.table.choose(index, toggle=io.key_ctrl, extend=io.key_shift)
            if io.mouse_clicked_last_count[0] == 2 and not (io.key_ctrl or io.key_shift):
                self._renaming, self._rename_begins = obj, True

    def _draw_menu(self) -> None:
        if self._wants_menu:
            self._wants_menu = False
            imgui.open_popup("Cell menu")
        if imgui.begin_popup("Cell menu"):
            if self._menu and self._menu[0].alive and (declared := self._menu[1].declared_on(self._menu[0])):
                Cell(self.editor, self.table, *self._menu, declared).draw_menu()
            else:
                imgui.close_current_popup()
            end_popup()


def _mark(overrides: Overrides, column: Column, x: float, top: float) -> int:
    """Draw the bar of an override or of an added component, as the inspector does. Returns the text's colour."""
    added = (column.key, STATE) in overrides
    if not (added or column in overrides):
        return _TEXT
    corners = (x - em(0.25), top), (x - em(0.08), top + imgui.get_frame_height())
    imgui.get_window_draw_list().add_rect_filled(*corners, _ADDED if added else _LINKED)
    return _TEXT if added else _LINKED
