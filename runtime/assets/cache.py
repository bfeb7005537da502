"""Assets by path, each read once. Scenes may share a cache: nothing in it is ever changed."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from ..errors import FormatError, GreenroomError, MissingFileError
from ..files import missing, read_file
from ..scene.values import BUILTIN
from .clip import Clip
from .image import Image
from .material import Material
from .mesh import Mesh
from .shapes import builtin_mesh

T = TypeVar("T")

MODEL_SUFFIXES = (".glb", ".gltf", ".obj", ".ply", ".stl")


def is_model(path: str) -> bool:
    return path.lower().endswith(MODEL_SUFFIXES)


def split_part(reference: str) -> tuple[str, str]:
    """`tree.glb#Trunk` as file and part. A `#` that does not follow a model's name belongs to the path."""
    at = reference.find("#")
    while at >= 0 and not is_model(reference[:at]):
        at = reference.find("#", at + 1)
    return (reference, "") if at < 0 else (reference[:at], reference[at + 1 :])


class Assets:
    """Every reader raises a GreenroomError that names the file, again on each call until it is forgotten."""

    def __init__(self) -> None:
        self._loaded: dict[tuple[str, Callable[..., Any]], Any] = {}
        self.version = 0
        """Changes when something is forgotten, so that whoever holds an asset asks for it again."""

    def load(self, path: str, reader: Callable[[str], T]) -> T:
        """What `reader` makes of a file."""
        if (path, reader) not in self._loaded:
            try:
                self._loaded[path, reader] = reader(path)
            except GreenroomError as error:
                self._loaded[path, reader] = error
        found = self._loaded[path, reader]
        if isinstance(found, GreenroomError):
            raise found.with_traceback(None)
        return cast(T, found)

    def forget(self, path: str) -> None:
        """Read a file afresh when it is next needed."""
        self._loaded = {key: asset for key, asset in self._loaded.items() if key[0] != path}
        self.version += 1

    def mesh(self, reference: str) -> Mesh:
        if reference.startswith(BUILTIN):
            return builtin_mesh(reference)
        raise FormatError(f"{reference} holds no mesh.")

    def material(self, path: str) -> Material:
        raise FormatError(f"{path} holds no material.")

    def clips(self, path: str) -> tuple[Clip, ...]:
        raise FormatError(f"{path} holds no clips.")

    def image(self, path: str) -> Image:
        return self.load(path, _image)


def _image(path: str) -> Image:
    if not os.path.isfile(path):
        raise MissingFileError(missing(path))
    return Image(path, lambda: read_file(path))
