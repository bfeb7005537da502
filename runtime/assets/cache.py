"""The asset cache: each file is read once. Scenes may share a cache, because assets are immutable."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Protocol, TypeVar, cast
from unicodedata import normalize
from weakref import WeakSet

import numpy as np

from greenroom.core.collector import collector_paused
from greenroom.core.errors import FormatError, GreenroomError, NotFoundError, did_you_mean
from greenroom.core.files import file_size
from greenroom.scene.memory import MemoryHandle, MemoryRef, handle_of
from greenroom.scene.registry import registry, resolve
from greenroom.scene.values import BUILTIN, UNSET

from .clip import Clip
from .dependencies import Dependencies
from .file_kinds import MODEL_SUFFIXES, SCENE_SUFFIX, is_material, is_model, refuse_unread_format, split_part
from .handle import AssetHandle
from .image import Image
from .limits import read_asset
from .material import MATERIAL_SUFFIX, Material
from .mesh import Mesh
from .model import Model, Progress
from .posing import merged
from .shaders.shader import Shader, is_shader, read_shader
from .shapes import builtin_mesh

T = TypeVar("T")


class Observer(Protocol):
    def assets_changed(self, paths: set[str]) -> None: ...
    def memory_changed(self, key: str) -> None: ...


class Assets:
    """Loads and caches assets by path. Errors name the file, and are cached too until `forget`."""

    def __init__(self) -> None:
        self._handles: dict[str, AssetHandle] = {}
        self.observers: WeakSet[Observer] = WeakSet()
        self.version = 0
        """Increases when any handle's version does. It shows that a redraw is needed, but not which asset changed."""
        self.file_version = 0
        """Like `version`, but not for updates of memory assets."""

    def handle(self, reference: str) -> AssetHandle:
        """The handle of the file that a reference such as `tree.glb#Trunk` points to."""
        path = split_part(reference)[0]
        return self._handles.get(path) or self._handles.setdefault(path, AssetHandle(path))

    def version_of(self, reference: str) -> int:
        """The version of a file or a memory asset."""
        return self.follow(reference).version if type(reference) is MemoryRef else self.handle(reference).version

    def follow(self, reference: MemoryRef) -> MemoryHandle:
        """The handle of a memory asset, whose updates this cache passes on from now on. It does not keep the asset."""
        (handle := handle_of(reference.asset)).observers.add(self)
        return handle

    def memory_changed(self, key: str) -> None:
        self.version += 1
        for observer in list(self.observers):
            observer.memory_changed(key)

    def versions(self, *references: str) -> tuple[int, ...]:
        """The versions of these assets, as a cache key for data derived from them."""
        return tuple(map(self.version_of, references))

    def all_versions(self) -> dict[str, int]:
        return {path: handle.version for path, handle in list(self._handles.items())}

    def load(self, path: str, reader: Callable[[str], T]) -> T:
        """The cached result of `reader(path)`."""
        return self._cached(path, reader, lambda: reader(path))

    def load_with_dependencies(self, path: str, reader: Callable[[Dependencies], T]) -> T:
        """Like `load`, for a file that refers to other files."""
        return self._cached(path, reader, lambda: reader(self._dependencies_of(path)))

    def _cached(self, path: str, kind: object, make: Callable[[], T]) -> T:
        handle = self._handles.get(path) or self._handles.setdefault(path, AssetHandle(path))
        if (found := handle.loaded.get(kind, UNSET)) is UNSET:
            handle.begin_reading()
            try:
                found = make()
            except GreenroomError as error:
                found = error
            # Another thread may have loaded it meanwhile, and all callers must get the same object.
            found = handle.loaded.setdefault(kind, found)
        if isinstance(found, GreenroomError):
            raise found.with_traceback(None)
        return cast(T, found)

    def files(self) -> set[str]:
        """Every file that was read or tried, with its dependencies: buffers, textures and libraries."""
        handles = [each for each in list(self._handles.values()) if each.loaded]
        return {each.path for each in handles if not each.path.startswith(BUILTIN)}.union(
            *(each.dependencies.copy() for each in handles)
        )

    def forget(self, *paths: str) -> None:
        """Invalidate files and the assets that depend on them, so that they are read again on next use."""
        stale, found = set[str](), {self.handle(path).path for path in paths}
        while found:
            stale |= found
            handles = list(self._handles.items())
            found = {user for user, handle in handles if not found.isdisjoint(handle.dependencies)} - stale
        in_use = {each for each in stale if self._handles[each].loaded}
        for each in stale:
            self._handles[each].invalidate()
        if stale:
            self._announce(in_use)

    def refresh(self, references: Iterable[str]) -> bool:
        """Invalidate any of these files or their dependencies that changed on disk. Return whether any did."""
        waiting, differs = [split_part(each)[0] for each in references], dict[str, bool]()
        for path in waiting:
            if path not in differs and (handle := self._handles.get(path)):
                waiting += handle.dependencies
                differs[path] = handle.differs_on_disk()
        self.forget(*filter(differs.get, differs))
        return any(differs.values())

    def refresh_all(self) -> None:
        self.forget(*[handle.path for handle in list(self._handles.values()) if handle.differs_on_disk()])

    def _announce(self, paths: set[str]) -> None:
        self.version += 1
        self.file_version += 1
        for observer in list(self.observers) if paths else ():
            observer.assets_changed(paths)

    def files_named_by(self, path: str) -> dict[str, str]:
        """An asset's dependencies, each with the folder that its path is relative to."""
        if type(path) is MemoryRef or path.startswith(BUILTIN):
            return {}
        if is_model(path):
            self.model(path)
        elif is_material(path):
            if shader := self.material(path).shader:
                return self.files_named_by(shader) | self.handle(path).dependencies
        elif is_shader(path):
            self.shader(path)
        elif path.lower().endswith(SCENE_SUFFIX):
            return {}
        else:
            # A plain .json or .xml file may belong to any feature, so try every reader.
            for reader in registry().dependency_readers:
                with suppress(GreenroomError):
                    resolve(reader)(self, path)
        return dict(self.handle(path).dependencies)

    def model(self, path: str, progress: Progress = lambda _done: None) -> Model:
        if not is_model(path):
            refuse_unread_format(path)
            raise FormatError(f"{path} is not a model: its name must end in one of {', '.join(MODEL_SUFFIXES)}.")
        return self._cached(path, Model, lambda: read_model(self._dependencies_of(path), progress))

    def mesh(self, reference: str) -> Mesh:
        """A built-in shape, one mesh of a model (`tree.glb#Trunk`), or a whole model at rest (`tree.glb`)."""
        if type(reference) is MemoryRef:
            return cast(Mesh, self.follow(reference).content.mesh)
        if reference.startswith(BUILTIN):
            return builtin_mesh(reference)
        path, part = split_part(reference)
        model = self.model(path)
        if part:
            return _part(model.meshes, part, f"{path} has no mesh")
        return self._cached(path, Mesh, lambda: merged(model, os.path.splitext(os.path.basename(path))[0]))

    def material(self, reference: str) -> Material:
        """A material file, or one material of a model (`tree.glb#Bark`)."""
        if type(reference) is MemoryRef:
            return cast(Material, (handle := self.follow(reference)).content.resolved(handle))
        path, part = split_part(reference)
        if part:
            return _part(self.model(path).materials, part, f"{path} has no material")
        if not is_material(path):
            raise FormatError(f"{path} is not a material: name a *{MATERIAL_SUFFIX} file, or model.glb#Material.")
        from .material_file import read_material

        return self._cached(path, Material, lambda: read_material(path, self._dependencies_of(path)))

    def shader(self, path: str) -> Shader:
        """A shader file, or a built-in one. This never raises: see `Shader.fault`."""
        return self.load_with_dependencies(path, read_shader)

    def note(self, path: str, message: str) -> None:
        """Add to the notes of a file, which last until it changes."""
        if message not in (notes := self.handle(path).notes):
            notes[message] = None
            self.version += 1

    def preview_material(self, path: str, material: Material) -> None:
        """Use `material` instead of the file's content, until the file is invalidated."""
        handle = self.handle(path)
        handle.loaded[Material] = material
        handle.version += 1
        self._announce({path})

    def images_of(self, reference: str, accepts: str) -> list[Image]:
        """The images used by the asset in an Asset field. `accepts` is the kind of asset that the field takes."""
        if accepts == "image":
            return [self.image(reference)]
        materials = [self.material(reference)] if accepts == "material" else []
        if accepts == "mesh":
            materials = [each.material for each in self.mesh(reference).primitives]
        return list({texture.image: None for each in materials for texture in each.textures.values()})

    def notes(self, reference: str) -> list[str]:
        """The import warnings of the model or material file that a reference points to."""
        return [] if type(reference) is MemoryRef else list(self.handle(reference).notes)

    def clips(self, path: str) -> tuple[Clip, ...]:
        return self.model(path).clips

    def image(self, path: str) -> Image:
        return cast(Image, self.follow(path).content.image) if type(path) is MemoryRef else self.load(path, _image)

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


def read_model(dependencies: Dependencies, progress: Progress) -> Model:
    # Import readers lazily, to keep `import greenroom` fast.
    match dependencies.model.lower().rpartition(".")[2]:
        case "obj":
            from .wavefront.obj import read_obj as read
        case "ply":
            from .ply.reader import read_ply as read
        case "stl":
            from .stl import read_stl as read
        case _:
            from .gltf.reader import read_gltf as read
    # Suppress numpy's warnings: the readers check their results for invalid numbers.
    with collector_paused(), np.errstate(all="ignore"):
        return read(dependencies, progress)


def _image(path: str, *, upright: bool = True) -> Image:
    file_size(path)
    return Image(path, lambda: read_asset(path), path, upright=upright)


def _stored_image(path: str) -> Image:
    return _image(path, upright=False)
