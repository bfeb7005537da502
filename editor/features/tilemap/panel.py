"""The Tiles panel: the layers, the terrains, and the tileset from which a stamp is chosen."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import GreenroomError
from greenroom.editor.features.physics.overlay import SOLID
from greenroom.editor.model.project_files import SUFFIXES
from greenroom.editor.ui import theme
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.panels.viewport.debug_draw import HOT, packed
from greenroom.editor.ui.service import Panel
from greenroom.editor.ui.widgets import checkbox, em, icon_button, literal, note, tooltip, visible_rows
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.features.tilemap.tileset import Page, Tileset
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject

from . import painting
from .frame_list import FrameList
from .painting import Cell
from .palette import TilePalette
from .pictures import TilePictures
from .sheet_view import ZOOM_STEP, SheetGrid, SheetView
from .terrain_list import TerrainList
from .tool import PaintTiles

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_SMALLEST_MARKED = 2.6
"""The size in font heights from which the ninths of a tile are easy to hit."""


class Tiles(Panel):
    title, icon, dock, open_at_first = "Tiles", fa.ICON_FA_BORDER_ALL, "lower left", False
    flags = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._palette, self._tool = editor.service(TilePalette), editor.service(PaintTiles)
        self._view, self._terrains = SheetView(), TerrainList(editor)
        self._frames = FrameList(editor)
        self._page, self._was_in_use, self._was_marking = 0, False, False
        self._opened_itself = False
        self._pressed: Cell = (0, 0)

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Ctrl+wheel, middle drag, in Tiles", "Zoom and pan the tileset"

    def own_edits(self) -> Mapping[str, Callable[[], object]]:
        return self._tool.own_edits() if self._tool.in_use else {}

    def update(self) -> None:
        """It opens with the tool, and then gives its room back in a scene that has no tiles."""
        layout = self.editor.layout
        if (in_use := self._tool.in_use) and not self._was_in_use:
            self._opened_itself |= not layout.is_open(self)
            layout.show(self)
        elif self._opened_itself and not len(self.editor.shown.graph.tables.of(TileMap)):
            self._opened_itself = False
            layout.hide(self)
        self._was_in_use = in_use

    def draw(self) -> None:
        if not self._tool.available:
            self._draw_choice()
            return
        layer = self._tool.subject(TileMap)
        self._draw_layers(layer)
        try:
            tileset = state_of(layer).tileset(self.editor.shown.assets)
        except GreenroomError as error:
            note(str(error), theme.WARNING)
            return
        if not tileset.pages:
            note("The map has no tileset that can be used.")
            return
        if not layer.tileset:
            note("Drop an image on these colours to paint with its tiles.")
        if self._frames.tile and tileset.picture(self._frames.tile) is None:
            self._frames.tile = 0
        if self._frames.tile:
            self._frames.draw(layer, tileset)
        elif self._terrains.draw(layer):
            self._tool.start_painting()
        self._draw_sheet(layer, tileset, self._choose_page(tileset))
        assign = partial(setattr, layer, "tileset")
        self.editor.service(Dragging).accept_files_from_anywhere(SUFFIXES["tileset"], lambda paths: assign(paths[0]))
        self._draw_footer(layer, tileset)

    def _draw_choice(self) -> None:
        layers = list(self.editor.shown.graph.tables.of(TileMap))
        note("Choose a layer to paint." if layers else "Create > TileMap makes a layer to paint.")
        imgui.begin_child("Layers")
        for index in visible_rows(len(layers)):
            obj = layers[index].object
            if imgui.selectable(f"{fa.ICON_FA_LAYER_GROUP}  {literal(obj.name)}##{obj.id}", False)[0]:
                self.editor.later(partial(self._paint, obj))
        imgui.end_child()

    def _paint(self, obj: GameObject) -> None:
        self.editor.shown.selection.set([obj])
        self._tool.start_painting()

    def _draw_layers(self, layer: TileMap) -> None:
        document = self.editor.shown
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
        if (wanted := self._palette.wanted) and (page := tileset.page_of(wanted)):
            self._page, self._view.wanted = [each.first for each in tileset.pages].index(page.first), wanted
        self._page, self._palette.wanted = min(self._page, len(tileset.pages) - 1), 0
        if len(tileset.pages) > 1:
            imgui.set_next_item_width(-1)
            names = [f"{literal(page.name)}##{page.first}" for page in tileset.pages]
            self._page = imgui.combo("##Tileset", self._page, names)[1]
        return tileset.pages[self._page]

    def _draw_sheet(self, layer: TileMap, tileset: Tileset, page: Page) -> None:
        palette, marked = self._palette, "" if self._frames.tile else self._terrains.marked(layer)
        animated = state_of(layer).animations(tileset)
        if marked and not self._was_marking:
            self._view.zoom_to_at_least(_SMALLEST_MARKED)
            self._view.wanted = self._sample(layer)
        self._was_marking = bool(marked)
        height = max(imgui.get_content_region_avail().y - imgui.get_frame_height_with_spacing(), em(2))
        with self._view.showing(page, height) as grid:
            if marked:
                self._terrains.mark(layer, marked, grid)
            elif not self._frames.tile:
                self._take_mouse(grid)
            elif imgui.is_item_clicked() and (clicked := grid.number_at(grid.place(imgui.get_mouse_pos()))):
                self._frames.add(layer, tileset, clicked)
            draw, pictures, side = imgui.get_window_draw_list(), self.editor.service(TilePictures), grid.side
            held = set() if marked or palette.terrain in palette.terrains(layer) else palette.stamp.numbers
            solid = set(state_of(layer).stored("solid_tiles")) if layer.collision == "listed" else set()
            for number, left, top in grid.in_view():
                if picture := page.picture(number):
                    pictures.draw(picture, left, top, side - 1, page.fitted)
                if marked:
                    self._terrains.draw_marks(layer, marked, number, left, top, side)
                elif number in solid:
                    draw.add_triangle_filled((left, top), (left + em(0.5), top), (left, top + em(0.5)), packed(SOLID))
                if number in animated:
                    x, y, size = left + side - em(0.6), top + side - em(0.7), em(0.5)
                    draw.add_triangle_filled((x, y), (x + size, y + size / 2), (x, y + size), packed(theme.ACCENT))
                if number in held:
                    draw.add_rect((left, top), (left + side - 1, top + side - 1), packed(HOT), thickness=em(0.13))

    def _sample(self, layer: TileMap) -> int:
        terrain = self._palette.terrains(layer).get(self._palette.terrain)
        return terrain.sample if terrain else 0

    def _take_mouse(self, grid: SheetGrid) -> None:
        if not imgui.is_mouse_pos_valid():
            return
        place = grid.place(imgui.get_mouse_pos())
        if imgui.is_item_activated():
            self._pressed = place
        if imgui.is_item_active() and imgui.is_mouse_down(0):
            self._palette.choose(grid.stamp(self._pressed, place))
            self._tool.start_painting()
        elif number := grid.number_at(place):
            tooltip(f"Tile {number}")

    def _draw_footer(self, layer: TileMap, tileset: Tileset) -> None:
        terrain = self._palette.terrains(layer).get(self._palette.terrain)
        held = terrain.numbers if terrain else self._palette.stamp.numbers
        held = {each for each in held if (page := tileset.page_of(each)) and each in page.numbers}
        listed = held <= set(state_of(layer).stored("solid_tiles")) and layer.collision == "listed"
        imgui.begin_disabled(not held)
        changed, solid = checkbox("Collides", bool(held) and (listed or layer.collision == "all"))
        imgui.end_disabled()
        tooltip("Whether the chosen tiles collide, in this layer")
        if changed:
            painting.set_solid(layer, self.editor.shown.assets, held, solid)
        imgui.same_line(max(imgui.get_window_width() - imgui.get_frame_height() * 4.6 - em(0.5), em(6)))
        is_open = bool(self._frames.tile)
        if icon_button(fa.ICON_FA_FILM, "Animate the tile", on=is_open, enabled=is_open or bool(held)):
            self._frames.tile = 0 if is_open else min(held)
        imgui.same_line(0, 0)
        if icon_button(fa.ICON_FA_MAGNIFYING_GLASS_MINUS, "Smaller tiles"):
            self._view.zoom_by(1 / ZOOM_STEP)
        imgui.same_line(0, 0)
        if icon_button(fa.ICON_FA_MAGNIFYING_GLASS_PLUS, "Larger tiles"):
            self._view.zoom_by(ZOOM_STEP)
        imgui.same_line(0, 0)
        if icon_button(fa.ICON_FA_EXPAND, "Fit the tiles to the panel"):
            self._view.fit(tileset.pages[self._page])
