"""One asset's place in the cache."""

import os
import time
import zlib
from typing import Any

from greenroom.core.errors import GreenroomError

from .limits import read_asset

_CLOCK_TICK_NS = 50_000_000
"""A file system may give one time to two writes that are this close, so a recent file is checksummed too."""
_MOST_CHECKSUMMED = 1 << 24


class AssetHandle:
    """It outlasts any one reading of its file. Whoever keeps something made from it also keeps its `version`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.version = 0
        self.loaded: dict[object, Any] = {}
        """What each reader made of the file, or the error that it raised."""
        self.dependencies: dict[str, str] = {}
        """The files that it names, each with the folder that its path started from."""
        self.notes: dict[str, None] = {}
        """What could not be honoured when it was read."""
        self._stamp: object = None
        self._checksum: int | None = None

    def begin_reading(self) -> None:
        if self._stamp is None:
            self._stamp, is_recent = self._stat()
            self._checksum = self._read_checksum() if is_recent else None

    def invalidate(self) -> None:
        self.version += 1
        self.loaded, self.dependencies, self.notes, self._stamp = {}, {}, {}, None

    def differs_on_disk(self) -> bool:
        if self._stamp is None:
            return False
        stamp, is_recent = self._stat()
        if stamp != self._stamp or (self._checksum is not None and self._checksum != self._read_checksum()):
            return True
        self._checksum = self._checksum if is_recent else None
        return False

    def _stat(self) -> tuple[object, bool]:
        try:
            found = os.stat(self.path)
        except (OSError, ValueError):
            return (), False
        is_recent = 0 <= time.time_ns() - found.st_mtime_ns < _CLOCK_TICK_NS and found.st_size < _MOST_CHECKSUMMED
        return (found.st_mtime_ns, found.st_size, found.st_ino), is_recent

    def _read_checksum(self) -> int | None:
        try:
            return zlib.crc32(read_asset(self.path))
        except GreenroomError:
            return None
