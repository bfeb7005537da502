"""A rendered image, with per-pixel depth, normals and object ids."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterable
from dataclasses import fields
from numbers import Integral
from operator import attrgetter
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from pyglm import glm

from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.core.files import write_file
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import shown
from greenroom.storage.overwriting import check_output

if TYPE_CHECKING:
    from pathlib import PurePath

    from PIL.Image import Image

    from greenroom.scene.graph import Graph
    from greenroom.spatial.view import View

    from .hierarchy import Hierarchy
    from .surface import Surface


class Frame:
    """The result of `render`. Its arrays are top row first, and are not affected by later changes to the scene."""

    __slots__ = ("_color", "_graph", "_hierarchy", "_seen", "_sources", "_surface", "_view")

    def __init__(
        self, color: NDArray[np.uint8], surface: Surface, view: View, graph: Graph, hierarchy: Hierarchy
    ) -> None:
        self._color, self._surface, self._view, self._hierarchy = color, surface, view, hierarchy
        self._graph: Graph | None = graph
        self._seen: Hierarchy | None = None
        self._sources: Iterable[str] = ()

    def __getstate__(self) -> tuple[Any, ...]:
        """The scene stays behind. The paths of its files go along, so that `save` still spares them."""
        # As plain numbers, since pickle would import the matrix's class by a name that PyGLM is retiring.
        view = {each.name: getattr(self._view, each.name) for each in fields(self._view)}
        view["matrix"] = [number for column in self._view.matrix.to_list() for number in column]
        return self._color, self._surface, view, self._seen_hierarchy(), sorted(self._dependencies())

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        from greenroom.spatial.view import View

        self._color, self._surface, view, self._hierarchy, self._sources = state
        self._view = View(**view | {"matrix": glm.dmat4(*view["matrix"])})
        self._graph, self._seen = None, self._hierarchy

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._color, dtype, copy=copy)

    def _repr_png_(self) -> bytes:
        return encoded(self, "PNG", "A notebook")

    def __repr__(self) -> str:
        return f"<Frame {self._view.size[0]} x {self._view.size[1]}>"

    @property
    def color(self) -> NDArray[np.uint8]:
        """(height, width, 4): sRGB with straight (not premultiplied) alpha."""
        return self._color

    @property
    def image(self) -> Image:
        """The colours as a new RGBA image of Pillow's."""
        import PIL.Image

        return PIL.Image.fromarray(self._color.copy())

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

    @property
    def world_to_camera(self) -> NDArray[np.float64]:
        """(4, 4): from the world to OpenCV's camera axes, which are x right, y down and z forward."""
        pose, matrix = np.array(self._view.matrix.to_list()), np.eye(4)
        matrix[:3, :3] = pose[:3, :3] * [[1], [-1], [-1]]
        matrix[:3, 3] = -matrix[:3, :3] @ pose[3, :3]
        return matrix

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """World points (..., 3) as pixels (..., 2): x and y from the top left corner, with pixel centres at +0.5.

        A point that is not in front of a perspective camera gives NaN.
        """
        try:
            world = np.asarray(points, np.float64)
        except (TypeError, ValueError):
            raise InvalidTypeError(f"project takes points of three numbers each, not {shown(points)}.") from None
        if world.shape == (0,):
            world = world.reshape(0, 3)
        if world.shape[-1:] != (3,):
            raise InvalidValueError(f"project takes points of shape (..., 3), not {world.shape}.")
        local = (world - np.array(self._view.position)) @ self.world_to_camera[:3, :3].T
        flat, depth, lens = local[..., :2], local[..., 2:], self.intrinsics
        if not self._view.orthographic:
            flat = flat / np.where(depth > 0, depth, np.nan)
        pixels: NDArray[np.float64] = flat * lens.diagonal()[:2] + lens[:2, 2]
        return pixels

    def mask(self, obj: GameObject | int) -> NDArray[np.bool_]:
        """(height, width): where an object shows, or any that was below it when this was rendered. It takes ids too."""
        ids, lengths = self._surface.runs
        inside = np.isin(ids, self._seen_hierarchy().subtree(self._identity(obj)))
        return inside.repeat(lengths).reshape(self.ids.shape)

    def box(self, obj: GameObject | int) -> tuple[int, int, int, int] | None:
        """The edges of `mask(obj)` as left, top, right and bottom, which `image.crop` takes. None if it is unseen."""
        mask = self.mask(obj)
        columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
        return (int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1) if len(rows) else None

    def object_at(self, x: float, y: float) -> GameObject | None:
        """The object seen at a pixel, counted from the top left. None if there is none, or it is destroyed."""
        width, height = self._view.size
        if not (0 <= x < width and 0 <= y < height):
            raise InvalidValueError(f"({x}, {y}) is outside this frame of {width} x {height} pixels.")
        if self._graph is None:
            raise InvalidValueError("This frame was pickled, which leaves its scene behind. Use frame.ids[y, x].")
        return self._graph.objects.get(int(self.ids[int(y), int(x)]))

    def save(self, path: str | PurePath | IO[bytes], *, format: str | None = None, overwrite: bool = False) -> None:
        """Save the colour image to a file or a binary stream.

        The format is `format`, such as "jpg", or else the file's extension. A stream with no name gets PNG.
        Without `overwrite`, it refuses to replace a file that the scene depends on, or one that is not an image.
        """
        if isinstance(path, str | os.PathLike):
            file = os.fspath(path)
            kind = _named_format(format) if format else _format_of(file)
            if kind is None:
                raise InvalidValueError(f"{file} does not end in a kind of image that can be written, such as .png.")
            if not overwrite:
                check_output(file, self._dependencies)
            write_file(file, encoded(self, kind, file))
        elif isinstance(path, io.TextIOBase) or not hasattr(path, "write"):
            raise InvalidTypeError(f'save takes a path, or a stream opened with "wb", not {shown(path)}.')
        else:
            kind = _named_format(format) if format else _format_of(str(getattr(path, "name", "")))
            path.write(encoded(self, kind or "PNG", f"The format {kind}"))

    def _dependencies(self) -> Iterable[str]:
        return self._sources if self._graph is None else self._graph.host.dependencies()

    def _seen_hierarchy(self) -> Hierarchy:
        """Only what the pixels show, so that each mask costs the picture and not the scene."""
        if self._seen is None:
            self._seen = self._hierarchy.above(np.unique(self._surface.runs[0]))
        return self._seen

    def _identity(self, obj: GameObject | int) -> int:
        if isinstance(obj, GameObject):
            # A copy of the scene has the same ids, and its objects stand for the original's.
            if self._graph not in (None, graph_of(obj)) and obj.id not in self._hierarchy.ids:
                raise InvalidValueError(f"{obj!r} is in another scene than this frame shows.")
            return obj.id
        if isinstance(obj, bool) or not isinstance(obj, Integral):
            raise InvalidTypeError(f"A mask or a box is of a GameObject or its id, not {shown(obj)}.")
        return int(obj)


def _format_of(file: str) -> str | None:
    """Pillow's name for the format of a file's extension, if it can write that."""
    import PIL.Image

    kind = PIL.Image.registered_extensions().get(os.path.splitext(file)[1].lower())
    return kind if kind in PIL.Image.SAVE else None


def _named_format(name: str) -> str:
    if kind := _format_of(f"picture.{name}"):
        return kind
    raise InvalidValueError(f'format takes a kind of image that can be written, such as "png", not {shown(name)}.')


def encoded(frame: Frame, kind: str, target: str) -> bytes:
    """The colours in one of Pillow's formats. An error names `target`."""
    image, stream = frame.image, io.BytesIO()
    try:
        (image.convert("RGB") if kind == "JPEG" else image).save(stream, kind)
    except (OSError, ValueError) as error:
        raise InvalidValueError(f"{target} cannot hold this picture ({error}). Use .png.") from error
    return stream.getvalue()


view_of: Callable[[Frame], View] = attrgetter("_view")


objects_of: Callable[[Frame], dict[int, GameObject]] = attrgetter("_graph.objects")
