"""The samples in the editor, which works on the user's own copy of each."""

import filecmp
import os
import time
from pathlib import Path

from greenroom.core.files import read_file, write_file
from greenroom.core.samples import PREFIX as PREFIX
from greenroom.core.samples import file_to_read as file_to_read
from greenroom.core.samples import sample_names as sample_names

from .settings import data_folder


def sample_path(name: str) -> Path:
    """The path of an installed sample, which is never written to."""
    return Path(file_to_read(PREFIX + name))


def preview_path(name: str) -> Path:
    return sample_path(name).with_name("preview.jpg")


def copies_folder() -> Path:
    return data_folder() / "samples"


def changed_copy(given: str) -> str:
    """For `sample:NAME`, the path of the user's copy if any of its files differs from the original. Otherwise ""."""
    if not given.startswith(PREFIX):
        return ""
    scene = sample_path(name := given.removeprefix(PREFIX))
    folder = copies_folder() / name
    if not (folder / scene.name).exists():
        return ""
    _, changed, gone = filecmp.cmpfiles(scene.parent, folder, list(map(str, _files_of(scene.parent))), shallow=False)
    return str(folder / scene.name) if changed or gone else ""


def _files_of(folder: Path) -> list[Path]:
    files = (each.relative_to(folder) for each in folder.rglob("*") if each.is_file())
    return [each for each in files if "__pycache__" not in each.parts]


def file_to_edit(given: str) -> str:
    """Resolve `sample:NAME` to the user's own copy, which is created if needed."""
    if not given.startswith(PREFIX):
        return given
    scene = sample_path(name := given.removeprefix(PREFIX))
    folder = copies_folder() / name
    if not (folder / scene.name).exists():
        # Copy the scene file last, since its presence marks the copy as complete.
        for part in sorted(_files_of(scene.parent), key=lambda each: each == Path(scene.name)):
            if not (folder / part).exists():
                write_file(str(folder / part), read_file(str(scene.parent / part)))
                # A file that was written a moment ago would count as changed since the scene read it.
                os.utime(folder / part, (time.time(), (scene.parent / part).stat().st_mtime))
    return str(folder / scene.name)
