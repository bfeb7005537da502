"""Where derived data is kept between runs. It is outside every project, and can be deleted at any time."""

import io
import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from .errors import GreenroomError
from .files import write_file


class Shipping:
    """What a built game needs of the cache."""

    folder: Path | None = None
    """The entries that came with the game. They are read first, and never written."""
    used: set[Path] | None = None
    """While a game is being built, this collects each entry that is read or written."""


def cache_folder(name: str) -> Path:
    """The folder for one kind of derived data. It may not exist yet."""
    import platformdirs  # Slow to import, and most programs cache nothing.

    return Path(os.environ.get("GREENROOM_CACHE") or platformdirs.user_cache_dir("greenroom", appauthor=False)) / name


def read_arrays(file: Path, *names: str) -> tuple[NDArray[Any], ...] | None:
    """The arrays of an entry, or None if it is absent or damaged. It then counts as just used."""
    if Shipping.folder and (shipped := _read(Shipping.folder / file.parent.name / file.name, names)):
        return shipped
    if arrays := _read(file, names):
        _note(file)
        with suppress(OSError):
            os.utime(file)
    return arrays


def _note(file: Path) -> None:
    if Shipping.used is not None:
        Shipping.used.add(file)


def _read(file: Path, names: tuple[str, ...]) -> tuple[NDArray[Any], ...] | None:
    try:
        # The archive's checksums find damage.
        with file.open("rb") as stream, np.load(stream) as archive:
            return tuple(archive[name] for name in names)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile, NotImplementedError, RuntimeError):
        return None


def write_arrays(file: Path, most_bytes: int, **arrays: Any) -> None:
    """Write an entry, and delete those that were used longest ago until its folder holds at most `most_bytes`."""
    np.savez(stream := io.BytesIO(), **arrays)
    # A cache that cannot be written only costs time.
    with suppress(OSError, GreenroomError):
        write_file(str(file), stream.getvalue())
        _note(file)
        for entry in sorted(os.scandir(file.parent), key=lambda each: -each.stat().st_mtime_ns):
            if (most_bytes := most_bytes - entry.stat().st_size) < 0:
                os.unlink(entry)
