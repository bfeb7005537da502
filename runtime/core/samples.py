"""The scenes that come with Greenroom, which `sample:NAME` stands for."""

import os
from functools import cache
from importlib.util import find_spec

from .errors import FileError, NotFoundError, did_you_mean

PREFIX = "sample:"
_FIRST = "beacon"


@cache
def sample_files() -> dict[str, str]:
    """The installed scene file of each sample, by `sample:NAME`. The runtime also works without any."""
    if (package := find_spec("greenroom.scenes")) is None or package.origin is None:
        return {}
    folder = os.path.dirname(os.path.realpath(package.origin)).replace("\\", "/")
    files = {PREFIX + name: f"{folder}/{name}/{name}.scene.json" for name in sorted(os.listdir(folder))}
    return {name: file for name, file in files.items() if os.path.isfile(file)}


def sample_names() -> list[str]:
    return sorted((each.removeprefix(PREFIX) for each in sample_files()), key=lambda name: name != _FIRST)


def file_to_read(given: str) -> str:
    """Resolve `sample:NAME` to the installed file. Any other path is returned unchanged."""
    if not given.startswith(PREFIX):
        return given
    if given not in sample_files():
        name, names = given.removeprefix(PREFIX), sample_names()
        raise NotFoundError(f"There is no sample {name!r}.{did_you_mean(name, names)} There are: {', '.join(names)}.")
    return sample_files()[given]


def refuse_change(path: str) -> None:
    """Raise if moving, deleting or making this path would change an installed sample."""
    # A link is moved or deleted itself, so only its folder is resolved.
    folder, name = os.path.split(os.path.abspath(path))
    own = f"{os.path.join(os.path.realpath(folder), name)}/".replace("\\", "/")
    below = (each for each, file in sample_files().items() if file.startswith(own))
    if sample := sample_at(folder) or next(below, ""):
        raise FileError(f"{path} cannot be changed, since {sample} is never written to. Work on a copy of it.")


def sample_at(path: str) -> str:
    """`sample:NAME` for the sample whose installed folder holds this path, or ""."""
    real = os.path.join(os.path.realpath(path.replace("\0", "")), "").replace("\\", "/")
    return next((name for name, file in sample_files().items() if real.startswith(f"{os.path.dirname(file)}/")), "")
