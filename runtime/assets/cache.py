"""Assets by path, each read once. Scenes may share a cache: nothing in it is ever changed."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Protocol, TypeVar, cast
from unicodedata import normalize
from weakref import WeakSet

import numpy as np

from greenroom.core.errors import FormatError, GreenroomError, NotFoundError, did_you_mean
from greenroom.core.files import file_size
from greenroom.scene.registry import registry, resolve
from greenroom.scene.subtrees import collector_paused
from greenroom.scene.values import BUILTIN, UNSET

from .clip import Clip
from .dependencies import Dependencies
from .file_kinds import MODEL_SUFFIXES, is_material, is_model, refuse_unread_format, split_part
from .handle import AssetHandle
from .image import Image
from .limits import read_asset
from .material import MATERIAL_SUFFIX, Material
from .mesh import Mesh
from .model import Model, Progress
from .posing import merged
from .shapes import builtin_mesh

T = TypeVar("T")


class Observer(Protocol):
    def assets_changed(self, paths: set[str]) -> None: ...


class Assets:
    """Every reader raises a GreenroomError that names the file, again on each call until it is forgotten."""

    def __init__(self) -> None:
        self._handles: dict[str, AssetHandle] = {}
        self.observers: WeakSet[Observer] = WeakSet()
        self.version = 0
        """Changes with any handle's. It says that a picture is out of date, not what to redo."""

    def handle(self, reference: str) -> AssetHandle:
        """That of the file behind a reference such as `tree.glb#Trunk`."""
        path = split_part(reference)[0]
        return self._handles.get(path) or self._handles.setdefault(path, AssetHandle(path))

    def versions(self, *references: str) -> tuple[int, ...]:
        """A cache key for something that is made from these."""
        return tuple([self.handle(each).version for each in references])

    def load(self, path: str, reader: Callable[[str], T]) -> T:
        """What `reader` makes of a file."""
        return self._cached(path, reader, lambda: reader(path))

    def load_with_dependencies(self, path: str, reader: Callable[[Dependencies], T]) -> T:
        """`load` for a file that names others."""
        return self._cached(path, reader, lambda: reader(self._dependencies_of(path)))

    def _cached(self, path: str, kind: object, make: Callable[[], T]) -> T:
        handle = self._handles.get(path) or self._handles.setdefault(path, AssetHandle(path))
        if (found := handle.loaded.get(kind, UNSET)) is UNSET:
            handle.begin_reading()
            try:
                found = make()
            except GreenroomError as error:
                found = error
            # Another thread may have read it meanwhile, and all must share one.
            found = handle.loaded.setdefault(kind, found)
        if isinstance(found, GreenroomError):
            raise found.with_traceback(None)
        return cast(T, found)

    def files(self) -> set[str]:
        """Every file that was read or tried, with the buffers, textures and libraries that they name."""
        handles = [each for each in list(self._handles.values()) if each.loaded]
        return {each.path for each in handles}.union(*(each.dependencies.copy() for each in handles))

    def forget(self, path: str) -> None:
        """Read a file afresh when it is next needed, along with whatever was made from it."""
        stale = [self.handle(path).path]
        for each in stale:
            stale += [user for user in self.users_of(each) if user not in stale]
        in_use = {each for each in stale if self._handles[each].loaded}
        for each in stale:
            self._handles[each].invalidate()
        self._announce(in_use)

    def refresh(self, references: Iterable[str]) -> bool:
        """Forget those of some files, and of the files that they name, that changed on disk. Says whether any did."""
        paths = [split_part(each)[0] for each in references]
        changed = []
        for path in paths:
            if handle := self._handles.get(path):
                paths += [each for each in handle.dependencies if each not in paths]
                changed += [path] * handle.differs_on_disk()
        for path in changed:
            self.forget(path)
        return bool(changed)

    def refresh_all(self) -> None:
        for handle in list(self._handles.values()):
            if handle.differs_on_disk():
                self.forget(handle.path)

    def _announce(self, paths: set[str]) -> None:
        self.version += 1
        for observer in list(self.observers) if paths else ():
            observer.assets_changed(paths)

    def users_of(self, path: str) -> list[str]:
        """The files, among those read, that name this one."""
        return [user for user, handle in list(self._handles.items()) if path in handle.dependencies]

    def files_named_by(self, path: str) -> dict[str, str]:
        """What an asset names in turn, each with the folder of the file that names it."""
        if is_model(path):
            self.model(path)
        elif is_material(path):
            self.material(path)
        elif path.lower().endswith(".scene.json"):
            return {}
        else:
            # A plain .json or .xml file may be any feature's.
            for reader in registry().dependency_readers:
                with suppress(GreenroomError):
                    resolve(reader)(self, path)
        return dict(self.handle(path).dependencies)

    def model(self, path: str, progress: Progress = lambda _done: None) -> Model:
        if not is_model(path):
            refuse_unread_format(path)
            raise FormatError(f"{path} is not a model: its name must end in one of {', '.join(MODEL_SUFFIXES)}.")
        return self._cached(path, Model, lambda: _read_model(self._dependencies_of(path), progress))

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

        return self._cached(path, Material, lambda: read_material(path, self._dependencies_of(path)))

    def preview_material(self, path: str, material: Material) -> None:
        """Have this stand for a material file's content until the file is forgotten."""
        handle = self.handle(path)
        handle.loaded[Material] = material
        handle.version += 1
        self._announce({path})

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
        return list(self.handle(reference).notes)

    def clips(self, path: str) -> tuple[Clip, ...]:
        return self.model(path).clips

    def image(self, path: str) -> Image:
        return self.load(path, _image)

    def _model_image(self, path: str) -> Image:
        return self.load(path, _stored_image)

    def _dependencies_of(self, path: str) -> Dependencies:
        dependencies = Dependencies(path, self._model_image if is_model(path) else self.image, self._note_named)
        handle = self.handle(path)
        handle.dependencies, handle.notes = dependencies.files, dependencies.notes
        return dependencies

    def _note_named(self, path: str) -> None:
        self.handle(path).begin_reading()


def _part(parts: dict[str, T], name: str, complaint: str) -> T:
    if (found := parts.get(name) or parts.get(normalize("NFC", name))) is None:
        raise NotFoundError(f"{complaint} {name!r}.{did_you_mean(name, parts)}")
    return found


def _read_model(dependencies: Dependencies, progress: Progress) -> Model:
    # The readers are imported when needed, to keep `import greenroom` quick.
    match dependencies.model.lower().rpartition(".")[2]:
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
        return read(dependencies, progress)


def _image(path: str, *, upright: bool = True) -> Image:
    file_size(path)
    return Image(path, lambda: read_asset(path), path, upright=upright)


def _stored_image(path: str) -> Image:
    return _image(path, upright=False)
