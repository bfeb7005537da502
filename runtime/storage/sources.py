"""The files that links point to, each read once."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from ..assets.cache import Assets
from ..assets.file_kinds import is_foreign, is_model, is_tiled_map, refuse_unread_format
from ..errors import FormatError, GreenroomError, InvalidValueError
from ..files import read_file
from ..paths import real_path
from ..scene.records import ObjectRecord
from .instances import Source
from .links import TooManyObjects, count_objects, expand, link_uses
from .scene_format import MAX_BYTES, SUFFIX, read_scene

MAX_DEPTH = 32


def stem(path: str) -> str:
    """What to call an object that is placed from a file."""
    name = os.path.basename(path)
    return (name[: -len(SUFFIX)] if name.lower().endswith(SUFFIX) else os.path.splitext(name)[0]) or name


def _chain(paths: list[str]) -> str:
    return " -> ".join(map(os.path.basename, paths))


class _Reading(threading.local):
    """The scene files that a thread is in the middle of. The editor imports on several."""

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
    """Stands between the scene files on disk and whoever reads them."""

    def content(self, path: str) -> bytes: ...


class Sources:
    """Scenes may share one, along with its assets."""

    def __init__(self, assets: Assets | None = None, overlay: Overlay | None = None) -> None:
        self.assets = assets or Assets()
        self.overlay = overlay
        self._read: dict[str, Source] = {}
        self._assets_version = self.assets.version
        self._reading = _Reading()

    def read_bytes(self, path: str) -> bytes:
        refuse_unread_format(path)
        return self.overlay.content(path) if self.overlay is not None else read_file(path, MAX_BYTES)

    def get(self, path: str) -> Source:
        """Raises a GreenroomError if the file cannot be read. Forgetting any asset has it read again."""
        read = self._still_good()
        if path not in read:
            read[path] = self._source(path)
        return read[path]

    def _still_good(self) -> dict[str, Source]:
        if self._assets_version != self.assets.version:
            self._read, self._assets_version = {}, self.assets.version
        return self._read

    def _source(self, path: str) -> Source:
        # Imported when needed, to keep `import greenroom` quick.
        if is_model(path):
            from .model_records import model_records

            model = self.assets.model(path)
            return Source(model_records(model, path, stem(path)), model.notes)
        if is_tiled_map(path):
            from .tiled_records import tiled_source

            return tiled_source(self.assets.tiled(path), path, stem(path))
        records = self.read_scene(path)
        notes = [note for record in records if record.link for note in record.link.notes]
        if any(record.kept.conflicts for record in records if record.kept):
            notes.append(f"{path} has merge conflicts. Open it, and pick a side for each.")
        return Source(records, tuple(dict.fromkeys(notes)))

    def get_or_stand_in(self, path: str) -> Source:
        try:
            return self.get(path)
        except GreenroomError as error:
            return Source([ObjectRecord(1, 0, stem(path), actor=True)], failure=str(error))

    def read_scene(self, path: str, content: bytes | None = None) -> list[ObjectRecord]:
        """Every object of a scene file, read afresh. A link that cannot be followed is a bare Actor."""
        with self._reading.inside(path):
            own = self._reading.parsed.pop(path, None) or self._own_records(path, content)
            return expand(own, self.get_or_stand_in, path, self._size)

    def _size(self, path: str) -> int:
        """How many objects an instance of a file has. A scene file is parsed for this, and nothing is built."""
        if path in self._still_good() or is_foreign(path):
            return len(self.get_or_stand_in(path).records)
        reading, real = self._reading, real_path(path)
        if real not in reading.sizes:
            try:
                with reading.inside(path):
                    own = reading.parsed[path] = self._own_records(path)
                    reading.sizes[real] = count_objects(len(own), link_uses(own), self._size, path)
            except TooManyObjects:
                raise
            except GreenroomError:
                return 1
        return reading.sizes[real]

    def _own_records(self, path: str, content: bytes | None = None) -> list[ObjectRecord]:
        return read_scene(self.read_bytes(path) if content is None else content, path)

    def refuse_cycle(self, path: str, linked: set[str]) -> None:
        """Raise if a scene at `path` would hold itself by linking to these files, as they are now."""
        target = real_path(path)
        trails = [[path, source] for source in sorted(linked)]
        seen = set()
        for trail in trails:
            if is_foreign(source := trail[-1]) or (real := real_path(source)) in seen:
                continue
            seen.add(real)
            if real == target:
                raise InvalidValueError(
                    f"A scene cannot hold itself, and these links would form a cycle: {_chain(trail)}."
                )
            with suppress(GreenroomError):
                further = {record.link.source for record in self._own_records(source) if record.link}
                trails += [[*trail, each] for each in sorted(further)]
