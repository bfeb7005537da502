"""The prefab cache: each file that instances come from is read once."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from greenroom.assets.cache import Assets
from greenroom.assets.file_kinds import is_foreign, is_model, refuse_unread_format
from greenroom.core.errors import FormatError, GreenroomError, InvalidValueError
from greenroom.core.files import read_file
from greenroom.core.paths import real_path
from greenroom.prefabs.expansion import TooManyObjects, count_objects, expand, prefab_uses
from greenroom.prefabs.instancing import stem
from greenroom.prefabs.prefab import Prefab
from greenroom.scene.records import ObjectRecord
from greenroom.scene.registry import registry, resolve

from .scene_format import MAX_BYTES, read_scene

MAX_DEPTH = 32


def _chain(paths: list[str]) -> str:
    return " -> ".join(map(os.path.basename, paths))


class _Reading(threading.local):
    """The chain of scene files being read. It is per thread, because the editor imports on several."""

    def __init__(self) -> None:
        self._chain: dict[str, str] = {}
        self.parsed: dict[str, list[ObjectRecord]] = {}
        self.sizes: dict[str, int] = {}

    @contextmanager
    def inside(self, path: str) -> Iterator[None]:
        if (real := real_path(path)) in self._chain:
            raise FormatError(f"These links form a cycle: {_chain([*self._chain.values(), path])}.")
        if len(self._chain) > MAX_DEPTH:
            raise FormatError(f"{path} is linked more than {MAX_DEPTH} files deep.")
        self._chain[real] = path
        try:
            yield
        finally:
            del self._chain[real]
            if not self._chain:
                self.parsed, self.sizes = {}, {}


class Overlay(Protocol):
    """Supplies the content of scene files, in place of reading them directly from disk."""

    def content(self, path: str) -> bytes: ...


class PrefabCache:
    """Loads and caches prefabs by path. Scenes may share one, along with its assets."""

    def __init__(self, assets: Assets | None = None, overlay: Overlay | None = None) -> None:
        self.assets = assets or Assets()
        self.overlay = overlay
        self._read: dict[str, tuple[int, Prefab]] = {}
        """By path: the asset handle's version when the prefab was read, and the prefab."""
        self._reading = _Reading()

    def read_bytes(self, path: str) -> bytes:
        refuse_unread_format(path)
        return self.overlay.content(path) if self.overlay is not None else read_file(path, MAX_BYTES)

    def get(self, path: str) -> Prefab:
        """The prefab at a path, cached until it or a nested prefab is invalidated. Raises if it cannot be read."""
        if not self._is_current(path):
            handle = self.assets.handle(path)
            handle.begin_reading()
            self._read[path] = handle.version, self._read_prefab(path)
        return self._read[path][1]

    def _is_current(self, path: str) -> bool:
        return path in self._read and self._read[path][0] == self.assets.handle(path).version

    def _read_prefab(self, path: str) -> Prefab:
        if is_model(path):
            # Import lazily, to keep `import greenroom` fast.
            from .model_records import make_solid_if_marked, model_records

            model = self.assets.model(path)
            records = model_records(model, path, stem(path))
            return Prefab(records, (*model.notes, *make_solid_if_marked(records, path)))
        if importer := registry().importer_for(path):
            imported: Prefab = resolve(importer.read)(self.assets, path, stem(path))
            return imported
        records = self.read_scene(path)
        instances = [record.instance for record in records if record.instance]
        self.assets.handle(path).dependencies = dict.fromkeys([each.path for each in instances], os.path.dirname(path))
        notes = [note for instance in instances for note in instance.notes]
        if any(record.preserved.conflicts for record in records if record.preserved):
            notes.append(f"{path} has merge conflicts. Open it, and pick a side for each.")
        return Prefab(records, tuple(dict.fromkeys(notes)))

    def get_or_stand_in(self, path: str) -> Prefab:
        try:
            return self.get(path)
        except GreenroomError as error:
            return Prefab([ObjectRecord(1, 0, stem(path), actor=True)], failure=str(error))

    def read_scene(self, path: str, content: bytes | None = None, *, stamps: bool = False) -> list[ObjectRecord]:
        """Read a scene file and expand its instances. An instance of an unreadable prefab becomes an empty Actor."""
        with self._reading.inside(path):
            own = self._reading.parsed.pop(path, None) or self._own_records(path, content)
            return expand(own, self.get_or_stand_in, path, self._size, stamps=stamps)

    def _size(self, path: str) -> int:
        """The number of objects in one instance of a file. A scene file is parsed to count them, but not expanded."""
        if self._is_current(path) or is_foreign(path):
            return len(self.get_or_stand_in(path).records)
        reading, real = self._reading, real_path(path)
        if real not in reading.sizes:
            try:
                with reading.inside(path):
                    own = reading.parsed[path] = self._own_records(path)
                    reading.sizes[real] = count_objects(len(own), prefab_uses(own), self._size, path)
            except TooManyObjects:
                raise
            except GreenroomError:
                return 1
        return reading.sizes[real]

    def _own_records(self, path: str, content: bytes | None = None) -> list[ObjectRecord]:
        return read_scene(self.read_bytes(path) if content is None else content, path)

    def refuse_cycle(self, path: str, linked: set[str]) -> None:
        """Raise if a scene at `path` would contain itself by instantiating these files, as they are now."""
        target = real_path(path)
        trails = [[path, prefab] for prefab in sorted(linked)]
        seen = set()
        for trail in trails:
            if is_foreign(prefab := trail[-1]) or (real := real_path(prefab)) in seen:
                continue
            seen.add(real)
            if real == target:
                raise InvalidValueError(
                    f"A scene cannot hold itself, and these links would form a cycle: {_chain(trail)}."
                )
            with suppress(GreenroomError):
                further = {record.instance.path for record in self._own_records(prefab) if record.instance}
                trails += [[*trail, each] for each in sorted(further)]
