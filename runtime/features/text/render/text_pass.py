"""Draws world labels in the transparent pass, and screen labels as an overlay on the finished frame."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from greenroom.render.render_context import RenderContext
from greenroom.render.render_pass import Pass, Sorted
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.registry import registry

from ..text import Text
from .labels import QUAD, Labels, Tile, paint, style_of

_WORLD_PIXELS_PER_EM = 64.0
_NOWHERE, _SCREEN, _FLAT, _BILLBOARD = range(4)


class TextPass(Pass):
    def setup(self) -> None:
        self._watcher = self.graph.watch(Text)
        self._kinds = np.zeros(0, np.uint8)
        self._quads = np.zeros(0, QUAD)
        self._boxes = np.zeros((0, 4))
        """Each world label's left, bottom, width and height, in metres relative to its object."""
        self._on_screen: dict[tuple[tuple[int, int], bytes], NDArray[np.void]] = {}
        self._filled: dict[int, str] = {}
        """By slot, what each label that shows values last said. Nothing reports a change to `scene.state`."""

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
        for slot, said in self._filled.items():
            if slot < len(items) and (text := items[slot]) is not None and text.shown != said:
                self._watcher.add_changed(slot)
        for slot in self._watcher.changed():
            text = items[slot]
            self._filled.pop(slot, None)
            if text is not None and text.show_values:
                self._filled[slot] = text.shown
            if text is None or not (text.enabled and text.shown):
                self._kinds[slot] = _NOWHERE
            elif text.space == "screen":
                self._kinds[slot] = _SCREEN
                self._on_screen.clear()
            else:
                self._kinds[slot] = _BILLBOARD if text.billboard else _FLAT
                tile = None if full else self._world_labels.tile(style_of(text, _WORLD_PIXELS_PER_EM, self.assets))
                full = tile is None
                if tile is not None:
                    self._keep(text, tile)
        if full:
            texts = self._texts(np.flatnonzero(self._kinds >= _FLAT))
            tiles = self._world_labels.refill([style_of(text, _WORLD_PIXELS_PER_EM, self.assets) for text in texts])
            for text, tile in zip(texts, tiles, strict=True):
                self._keep(text, tile)

    def _texts(self, slots: NDArray[np.intp]) -> list[Text]:
        return [text for slot in slots.tolist() if (text := self._watcher.table.items[slot]) is not None]

    def _keep(self, text: Text, tile: Tile) -> None:
        paint(self._quads[state_of(text).slot], text, tile)
        self._quads["id"][state_of(text).slot] = text.object.id
        corner = -np.array(tile.text_size) / 2 - tile.margin / tile.pixels_per_em
        self._boxes[state_of(text).slot] = (
            np.array([*corner, *np.divide(tile.box[2:], tile.pixels_per_em)]) * text.height
        )

    def _matrices(self, slots: NDArray[np.intp]) -> Floats:
        return self.graph.transforms.columns.world.reshape(-1, 3, 4)[self._watcher.table.rows[slots]]

    def _shown(self, context: RenderContext, wanted: NDArray[np.bool_]) -> NDArray[np.intp]:
        slots = np.flatnonzero(wanted)
        return slots[context.shown(self._watcher.table.rows[slots])]

    def transparent(self, context: RenderContext) -> Sorted | None:
        slots = self._shown(context, self._kinds >= _FLAT)
        if not len(slots):
            return None
        world, boxes, quads = self._matrices(slots), self._boxes[slots], self._quads[slots]
        centres, axes = world[:, :, 3] - context.origin, world[:, :, :2]
        facing = np.array(context.view.matrix)[:3, :2] * np.linalg.norm(axes, axis=1, keepdims=True)
        axes = np.where((self._kinds[slots] == _BILLBOARD)[:, None, None], facing, axes)
        quads["corner"] = centres + (axes * boxes[:, None, :2]).sum(axis=2)
        quads["across"], quads["upward"] = axes[:, :, 0] * boxes[:, 2:3], axes[:, :, 1] * boxes[:, 3:4]

        def draw(chosen: NDArray[np.intp]) -> None:
            # Avoid z-fighting when a label lies flat on a wall.
            self.ctx.polygon_offset = (-1.0, -2.0)
            context.render(self._world_labels.prepared(quads[chosen], context.view.size), 4, len(chosen))

        return Sorted(centres @ np.array(context.view.forward), draw)

    def overlay(self, context: RenderContext) -> None:
        slots, size = self._shown(context, self._kinds == _SCREEN), context.view.size
        if self.graph.tables.holds("Widget"):
            slots = slots[~np.isin(slots, registry().service("labels in widgets")(self.simulation))]
        if not len(slots):
            return
        if (key := (size, slots.tobytes())) not in self._on_screen:
            # Cache one layout only: making a new one may rebuild the atlas, which invalidates the others.
            self._on_screen = {key: self._screen_labels.screen_quads(self._texts(slots), size)}
        context.render(self._screen_labels.prepared(self._on_screen[key], size), 4, len(slots))
