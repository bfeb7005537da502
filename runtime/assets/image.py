"""Images, decoded when their pixels are first needed."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import FormatError, GreenroomError

from .limits import MAX_PIXELS, hold

Pixels = NDArray[np.uint8]
# An allowlist: Pillow supports more formats, but runs an external program for some.
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "DDS", "TGA")


class Image:
    def __init__(self, name: str, read: Callable[[], bytes], path: str = "", *, upright: bool = False) -> None:
        self.name = name
        self._upright = upright
        """Whether to apply the Exif orientation. Off for models, whose UVs refer to the pixels as stored."""
        self.read = read
        """Returns the encoded bytes."""
        self.path = path
        """The image's own file, or "" if it is embedded or computed."""
        # Not a cached_property, whose lock in Python 3.11 would make a frame wait for another thread's image.
        self._outcome: Pixels | GreenroomError | None = None

    @property
    def pixels(self) -> Pixels:
        """(height, width, 4), top row first. Raises a GreenroomError if the image is missing or broken."""
        if self._outcome is None:
            try:
                self._outcome = self._decode()
            except GreenroomError as error:
                self._outcome = error
        if isinstance(self._outcome, GreenroomError):
            raise self._outcome.with_traceback(None)
        return self._outcome

    def _decode(self) -> Pixels:
        import PIL.Image
        import PIL.ImageOps

        data = self.read()
        try:
            with PIL.Image.open(io.BytesIO(data), formats=_FORMATS) as image:
                hold(image.width * image.height, MAX_PIXELS, self.name, "pixels")
                if self._upright:
                    PIL.ImageOps.exif_transpose(image, in_place=True)
                return pixels_of(image)
        except FormatError:
            raise
        except PIL.Image.DecompressionBombError:
            raise FormatError(f"{self.name} has too many pixels; the limit is {MAX_PIXELS:,}.") from None
        except PIL.UnidentifiedImageError:
            raise FormatError(f"{self.name} is not an image of a known kind: {', '.join(_FORMATS)}.") from None
        except Exception as error:  # Each of Pillow's decoders raises its own exception types.
            raise FormatError(f"{self.name} is not an image that can be read: {error}") from error


class ComputedImage(Image):
    """An image computed in memory. It is encoded, as PNG, only when its bytes are requested."""

    def __init__(self, name: str, compute: Callable[[], Pixels], path: str = "") -> None:
        super().__init__(name, lambda: png_bytes(self.pixels), path)
        self._compute = compute

    def _decode(self) -> Pixels:
        return self._compute()


def pixels_of(image: Any) -> Pixels:
    """A PIL image of any mode as RGBA."""
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these to a byte rather than scale them.
        return _scaled_grey(np.asarray(image), image.info.get("transparency"))
    return np.asarray((image.convert("RGB") if image.mode == "LAB" else image).convert("RGBA"))


def _scaled_grey(levels: NDArray[Any], clear_level: int | None) -> Pixels:
    """Convert wide greyscale to 8-bit RGBA. The white level is not stored, so use the lowest common one that fits."""
    shades = np.nan_to_num(levels.astype(np.float64), posinf=0, neginf=0).clip(0)
    whites = (65535,) if levels.itemsize == 2 else (1, 255, 65535) if levels.dtype.kind == "f" else (255, 65535)
    white = next((each for each in whites if shades.max() <= each * 1.5), shades.max())
    grey = (np.minimum(shades / white, 1) * 255).round().astype(np.uint8)
    return np.dstack([grey, grey, grey, np.where(levels == clear_level, 0, 255).astype(np.uint8)])


def png_bytes(pixels: Pixels) -> bytes:
    import PIL.Image

    file = io.BytesIO()
    PIL.Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def portable(image: Image) -> tuple[bytes, str]:
    """The image as PNG or JPEG bytes, and "png" or "jpeg". A plain PNG or JPEG is not re-encoded."""
    pixels, data = image.pixels, image.read()
    if data.startswith(b"\xff\xd8") and _is_plain_jpeg(data):
        return data, "jpeg"
    return data if data.startswith(b"\x89PNG") and b"eXIf" not in data else png_bytes(pixels), "png"


def _is_plain_jpeg(data: bytes) -> bool:
    """Whether a JPEG is portable: glTF allows no CMYK, and programs differ on applying the Exif orientation."""
    import PIL.ExifTags
    import PIL.Image

    with PIL.Image.open(io.BytesIO(data), formats=["JPEG"]) as image:
        return image.mode != "CMYK" and image.getexif().get(PIL.ExifTags.Base.Orientation, 1) == 1


def _chequers() -> Pixels:
    squares = np.array([(255, 0, 255, 255), (64, 64, 64, 255)], np.uint8)
    return np.asarray(squares[(np.indices((64, 64)) // 8).sum(axis=0) % 2])


PLACEHOLDER = ComputedImage("placeholder", _chequers)
"""Shown in place of a missing colour texture."""
