"""The tile tool: mouse handling for each of its modes, and the preview under the cursor."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.editor.ui import theme
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.debug_draw import HOT, Color, path
from greenroom.editor.ui.panels.viewport.extending import Tool
from greenroom.editor.ui.panels.viewport.stage import Drag
from greenroom.editor.ui.service import Command
from greenroom.editor.ui.widgets import em, icon_button
from greenroom.features.tilemap.lattice import Rectangle, common, holds, spanning
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.features.tilemap.tileset import FLIP_X, FLIP_Y, NUMBER
from greenroom.scene.component_state import state_of
from greenroom.scene.grid import Grid

from . import clipboard
from .brushes import Brush
from .overlay import cell_under, cells_in_view, in_world
from .painting import LARGEST_STAMP, Cell, Stamp
from .palette import TilePalette
from .pictures import TilePictures

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MODES = {
    "Brush": (fa.ICON_FA_PAINTBRUSH, "B"),
    "Line": (fa.ICON_FA_SLASH, "L"),
    "Rectangle": (fa.ICON_FA_SQUARE, "U"),
    "Fill": (fa.ICON_FA_FILL_DRIP, "G"),
    "Erase": (fa.ICON_FA_ERASER, "D"),
    "Pick": (fa.ICON_FA_EYE_DROPPER, "I"),
    "Move tiles": (fa.ICON_FA_HAND, "M"),
}
_PAINTING = ("Brush", "Line", "Rectangle", "Fill")
_AROUND = np.array([(x, y) for x in range(-5, 6) for y in range(-5, 6) if x * x + y * y <= 26])
"""Offsets of the cells around the cursor that get grid lines."""


class PaintTiles(Tool):
    name, icon, keys, order = "Paint tiles", fa.ICON_FA_BORDER_ALL, ("T",), 10
    needs = TileMap
    own_keys = (*(key for _, key in _MODES.values()), "N")

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.mode = "Brush"
        self._palette = editor.service(TilePalette)
        self._marked: Rectangle | None = None
        """The rectangle that is being dragged out, or the selection in Move mode."""
        self._marked_in: tuple[TileMap, Grid] | None = None

    def commands(self) -> Iterator[Command]:
        menu = partial(Command, "View/Tool/Tiles", enabled=lambda: self.in_use)
        for mode, (icon, key) in _MODES.items():
            yield menu(mode, partial(self._choose, mode), (key,), icon, checked=partial(self._is_in, mode), group=30)
        for label, icon, keys, run in self._stamp_actions():
            yield menu(label, run, (keys,), icon, group=31)
        yield menu(
            "Random tiles",
            self._toggle_random,
            ("N",),
            fa.ICON_FA_DICE,
            checked=lambda: self._palette.is_random,
            group=31,
        )

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Shift+drag, painting tiles", "Erase with the brush, the line, the rectangle or the fill"
        yield "Ctrl+drag, painting tiles", "Pick tiles from the map"
        yield "Delete, Ctrl+X, Ctrl+C, with tiles marked", "Erase, cut or copy them. Ctrl+V puts them in the brush"

    def own_edits(self) -> Mapping[str, Callable[[], object]]:
        layer, actions = self.subject(TileMap), dict[str, Callable[[], object]]()
        actions["Select all"] = partial(self._mark_all, layer)
        actions["Paste"] = self._paste_or_warn
        if self._marked:
            area = common(self._marked, layer.bounds)
            actions["Delete"], actions["Copy"] = partial(self._erase, layer, area), partial(self._copy, layer, area)
            actions["Cut"] = lambda: self._erase(layer, area) if self._copy(layer, area) else None
            actions["Duplicate"] = partial(self._duplicate, layer, area)
        return actions

    def _mark_all(self, layer: TileMap) -> None:
        self._choose("Move tiles")
        if len(layer.cells):
            self._marked, self._marked_in = layer.bounds, (layer, layer.cells)

    def _erase(self, layer: TileMap, area: Rectangle) -> None:
        with self.stage.document.history.step("Erase tiles"):
            self._attempt(partial(layer.fill, *area, 0))

    def _copy(self, layer: TileMap, area: Rectangle) -> bool:
        if min(area[2:]) <= 0 or (stamp := self._stamp_of(layer, area)) is None:
            return False
        imgui.set_clipboard_text(clipboard.to_text(stamp, self._palette.tileset(layer)))
        return True

    def _duplicate(self, layer: TileMap, area: Rectangle) -> None:
        if min(area[2:]) > 0 and (stamp := self._stamp_of(layer, area)) is not None:
            self._load(stamp)

    def _paste_or_warn(self) -> None:
        if not self.paste(imgui.get_clipboard_text() or ""):
            self.editor.messages.add("warning", "The clipboard holds no tiles.")

    def paste(self, text: str) -> bool:
        """Put copied tiles in the brush. Returns whether the text holds any."""
        if (copied := clipboard.from_text(text)) is None:
            return False
        if not self.available:
            self.editor.messages.add("warning", "The clipboard holds tiles. Select a TileMap to paste them into.")
            return True
        stamp, lacking = copied.stamp_for(self._palette.tileset(self.subject(TileMap)))
        if lacking:
            self.editor.messages.add(
                "warning", f"This tileset lacks {lacking:,} of the tiles, which keep their numbers."
            )
        self._load(stamp)
        return True

    def _load(self, stamp: Stamp) -> None:
        self._palette.choose(stamp, reveal=True)
        self._palette.is_random = False
        self.editor.service(Bar).choose(self)
        self._choose("Brush")

    def start_painting(self) -> None:
        self.editor.service(Bar).choose(self)
        if self.mode not in _PAINTING:
            self._choose("Brush")

    def _toggle_random(self) -> None:
        self._palette.is_random = not self._palette.is_random

    @property
    def in_use(self) -> bool:
        return self.editor.service(Bar).tool is self

    def _is_in(self, mode: str) -> bool:
        return self.mode == mode and self.in_use

    def _choose(self, mode: str) -> None:
        self.mode, self._marked = mode, None

    def _stamp_actions(self) -> Iterator[tuple[str, str, str, Callable[[], None]]]:
        def change(flag: int) -> None:
            stamp, hexagons = self._palette.stamp, state_of(self.subject(TileMap)).lattice.turns_by_sixths
            self._palette.stamp = stamp.flipped(flag, hexagons) if flag else stamp.turned(hexagons)

        yield "Flip the stamp left to right", fa.ICON_FA_LEFT_RIGHT, "Shift+X", partial(change, FLIP_X)
        yield "Flip the stamp top to bottom", fa.ICON_FA_UP_DOWN, "Shift+Y", partial(change, FLIP_Y)
        yield "Turn the stamp", fa.ICON_FA_ROTATE_RIGHT, "Shift+Z", partial(change, 0)

    def draw_bar(self) -> None:
        for mode, (icon, key) in _MODES.items():
            if icon_button(icon, mode, on=mode == self.mode, keys=key):
                self._choose(mode)
            imgui.same_line()
        imgui.same_line(0, em(0.8))
        for label, icon, keys, run in self._stamp_actions():
            if icon_button(icon, label, keys=keys):
                run()
            imgui.same_line()
        if icon_button(fa.ICON_FA_DICE, "Random tiles", on=self._palette.is_random, keys="N"):
            self._toggle_random()
        imgui.same_line()

    def closing(self) -> None:
        self._marked = self._marked_in = None

    @property
    def _intent(self) -> tuple[str, Brush]:
        """The effective mode and brush, after applying the modifier keys."""
        io = imgui.get_io()
        mode = "Pick" if io.key_ctrl and self.mode != "Move tiles" else self.mode
        brush = self._palette.brush(self.subject(TileMap), erases=io.key_shift or mode not in _PAINTING)
        return "Brush" if mode == "Erase" else mode, brush

    def press(self) -> Drag | None:
        layer, (mode, brush) = self.subject(TileMap), self._intent
        if (start := cell_under(self.stage, layer)) is None:
            return None
        label = "Erase tiles" if brush.erases else "Paint tiles"
        if mode == "Brush":
            return self._drag(label, layer, start, self._brush(layer, brush, start))
        if mode == "Line":
            line = partial(brush.along, layer.cells, start, anchor=brush.shown.area_at(start)[:2])
            return self._drag(label, layer, start, lambda cell: setattr(layer, "cells", line(cell)))
        if mode == "Fill":
            poured = partial(brush.poured, layer, start, cells_in_view(self.stage, layer))
            return Drag(label, lambda: None, partial(self._attempt, lambda: setattr(layer, "cells", poured())))
        if mode == "Move tiles" and self._marked and holds(self._marked, start):
            return self._drag("Move tiles", layer, start, self._move(layer, self._marked, start), self._unmark)
        before = layer.cells

        def span(cell: Cell) -> None:
            self._marked = area = spanning(start, cell)
            if mode == "Rectangle":
                layer.cells = brush.over(before, area, area[:2])

        def finish() -> None:
            if mode == "Pick" and self._marked:
                self._pick(layer, self._marked)
            self._marked = self._marked if mode == "Move tiles" else None

        drag = self._drag(label, layer, start, span, self._unmark)
        drag.finish = finish
        return drag

    def _drag(
        self,
        label: str,
        layer: TileMap,
        start: Cell,
        reach: Callable[[Cell], object],
        cancel: Callable[[], None] = lambda: None,
    ) -> Drag:
        """Start a drag that calls `reach` whenever the mouse enters another cell."""
        last: Cell | None = None

        def update() -> None:
            nonlocal last
            # In Play a script may destroy the layer in the middle of a stroke.
            if state_of(layer).slot >= 0 and (cell := cell_under(self.stage, layer) or last or start) != last:
                last = cell
                self._attempt(partial(reach, cell))
                self._marked_in = layer, layer.cells

        return Drag(label, update, cancel=cancel)

    def _attempt(self, edit: Callable[[], object]) -> None:
        try:
            edit()
        except InvalidValueError as error:
            self.editor.messages.add("warning", str(error))

    def _unmark(self) -> None:
        self._marked = None

    def _brush(self, layer: TileMap, brush: Brush, start: Cell) -> Callable[[Cell], None]:
        anchor, last = brush.shown.area_at(start)[:2], start

        def reach(cell: Cell) -> None:
            nonlocal last
            former, last = last, cell
            layer.cells = brush.along(layer.cells, former, cell, anchor)

        return reach

    def _move(self, layer: TileMap, area: Rectangle, start: Cell) -> Callable[[Cell], None]:
        before, used = layer.cells, common(area, layer.bounds)

        def reach(cell: Cell) -> None:
            across, up = cell[0] - start[0], cell[1] - start[1]
            layer.cells = before
            layer.move_tiles(*used, (across, up))
            self._marked = area[0] + across, area[1] + up, area[2], area[3]

        return reach

    def _stamp_of(self, layer: TileMap, area: Rectangle) -> Stamp | None:
        if max(area[2:]) > LARGEST_STAMP:
            self.editor.messages.add("warning", f"A stamp is at most {LARGEST_STAMP} by {LARGEST_STAMP} tiles.")
            return None
        return Stamp.of(layer.cells.read(*area))

    def _pick(self, layer: TileMap, area: Rectangle) -> None:
        if (stamp := self._stamp_of(layer, area)) is not None:
            self._palette.choose(stamp, reveal=True)
            self.mode = self.mode if self.mode in _PAINTING else "Brush"

    def draw(self) -> None:
        stage, layer, (mode, brush) = self.stage, self.subject(TileMap), self._intent
        # After an undo, or in another layer, the marked tiles are no longer there.
        if self._marked and not stage.drag and self._marked_in != (layer, layer.cells):
            self._marked = None
        if self._marked:
            self._outline(layer, self._marked, theme.ACCENT)
        painting = stage.drag is not None and stage.drag.button == 0
        if not (painting or (stage.pointing and not stage.drag)) or (cell := cell_under(stage, layer)) is None:
            return
        self._draw_cells_around(layer, cell)
        if painting and self._marked:
            stage.readout = f"{self._marked[2]:,} \u00d7 {self._marked[3]:,}  at {self._marked[0]}, {self._marked[1]}"
            return
        stamp, is_whole = brush.shown, mode in ("Brush", "Line")
        area = stamp.area_at(cell) if is_whole else (*cell, 1, 1)
        if not painting and mode in _PAINTING:
            with suppress(GreenroomError):
                tileset = state_of(layer).tileset(stage.document.assets)
                shown = stamp if is_whole else Stamp(stamp.tiles[:1, :1])
                self.editor.service(TilePictures).draw_stamp(layer, tileset, shown, area[:2])
        self._outline(layer, area, theme.ERROR if brush.erases and mode in _PAINTING else HOT)
        tile = int(layer.cells.at(*cell)) & NUMBER
        stage.readout = f"{cell[0]}, {cell[1]}" + f"  \u00b7  tile {tile}" * (mode == "Pick" and tile > 0)

    def _outline(self, layer: TileMap, area: Rectangle, color: Color) -> None:
        lattice = state_of(layer).lattice
        corners = lattice.centres(area[:2]) + lattice.outline if area[2:] == (1, 1) else lattice.hull(area)
        self.stage.debug_draw.lines(path(in_world(layer, np.vstack([corners, corners[:1]]))), color, 2)

    def _draw_cells_around(self, layer: TileMap, cell: Cell) -> None:
        lattice, stage = state_of(layer).lattice, self.stage
        centres, corners = in_world(layer, lattice.centres(np.add(_AROUND, cell))), in_world(layer, lattice.outline)
        origin = in_world(layer, np.zeros(2))
        if np.linalg.norm(corners[0] - origin) > 4 * stage.lens.pixel_size(centres[len(centres) // 2]):
            colors = np.ones((len(centres), 4))
            colors[:, 3] = 0.22 * (1 - np.hypot(*_AROUND.T) / 5.5)
            matrices = np.concatenate([np.broadcast_to(np.eye(3), (len(centres), 3, 3)), centres[..., None]], axis=2)
            stage.debug_draw.wire(path(np.vstack([corners, corners[:1]]) - origin), matrices, colors, 1)
