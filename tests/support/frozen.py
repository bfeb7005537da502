"""The frozen version 1 project, and what a scene holds as plain data."""

import os
import shutil
from pathlib import Path

import greenroom as gr

VERSION_1 = Path(__file__).parents[1] / "release/version_1"


def copy_of_version_1(folder):
    """Gives the path of its main scene."""
    shutil.copytree(VERSION_1, folder, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    return folder / "courtyard.scene.json"


def plain(value, folder):
    if isinstance(value, gr.GameObject):
        return {"object": value.name}
    if isinstance(value, str):
        return value.replace(f"{os.fspath(folder).replace(os.sep, '/')}/", "")
    if value is None or isinstance(value, int | float):
        return value
    return [plain(each, folder) for each in value]
