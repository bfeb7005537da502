"""The files that links point to, each read once."""

import os
import threading
from typing import cast

from ..assets.cache import Assets, is_foreign, is_model, is_tiled_map
from ..errors import FormatError, GreenroomError, InvalidValueError
from ..files import read_file
from ..scene.records import ObjectRecord
from .instances import Source
from .links import expand
from .model_records import model_records
from .scene_format import SUFFIX, read_scene

MAX_DEPTH = 32


def stem(path: str) -> str:
    """What to call an object that is placed from a file."""
    name = os.path.basename(path)
    return (name[: -len(SUFFIX)] if name.lower().endswith(SUFFIX) else os.path.splitext(name)[0]) or name


def _chain(paths: list[str]) -> str:
    return " -> ".join(map(os.path.basename, paths))


class Sources:
    """Scenes may share one, along with its assets."""

    def __init__(self) -> None:
        self.assets = Assets()
        self._read: dict[str, Source] = {}
        self._assets_version = 0
        self._threads = threading.local()

    @property
    def _reading(self) -> list[str]:
        """The chain of scene files that this thread is in the middle of. The editor imports on several."""
        return cast(list[str], vars(self._threads).setdefault("reading", []))

    def get(self, path: str) -> Source:
        """Raises a GreenroomError if the file cannot be read. Forgetting any asset has it read again."""
        if self._assets_version != self.assets.version:
            self._read, self._assets_version = {}, self.assets.version
        read = self._read
        if path not in read:
            read[path] = self._source(path)
        return read[path]

    def _source(self, path: str) -> Source:
        if is_model(path):
            model = self.assets.model(path)
            return Source(model_records(model, path, stem(path)), model.notes)
        if is_tiled_map(path):
            # Imported when needed, with its library, to keep `import greenroom` quick.
            from .tiled_records import tiled_source

            return tiled_source(self.assets.tiled(path), path, stem(path))
        records = self.read_scene(path)
        notes = [note for record in records if record.link for note in record.link.notes]
        return Source(records, tuple(dict.fromkeys(notes)))

    def get_or_stand_in(self, path: str) -> Source:
        try:
            return self.get(path)
        except GreenroomError as error:
            return Source([ObjectRecord(1, 0, stem(path), actor=True)], failure=str(error))

    def read_scene(self, path: str) -> list[ObjectRecord]:
        """Every object of a scene file, read afresh. A link that cannot be followed is a bare Actor."""
        if path in self._reading:
            raise FormatError(f"These links form a cycle: {_chain([*self._reading, path])}.")
        if len(self._reading) > MAX_DEPTH:
            raise FormatError(f"{path} is linked more than {MAX_DEPTH} files deep.")
        self._reading.append(path)
        try:
            return expand(read_scene(read_file(path), path), self.get_or_stand_in, path)
        finally:
            self._reading.pop()


def refuse_cycle(path: str, linked: set[str]) -> None:
    """Raise if a scene at `path` would hold itself by linking to these files, as they are on disk now."""
    target = os.path.realpath(path)
    trails = [[path, source] for source in sorted(linked)]
    seen = set(linked)
    for trail in trails:
        if is_foreign(source := trail[-1]):
            continue
        if os.path.realpath(source) == target:
            raise InvalidValueError(f"A scene cannot hold itself, and these links would form a cycle: {_chain(trail)}.")
        try:
            further = {record.link.source for record in read_scene(read_file(source), source) if record.link}
        except GreenroomError:
            continue
        trails += [[*trail, each] for each in sorted(further - seen)]
        seen |= further
