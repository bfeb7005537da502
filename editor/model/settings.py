"""Editor settings that persist between runs."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from greenroom.core.errors import FormatError, GreenroomError
from greenroom.core.files import decode_json, read_file, write_file

RECENT_FILES = 10


def data_folder() -> Path:
    """The folder for settings, recovery journals and the user's copies of the samples."""
    return Path(os.environ.get("GREENROOM_HOME") or platformdirs.user_data_dir("greenroom", appauthor=False))


class Settings:
    """JSON values by name. Each change is written at once, merged with what other editors have written."""

    def __init__(self) -> None:
        self._path = str(data_folder() / "settings.json")
        self._values = self._read()

    def _read(self) -> dict[str, Any]:
        try:
            return dict(decode_json(read_file(self._path), self._path, msgspec.json.Decoder(dict[str, Any]).decode))
        except FormatError:
            # Move a malformed file aside so that it can be repaired, or the next change would overwrite it.
            with suppress(OSError):
                os.replace(self._path, f"{self._path}.broken")
        except GreenroomError:
            pass
        return {}

    def refresh(self) -> None:
        """Read what other editors have written. Call before appending to a list that they also append to."""
        self._values |= self._read()

    def get(self, name: str, default: Any) -> Any:
        """The stored value, or `default` if it is missing or of a different type."""
        value = self._values.get(name)
        return value if isinstance(value, type(default)) else default

    def set(self, name: str, value: Any) -> None:
        if self._values.get(name) == value:
            return
        try:
            msgspec.json.encode(value)
        except UnicodeEncodeError:
            # JSON cannot hold a path that is not UTF-8, and storing one would make every later write fail.
            return
        self.refresh()
        self._values[name] = value
        # A read-only home folder must not prevent editing.
        with suppress(GreenroomError):
            write_file(self._path, msgspec.json.format(msgspec.json.encode(self._values)))

    @property
    def recent_files(self) -> list[str]:
        return [path for path in self.get("recent_files", []) if isinstance(path, str)]

    def note_recent(self, path: str) -> None:
        self.refresh()
        self.set("recent_files", [str(path), *(each for each in self.recent_files if each != path)][:RECENT_FILES])
