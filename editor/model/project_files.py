"""Finding the files near a scene that its asset fields can refer to."""

import os
from itertools import islice

from greenroom.scene.registry import registry

SUFFIXES = {accepts: asset_kind.suffixes for accepts, asset_kind in registry().asset_kinds.items()}
"""File suffixes, keyed by an Asset field's `accepts`. An unlisted kind accepts any file."""

_MOST_FOLDERS = 500
_NOT_THE_PROJECTS = ("__pycache__", "node_modules", "site-packages")


def project_files(folder: str, suffixes: tuple[str, ...]) -> list[str]:
    """Find files, nearest first. The walk is bounded, as an unsaved scene's folder may be the home folder."""
    found, folders = [], [folder]
    for each in islice(folders, _MOST_FOLDERS):
        _, inner, files = next(os.walk(each), ("", [], []))
        if "pyvenv.cfg" not in files:
            folders += [f"{each}/{name}" for name in sorted(inner) if is_listed(name)]
            found += [f"{each}/{name}" for name in sorted(files) if is_listed(name) and fits(name, suffixes)]
    return found


def fits(path: str, suffixes: tuple[str, ...]) -> bool:
    return path.lower().endswith(suffixes or "")


def is_listed(name: str) -> bool:
    return name.isprintable() and not name.startswith(".") and name not in _NOT_THE_PROJECTS


def short_path(path: str, folder: str) -> str:
    return path.removeprefix(f"{folder}/")
