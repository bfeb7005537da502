"""Texture: an image from an array."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.scene.memory import Content, MemoryAsset, handle_of

from ..cache import Assets
from ..image import Image, Pixels, pixels_of, png_bytes
from ..limits import MAX_PIXELS
from .arrays import frozen, levels, numeric, read_only
from .loading import reference_to

if TYPE_CHECKING:
    import PIL.Image


class _HeldImage(Image):
    def __init__(self, pixels: Pixels) -> None:
        super().__init__("Texture", partial(png_bytes, pixels))
        self._outcome = pixels


class TextureContent(Content):
    def __init__(self, given: Any) -> None:
        super().__init__()
        self.image: Image = _HeldImage(frozen(_rgba(given)))

    def arguments(self) -> dict[str, Any]:
        return {"pixels": self.image.pixels}


class Texture(MemoryAsset):
    """An image from an array or a PIL image, for any field that takes an image file. The pixels are copied.

    An array is (height, width) grey, or (height, width, 3 or 4) sRGB and alpha, with the top row first. It holds floats
    from 0 to 1, or integers from 0 to 255.
    """

    __slots__ = ()
    _kind = "Texture"

    def __init__(self, pixels: ArrayLike | PIL.Image.Image) -> None:
        handle_of(self).hold(TextureContent(pixels), {})

    def __repr__(self) -> str:
        return "<Texture of {} x {} pixels>".format(*self.size)

    @classmethod
    def load(cls, path: str | os.PathLike[str] | Texture) -> Self:
        """The pixels of an image file."""
        source = path if isinstance(path, Texture) else Assets().image(reference_to(path, "Texture.load"))
        return cls(source.pixels)

    def update(self, pixels: ArrayLike | PIL.Image.Image) -> None:
        """Replace the image, by one of any size, for everything that uses the texture."""
        handle_of(self).hold(TextureContent(pixels), {})
        handle_of(self).announce()

    @property
    def pixels(self) -> Pixels:
        """(height, width, 4) bytes, read-only."""
        content: TextureContent = handle_of(self).content
        return read_only(content.image.pixels)

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self.pixels.shape[1], self.pixels.shape[0]


def _rgba(given: Any) -> Pixels:
    if isinstance(given, (str, os.PathLike)):
        raise InvalidTypeError("A Texture takes an array or a PIL image. Texture.load reads a file.")
    if hasattr(given, "getbands"):
        _hold(*given.size)
        given = pixels_of(given)
    array = numeric(given, "pixels")
    if array.ndim not in (2, 3) or (array.ndim == 3 and array.shape[2] not in (1, 2, 3, 4)):
        cure = " Put the channels last, with .transpose(1, 2, 0)." * (array.ndim == 3 and len(array) <= 4)
        raise InvalidValueError(f"pixels must be (height, width) or (height, width, 3 or 4), not {array.shape}.{cure}")
    _hold(array.shape[1], array.shape[0])
    values = np.atleast_3d(levels(array, "pixels"))
    values = values if values.dtype == np.uint8 else (values * 255).round()
    result, has_alpha = np.full((*values.shape[:2], 4), 255, np.uint8), values.shape[2] in (2, 4)
    result[..., :3] = values[..., :-1] if has_alpha else values
    if has_alpha:
        result[..., 3] = values[..., -1]
    return result


def _hold(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise InvalidValueError(f"A Texture has from 1 to {MAX_PIXELS:,} pixels, not {width:,} x {height:,}.")
