"""Text: labels in the world among the see-through things, and labels on the screen over the finished picture."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...components.text import Text
from ...scene.columns import Floats
from ..drawing import Drawing
from ..labels import QUAD, Labels, Tile, look_of, paint
from ..stages import Pass, Sorted

_WORLD_PIXELS_PER_EM = 64.0
_NOWHERE, _SCREEN, _FLAT, _BILLBOARD = range(4)


class TextPass(Pass):
    family = Text

    def setup(self) -> None:
        self._watcher = self.graph.watch(Text)
        self._kinds = np.zeros(0, np.uint8)
        self._quads = np.zeros(0, QUAD)
        self._boxes = np.zeros((0, 4))
        """Of a world label: left, bottom, width and height in metres from its object."""
        self._on_screen: dict[tuple[tuple[int, int], bytes], NDArray[np.void]] = {}

    @cached_property
    def _world_labels(self) -> Labels:
        return Labels(self.graphics, self.resources, self.assets, on_screen=False)

    @cached_property
    def _screen_labels(self) -> Labels:
        return Labels(self.graphics, self.resources, self.assets, on_screen=True)

    def sync(self) -> None:
        items, full = self._watcher.table.items, False
        if len(items) > len(self._kinds):
            self._kinds = np.pad(self._kinds, (0, len(items)))
            self._quads = np.concatenate([self._quads, np.zeros(len(items), QUAD)])
            self._boxes = np.pad(self._boxes, ((0, len(items)), (0, 0)))
        for slot in self._watcher.changed():
            text = items[slot]
            if text is None or not (text.enabled and text.text):
                self._kinds[slot] = _NOWHERE
            elif text.space == "screen":
                self._kinds[slot] = _SCREEN
                self._on_screen.clear()
            else:
                self._kinds[slot] = _BILLBOARD if text.billboard else _FLAT
                tile = None if full else self._world_labels.tile(look_of(text, _WORLD_PIXELS_PER_EM))
                full = tile is None
                if tile is not None:
                    self._keep(text, tile)
        if full:
            texts = self._texts(np.flatnonzero(self._kinds >= _FLAT))
            tiles = self._world_labels.refill([look_of(text, _WORLD_PIXELS_PER_EM) for text in texts])
            for text, tile in zip(texts, tiles, strict=True):
                self._keep(text, tile)

    def _texts(self, slots: NDArray[np.intp]) -> list[Text]:
        return [text for slot in slots.tolist() if (text := self._watcher.table.items[slot]) is not None]

    def _keep(self, text: Text, tile: Tile) -> None:
        paint(self._quads[text._slot], text, tile)
        self._quads["id"][text._slot] = text.object._id
        corner = -np.array(tile.text_size) / 2 - tile.margin / tile.pixels_per_em
        self._boxes[text._slot] = np.array([*corner, *np.divide(tile.box[2:], tile.pixels_per_em)]) * text.height

    def _matrices(self, slots: NDArray[np.intp]) -> Floats:
        return self.graph.transforms.columns.world.reshape(-1, 3, 4)[self._watcher.table.rows[slots]]

    def bounds(self) -> Floats | None:
        slots = np.flatnonzero(self._kinds >= _FLAT)
        slots = slots[self.graph.transforms.columns.live[self._watcher.table.rows[slots]] != 0]
        if not len(slots):
            return None
        world = self._matrices(slots)
        reach = np.linalg.norm(self._boxes[slots, :2] * np.linalg.norm(world[:, :, :2], axis=1), axis=1)[:, None]
        return np.array([(world[:, :, 3] - reach).min(axis=0), (world[:, :, 3] + reach).max(axis=0)])

    def _shown(self, drawing: Drawing, wanted: NDArray[np.bool_]) -> NDArray[np.intp]:
        slots = np.flatnonzero(wanted)
        return slots[drawing.shown(self._watcher.table.rows[slots])]

    def transparent(self, drawing: Drawing) -> Sorted | None:
        slots = self._shown(drawing, self._kinds >= _FLAT)
        if not len(slots):
            return None
        world, boxes, quads = self._matrices(slots), self._boxes[slots], self._quads[slots]
        centres, axes = world[:, :, 3] - drawing.origin, world[:, :, :2]
        facing = np.array(drawing.view.matrix)[:3, :2] * np.linalg.norm(axes, axis=1, keepdims=True)
        axes = np.where((self._kinds[slots] == _BILLBOARD)[:, None, None], facing, axes)
        quads["corner"] = centres + (axes * boxes[:, None, :2]).sum(axis=2)
        quads["across"], quads["upward"] = axes[:, :, 0] * boxes[:, 2:3], axes[:, :, 1] * boxes[:, 3:4]

        def draw(chosen: NDArray[np.intp]) -> None:
            # A sign that is put right on a wall must not flicker through it.
            self.ctx.polygon_offset = (-1.0, -2.0)
            drawing.render(self._world_labels.prepared(quads[chosen], drawing.view.size), 4, len(chosen))

        return Sorted(centres @ np.array(drawing.view.forward), draw)

    def overlay(self, drawing: Drawing) -> None:
        slots, size = self._shown(drawing, self._kinds == _SCREEN), drawing.view.size
        if not len(slots):
            return
        if (key := (size, slots.tobytes())) not in self._on_screen:
            # One entry only: laying these out may refill the atlas under any other.
            self._on_screen = {key: self._screen_labels.screen_quads(self._texts(slots), size)}
        drawing.render(self._screen_labels.prepared(self._on_screen[key], size), 4, len(slots))
