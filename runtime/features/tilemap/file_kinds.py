"""Recognises Tiled files without importing the reader."""

import os
import re
from contextlib import suppress

from greenroom.assets.cache import Assets
from greenroom.assets.file_kinds import SCENE_SUFFIX
from greenroom.assets.limits import read_asset
from greenroom.assets.material import MATERIAL_SUFFIX
from greenroom.core.errors import GreenroomError

MAP_SUFFIXES = (".tmx", ".tmj", ".json")
TILED_SUFFIXES = (".tsx", ".tsj", *MAP_SUFFIXES)


def is_tiled_map(path: str) -> bool:
    """Decide by extension or, for a plain `.json` file, by its keys."""
    name = os.path.basename(path).lower()
    if not name.endswith(".json") or name.endswith((SCENE_SUFFIX, MATERIAL_SUFFIX)):
        return name.endswith((".tmx", ".tmj"))
    with suppress(GreenroomError):
        keys = set(re.findall(rb'"(layers|tilesets|greenroom-scene)"', read_asset(path).replace(b"\0", b"")))
        return keys == {b"layers", b"tilesets"}
    return False


def note_dependencies(assets: Assets, path: str) -> None:
    if path.lower().endswith(TILED_SUFFIXES):
        from .tiled import load_tiled

        load_tiled(assets, path)
