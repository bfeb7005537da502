"""The folder that a build goes into. It holds the last good build until the next is whole."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from greenroom.core.errors import BuildError
from greenroom.core.paths import is_within
from greenroom.core.samples import refuse_change
from greenroom.core.version import VERSION

from ..project_files import BUILD_FILE
from .scratch import delete, delete_abandoned, scratch_folder

_FORMAT = "greenroom-build"
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def _former(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.former-build")


def _built_files(folder: Path) -> set[str] | None:
    """The files that an earlier build wrote, or None if the folder is not one."""
    try:
        listing = json.loads((folder / BUILD_FILE).read_bytes())
        return {*listing["files"], BUILD_FILE} if listing["format"] == _FORMAT else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _files_in(folder: Path) -> Iterator[str]:
    for inner, folders, files in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(inner, name))]
        yield from (Path(inner, name).relative_to(folder).as_posix() for name in (*files, *links))


def check_output(folder: Path, project: str) -> None:
    """Raise unless the folder is new, empty or an earlier build."""
    refuse_change(str(folder))
    if is_within(project, str(folder)):
        raise BuildError(f"{folder} holds the project. Name a new folder for the build.")
    if folder.exists() and not folder.is_dir():
        raise BuildError(f"{folder} is a file. Name a new folder for the build.")
    if folder.exists() and _built_files(folder) is None and set(os.listdir(folder)).difference(_LITTER):
        raise BuildError(f"{folder} holds files, and is not an earlier build. Name a new or an empty folder.")


def tidy(folder: Path) -> None:
    """Undo what a killed build has left, even between the two renames that replace the folder."""
    if _built_files(_former(folder)) is not None and not folder.exists():
        _former(folder).rename(folder)
    delete_abandoned(folder.parent)


@contextmanager
def replacing(folder: Path, project: str) -> Iterator[Path]:
    """Give an empty folder to build in, which takes the other's place if the block ends without an error."""
    former = _former(folder)
    tidy(folder)
    check_output(folder, project)
    with scratch_folder(folder) as work:
        (made := work / "made").mkdir()
        yield made
        listing = {"format": _FORMAT, "greenroom": VERSION, "system": sys.platform, "files": sorted(_files_in(made))}
        (made / BUILD_FILE).write_text(json.dumps(listing, indent=0), "utf-8")
        check_output(folder, project)
        delete(former)
        if folder.exists():
            _keep_additions(folder, made)
            try:
                folder.rename(former)
            except OSError as error:
                raise BuildError(
                    f"{folder} cannot be replaced: {error.strerror}. Close the game if it is running."
                ) from None
        try:
            made.rename(folder)
        finally:
            if former.exists():
                former.rename(work / "former" if folder.exists() else folder)


def _keep_additions(old: Path, new: Path) -> None:
    """What the user has put into the last build, such as a manual, goes into the next."""
    for name in set(_files_in(old)) - (_built_files(old) or set()):
        if not os.path.lexists(target := new / name):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(old / name, target, follow_symlinks=False)
