"""A rendered image, with per-pixel depth, normals and object ids."""

from __future__ import annotations

import io
import os
from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import InvalidValueError
from greenroom.core.files import write_file
from greenroom.storage.overwriting import check_output

if TYPE_CHECKING:
    from pathlib import PurePath

    from greenroom.scene.graph import Graph
    from greenroom.scene.objects import GameObject
    from greenroom.spatial.view import View

    from .surface import Surface


class Frame:
    """The result of `render`. Its arrays are top row first, and are not affected by later changes to the scene."""

    __slots__ = ("_color", "_graph", "_surface", "_view")

    def __init__(self, color: NDArray[np.uint8], surface: Surface, view: View, graph: Graph) -> None:
        self._color, self._surface, self._view, self._graph = color, surface, view, graph

    def __repr__(self) -> str:
        return f"<Frame {self._view.size[0]} x {self._view.size[1]}>"

    @property
    def color(self) -> NDArray[np.uint8]:
        """(height, width, 4): sRGB with straight (not premultiplied) alpha."""
        return self._color

    @property
    def depth(self) -> NDArray[np.float32]:
        """(height, width): metres along the view axis, inf where there is nothing."""
        return self._surface.depth

    @property
    def normals(self) -> NDArray[np.float32]:
        """(height, width, 3): unit normals in world space, zero where there is nothing."""
        return self._surface.normals

    @property
    def ids(self) -> NDArray[np.int64]:
        """(height, width): the id of the object at each pixel's centre, 0 where there is none."""
        return self._surface.ids

    @property
    def intrinsics(self) -> NDArray[np.float64]:
        """The camera matrix [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels, with pixel centres at +0.5.

        For an orthographic camera, fx and fy are in pixels per metre.
        """
        return self._view.intrinsics

    def object_at(self, x: float, y: float) -> GameObject | None:
        """The object seen at a pixel, counted from the top left. None if there is none, or it is destroyed."""
        width, height = self._view.size
        if not (0 <= x < width and 0 <= y < height):
            raise InvalidValueError(f"({x}, {y}) is outside this frame of {width} x {height} pixels.")
        return self._graph.objects.get(int(self.ids[int(y), int(x)]))

    def save(self, path: str | PurePath, *, overwrite: bool = False) -> None:
        """Save the colour image in the format given by the extension: .png, .jpg, .webp and others.

        Without `overwrite`, it refuses to replace a file that the scene depends on, or one that is not an image.
        """
        import PIL.Image

        file = os.fspath(path)
        kind = PIL.Image.registered_extensions().get(os.path.splitext(file)[1].lower())
        if kind is None or kind not in PIL.Image.SAVE:
            raise InvalidValueError(f"{file} does not end in a kind of image that can be written, such as .png.")
        if not overwrite:
            check_output(file, self._graph.host.dependencies)
        image, encoded = PIL.Image.fromarray(self._color), io.BytesIO()
        try:
            (image.convert("RGB") if kind == "JPEG" else image).save(encoded, kind)
        except (OSError, ValueError) as error:
            raise InvalidValueError(f"{file} cannot hold this picture ({error}). Use .png.") from error
        write_file(file, encoded.getvalue())


view_of: Callable[[Frame], View] = attrgetter("_view")


objects_of: Callable[[Frame], dict[int, GameObject]] = attrgetter("_graph.objects")
