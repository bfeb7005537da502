"""The cache entry of one asset file."""

import os
import time
import zlib
from typing import Any

from greenroom.core.errors import GreenroomError

from .limits import read_asset

_CLOCK_TICK_NS = 50_000_000
"""Two writes this close may get the same modification time, so a recently modified file is also checksummed."""
_MOST_CHECKSUMMED = 1 << 24


class AssetHandle:
    """A versioned handle that survives reloads. Code that caches derived data stores `version` to detect changes."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.version = 0
        self.loaded: dict[object, Any] = {}
        """Each reader's result, or the error that it raised."""
        self.dependencies: dict[str, str] = {}
        """The files that it refers to, each with the folder that its path is relative to."""
        self.notes: dict[str, None] = {}
        """The import warnings."""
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
