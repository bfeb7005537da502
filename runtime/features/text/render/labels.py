"""Rasterises labels into a texture atlas and draws them as instanced quads, in one draw call."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.assets.cache import Assets
from greenroom.render.graphics import Graphics, Resources
from greenroom.render.programs import set_uniforms

from ..layout import MARGIN, face_of, lay_out
from ..text import Text

QUAD = np.dtype(
    [
        *((name, "f4", 3) for name in ("corner", "across", "upward")),
        *((name, "f4", 4) for name in ("tile", "color", "outline_color")),
        ("outline", "f4"),
        ("id", "i8"),
    ]
)
_LAYOUT_BEFORE_ID = "3f 3f 3f 4f 4f 4f 1f"
_FIRST_SIDE, _LARGEST_SIDE, _LARGEST_TILE = 512, 8192, 4000
_MIP_LEVELS = 4


class Style(NamedTuple):
    """The cache key of a rasterised label."""

    text: str
    font: str
    font_version: int
    bold: bool
    align: float
    wrap: float
    pixels_per_em: float


class Tile(NamedTuple):
    box: tuple[int, int, int, int]
    """Left, bottom, width and height in the atlas, with the margin."""
    pixels_per_em: float
    """The actual resolution, which is lower than requested if the label did not fit."""
    margin: int
    text_size: tuple[float, float]
    """The text's width and height, in ems."""


def _share(anchor: str, start: str, end: str) -> float:
    return 0.0 if start in anchor else 1.0 if end in anchor else 0.5


def style_of(text: Text, pixels_per_em: float, assets: Assets) -> Style:
    side = text.align if text.align != "auto" else text.anchor if text.space == "screen" else "center"
    align = _share(side, "left", "right")
    return Style(text.shown, text.font, assets.handle(text.font).version, text.bold, align, text.wrap, pixels_per_em)


def paint(quad: np.void, text: Text, tile: Tile) -> None:
    """Set the quad's attributes that do not depend on its position."""
    quad["tile"], quad["color"], quad["outline_color"] = tile.box, text.color, text.outline_color
    quad["outline"] = text.outline * tile.pixels_per_em


class Labels:
    """A shelf-packed label atlas. When it is full, the caller passes the styles still in use to `refill`."""

    def __init__(self, graphics: Graphics, resources: Resources, assets: Assets, *, on_screen: bool) -> None:
        self._ctx, self._resources, self._assets, self._on_screen = graphics.ctx, resources, assets, on_screen
        self._largest = min(graphics.largest_texture, _LARGEST_SIDE)
        self._program = graphics.program("text.vert", "text.frag", *["ON_SCREEN"] * on_screen)
        self._buffer = resources.own(self._ctx.buffer(reserve=QUAD.itemsize, dynamic=True))
        # On screen the driver may drop the unused id. moderngl's skip_errors would then bind it to gl_VertexID.
        names = [name for name in QUAD.names or () if name != "id" or name in self._program]
        layout = f"{_LAYOUT_BEFORE_ID} {'2u' if 'id' in names else '8x'}/i"
        self._array = resources.own(self._ctx.vertex_array(self._program, [(self._buffer, layout, *names)]))
        self._array.mode = moderngl.TRIANGLE_STRIP
        self._detail = 1.0
        self._make_atlas(_FIRST_SIDE)

    def _make_atlas(self, side: int) -> None:
        self._atlas = self._resources.own(self._ctx.texture((side, side), 1, bytes(side * side)))
        self._tiles: dict[Style, Tile] = {}
        self._x = self._shelf = self._shelf_top = 0
        self._stale_mipmaps = True

    def tile(self, style: Style) -> Tile | None:
        """A label's tile, rasterised on first use. None if the atlas is full."""
        if style in self._tiles:
            return self._tiles[style]
        face = face_of(style.font, self._assets)
        text_layout = lay_out(style.text, face, bold=style.bold, align=style.align, wrap=style.wrap)
        longest = max(text_layout.width, text_layout.height) + 2 * MARGIN
        resolution = min(style.pixels_per_em, _LARGEST_TILE / longest) * self._detail
        picture = text_layout.picture(resolution)
        (height, width), side = picture.shape, self._atlas.width
        if self._x + width > side:
            self._x, self._shelf = 0, self._shelf_top
        if width > side or self._shelf + height > side:
            return None
        box = self._x, self._shelf, width, height
        self._atlas.write(picture, box)
        if not self._on_screen:
            # Tiles start on whole texels of the smallest mipmap, so that a label's mipmaps are the same anywhere.
            width, height = (size + -size % (1 << _MIP_LEVELS) for size in (width, height))
        self._x, self._shelf_top, self._stale_mipmaps = self._x + width, max(self._shelf_top, box[1] + height), True
        tile = self._tiles[style] = Tile(
            box, resolution, ceil(MARGIN * resolution), (text_layout.width, text_layout.height)
        )
        return tile

    def refill(self, styles: Sequence[Style]) -> list[Tile]:
        """Rebuild the atlas with only these styles. Grow it to leave spare room, then lower the resolution."""
        side, self._detail = self._atlas.width, min(self._detail * 2, 1.0)
        while True:
            self._resources.free(self._atlas)
            self._make_atlas(side)
            tiles = []
            for style in styles:
                if (tile := self.tile(style)) is None:
                    break
                tiles.append(tile)
            if len(tiles) == len(styles) and self._shelf_top <= side * 0.75:
                return tiles
            if side < self._largest:
                side *= 2
            else:
                self._detail /= 2

    def use_atlas(self, unit: int) -> None:
        self._atlas.use(unit)

    def prepared(self, quads: NDArray[np.void], view_size: tuple[int, int]) -> moderngl.VertexArray:
        """Upload the quads and return their vertex array: four vertices, and one instance per quad."""
        if self._stale_mipmaps and not self._on_screen:
            self._atlas.build_mipmaps(0, _MIP_LEVELS)
        self._stale_mipmaps = False
        self._buffer.orphan(quads.nbytes)
        self._buffer.write(quads.tobytes())
        self._atlas.use(0)
        set_uniforms(self._program, u_view_size=view_size)
        return self._array

    def screen_quads(self, texts: Sequence[Text], view_size: tuple[int, int]) -> NDArray[np.void]:
        """Quads for screen labels, snapped to whole pixels and rasterised at their drawn size to stay sharp."""
        scales = [view_size[1] / text.reference_height if text.reference_height else 1.0 for text in texts]
        styles = [
            style_of(text, min(text.size * scale, _LARGEST_TILE), self._assets)
            for text, scale in zip(texts, scales, strict=True)
        ]
        tiles = [tile for style in styles if (tile := self.tile(style))]
        tiles = tiles if len(tiles) == len(styles) else self.refill(styles)
        quads = np.zeros(len(texts), QUAD)
        for quad, text, scale, style, tile in zip(quads, texts, scales, styles, tiles, strict=True):
            paint(quad, text, tile)
            stretch = style.pixels_per_em / tile.pixels_per_em
            place = np.array([_share(text.anchor, "left", "right"), _share(text.anchor, "bottom", "top")])
            room = view_size - np.multiply(tile.text_size, style.pixels_per_em) - 2 * text.margin * scale
            corner = room * place + (text.margin + np.array([text.offset.x, -text.offset.y])) * scale
            quad["corner"][:2] = np.clip(np.round(corner - tile.margin * stretch), -1e9, 1e9)
            quad["across"][0], quad["upward"][1] = tile.box[2] * stretch, tile.box[3] * stretch
        return quads
