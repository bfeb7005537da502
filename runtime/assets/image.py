"""Images, decoded when their pixels are first needed."""

import io
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..errors import FormatError


class Image:
    def __init__(self, name: str, read: Callable[[], bytes]) -> None:
        self.name = name
        self.read = read
        """Gives the encoded file."""

    @cached_property
    def pixels(self) -> NDArray[np.uint8]:
        """(height, width, 4), top row first. Raises a GreenroomError if the image is missing or broken."""
        import PIL.Image

        data = self.read()
        try:
            with PIL.Image.open(io.BytesIO(data)) as image:
                return np.asarray(image.convert("RGBA"))
        except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError) as error:
            raise FormatError(f"{self.name} is not an image that can be read: {error}") from error
