"""The scenes that come with Greenroom."""

import shutil
from pathlib import Path

from ... import scenes
from ...errors import FileError, NotFoundError, did_you_mean
from ...storage.scene_format import SUFFIX

PREFIX = "sample:"
_FOLDER = Path(scenes.__file__).parent


def sample_names() -> list[str]:
    return sorted(each.name for each in _FOLDER.iterdir() if (each / f"{each.name}{SUFFIX}").is_file())


def sample_path(name: str) -> Path:
    """The installed file, which is only ever read."""
    if name not in (names := sample_names()):
        raise NotFoundError(f"There is no sample {name!r}.{did_you_mean(name, names)} There are: {', '.join(names)}.")
    return _FOLDER / name / f"{name}{SUFFIX}"


def preview_path(name: str) -> Path:
    return sample_path(name).with_name("preview.jpg")


def own_copy(name: str, folder: Path) -> Path:
    """The user's copy of a sample in `folder`, made unless it is there already."""
    original = sample_path(name)
    copy = folder / name / original.name
    if not copy.exists():

        def copy_if_absent(source: str, target: str) -> None:
            if not Path(target).exists():
                shutil.copyfile(source, target)

        try:
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(original.parent, copy.parent, False, ignore, copy_if_absent, dirs_exist_ok=True)
        except OSError as error:
            raise FileError(f"Cannot copy the sample to {copy.parent}: {error}") from error
    return copy
