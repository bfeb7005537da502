"""The other files that a model names: buffers, textures and material libraries."""

import os
import re
from collections.abc import Callable

from ..errors import FormatError, GreenroomError
from ..scene.values import joined_path, shown
from .image import Image

# One letter before the colon is a Windows drive; two slashes start a network share.
_ADDRESS = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:|[/\\]{2}")


class Companions:
    """Finds them, and keeps account of them and of what went wrong."""

    def __init__(self, model: str, image_at: Callable[[str], Image]) -> None:
        self.model = model
        self.stem = os.path.splitext(os.path.basename(model))[0]
        self.notes: dict[str, None] = {}
        self.files: dict[str, None] = {}
        self._image_at = image_at

    def note(self, message: str) -> None:
        self.notes[f"{os.path.basename(self.model)}: {message}"] = None

    def path(self, written: str, folder: str = "") -> str:
        if _ADDRESS.match(written) or "\0" in written:
            raise FormatError(f"{shown(written)} is not a local path. Put the file beside the model and name it so.")
        path = joined_path(folder or os.path.dirname(self.model), written)
        self.files[path] = None
        return path

    def required_image(self, written: str, folder: str = "") -> Image:
        return self._image_at(self.path(written, folder))

    def image(self, written: str, folder: str = "") -> Image | None:
        """None, with a note, if it is not to be had."""
        try:
            return self.required_image(written, folder)
        except GreenroomError as error:
            self.note(f"A texture is missing: {error}")
            return None
