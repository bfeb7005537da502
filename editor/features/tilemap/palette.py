"""The panel beside the tile tool: the layers, and the tileset from which a stamp is chosen."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import GreenroomError
from greenroom.editor.features.physics.overlay import SOLID
from greenroom.editor.model.project_files import SUFFIXES
from greenroom.editor.ui import theme
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.panels.viewport.debug_draw import HOT, packed
from greenroom.editor.ui.panels.viewport.extending import StagePart
from greenroom.editor.ui.widgets import checkbox, colored, em, icon_button, literal, note, tooltip
from greenroom.features.tilemap.lattice import spanning
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.features.tilemap.tileset import Page, Tileset
from greenroom.scene.component_state import state_of

from . import painting
from .painting import Cell, Stamp
from .pictures import TilePictures

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_SIDES = (0.9, 1.5, 2.2, 3.2, 4.6)
"""The size of a tile at each zoom level, in font heights."""


class TilePalette(StagePart):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.stamp = Stamp.of(1)
        self._page, self._zoom = 0, 1
        self._pressed: Cell = (0, 0)

    def draw(self, layer: TileMap) -> bool:
        """Returns whether a stamp was chosen."""
        self._draw_layers(layer)
        try:
            tileset = state_of(layer).tileset(self.stage.document.assets)
        except GreenroomError as error:
            with colored(text=theme.WARNING):
                imgui.text_wrapped(str(error))
            return False
        if not tileset.pages:
            note("The map has no tileset that can be used.")
            return False
        chosen = self._draw_sheet(layer, self._choose_page(tileset))
        assign = partial(setattr, layer, "tileset")
        self.editor.service(Dragging).accept_files_from_anywhere(SUFFIXES["tileset"], lambda paths: assign(paths[0]))
        self._draw_footer(layer, tileset)
        if not layer.tileset:
            note("Drop an image on these colours to paint with its tiles.")
        return chosen

    def _draw_layers(self, layer: TileMap) -> None:
        document = self.stage.document
        imgui.set_next_item_width(-em(2.2))
        if imgui.begin_combo("##Layer", f"{fa.ICON_FA_LAYER_GROUP}  {literal(layer.object.name)}"):
            for each in painting.layers_with(layer):
                if imgui.selectable(f"{literal(each.object.name)}##{each.object.id}", each is layer)[0]:
                    self.editor.later(partial(document.selection.set, [each.object]))
            imgui.end_combo()
        imgui.same_line()
        if icon_button(fa.ICON_FA_CIRCLE_PLUS, "Add a layer"):
            self.editor.later(partial(painting.add_layer, document, layer), "Adding a layer")

    def _choose_page(self, tileset: Tileset) -> Page:
        self._page = min(self._page, len(tileset.pages) - 1)
        if len(tileset.pages) > 1:
            imgui.set_next_item_width(-1)
            names = [f"{literal(page.name)}##{page.first}" for page in tileset.pages]
            self._page = imgui.combo("##Tileset", self._page, names)[1]
        return tileset.pages[self._page]

    def _draw_sheet(self, layer: TileMap, page: Page) -> bool:
        room, numbers, bar = imgui.get_content_region_avail().x, page.shown, imgui.get_style().scrollbar_size
        side = round(em(_SIDES[self._zoom] * (1 if page.image else 2)))
        columns = page.grid[0] or max(int((room - bar) // side), 1)
        rows = max(-(-len(numbers) // columns), 1)
        tallest = max(min(em(20), self.stage.lens.size[1] - em(12)), em(3))
        if self._zoom == 1 and (fitting := int(min(room // columns, tallest // rows, em(3)))) >= em(_SIDES[0]):
            # A small sheet is shown whole.
            side = fitting
        height = min(rows * side + bar * (columns * side > room), tallest)
        with colored(child_bg=imgui.get_style_color_vec4(imgui.Col_.frame_bg)):
            imgui.begin_child("Sheet", (0, height), 0, imgui.WindowFlags_.horizontal_scrollbar)
        corner = imgui.get_cursor_screen_pos()
        imgui.invisible_button("Tiles", (columns * side, rows * side))
        chosen = self._take_mouse(page, columns, rows, (imgui.get_mouse_pos() - corner) / side)
        first_x, first_y = int(imgui.get_scroll_x() // side), int(imgui.get_scroll_y() // side)
        draw, pictures, held = imgui.get_window_draw_list(), self.editor.service(TilePictures), self.stamp.numbers
        solid = set(state_of(layer).stored("solid_tiles")) if layer.collision == "listed" else set()
        for row in range(first_y, min(first_y + int(height // side) + 2, rows)):
            for column in range(first_x, min(first_x + int(room // side) + 2, columns, len(numbers) - row * columns)):
                number, left, top = numbers[row * columns + column], corner.x + column * side, corner.y + row * side
                if picture := page.picture(number):
                    pictures.draw(picture, left, top, side - 1, page.fitted)
                if number in solid:
                    draw.add_triangle_filled((left, top), (left + em(0.5), top), (left, top + em(0.5)), packed(SOLID))
                if number in held:
                    draw.add_rect((left, top), (left + side - 1, top + side - 1), packed(HOT), thickness=em(0.13))
        imgui.end_child()
        return chosen

    def _take_mouse(self, page: Page, columns: int, rows: int, mouse: imgui.ImVec2) -> bool:
        if not imgui.is_mouse_pos_valid():
            return False
        numbers, cell = page.shown, (min(max(int(mouse.x), 0), columns - 1), min(max(int(mouse.y), 0), rows - 1))
        if imgui.is_item_activated():
            self._pressed = cell
        if not imgui.is_item_active():
            if (index := cell[1] * columns + cell[0]) < len(numbers):
                tooltip(f"Tile {numbers[index]}")
            return False
        x, y, width, height = spanning(self._pressed, cell)
        places = np.arange(y, y + height)[::-1, None] * columns + np.arange(x, x + width)
        self.stamp = Stamp.of(np.append(numbers, 0)[np.minimum(places, len(numbers))])
        return True

    def _draw_footer(self, layer: TileMap, tileset: Tileset) -> None:
        document, held = self.stage.document, self.stamp.numbers
        held = {each for each in held if (page := tileset.page_of(each)) and each in page.numbers}
        listed = held <= set(state_of(layer).stored("solid_tiles")) and layer.collision == "listed"
        imgui.begin_disabled(not held)
        changed, solid = checkbox("Collides", bool(held) and (listed or layer.collision == "all"))
        imgui.end_disabled()
        tooltip("Whether the chosen tiles collide, in this layer")
        if changed:
            painting.set_solid(layer, document.assets, held, solid)
        imgui.same_line(imgui.get_window_width() - em(4.6))
        for icon, name, step in (
            (fa.ICON_FA_MAGNIFYING_GLASS_MINUS, "Smaller tiles", -1),
            (fa.ICON_FA_MAGNIFYING_GLASS_PLUS, "Larger tiles", 1),
        ):
            if icon_button(icon, name, enabled=0 <= self._zoom + step < len(_SIDES)):
                self._zoom += step
            if step < 0:
                imgui.same_line(0, 0)
