"""Assets by path, each read once. Scenes may share a cache: nothing in it is ever changed."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar, cast
from unicodedata import normalize

import numpy as np

from ..errors import FormatError, GreenroomError, NotFoundError, did_you_mean
from ..files import file_size
from ..scene.subtrees import collector_paused
from ..scene.values import BUILTIN, UNSET
from .clip import Clip
from .companions import Companions
from .file_kinds import MODEL_SUFFIXES, is_material, is_model, refuse_unread_format, split_part
from .image import Image
from .limits import read_asset
from .material import MATERIAL_SUFFIX, Material
from .mesh import Mesh
from .model import Model, Progress
from .posing import merged
from .shapes import builtin_mesh

if TYPE_CHECKING:
    from .tiles.tiled import TiledFile

T = TypeVar("T")


class Assets:
    """Every reader raises a GreenroomError that names the file, again on each call until it is forgotten."""

    def __init__(self) -> None:
        self._loaded: dict[tuple[str, object], Any] = {}
        self._companions: dict[str, Companions] = {}
        self.version = 0
        """Changes when something is forgotten, so that whoever holds an asset asks for it again."""

    def load(self, path: str, reader: Callable[[str], T]) -> T:
        """What `reader` makes of a file."""
        return self._cached(path, reader, lambda: reader(path))

    def _cached(self, path: str, kind: object, make: Callable[[], T]) -> T:
        if (found := self._loaded.get((path, kind), UNSET)) is UNSET:
            try:
                found = make()
            except GreenroomError as error:
                found = error
            # Another thread may have read it meanwhile, and all must share one.
            found = self._loaded.setdefault((path, kind), found)
        if isinstance(found, GreenroomError):
            raise found.with_traceback(None)
        return cast(T, found)

    def files(self) -> set[str]:
        """Every file that was read or tried, with the buffers, textures and libraries that they name."""
        named = (each.files.copy() for each in list(self._companions.values()))
        return {path for path, _ in list(self._loaded)}.union(*named)

    def forget(self, path: str) -> None:
        """Read a file afresh when it is next needed, along with whatever was made from it."""
        stale = {path, *self.users_of(path)}
        self._loaded = {key: asset for key, asset in self._loaded.copy().items() if key[0] not in stale}
        self.version += 1

    def users_of(self, path: str) -> list[str]:
        """The models, material files and Tiled files, among those read, that have a file as a companion."""
        return [user for user, companions in list(self._companions.items()) if path in companions.files]

    def files_named_by(self, path: str) -> dict[str, str]:
        """What a model, material, Tiled file or atlas names in turn, each with the folder of the file that names it."""
        from .atlas import is_atlas, read_atlas
        from .tiles.tileset import TILED_SUFFIXES

        if is_model(path):
            self.model(path)
        elif is_material(path):
            self.material(path)
        elif path.lower().endswith(".scene.json"):
            return {}
        else:
            # Plain .json and .xml files may be either.
            with suppress(GreenroomError):
                if is_atlas(path):
                    return {self.load(path, read_atlas).image: os.path.dirname(path)}
            if path.lower().endswith(TILED_SUFFIXES):
                self.tiled(path)
        return dict(self._companions[path].files) if path in self._companions else {}

    def model(self, path: str, progress: Progress = lambda _done: None) -> Model:
        if not is_model(path):
            refuse_unread_format(path)
            raise FormatError(f"{path} is not a model: its name must end in one of {', '.join(MODEL_SUFFIXES)}.")
        return self._cached(path, Model, lambda: _read_model(self._companions_of(path), progress))

    def mesh(self, reference: str) -> Mesh:
        """A built-in shape, one mesh of a model (`tree.glb#Trunk`), or a whole model at rest (`tree.glb`)."""
        if reference.startswith(BUILTIN):
            return builtin_mesh(reference)
        path, part = split_part(reference)
        model = self.model(path)
        if part:
            return _part(model.meshes, part, f"{path} has no mesh")
        return self._cached(path, Mesh, lambda: merged(model, os.path.splitext(os.path.basename(path))[0]))

    def material(self, reference: str) -> Material:
        """A material file, or one material of a model (`tree.glb#Bark`)."""
        path, part = split_part(reference)
        if part:
            return _part(self.model(path).materials, part, f"{path} has no material")
        if not is_material(path):
            raise FormatError(f"{path} is not a material: name a *{MATERIAL_SUFFIX} file, or model.glb#Material.")
        from .material_file import read_material

        return self._cached(path, Material, lambda: read_material(path, self._companions_of(path)))

    def preview_material(self, path: str, material: Material) -> None:
        """Have this stand for a material file's content until the file is forgotten."""
        self._loaded[path, Material] = material
        self.version += 1

    def images_of(self, reference: str, accepts: str) -> list[Image]:
        """The images that come with what an Asset field names, by what the field accepts."""
        if accepts == "image":
            return [self.image(reference)]
        materials = [self.material(reference)] if accepts == "material" else []
        if accepts == "mesh":
            materials = [each.material for each in self.mesh(reference).primitives]
        return list({texture.image: None for each in materials for texture in each.textures.values()})

    def notes(self, reference: str) -> list[str]:
        """What could not be honoured when the model or material file behind a reference was read."""
        companions = self._companions.get(split_part(reference)[0])
        return list(companions.notes) if companions else []

    def tiled(self, path: str) -> "TiledFile":
        """A map or a tileset of Tiled's."""
        from .tiles.tiled import read_tiled

        return self._cached(path, read_tiled, lambda: read_tiled(self._companions_of(path)))

    def clips(self, path: str) -> tuple[Clip, ...]:
        return self.model(path).clips

    def image(self, path: str) -> Image:
        return self.load(path, _image)

    def _model_image(self, path: str) -> Image:
        return self.load(path, _stored_image)

    def _companions_of(self, path: str) -> Companions:
        self._companions[path] = companions = Companions(path, self._model_image if is_model(path) else self.image)
        return companions


def _part(parts: dict[str, T], name: str, complaint: str) -> T:
    if (found := parts.get(name) or parts.get(normalize("NFC", name))) is None:
        raise NotFoundError(f"{complaint} {name!r}.{did_you_mean(name, parts)}")
    return found


def _read_model(companions: Companions, progress: Progress) -> Model:
    # The readers are imported when needed, to keep `import greenroom` quick.
    match companions.model.lower().rpartition(".")[2]:
        case "obj":
            from .wavefront.obj import read_obj as read
        case "ply":
            from .ply.reader import read_ply as read
        case "stl":
            from .stl import read_stl as read
        case _:
            from .gltf.reader import read_gltf as read
    # Damaged numbers are found by looking at the results, not by numpy's warnings.
    with collector_paused(), np.errstate(all="ignore"):
        return read(companions, progress)


def _image(path: str, *, upright: bool = True) -> Image:
    file_size(path)
    return Image(path, lambda: read_asset(path), path, upright=upright)


def _stored_image(path: str) -> Image:
    return _image(path, upright=False)
