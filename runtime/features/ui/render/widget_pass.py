"""Draws the widgets as instanced quads, with one call for each run that shares an image."""

from __future__ import annotations

from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import GreenroomError
from greenroom.features.text.render.labels import Labels, Style, Tile
from greenroom.render.named_textures import NamedTextures
from greenroom.render.programs import set_uniforms
from greenroom.render.render_context import RenderContext
from greenroom.render.render_pass import Pass
from greenroom.render.textures import TableTexture, readable_pixels
from greenroom.scene.component import Component

from ..layout import Layout, Node
from ..screen import Screen
from ..system import Interface
from ..widgets import TextBox
from .painting import Moods, Shape, Words, look_of, paint

_PLAIN, _IMAGE, _CRISP_IMAGE, _LETTERS = range(4)
"""As in widgets.frag."""
_TEXELS = 8
_NONE: tuple[float, ...] = (0.0,) * 4
_LARGEST_LETTERS = 2000.0


class _Painted(NamedTuple):
    look: object
    quads: NDArray[np.float32]
    images: list[tuple[int, str]]
    """The quads that have one."""


class WidgetPass(Pass):
    def setup(self) -> None:
        self._labels = Labels(self.graphics, self.resources, self.assets, on_screen=True)
        self._images = NamedTextures(self.ctx, self.resources, self.assets)
        self._table = self.resources.own(TableTexture(self.ctx, _TEXELS))
        self._program = self.graphics.program("widgets.vert", "widgets.frag")
        self._array = self.resources.own(self.ctx.vertex_array(self._program, []))
        self._array.mode = moderngl.TRIANGLE_STRIP
        self._drawn: object = None
        self._painted: dict[Component, _Painted] = {}
        self._assets_version = -1
        self._runs: list[tuple[str, int, int]] = []
        """Each has an image, its first quad, and the quad after its last."""

    def overlay(self, context: RenderContext) -> None:
        screen, (width, height) = self.simulation.helper(Screen), context.view.size
        layout = screen.layout((float(width), float(height)))
        values = [each.shown for each in screen.bound if hasattr(each, "value")]
        if self._drawn != (now := (layout, self._moods(), values)):
            self._upload(layout, now[1])
            self._drawn = now
        self._table.use(0)
        self._labels.use_atlas(1)
        set_uniforms(self._program, u_quads=0, u_letters=1, u_image=2, u_view_size=context.view.size)
        for image, first, end in self._runs:
            self._images.use(image, 2)
            set_uniforms(self._program, u_first=first)
            context.render(self._array, 4, end - first)

    def _moods(self) -> Moods:
        # Drawing must not make the system, which a snapshot would then hold.
        if (now := self.simulation.system_if_made(Interface)) is None:
            return Moods()
        moods, caret = Moods(now.focus, now.hovered, now.held, now.shows_ring), now.caret
        is_typing = isinstance(now.focus, TextBox)
        return moods._replace(caret=(caret.at, caret.mark, caret.scroll, caret.is_lit)) if is_typing else moods

    def _upload(self, layout: Layout, moods: Moods) -> None:
        looks = {node: look_of(node, moods) for node in layout.nodes if node.opacity and _is_near(node)}
        known = self._painted if self._assets_version == self.assets.version else {}
        stale = [node for node, look in looks.items() if node.part not in known or known[node.part].look != look]
        marks = {node: paint(node, moods, self.assets) for node in stale}
        if not all(map(self._labels.tile, self._styles(marks))):
            # A new atlas moves every label.
            marks = {node: paint(node, moods, self.assets) for node in looks}
            self._labels.refill(self._styles(marks))
        self._assets_version = self.assets.version
        self._painted = {
            node.part: self._packed(look, marks[node]) if node in marks else known[node.part]
            for node, look in looks.items()
        }
        self._runs, current, first, count = [], "", 0, 0
        for painted in self._painted.values():
            for index, image in painted.images:
                if current and image != current:
                    self._runs.append((current, first, count + index))
                    first = count + index
                current = image
            count += len(painted.quads)
        if count:
            self._runs.append((current, first, count))
            self._table.replace(np.concatenate([each.quads for each in self._painted.values()]))
        self._images.keep_only({image for image, *_ in self._runs})

    def _styles(self, marks: dict[Node, list[Shape | Words]]) -> list[Style]:
        return [self._style(mark) for each in marks.values() for mark in each if isinstance(mark, Words)]

    def _packed(self, look: object, marks: list[Shape | Words]) -> _Painted:
        quads = [self._quad(each) if isinstance(each, Shape) else self._letters(each) for each in marks]
        images = [(index, each.image) for index, each in enumerate(marks) if isinstance(each, Shape) and each.image]
        return _Painted(look, np.array(quads, np.float32).reshape(-1, _TEXELS * 4), images)

    def _letters(self, words: Words) -> tuple[Any, ...]:
        tile = self._labels.tile(self._style(words))
        assert tile is not None, "the atlas has been filled"
        return _letters(words, tile)

    def _style(self, words: Words) -> Style:
        version, size = self.assets.handle(words.font).version, min(max(words.size, 1.0), _LARGEST_LETTERS)
        return Style(words.text, words.font, version, words.bold, words.align, words.wrap, size)

    def _image_size(self, path: str) -> tuple[int, int]:
        try:
            pixels = readable_pixels(self.assets.image(path))
        except GreenroomError:
            pixels = None
        return (1, 1) if pixels is None else (pixels.shape[1], pixels.shape[0])

    def _quad(self, shape: Shape) -> tuple[Any, ...]:
        # Edges on whole pixels stay sharp.
        left, top, right, bottom = (round(each) for each in shape.box)
        kind, region, edges, drawn = _PLAIN, _NONE, _NONE, _NONE
        if shape.image and right > left and bottom > top:
            kind, region = _CRISP_IMAGE if shape.crisp else _IMAGE, (0.0, 0.0, 1.0, 1.0)
            (wide, high), width, height = self._image_size(shape.image), right - left, bottom - top
            if shape.fit == "contain":
                zoom = min(width / wide, height / high)
                x, y = round((width - wide * zoom) / 2), round((height - high * zoom) / 2)
                left, top, right, bottom = left + x, top + y, right - x, bottom - y
            elif shape.fit == "cover":
                zoom = max(width / wide, height / high)
                u, v = (1 - width / (wide * zoom)) / 2, (1 - height / (high * zoom)) / 2
                region = u, v, 1 - u, 1 - v
            if any(cut := shape.edges):
                # Corners that have no room shrink together, and keep their shape.
                zoom = min(shape.edge_scale, width / (cut[0] + cut[2] or 1e-9), height / (cut[1] + cut[3] or 1e-9))
                edges = tuple([min(each / whole, 1.0) for each, whole in zip(cut, (wide, high) * 2, strict=True)])
                drawn = tuple([float(round(each * zoom)) for each in cut])
        form = shape.radius, shape.rim_width, shape.blur, kind
        last = (shape.shade, 0, 0, 0) if kind == _PLAIN else drawn
        return (left, top, right, bottom, *shape.clip, *shape.color, *shape.rim, *form, *region, *edges, *last)


def _is_near(node: Node) -> bool:
    """A label's margin and offset have no limit, so a box may not even be finite."""
    return abs(sum(node.box)) < 1e9 and node.box[2] - node.box[0] + node.box[3] - node.box[1] < 1e9


def _letters(words: Words, tile: Tile) -> tuple[Any, ...]:
    stretch, (left, top, right, bottom) = words.size / tile.pixels_per_em, words.box
    width, height = (each * words.size for each in tile.text_size)
    x = round(left + (right - left - width) * words.place[0] - tile.margin * stretch)
    y = round(top + (bottom - top - height) * words.place[1] + height + tile.margin * stretch)
    box, form = (x, y - tile.box[3] * stretch, x + tile.box[2] * stretch, y), (0, words.rim_width, 0, _LETTERS)
    return (*box, *words.clip, *words.color, *words.rim, *form, *tile.box, *_NONE, *_NONE)
