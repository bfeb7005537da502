"""The files that a model, a material file or a Tiled map depends on: buffers, images, libraries and tilesets."""

import os
from collections.abc import Callable

from greenroom.core.errors import FormatError, GreenroomError
from greenroom.core.paths import is_remote, joined_path
from greenroom.scene.values import shown

from .image import Image


def readable(text: str) -> str:
    """Replace the invalid UTF-8 bytes in surrogateescape-decoded text with the replacement character."""
    return text if text.isascii() else text.encode(errors="surrogateescape").decode(errors="replace")


class Dependencies:
    """Resolves the files that an asset refers to, and records them and any import warnings."""

    def __init__(
        self, model: str, image_at: Callable[[str], Image], on_named: Callable[[str], None] = lambda path: None
    ) -> None:
        self.model = model
        """The path of the referring file, which may also be a material or a map."""
        self.stem = os.path.splitext(os.path.basename(model))[0]
        self.notes: dict[str, None] = {}
        self.files: dict[str, str] = {}
        """Each dependency, with the folder that its path is relative to."""
        self._image_at, self._on_named = image_at, on_named

    def note(self, message: str) -> None:
        self.notes[f"{os.path.basename(self.model)}: {readable(message)}"] = None

    def path(self, written: str, folder: str = "") -> str:
        folder = folder or os.path.dirname(self.model)
        if is_remote(folder, written) or "\0" in written:
            raise FormatError(f"{shown(written)} is not a local path. Put the file beside the model and name it so.")
        path = joined_path(folder, readable(written))
        self.files[path] = folder
        self._on_named(path)
        return path

    def required_image(self, written: str, folder: str = "") -> Image:
        return self._image_at(self.path(written, folder))

    def image(self, written: str, folder: str = "") -> Image | None:
        """The image at a path written in the file. If it is unavailable, record a warning and return None."""
        try:
            return self.required_image(written, folder)
        except GreenroomError as error:
            self.note(f"A texture is missing: {error}")
            return None
