"""The Tiles panel's terrains: choosing one to paint with, and defining one on the sheet."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.panels.viewport.debug_draw import packed
from greenroom.editor.ui.widgets import em, end_popup, icon_button, literal, note, tooltip
from greenroom.features.tilemap import regions
from greenroom.features.tilemap.terrains import POINTS, STEPS, Terrain
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.scene.component_state import state_of

from . import painting
from .painting import Cell
from .palette import TilePalette
from .pictures import TilePictures
from .sheet_view import SheetGrid

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_PARTS = {(1 + x, 1 - y): point for point, (x, y) in zip(POINTS, STEPS, strict=True)} | {(1, 1): ""}
"""The point in each ninth of a tile, from its top left. The middle stands for the tile as a whole."""
_MATCHED = {"corner": "corners", "edge": "sides", "mixed": "sides and corners"}
_MOST_ROWS = 3


class TerrainList:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._palette = editor, editor.service(TilePalette)
        self._is_marking, self._adds = False, True
        self._last: Cell = (0, 0)
        self._name = ""

    def marked(self, layer: TileMap) -> str:
        """The terrain whose marks are being edited, or ""."""
        self._is_marking &= self._palette.terrain in state_of(layer).stored("terrains")
        return self._palette.terrain if self._is_marking else ""

    def draw(self, layer: TileMap) -> bool:
        """Returns whether a terrain was chosen."""
        if layer.shape == "hexagon":
            return False
        own, known, palette = state_of(layer).stored("terrains"), self._palette.terrains(layer), self._palette
        imgui.align_text_to_frame_padding()
        imgui.text_disabled("Terrains")
        imgui.same_line(max(imgui.get_content_region_avail().x - em(3), em(4)))
        if icon_button(fa.ICON_FA_PEN, "Edit the terrain", on=bool(self.marked(layer)), enabled=palette.terrain in own):
            self._is_marking = not self._is_marking
        imgui.same_line(0, 0)
        if icon_button(fa.ICON_FA_PLUS, "Make a terrain of the chosen tiles"):
            imgui.open_popup("Add a terrain") if own else self._add(layer, "")
        self._draw_menu(layer)
        chosen = self._draw_chips(layer, dict.fromkeys(own) | known) if own or known else False
        if name := self.marked(layer):
            self._draw_editor(layer, name)
        return chosen

    def _edit(self, label: str, edit: Callable[[], object]) -> None:
        with self._editor.guard(label), self._editor.shown.history.step(label):
            edit()

    def _add(self, layer: TileMap, name: str) -> None:
        taken = {*state_of(layer).stored("terrains"), *self._palette.terrains(layer)}
        name = name or next(each for at in range(len(taken) + 1) if (each := f"Terrain {at + 1}") not in taken)
        self._edit("Add a terrain", partial(layer.add_terrain, name, self._palette.stamp.tiles))
        self._palette.terrain = name
        self._is_marking = name not in taken

    def _draw_menu(self, layer: TileMap) -> None:
        if not imgui.begin_popup("Add a terrain"):
            return
        if imgui.selectable("New terrain", False)[0]:
            self._add(layer, "")
        for name in state_of(layer).stored("terrains"):
            if imgui.selectable(f"Add to {literal(name)}", False)[0]:
                self._add(layer, name)
        end_popup()

    def _draw_chips(self, layer: TileMap, terrains: dict[str, Terrain | None]) -> bool:
        palette, side, chosen = self._palette, imgui.get_frame_height(), False
        tileset, pictures = palette.tileset(layer), self._editor.service(TilePictures)
        imgui.set_next_window_size_constraints((0, 0), (1e6, imgui.get_frame_height_with_spacing() * _MOST_ROWS))
        imgui.begin_child("Terrains", (0, 0), imgui.ChildFlags_.auto_resize_y)
        imgui.push_style_var_x(imgui.StyleVar_.selectable_text_align, 1)
        imgui.push_style_var_y(imgui.StyleVar_.selectable_text_align, 0.5)
        for index, (name, terrain) in enumerate(terrains.items()):
            width = side + imgui.calc_text_size(literal(name)).x + em(0.3)
            if index:
                imgui.same_line(0, em(0.7))
                if imgui.get_content_region_avail().x < width:
                    imgui.new_line()
            left, top = imgui.get_cursor_screen_pos()
            if imgui.selectable(literal(name), name == palette.terrain, 0, (width, side))[0]:
                palette.terrain, palette.wanted, chosen = name, terrain.sample if terrain else 0, True
            tooltip(f"Matches {_MATCHED[terrain.within.kind]}" if terrain else "It has no tiles yet")
            if terrain and (picture := tileset.picture(terrain.sample)):
                pictures.draw(picture, left, top, side, False)
        imgui.pop_style_var(2)
        imgui.end_child()
        return chosen

    def _draw_editor(self, layer: TileMap, name: str) -> None:
        own = state_of(layer).stored("terrains")
        imgui.set_next_item_width(-em(2.2))
        changed, typed = imgui.input_text("##Terrain name", name, imgui.InputTextFlags_.auto_select_all)
        self._name = typed.strip() if changed else name if imgui.is_item_activated() else self._name
        if imgui.is_item_deactivated_after_edit() and self._name not in ("", name):
            if self._name in own:
                self._editor.messages.add("warning", f"There is already a terrain called {self._name!r}.")
            else:
                renamed = {self._name if key == name else key: tiles for key, tiles in own.items()}
                self._edit("Rename a terrain", partial(setattr, layer, "terrains", renamed))
                self._palette.terrain = self._name
        imgui.same_line()
        if icon_button(fa.ICON_FA_TRASH, "Remove the terrain"):
            others = {key: tiles for key, tiles in own.items() if key != name}
            self._edit("Remove a terrain", partial(setattr, layer, "terrains", others))
        note("Click where the terrain goes on past each tile. A tile's middle adds or removes it.")

    def mark(self, layer: TileMap, name: str, grid: SheetGrid) -> None:
        """Take a click or a drag on the sheet, which is the last item. The first part decides if it adds or removes."""
        if not (imgui.is_item_active() and imgui.is_mouse_down(0) and imgui.is_mouse_pos_valid()):
            return
        place, is_first = grid.place(imgui.get_mouse_pos(), 3), imgui.is_item_activated()
        for x, y in regions.line(place if is_first else self._last, place).tolist():
            if number := grid.number_at((x // 3, y // 3)):
                point = _PARTS[x % 3, y % 3]
                if is_first:
                    self._adds = not painting.has_mark(layer, name, number, point)
                # Rubbing out across a tile's middle would take all its other marks too.
                if point or self._adds or is_first:
                    painting.set_mark(layer, name, number, point, self._adds)
        self._last = place

    def draw_marks(self, layer: TileMap, name: str, number: int, left: float, top: float, side: float) -> None:
        draw, third = imgui.get_window_draw_list(), (side - 1) / 3
        points = state_of(layer).stored("terrains")[name].get(str(number))
        if points is None:
            draw.add_rect_filled((left, top), (left + side - 1, top + side - 1), packed((0, 0, 0, 1), 0.4))
            return
        for (x, y), point in _PARTS.items():
            low, high = (left + x * third, top + y * third), (left + (x + 1) * third, top + (y + 1) * third)
            if not point or point in points.split():
                draw.add_rect_filled(low, high, packed(theme.ACCENT, 0.6))
            draw.add_rect(low, high, packed((1, 1, 1, 1), 0.15))
