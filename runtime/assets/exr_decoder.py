"""A program that turns an OpenEXR picture on its input into a .npy file. It imports nothing of greenroom's."""

import io
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

REFUSED = 3
"""The exit code when the output file holds, in place of pixels, the reason why they cannot be used."""
_BRIGHTEST = 1e20
_LUMINANCE = (0.2126, 0.7152, 0.0722)


class UnusableError(Exception):
    pass


def pixels_of(data: bytes, most_pixels: int) -> NDArray[np.float32]:
    import OpenEXR

    headers = [part.header for part in OpenEXR.File(io.BytesIO(data), header_only=True).parts]
    header = headers[0]
    for width, height in (_size(header[window]) for window in ("dataWindow", "displayWindow")):
        if width * height > most_pixels or max(width, height) > 0x7FFF:
            raise UnusableError(f"is {width} x {height} pixels. Use a picture from 1 x 1 to 8192 x 4096.")
    # The library reads every channel of every part.
    numbers = sum(np.prod(_size(each["dataWindow"]), dtype=float) * len(each["channels"]) for each in headers)
    if numbers > most_pixels * 4:
        raise UnusableError("has too many layers for its size. Save only its red, green and blue.")
    if any(each.get("type") in (OpenEXR.deepscanline, OpenEXR.deeptile) for each in headers):
        raise UnusableError("is a deep picture. Save it as a flat one.")
    if header.get("envmap") == OpenEXR.ENVMAP_CUBE:
        raise UnusableError("is a cube map. Save it as an equirectangular picture.")
    parts = OpenEXR.File(io.BytesIO(data), separate_channels=True).parts
    if len(parts) != len(headers):
        raise ValueError("A part could not be read.")
    with np.errstate(all="ignore"):
        pixels = _colors(parts[0].channels, *_size(header["dataWindow"]))
    return _framed(np.nan_to_num(pixels, copy=False).clip(0, _BRIGHTEST, out=pixels), header)


def _size(window: Any) -> tuple[int, int]:
    (left, top), (right, bottom) = np.array(window).tolist()
    return right - left + 1, bottom - top + 1


def _colors(channels: dict[str, Any], width: int, height: int) -> NDArray[np.float32]:
    def plane(name: str) -> NDArray[np.float32]:
        channel = channels[name]
        across, down = channel.xSampling, channel.ySampling
        stored = channel.pixels.reshape(height // down, width // across).astype(np.float32)
        return np.asarray(stored.repeat(down, 0).repeat(across, 1))

    for layer in sorted({name[:-1] for name in channels}, key=lambda name: (len(name), name)):
        if all(layer + each in channels for each in "RGB"):
            return np.dstack([plane(layer + each) for each in "RGB"])
    if {"Y", "RY", "BY"} <= channels.keys():
        grey = plane("Y")
        red, blue = (plane("RY") + 1) * grey, (plane("BY") + 1) * grey
        return np.dstack([red, (grey - red * _LUMINANCE[0] - blue * _LUMINANCE[2]) / _LUMINANCE[1], blue])
    if "Y" in channels or len(channels) == 1:
        return np.dstack([plane("Y" if "Y" in channels else next(iter(channels)))] * 3)
    raise UnusableError("has neither R, G and B channels nor a Y channel. Save it as RGB.")


def _framed(pixels: NDArray[np.float32], header: dict[str, Any]) -> NDArray[np.float32]:
    """The stored pixels may be only a part of the picture, or reach beyond it."""
    if np.array_equal(header["dataWindow"], header["displayWindow"]):
        return pixels
    left, top = np.subtract(header["dataWindow"][0], header["displayWindow"][0], dtype=np.int64).tolist()
    whole = np.zeros((*_size(header["displayWindow"])[::-1], 3), np.float32)
    room, pixels = whole[max(top, 0) :, max(left, 0) :], pixels[max(-top, 0) :, max(-left, 0) :]
    room[: pixels.shape[0], : pixels.shape[1]] = pixels[: room.shape[0], : room.shape[1]]
    return whole


if __name__ == "__main__":
    try:
        np.save(sys.argv[1], pixels_of(sys.stdin.buffer.read(), int(sys.argv[2])))
    except UnusableError as error:
        Path(sys.argv[1]).write_text(str(error), "utf-8")
        sys.exit(REFUSED)
