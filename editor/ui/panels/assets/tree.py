"""The project's folders as a tree, beside the tiles."""

import os
from collections.abc import Callable

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.browsing import subfolders
from greenroom.editor.ui.widgets import em, literal, visible_rows

_FLAGS = (
    imgui.TreeNodeFlags_.open_on_arrow
    | imgui.TreeNodeFlags_.open_on_double_click
    | imgui.TreeNodeFlags_.span_full_width
    | imgui.TreeNodeFlags_.no_tree_push_on_open
)


class FolderTree:
    def __init__(self, go_to: Callable[[str], object], after_row: Callable[[str], object]) -> None:
        """`after_row` gets each folder while its row is the last item, to add menus and drops."""
        self._go_to, self._after_row = go_to, after_row
        self._open: set[str] = set()
        self._inner: dict[str, list[str]] = {}
        self._rows: list[tuple[str, int]] = []
        self._to_show = ""

    def forget(self) -> None:
        """Read the folders from disk again."""
        self._inner, self._rows = {}, []

    def reveal(self, folder: str) -> None:
        self._to_show, self._rows = folder, []
        while folder != (folder := os.path.dirname(folder)):
            self._open.add(folder)

    def _below(self, folder: str) -> list[str]:
        if folder not in self._inner:
            self._inner[folder] = subfolders(folder)
        return self._inner[folder]

    def _flatten(self, top: str) -> list[tuple[str, int]]:
        self._open.add(top)
        rows, waiting = [], [(top, 0)]
        while waiting:
            rows.append(row := waiting.pop())
            if row[0] in self._open:
                waiting += [(inner, row[1] + 1) for inner in reversed(self._below(row[0]))]
        return rows

    def draw(self, top: str, title: str, current: str) -> None:
        rows = self._rows = self._rows or self._flatten(top)
        height = imgui.get_text_line_height_with_spacing()
        if self._to_show:
            place = next((place for place, row in enumerate(rows) if row[0] == self._to_show), 0) * height
            lowest = place + height - imgui.get_content_region_avail().y
            imgui.set_scroll_y(min(max(imgui.get_scroll_y(), lowest), place))
            self._to_show = ""
        for index in visible_rows(len(rows), height):
            folder, depth = rows[index]
            imgui.push_id(literal(folder))
            imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + em(0.9) * max(depth - 1, 0))
            self._draw_row(folder, os.path.basename(folder) if depth else title, depth, folder == current)
            imgui.pop_id()

    def _draw_row(self, folder: str, name: str, depth: int, is_current: bool) -> None:
        flags = _FLAGS | (imgui.TreeNodeFlags_.selected if is_current else 0)
        if not depth or not self._below(folder):
            flags |= imgui.TreeNodeFlags_.leaf
        icon = fa.ICON_FA_FOLDER if depth else fa.ICON_FA_HOUSE
        imgui.set_next_item_open(folder in self._open)
        imgui.tree_node_ex(f"{icon}  {literal(name)}###folder", flags)
        if imgui.is_item_toggled_open():
            self._open ^= {folder}
            self._rows = []
        elif imgui.is_item_clicked():
            self._go_to(folder)
        self._after_row(folder)
