"""Height map files: 16-bit greyscale images, and raw little-endian data. The first row is the furthest along -Z."""

import io
import re
from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.limits import read_asset
from greenroom.core.errors import FormatError, InvalidValueError
from greenroom.core.files import write_file

from .heightfield import RESOLUTIONS

WHITE = 65535
RAW_SUFFIXES = (".r16", ".raw")
WRITTEN_SUFFIXES = (".png", *RAW_SUFFIXES)
READ_SUFFIXES = (*WRITTEN_SUFFIXES, ".tif", ".tiff")
_LARGEST_FILE = 1 << 28
_RANGE_KEY = "Heights"
_RANGE = re.compile(r"(-?\d{1,6}\.\d+) to (-?\d{1,6}\.\d+) m")
_LOW_BYTES = {"RGB;16B": ("RGB;16L", 0), "RGBA;16B": ("RGBA;16L", 0), "LA;16B": ("RGBA", 1)}
"""Pillow keeps only the high bytes of a multi-channel 16-bit PNG. This raw mode and channel give the low bytes."""


@dataclass(frozen=True)
class HeightMap:
    levels: NDArray[np.uint16]
    range: tuple[float, float] | None = None
    """The heights of black and of white, if the file records them."""


def read_height_map(path: str) -> HeightMap:
    data = read_asset(path, _LARGEST_FILE)
    if not path.lower().endswith(RAW_SUFFIXES):
        return _read_picture(path, data)
    side = isqrt(len(data) // 2)
    if side * side * 2 != len(data):
        raise FormatError(f"{path} has {len(data):,} bytes, which is not a square of 16-bit numbers.")
    _hold_size(path, side, side)
    return HeightMap(np.frombuffer(data, "<u2").reshape(side, side))


def _hold_size(path: str, width: int, height: int) -> None:
    if min(width, height) < 2 or max(width, height) > RESOLUTIONS[-1]:
        raise FormatError(
            f"{path} is {width:,} by {height:,}. A height map has 2 to {RESOLUTIONS[-1]:,} points a side."
        )


def _read_picture(path: str, data: bytes) -> HeightMap:
    import PIL.Image

    def opened() -> Any:
        return PIL.Image.open(io.BytesIO(data), formats=("PNG", "TIFF"))

    try:
        image = opened()
        _hold_size(path, *image.size)
        if image.mode in ("F", "I"):
            raise FormatError(f"{path} holds signed or 32-bit numbers. Save it as 16-bit grey.")
        if image.mode.startswith("I;16"):
            levels = np.asarray(image).astype(np.uint16)
        elif unpacking := image.format == "PNG" and _LOW_BYTES.get(image.tile[0].args):
            again = opened()
            again.tile = [again.tile[0]._replace(args=unpacking[0])]
            levels = np.asarray(image)[..., 0].astype(np.uint16) << 8 | np.asarray(again)[..., unpacking[1]]
        else:
            levels = np.asarray(image.convert("RGBA"))[..., 0].astype(np.uint16) * 257
    except FormatError:
        raise
    except PIL.UnidentifiedImageError:
        raise FormatError(f"{path} is not a height map: a PNG, a TIFF, or bare numbers in a .r16 file.") from None
    except Exception as error:  # Each of Pillow's decoders raises its own exception types.
        raise FormatError(f"{path} is not a height map that can be read: {error}") from error
    noted = _RANGE.fullmatch(str(image.info.get(_RANGE_KEY, "")))
    return HeightMap(levels, (float(noted[1]), float(noted[2])) if noted else None)


def write_height_map(path: str, levels: NDArray[np.uint16], low: float, high: float) -> None:
    import PIL.Image
    from PIL.PngImagePlugin import PngInfo

    if not path.lower().endswith(WRITTEN_SUFFIXES):
        raise InvalidValueError(f"{path}: a height map's name must end in one of {', '.join(WRITTEN_SUFFIXES)}.")
    if path.lower().endswith(RAW_SUFFIXES):
        write_file(path, levels.astype("<u2").tobytes())
        return
    file, notes = io.BytesIO(), PngInfo()
    notes.add_text(_RANGE_KEY, f"{low:.4f} to {high:.4f} m")
    PIL.Image.fromarray(levels).save(file, "PNG", pnginfo=notes, compress_level=3)
    write_file(path, file.getvalue())
