"""Reads skies: Radiance .hdr pictures, and through exr.py OpenEXR ones."""

import io
import re

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import FormatError

from .cache import Assets
from .limits import read_asset

MOST_PIXELS = 8192 * 4096
_MOST_BYTES = MOST_PIXELS * 5
_MOST_EXR_BYTES = MOST_PIXELS * 17
_LONGEST_HEADER = 65536
_HEADER = re.compile(rb"(#\?.*?)\r?\n\r?\n([-+])([XY]) +(\d{1,9}) +([-+])([XY]) +(\d{1,9}) *\r?\n", re.DOTALL)


def load_hdr(assets: Assets, path: str) -> NDArray[np.float32]:
    return assets.load(path, read_hdr)


def read_hdr(path: str) -> NDArray[np.float32]:
    """(height, width, 3) of linear light, top row first."""
    if path.lower().endswith(".exr"):
        from .exr import decode_exr

        return decode_exr(read_asset(path, _MOST_EXR_BYTES), path, MOST_PIXELS)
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
    """Read one scanline as (length, 4): uncompressed, or run-length encoded one channel after another."""
    read = stream.read
    start = read(4)
    if length < 8 or start != bytes((2, 2, *divmod(length, 256))):
        stream.seek(-len(start), io.SEEK_CUR)
        return _old_scanline(stream, length)
    channels = bytearray()
    while len(channels) < length * 4:
        count = read(1)[0]
        if not count:
            raise ValueError
        channels += read(1) * (count - 128) if count > 128 else read(count)
    return np.frombuffer(channels, np.uint8).reshape(4, length).T


def _old_scanline(stream: io.BytesIO, length: int) -> NDArray[np.uint8]:
    """Read a scanline in the old encoding, where the pixel (1, 1, 1, n) repeats the previous one n times.

    In consecutive run pixels, each n counts 256 times more than the one before.
    """
    start, data = stream.tell(), stream.read(length * 4)
    pixels = np.frombuffer(data, np.uint8, len(data) // 4 * 4).reshape(-1, 4)
    is_run = (pixels[:, :3] == 1).all(axis=1)
    if not is_run.any():
        return pixels.reshape(length, 4)
    places = np.arange(len(pixels))
    last_plain = np.maximum.accumulate(np.where(is_run, -1, places))
    counts = np.where(is_run, pixels[:, 3].astype(np.int64) << np.minimum(8 * (places - last_plain - 1), 32), 1)
    used = int(np.searchsorted(counts.cumsum(), length)) + 1
    if is_run[0] or counts[:used].sum() != length:
        raise ValueError
    stream.seek(start + used * 4)
    return pixels[last_plain[:used]].repeat(counts[:used], axis=0)
