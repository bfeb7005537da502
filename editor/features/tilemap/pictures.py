"""Tiles drawn with ImGui: in the palette, and under the brush."""

from __future__ import annotations

from functools import cached_property

import moderngl
import numpy as np
from imgui_bundle import imgui

from greenroom.assets.image import Image
from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.editor.ui.service import Service
from greenroom.features.tilemap.lattice import SQUARE
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.features.tilemap.tileset import FLIP_DIAGONAL, FLIP_X, FLIP_Y, NUMBER, Picture, Tileset
from greenroom.render.textures import Sampling, upload_image
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of

from .overlay import in_world
from .painting import Stamp, sixths_of

_SAMPLING = Sampling(srgb=False, repeat_u=False, repeat_v=False, smooth_magnify=False)
_MOST_SHOWN = 256
_KEPT_FRAMES = 600
_INSET = 0.05
"""The inset of texture coordinates, in texels, so that a neighbouring tile does not bleed in."""


class TilePictures(Service):
    @cached_property
    def _textures(self) -> dict[Image, tuple[moderngl.Texture, int]]:
        """Each image's texture and the frame it was last drawn in, so that unused ones can be released."""
        return {}

    def ref(self, image: Image) -> imgui.ImTextureRef:
        held = self._textures.get(image)
        texture = held[0] if held else upload_image(self.editor.ctx, image, _SAMPLING)
        self._textures[image] = texture, imgui.get_frame_count()
        return self.editor.painter.ref(texture)

    def draw(self, picture: Picture, left: float, top: float, side: float, fitted: bool) -> None:
        """Draw a tile scaled to fit a square on screen."""
        image, x, y, width, height = picture
        rows, columns = image.pixels.shape[:2]
        across, down = (
            (side, side) if fitted else (side * width / max(width, height), side * height / max(width, height))
        )
        left, top = left + (side - across) / 2, top + (side - down) / 2
        low, high = (
            ((x + _INSET) / columns, (y + _INSET) / rows),
            ((x + width - _INSET) / columns, (y + height - _INSET) / rows),
        )
        imgui.get_window_draw_list().add_image(self.ref(image), (left, top), (left + across, top + down), low, high)

    def draw_stamp(self, layer: TileMap, tileset: Tileset, stamp: Stamp, corner: tuple[int, int]) -> None:
        """Draw a translucent preview of the stamp in the viewport."""
        lens, lattice = self.editor.service(Stage).lens, state_of(layer).lattice
        pixels, color = state_of(layer).cell_pixels(tileset.tile_size), imgui.get_color_u32([*layer.tint[:3], 0.7])
        for y, x in np.argwhere(stamp.tiles)[::-1].tolist() if stamp.tiles.size <= _MOST_SHOWN else ():
            tile = int(stamp.tiles[y, x])
            if (page := tileset.page_of(tile & NUMBER)) and (picture := page.picture(tile & NUMBER)):
                shape, texels = _quad(tile, pixels if page.fitted else picture[3:], lattice.turns_by_sixths)
                middle = lattice.centres((corner[0] + x, corner[1] + y))
                points = lens.project(in_world(layer, middle + ((shape + page.offset) / pixels - 0.5) * lattice.size))
                texels = picture[1:3] + texels * np.subtract(picture[3:], 2 * _INSET) + _INSET
                if np.isfinite(points).all():
                    places = (texels / picture.image.pixels.shape[1::-1]).tolist()
                    add = imgui.get_window_draw_list().add_image_quad
                    add(self.ref(picture.image), *points.tolist(), *places, color)  # type: ignore[call-arg]

    def update(self) -> None:
        oldest = imgui.get_frame_count() - _KEPT_FRAMES
        for image in [image for image, (_, shown) in self._textures.items() if shown < oldest]:
            self._textures.pop(image)[0].release()

    def release(self) -> None:
        while self._textures:
            self._textures.popitem()[1][0].release()

    closing = release


def _quad(tile: int, size: tuple[int, int], hexagons: bool) -> tuple[Floats, Floats]:
    """A tile's corners in pixels from its cell's bottom left, and their UVs (0 to 1, y down), with flips applied."""
    texels = np.where((bool(tile & FLIP_X), not tile & FLIP_Y), 1 - SQUARE, SQUARE)
    if not hexagons:
        return (SQUARE * size[::-1], texels[:, ::-1]) if tile & FLIP_DIAGONAL else (SQUARE * size, texels)
    angle = np.radians(60 * sixths_of(np.array(tile, np.uint32)))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return (SQUARE - 0.5) * size @ turn + np.divide(size, 2), texels
