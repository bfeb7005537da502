"""Reads OpenEXR pictures."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import FormatError

from . import exr_decoder

_MAGIC = b"\x76\x2f\x31\x01"


def decode_exr(data: bytes, name: str, most_pixels: int) -> NDArray[np.float32]:
    """(height, width, 3) of linear light, top row first. What is negative or not a number is black."""
    if not data.startswith(_MAGIC):
        raise FormatError(f"{name} is not an OpenEXR picture. Save it as .exr from an image editor.")
    # The library prints its complaints from C and may crash on a damaged file, so it gets a process of its own.
    with TemporaryDirectory() as folder:
        result = Path(folder, "pixels.npy")
        command = [sys.executable, "-P", exr_decoder.__file__, str(result), str(most_pixels)]
        ended = subprocess.run(command, input=data, capture_output=True, check=False)
        if ended.returncode == exr_decoder.REFUSED and result.exists():
            raise FormatError(f"{name} {result.read_text('utf-8')}")
        if b"ModuleNotFoundError" in ended.stderr:
            raise FormatError(f"{name} needs the OpenEXR package. Run `pip install OpenEXR`.")
        if ended.returncode:
            raise FormatError(f"{name} is cut short or damaged. Get it again.")
        pixels: NDArray[np.float32] = np.load(result)
    return pixels
