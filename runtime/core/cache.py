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


def cache_folder(name: str) -> Path:
    """The folder for one kind of derived data. It may not exist yet."""
    import platformdirs  # Slow to import, and most programs cache nothing.

    return Path(os.environ.get("GREENROOM_CACHE") or platformdirs.user_cache_dir("greenroom", appauthor=False)) / name


def read_arrays(file: Path, *names: str) -> tuple[NDArray[Any], ...] | None:
    """The arrays of an entry, or None if it is absent or damaged. It then counts as just used."""
    try:
        # The archive's checksums find damage.
        with file.open("rb") as stream, np.load(stream) as archive:
            arrays = tuple(archive[name] for name in names)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile, NotImplementedError, RuntimeError):
        return None
    with suppress(OSError):
        os.utime(file)
    return arrays


def write_arrays(file: Path, most_bytes: int, **arrays: Any) -> None:
    """Write an entry, and delete those that were used longest ago until its folder holds at most `most_bytes`."""
    np.savez(stream := io.BytesIO(), **arrays)
    # A cache that cannot be written only costs time.
    with suppress(OSError, GreenroomError):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_file(str(file), stream.getvalue())
        for entry in sorted(os.scandir(file.parent), key=lambda each: -each.stat().st_mtime_ns):
            if (most_bytes := most_bytes - entry.stat().st_size) < 0:
                os.unlink(entry)
