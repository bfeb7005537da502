"""A tileset on the GPU: an atlas in which no mipmap level mixes two tiles, and a table of their rectangles."""

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.assets.image import PLACEHOLDER, ComputedImage, Pixels
from greenroom.render.textures import Sampling, TableTexture, upload_image
from greenroom.scene.columns import Floats

from ..lattice import SQUARE, Lattice
from ..tileset import FLIP_DIAGONAL, NUMBER, TURN_120, Picture, Tileset

_LARGEST = 8192
_UNKNOWN = Picture(PLACEHOLDER, 0, 0, 16, 16)


def _places(sides: NDArray[np.int64]) -> NDArray[np.int64]:
    """Pack power-of-two squares along a Morton (Z-order) curve. Placing the largest first leaves no gaps."""
    order = np.argsort(-sides, kind="stable")
    along = np.zeros_like(sides)
    along[order] = np.cumsum(sides[order] ** 2) - sides[order] ** 2
    bits = np.arange(24)
    return np.stack([((along[:, None] >> 2 * bits + axis & 1) << bits).sum(axis=1) for axis in (0, 1)], axis=1)


def _packed(pictures: list[Picture], largest: int) -> tuple[Pixels, NDArray[np.int64], NDArray[np.int64]]:
    """The atlas, each picture's rectangle in it, and the side of its square. If too large, all are downsampled."""
    full, step = np.array([(each.width, each.height) for each in pictures]), 1
    while True:
        sizes = -(-full // step)
        sides = 1 << np.ceil(np.log2(sizes.max(axis=1))).astype(np.int64)
        if (sides**2).sum() <= largest**2:
            break
        step *= 2
    places = _places(sides)
    width, height = (1 << int(each - 1).bit_length() for each in (places + sides[:, None]).max(axis=0))
    atlas = np.zeros((height, width, 4), np.uint8)
    for (image, left, top, across, down), (x, y), side in zip(pictures, places.tolist(), sides.tolist(), strict=True):
        part, square = (
            image.pixels[top : top + down : step, left : left + across : step],
            atlas[y : y + side, x : x + side],
        )
        rows, columns = part.shape[:2]
        square[:rows, :columns], square[:rows, columns:] = part, part[:, -1:]
        square[rows:] = square[rows - 1]
    return atlas, np.hstack([places, sizes]), sides


class TileAtlas:
    """The atlas and its table of records. Record 0 is the placeholder for any number without a picture."""

    def __init__(self, ctx: moderngl.Context, tileset: Tileset | None) -> None:
        found = list(tileset.pictures()) if tileset else []
        numbers, pictures = [0, *(each[0] for each in found)], [_UNKNOWN, *(each[2] for each in found)]
        pixels, rectangles, sides = _packed(pictures, min(_LARGEST, ctx.info["GL_MAX_TEXTURE_SIZE"]))
        sampling = Sampling(repeat_u=False, repeat_v=False, premultiplied=True)
        self._texture = upload_image(ctx, ComputedImage("tiles", lambda: pixels), sampling)
        # The layout that tiles.frag reads: atlas rectangle; offset and drawn size; mipmap levels and `fitted`.
        listed = np.zeros((len(numbers), 16), np.float32)
        listed[:, :4], listed[:, 6:8], listed[:, 8] = rectangles, [each[3:] for each in pictures], np.log2(sides)
        listed[:, [4, 5, 9]] = [(0, 0, True), *((*page.offset, page.fitted) for _, page, _ in found)]
        self._records = np.repeat(listed[:1], max(numbers) + 1, axis=0)
        self._records[numbers] = listed
        self._table = TableTexture(ctx, 4)
        self._table.replace(self._records)

    def __len__(self) -> int:
        return len(self._records)

    def reach(self, tiles: NDArray[np.uint32] | None, lattice: Lattice, pixels: tuple[int, int]) -> Floats:
        """The bounds of the tiles' pictures (of all, if None), in lattice coordinates relative to a cell's centre.

        The lattice must have a cell size of 1 by 1. `pixels` is the size of a cell in pixels.
        """
        numbers = np.arange(len(self)) if tiles is None else tiles & NUMBER
        records = self._records[np.where(numbers < len(self), numbers, 0)].astype(np.float64)
        lows, sizes = records[:, 4:6], np.where(records[:, 9:10], pixels, records[:, 6:8])
        turned = True if tiles is None else (tiles & (FLIP_DIAGONAL | TURN_120) != 0)[:, None]
        if lattice.turns_by_sixths:
            spare = (np.linalg.norm(sizes, axis=1, keepdims=True) - sizes) / 2 * turned
            lows, sizes = lows - spare, sizes + 2 * spare
        else:
            sizes = np.where(turned, sizes.max(axis=1, keepdims=True), sizes)
        low = lows.min(axis=0) / pixels - 0.5 + np.minimum(lattice.shift, 0)
        high = (lows + sizes).max(axis=0) / pixels - 0.5 + np.maximum(lattice.shift, 0)
        corners = (low + SQUARE * (high - low)) @ lattice.inverse.T
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    def use(self, pictures_unit: int, table_unit: int) -> None:
        self._texture.use(pictures_unit)
        self._table.use(table_unit)

    def release(self) -> None:
        self._texture.release()
        self._table.release()
