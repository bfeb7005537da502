"""The Hierarchy panel: its toolbar, commands and context menu."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.document import Document
from greenroom.editor.model.search import find_objects
from greenroom.editor.ui import menus
from greenroom.editor.ui.dialogs import enter_pressed
from greenroom.editor.ui.service import Command, Panel
from greenroom.editor.ui.services.eyedropper import Eyedropper
from greenroom.editor.ui.widgets import em, end_popup, icon_button, note, search_box, tooltip
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import subtree

from . import commands, drops
from .rename_dialog import RenameDialog
from .rows import Rows
from .scrolling import Scrolling
from .view import TRANSFORM_ROWS, View

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_NO_SCROLLING = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse
_COUNTED_WHEN_IDLE = 100_000


class Hierarchy(Panel):
    title = "Hierarchy"
    icon = fa.ICON_FA_LIST
    dock = "left"
    order = 10
    padded = False
    flags = _NO_SCROLLING

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._scrolling = Scrolling()
        self._views: dict[Document, View] = {}
        self._search = ""
        self._focus_search_in = 0
        self._drawn = self._counting = False

    @property
    def view(self) -> View:
        """The shown document's view. The playing copy's view starts with the same rows expanded."""
        shown, edited = self.editor.shown, self._views.get(self.editor.document)
        if shown not in self._views:
            view = self._views[shown] = View(shown)
            if edited is not None:
                view.outline.copy_from(edited.outline)
                view.unfolded = edited.unfolded
        return self._views[shown]

    def opened(self) -> None:
        self._search = ""

    def update(self) -> None:
        for gone in self._views.keys() - {*self.editor.documents, self.editor.playing}:
            del self._views[gone]

    def poll(self) -> None:
        """While the editor is idle, count the remaining rows, then redraw with the scroll bar's true size."""
        drawn, self._drawn = self._drawn, False
        if self._counting and not drawn and not self.view.outline.refresh(_COUNTED_WHEN_IDLE):
            self._counting = False
            self.editor.keep_awake()

    def commands(self) -> Iterator[Command]:
        def selected() -> object:
            return self.editor.shown.selection.active

        yield Command("Edit", "Rename", self._rename, ("F2",), fa.ICON_FA_PEN, selected, group=20, context=True)
        yield Command("Edit", "Select all", self._select_all, ("Ctrl+A",), group=30, selects=True)
        yield Command("Edit", "Find object", self._find, ("Ctrl+F",), fa.ICON_FA_MAGNIFYING_GLASS, group=30)
        yield Command("View", "Expand hierarchy", partial(self._open_all, True), group=80)
        yield Command("View", "Collapse hierarchy", partial(self._open_all, False), group=80)
        yield from commands.commands(self.editor, lambda: self.view.reveal(self.editor.shown.selection.active))

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Ctrl+click, Shift+click", "Add a row to the selection, or a range"
        yield "Double click", "Frame the object in the viewport"
        yield "Drag", "Onto a row to reparent, between rows to reorder"
        yield "Up, Down, Page keys, Home, End", "Move the selection; with Shift, extend it"
        yield "Left, Right", "Close or open; with Alt, all below too"
        yield "Ctrl+Up, Ctrl+Down", "Move the selected among their siblings"

    def focus_on(self, objects: list[GameObject]) -> None:
        self.view.reveal(objects[-1] if objects else None)

    @property
    def edits_objects(self) -> bool:
        return True

    def listed(self) -> list[GameObject]:
        """The search results or, with no search, every object. The root is excluded."""
        graph = self.editor.shown.graph
        found = find_objects(graph, self._search) if self._search.strip() else subtree(graph.root)
        return [obj for obj in found if obj is not graph.root]

    def _select_all(self) -> None:
        self.editor.shown.selection.set(self.listed())

    def _open_all(self, is_open: bool) -> None:
        self.view.outline.set_all_open(is_open)

    def _rename(self) -> None:
        if len(self.editor.shown.selection) > 1:
            self.editor.ask(RenameDialog(self.editor.shown))
        elif obj := self.editor.shown.selection.active:
            if not self.view.rows.uncover(obj):
                self._search = ""
            self.editor.layout.show(self)
            # Wait a frame, since bringing the panel to the front would end the typing.
            self.editor.later(partial(self.view.rename, obj))

    def _find(self) -> None:
        self.editor.layout.show(self)
        self._focus_search_in = 2

    def draw(self) -> None:
        view = self.view
        self._draw_toolbar(view)
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (0, 0))
        imgui.push_style_var_y(imgui.StyleVar_.frame_padding, round(em(0.22)))
        imgui.push_style_var(imgui.StyleVar_.frame_rounding, em(0.15))
        if imgui.begin_child("Rows", (0, 0), 0, _NO_SCROLLING):
            self._draw_rows(view)
        imgui.end_child()
        imgui.pop_style_var(3)
        if view.wants_menu:
            view.wants_menu = False
            imgui.open_popup("Row menu")
        if imgui.begin_popup("Row menu"):
            menus.draw_context_menu(self.editor)
            end_popup()

    def _draw_toolbar(self, view: View) -> None:
        imgui.set_cursor_pos(imgui.get_cursor_pos() + imgui.ImVec2(em(0.3), em(0.4)))
        if icon_button(fa.ICON_FA_CIRCLE_PLUS, "Create an object"):
            imgui.open_popup("Create")
        if imgui.begin_popup("Create"):
            menus.draw_items(self.editor, self.editor.commands(), "Create")
            end_popup()
        imgui.same_line(0, em(0.2))
        self._focus_search_in -= 1
        if self._focus_search_in == 0:
            imgui.set_keyboard_focus_here()
        self._search = search_box("Search", self._search, -imgui.get_frame_height() * 1.15 - em(0.5))
        if not imgui.is_item_active():
            tooltip("Parts of a name, t:Light for a component, tag:enemy")
        view.search(self._search)
        down = imgui.is_item_active() and imgui.is_key_pressed(imgui.Key.down_arrow, False)
        if (down or (imgui.is_item_deactivated() and enter_pressed())) and view.matches:
            view.choose(view.matches.rows[0])
            self.editor.later(imgui.internal.clear_active_id)
        imgui.same_line(0, em(0.2))
        if view.matches is None:
            if icon_button(fa.ICON_FA_COMPRESS, "Collapse all"):
                self._open_all(False)
        elif icon_button(fa.ICON_FA_XMARK, "Clear the search"):
            self._search = ""
        if view.matches is not None:
            imgui.set_cursor_pos_x(em(0.6))
            note(f"{len(view.matches):,} found" if view.matches else "No object fits.")

    def _draw_rows(self, view: View) -> None:
        view.lines = max(int(imgui.get_window_height() / imgui.get_frame_height()), 1)
        self._drawn, self._counting = True, view.refresh()
        if self._counting and view.matches is not None:
            self.editor.keep_awake()
        focused = imgui.is_window_focused(imgui.FocusedFlags_.child_windows | imgui.FocusedFlags_.no_popup_hierarchy)
        if (focused or self._panel_has_focus()) and not imgui.is_any_item_active():
            view.take_keys()
        if dragging := imgui.internal.is_drag_drop_active():
            self.editor.keep_awake()
        self._scrolling.follow_mouse(view, dragging)
        view.fill_page()
        page, whole = view.page(1 + len(TRANSFORM_ROWS)), len(view.page())
        scrolls = view.rows.first > 0 or len(view.rows) > whole
        right = imgui.get_window_pos().x + imgui.get_window_width() - imgui.get_style().scrollbar_size * scrolls
        if view.renaming is not None and view.renaming not in page:
            view.renaming = None
        Rows(self.editor, view, right).draw(page)
        self._draw_empty_space(view, right)
        if scrolls:
            self._scrolling.draw_bar(view, whole)
        imgui.set_scroll_y(0)

    def _panel_has_focus(self) -> bool:
        focused = self.editor.imgui_context.nav_window
        return focused is not None and focused.name.endswith(f"###{self.title}")

    def _draw_empty_space(self, view: View, right: float) -> None:
        size = (max(right - imgui.get_cursor_screen_pos().x, 1), max(imgui.get_content_region_avail().y, 1))
        buttons = imgui.ButtonFlags_.mouse_button_left | imgui.ButtonFlags_.mouse_button_right
        if imgui.invisible_button("##Empty space", size, buttons) and not self.editor.service(Eyedropper).offer(None):
            view.document.selection.set([])
            view.wants_menu = imgui.is_mouse_released(1)
        drops.onto_empty_space(self.editor, view)
