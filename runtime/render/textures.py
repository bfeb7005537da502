"""Images and arrays as textures."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.assets.color import to_linear, to_srgb
from greenroom.assets.image import PLACEHOLDER, ComputedImage, Image
from greenroom.core.errors import GraphicsError, GreenroomError

TABLE_WIDTH = 2048
"""Must match include/table.glsl."""
WHITE = ComputedImage("white", lambda: np.full((1, 1, 4), 255, np.uint8))
_SRGB8_ALPHA8 = 0x8C43
_FEW_RECORDS = 32
_MINIFY = {
    "none": (moderngl.NEAREST, moderngl.LINEAR),
    "nearest": (moderngl.NEAREST_MIPMAP_NEAREST, moderngl.LINEAR_MIPMAP_NEAREST),
    "linear": (moderngl.NEAREST_MIPMAP_LINEAR, moderngl.LINEAR_MIPMAP_LINEAR),
}


@dataclass(frozen=True)
class Sampling:
    srgb: bool = True
    """Whether the image is sRGB colour, which is converted to linear when sampled."""
    repeat_u: bool = True
    repeat_v: bool = True
    smooth_magnify: bool = True
    smooth_minify: bool = True
    mipmaps: Literal["none", "nearest", "linear"] = "linear"
    premultiplied: bool = False
    """Whether colours are multiplied by alpha, so that transparent pixels do not bleed into edges."""


@cache
def _premultiplied() -> NDArray[np.uint8]:
    """A lookup table, indexed by alpha and sRGB value, that premultiplies in linear space."""
    levels = np.arange(256) / 255
    return np.asarray(np.round(to_srgb(levels[:, None] * to_linear(levels)) * 255), np.uint8)


def readable_pixels(image: Image | None) -> NDArray[np.uint8] | None:
    try:
        return None if image is None else image.pixels
    except GreenroomError:
        return None


def upload_image(ctx: moderngl.Context, image: Image | None, how: Sampling) -> moderngl.Texture:
    pixels = readable_pixels(image)
    if pixels is None:
        pixels = PLACEHOLDER.pixels
    largest = ctx.info["GL_MAX_TEXTURE_SIZE"]
    pixels = np.ascontiguousarray(pixels[:: -(-pixels.shape[0] // largest), :: -(-pixels.shape[1] // largest)])
    if how.premultiplied and (partly := pixels[..., 3] < 255).any():
        pixels = pixels.copy()
        pixels[partly, :3] = _premultiplied()[pixels[partly, 3:], pixels[partly, :3]]
    size = pixels.shape[1], pixels.shape[0]
    texture = ctx.texture(size, 4, pixels, internal_format=_SRGB8_ALPHA8 if how.srgb else None)
    if how.mipmaps != "none":
        texture.build_mipmaps()
    texture.filter = _MINIFY[how.mipmaps][how.smooth_minify], _MINIFY["none"][how.smooth_magnify]
    texture.repeat_x, texture.repeat_y = how.repeat_u, how.repeat_v
    return texture


def blank_texture(
    ctx: moderngl.Context, size: tuple[int, int], components: int, dtype: str, *, smooth: bool = False
) -> moderngl.Texture:
    texture = ctx.texture(size, components, dtype=dtype)
    texture.filter = (_MINIFY["none"][smooth],) * 2
    texture.repeat_x = texture.repeat_y = False
    return texture


class TableTexture:
    """Records of 32-bit words that shaders read by index with include/table.glsl: GL 3.3 has no storage buffers."""

    def __init__(self, ctx: moderngl.Context, texels: int = 1) -> None:
        """`texels` is the size of a record, in texels of four words. It must be a power of two."""
        self._ctx, self._texels = ctx, texels
        self._in_row = TABLE_WIDTH // texels
        self.words = np.zeros((self._in_row, texels * 4), np.uint32)
        """The CPU copy of the records. The array is replaced when the table grows."""
        self._texture = blank_texture(ctx, (TABLE_WIDTH, 1), 4, "u4")

    @property
    def floats(self) -> NDArray[np.float32]:
        return self.words.view(np.float32)

    def reserve(self, records: int) -> None:
        if records <= len(self.words):
            return
        needed, most = -(-records // self._in_row), self._ctx.info["GL_MAX_TEXTURE_SIZE"]
        if needed > most:
            raise GraphicsError(f"This graphics driver holds {most * self._in_row:,} records, not {records:,}.")
        rows = min(max(needed, self._texture.height * 2), most)
        self.words = np.pad(self.words, ((0, rows * self._in_row - len(self.words)), (0, 0)))
        self._texture.release()
        self._texture = blank_texture(self._ctx, (TABLE_WIDTH, rows), 4, "u4")
        self._texture.write(self.words)

    def upload(self, records: NDArray[np.intp]) -> None:
        """Upload the listed records, which must be in ascending order."""
        if len(records) > _FEW_RECORDS:
            self.upload_range(int(records[0]), int(records[-1]) + 1)
            return
        for record in records.tolist():
            row, column = divmod(record, self._in_row)
            self._texture.write(self.words[record], (column * self._texels, row, self._texels, 1))

    def replace(self, values: NDArray[Any]) -> None:
        """Upload an array of any shape, starting at the first record."""
        words = np.ascontiguousarray(values).reshape(-1).view(np.uint32)
        records = -(-len(words) // self.words.shape[1])
        self.reserve(records)
        self.words.reshape(-1)[: len(words)] = words
        self.upload_range(0, max(records, 1))

    def upload_range(self, start: int, stop: int) -> None:
        first, last = start // self._in_row, -(-stop // self._in_row)
        block = self.words[first * self._in_row : last * self._in_row]
        self._texture.write(block, (0, first, TABLE_WIDTH, last - first))

    def use(self, unit: int) -> None:
        self._texture.use(unit)

    def release(self) -> None:
        self._texture.release()
