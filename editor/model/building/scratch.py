"""The folders that a build works in, and those that it keeps for the next."""

import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from greenroom.core.cache import cache_folder

_PREFIX = ".greenroom-building-"
_MOST_KEPT = 3
"""Of each kind. A frozen runtime takes 300 MB."""
_IN_USE = 3600
"""The seconds for which another build may still be reading what it has asked for."""


def kept_folder() -> Path:
    return cache_folder("builds").absolute()


def kept(name: str) -> Path:
    """The folder `KIND-KEY` in the cache, which may not exist yet. Those of its kind that are long unused go."""
    folder = kept_folder() / name
    with suppress(OSError):
        os.utime(folder)
    with suppress(OSError):
        ages = sorted(
            (time.time() - each.stat().st_mtime, each) for each in folder.parent.glob(f"{name.split('-')[0]}-*")
        )
        for age, unused in ages[_MOST_KEPT:]:
            if age > _IN_USE:
                # It is moved first, so that a kill leaves no half of it under its name.
                with scratch_folder(folder) as work:
                    unused.rename(work / "unused")
    return folder


@contextmanager
def scratch_folder(beside: Path) -> Iterator[Path]:
    """A hidden folder on the same disk, which is deleted afterwards. So are those that killed builds have left."""
    delete_abandoned(beside.parent)
    delete(folder := beside.with_name(f"{_PREFIX}{os.getpid()}"))
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        delete(folder)


def delete_abandoned(folder: Path) -> None:
    for left in folder.glob(f"{_PREFIX}*"):
        if (owner := left.name.removeprefix(_PREFIX)).isdecimal() and not psutil.pid_exists(int(owner)):
            delete(left)


def delete(folder: Path) -> None:
    """Delete as much as can be, even of a folder that has been made read-only."""
    if folder.is_symlink():
        return
    for inner, folders, files in os.walk(folder):
        for each in (inner, *(os.path.join(inner, name) for name in (*folders, *files))):
            with suppress(OSError):
                if not os.path.islink(each) and not os.access(each, os.W_OK):
                    os.chmod(each, stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
