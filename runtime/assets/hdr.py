"""Reads Radiance .hdr pictures."""

import io
import re

import numpy as np
from numpy.typing import NDArray

from ..errors import FormatError
from .limits import read_asset

MOST_PIXELS = 8192 * 4096
_MOST_BYTES = MOST_PIXELS * 5
_LONGEST_HEADER = 65536
_HEADER = re.compile(rb"(#\?.*?)\r?\n\r?\n([-+])([XY]) +(\d{1,9}) +([-+])([XY]) +(\d{1,9}) *\r?\n", re.DOTALL)


def read_hdr(path: str) -> NDArray[np.float32]:
    """(height, width, 3) of linear light, top row first."""
    return decode_hdr(read_asset(path, _MOST_BYTES), path)


def decode_hdr(data: bytes, name: str) -> NDArray[np.float32]:
    found = _HEADER.match(data, 0, _LONGEST_HEADER)
    if found is None or found[3] == found[6]:
        raise FormatError(f"{name} is not a Radiance picture. Save it as .hdr (RGBE) from an image editor.")
    if b"FORMAT=32-bit_rle_xyze" in found[1]:
        raise FormatError(f"{name} holds XYZ colours. Save it with RGB ones.")
    lines, length = int(found[4]), int(found[7])
    if not 0 < lines * length <= MOST_PIXELS or max(lines, length) > 0x7FFF:
        raise FormatError(f"{name} is {length} x {lines} pixels. Use a picture from 1 x 1 to 8192 x 4096.")
    stream = io.BytesIO(data)
    stream.seek(found.end())
    try:
        encoded = np.stack([_scanline(stream, length) for _ in range(lines)])
    except (IndexError, ValueError):
        raise FormatError(f"{name} is cut short or damaged at byte {stream.tell():,}. Get it again.") from None
    # Three mantissas share one exponent, and an exponent of 0 is black.
    scales = np.ldexp(np.float32(1), np.arange(256) - 136) * (np.arange(256) > 0)
    pixels: NDArray[np.float32] = encoded[..., :3] * np.minimum(scales, 1e20)[encoded[..., 3:]]
    signs = {found[3]: found[2], found[6]: found[5]}
    if found[3] == b"X":
        pixels = pixels.swapaxes(0, 1)
    return pixels[:: 1 if signs[b"Y"] == b"-" else -1, :: 1 if signs[b"X"] == b"+" else -1]


def _scanline(stream: io.BytesIO, length: int) -> NDArray[np.uint8]:
    """(length, 4): stored plainly, or one channel after another in runs."""
    read = stream.read
    start = read(4)
    if length < 8 or start != bytes((2, 2, *divmod(length, 256))):
        return np.frombuffer(start + read(length * 4 - 4), np.uint8).reshape(length, 4)
    channels = bytearray()
    while len(channels) < length * 4:
        count = read(1)[0]
        if not count:
            raise ValueError
        channels += read(1) * (count - 128) if count > 128 else read(count)
    return np.frombuffer(channels, np.uint8).reshape(4, length).T
