"""The row of tabs below the menu bar."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.editor.model.desktop import show_in_file_manager
from greenroom.editor.model.tabs import Tab, labels

from .. import theme
from ..service import Service
from ..widgets import colored, em, end_popup, literal, tooltip
from .files import Files
from .tabs import Tabs

if TYPE_CHECKING:
    from ..editor import Editor

_WINDOW = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_saved_settings | imgui.WindowFlags_.no_nav
_BAR = imgui.TabBarFlags_.fitting_policy_scroll | imgui.TabBarFlags_.draw_selected_overline
_LISTED_FROM = 6
"""With this many tabs, a button lists them all."""


class TabBar(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._tabs, self._files = editor.service(Tabs), editor.service(Files)
        self._marked = 0
        """The number of the tab that ImGui showed as selected in the last frame."""
        # ImGui would take Ctrl+Tab to cycle through the panels.
        editor.imgui_context.config_nav_windowing_key_next = editor.imgui_context.config_nav_windowing_key_prev = 0

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drag a tab", "Reorder the tabs"
        yield "Middle click on a tab", "Close it"

    def overlay(self) -> None:
        gap = round(em(0.15))
        imgui.push_style_var(imgui.StyleVar_.window_padding, (em(0.4), gap))
        imgui.push_style_var(imgui.StyleVar_.window_border_size, 0)
        with colored(window_bg=imgui.get_style_color_vec4(imgui.Col_.menu_bar_bg)):
            viewport, height = imgui.get_main_viewport(), imgui.get_frame_height() + 2 * gap
            shown = imgui.internal.begin_viewport_side_bar("Tabs", viewport, imgui.Dir.up, height, _WINDOW)
        imgui.pop_style_var(2)
        listed = imgui.TabBarFlags_.tab_list_popup_button if len(self.editor.tabs) >= _LISTED_FROM else 0
        if shown and imgui.begin_tab_bar("Open files", _BAR | listed):
            style = imgui.get_style()
            # The tab in front always shows its close button, which the panels' tabs show only under the mouse.
            usual, style.tab_close_button_min_width_selected = style.tab_close_button_min_width_selected, -1
            self._draw_tabs()
            style.tab_close_button_min_width_selected = usual
            # ImGui takes the order of the tabs from the order of drawing only when it has gained one.
            imgui.internal.get_current_tab_bar().tabs_added_new = True
            imgui.end_tab_bar()
        imgui.end()

    def _draw_tabs(self) -> None:
        editor, chosen, names = self.editor, self._tabs.chosen, labels(self.editor.tabs)
        in_step = self._marked == chosen.number
        for tab in editor.tabs.copy():
            flags = imgui.TabItemFlags_.no_assumed_closure | imgui.TabItemFlags_.no_tooltip
            flags |= imgui.TabItemFlags_.unsaved_document if tab.unsaved else 0
            flags |= imgui.TabItemFlags_.set_selected if tab is chosen and not in_step else 0
            with colored(text=theme.TEXT if tab is chosen else theme.DIM):
                selected, stays = imgui.begin_tab_item(f"{literal(names[tab])}###tab {tab.number}", True, flags)
            if selected:
                imgui.end_tab_item()
                self._marked = tab.number
                if in_step and tab is not chosen:
                    editor.later(partial(self._tabs.select, tab), "Switching tabs")
            if not stays:
                editor.later(partial(self._files.close, [tab]), "Close tab")
            self._follow_drag(tab)
            tooltip(tab.file or "Never saved")
            if imgui.begin_popup_context_item():
                self._draw_menu(tab)
                end_popup()
        if self._marked != chosen.number:
            editor.keep_awake()

    def _follow_drag(self, tab: Tab) -> None:
        if not (imgui.is_item_active() and imgui.is_mouse_dragging(0)):
            return
        io, tabs = imgui.get_io(), self.editor.tabs
        # Only in the direction that the mouse moves, or tabs of unequal width would swap back and forth.
        right = io.mouse_delta.x > 0 and io.mouse_pos.x > imgui.get_item_rect_max().x
        left = io.mouse_delta.x < 0 and io.mouse_pos.x < imgui.get_item_rect_min().x
        if right or left:
            place = tabs.index(tab)
            tabs.insert(max(place + right - left, 0), tabs.pop(place))

    def _draw_menu(self, tab: Tab) -> None:
        tabs, close = self.editor.tabs, self._files.close
        others, after = [each for each in tabs if each is not tab], tabs[tabs.index(tab) + 1 :]
        for label, action, enabled in (
            ("Close", partial(close, [tab]), True),
            ("Close the others", partial(close, others), others),
            ("Close those to the right", partial(close, after), after),
            ("Copy path", partial(imgui.set_clipboard_text, tab.file), tab.file),
            ("Show in the file manager", partial(show_in_file_manager, tab.file), tab.file),
        ):
            if imgui.menu_item_simple(label, enabled=bool(enabled)):
                self.editor.later(action, label)
