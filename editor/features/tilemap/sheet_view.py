"""One page of a tileset in a window that zooms, pans and scrolls to a tile."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from imgui_bundle import imgui

from greenroom.editor.ui.widgets import colored, em
from greenroom.features.tilemap.lattice import spanning
from greenroom.features.tilemap.tileset import Page

from .painting import Cell, Stamp

_LEAST, _SMALLEST_FITTED, _USUAL, _LARGEST_FITTED, _MOST = 0.2, 1.3, 1.7, 4.0, 12.0
"""Sizes of a tile, in font heights."""
ZOOM_STEP = 1.25


@dataclass
class SheetGrid:
    """Where a page's tiles are on screen in this frame."""

    page: Page
    corner: imgui.ImVec2
    side: int
    columns: int
    rows: int

    def in_view(self) -> Iterator[tuple[int, float, float]]:
        """The number, left and top of each tile that shows."""
        numbers, side, size = self.page.shown, self.side, imgui.get_window_size()
        x, y = (max(int(each // side), 0) for each in imgui.get_window_pos() - self.corner)
        for row in range(y, min(y + int(size.y // side) + 2, self.rows)):
            for column in range(x, min(x + int(size.x // side) + 2, self.columns, len(numbers) - row * self.columns)):
                yield numbers[row * self.columns + column], self.corner.x + column * side, self.corner.y + row * side

    def place(self, pixel: imgui.ImVec2, parts: int = 1) -> Cell:
        """The nearest column and row to a pixel, with each tile cut into `parts` each way."""
        x, y = (pixel - self.corner) * parts / self.side
        return min(max(int(x), 0), self.columns * parts - 1), min(max(int(y), 0), self.rows * parts - 1)

    def number_at(self, place: Cell) -> int:
        numbers, index = self.page.shown, place[1] * self.columns + place[0]
        return numbers[index] if index < len(numbers) else 0

    def stamp(self, start: Cell, end: Cell) -> Stamp:
        (x, y, width, height), numbers = spanning(start, end), self.page.shown
        places = np.arange(y, y + height)[::-1, None] * self.columns + np.arange(x, x + width)
        return Stamp.of(np.append(numbers, 0)[np.minimum(places, len(numbers))])


class SheetView:
    def __init__(self) -> None:
        self.zoom: float | None = None
        """A tile's size in font heights. None fits the sheet to the panel's width, if its tiles then show."""
        self.wanted = 0
        """A tile to scroll to."""
        self._side = 1
        self._scroll, self._size = imgui.ImVec2(), imgui.ImVec2()
        self._anchor: imgui.ImVec2 | None = None
        """The point of the window that stays put in the next change of size."""

    def zoom_by(self, factor: float, anchor: imgui.ImVec2 | None = None) -> None:
        self.zoom = min(max((self.zoom or self._side / em(1)) * factor, _LEAST), _MOST)
        self._anchor = self._size / 2 if anchor is None else anchor

    def zoom_to_at_least(self, size: float) -> None:
        if self._side < em(size):
            self.zoom_by(size / (self.zoom or self._side / em(1)))

    def fit(self, page: Page) -> None:
        """Show all the columns, however small that makes them."""
        size = self._size.x // max(page.grid[0], 1) / em(1)
        self.zoom = max(size, _LEAST) if page.image and size < _SMALLEST_FITTED else None

    def _side_for(self, page: Page, room: imgui.ImVec2) -> int:
        if self.zoom is not None:
            return max(round(em(self.zoom)), 1)
        if page.image is None:
            return round(em(_USUAL * 2))
        fitting = int(min(room.x / max(page.grid[0], 1), em(_LARGEST_FITTED)))
        return fitting if fitting >= em(_SMALLEST_FITTED) else round(em(_USUAL))

    @contextmanager
    def showing(self, page: Page, height: float) -> Iterator[SheetGrid]:
        """Begin the window. The last item is then the whole sheet."""
        bar = imgui.get_style().scrollbar_size
        room = imgui.ImVec2(imgui.get_content_region_avail().x - bar, height - bar)
        side = self._side_for(page, room)
        columns = page.grid[0] or max(int(room.x // side), 1)
        rows = max(-(-len(page.shown) // columns), 1)
        imgui.set_next_window_content_size((columns * side, rows * side))
        if (scroll := self._next_scroll(page, side, columns, room)) is not None:
            imgui.set_next_window_scroll((max(scroll.x, 0), max(scroll.y, 0)))
        with colored(child_bg=imgui.get_style_color_vec4(imgui.Col_.frame_bg)):
            imgui.begin_child("Sheet", (0, height), 0, imgui.WindowFlags_.horizontal_scrollbar)
        self._side, self._size = side, room
        self._scroll, corner = imgui.ImVec2(imgui.get_scroll_x(), imgui.get_scroll_y()), imgui.get_cursor_screen_pos()
        buttons = imgui.ButtonFlags_.mouse_button_left | imgui.ButtonFlags_.mouse_button_middle
        imgui.invisible_button("Tiles", (columns * side, rows * side), buttons)
        self._take_mouse()
        yield SheetGrid(page, corner, side, columns, rows)
        imgui.end_child()

    def _next_scroll(self, page: Page, side: int, columns: int, room: imgui.ImVec2) -> imgui.ImVec2 | None:
        wanted, anchor, self.wanted, self._anchor = self.wanted, self._anchor, 0, None
        if wanted and wanted in page.shown:
            row, column = divmod(page.shown.index(wanted), columns)
            corner = imgui.ImVec2(column * side, row * side)
            shown = corner - self._scroll
            is_seen = 0 <= shown.x <= room.x - side and 0 <= shown.y <= room.y - side
            return None if is_seen and side == self._side else corner - (room - imgui.ImVec2(side, side)) / 2
        return None if anchor is None else (self._scroll + anchor) * (side / self._side) - anchor

    def _take_mouse(self) -> None:
        io = imgui.get_io()
        if imgui.is_window_hovered() and io.key_ctrl and io.mouse_wheel:
            self.zoom_by(ZOOM_STEP**io.mouse_wheel, io.mouse_pos - imgui.get_window_pos())
        if imgui.is_item_active() and imgui.is_mouse_down(2):
            imgui.set_scroll_x(self._scroll.x - io.mouse_delta.x)
            imgui.set_scroll_y(self._scroll.y - io.mouse_delta.y)
