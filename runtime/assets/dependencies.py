"""The other files that a model, a material file or a Tiled map names: buffers, images, libraries and tilesets."""

import os
from collections.abc import Callable

from greenroom.core.errors import FormatError, GreenroomError
from greenroom.core.paths import is_remote, joined_path
from greenroom.scene.values import shown

from .image import Image


def readable(text: str) -> str:
    """Text that was decoded with surrogateescape, with a replacement character for each byte that is not UTF-8."""
    return text if text.isascii() else text.encode(errors="surrogateescape").decode(errors="replace")


class Dependencies:
    """Finds them, and keeps account of them and of what went wrong."""

    def __init__(
        self, model: str, image_at: Callable[[str], Image], on_named: Callable[[str], None] = lambda path: None
    ) -> None:
        self.model = model
        """The path of the file that names them, whichever of those it is."""
        self.stem = os.path.splitext(os.path.basename(model))[0]
        self.notes: dict[str, None] = {}
        self.files: dict[str, str] = {}
        """Each with the folder of the file that names it."""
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
        """None, with a note, if it is not to be had."""
        try:
            return self.required_image(written, folder)
        except GreenroomError as error:
            self.note(f"A texture is missing: {error}")
            return None
