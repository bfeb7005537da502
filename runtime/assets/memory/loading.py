"""The paths that `Mesh.load`, `Texture.load` and `Material.load` take."""

import os
from typing import Any

from greenroom.core.errors import InvalidTypeError
from greenroom.core.paths import working_folder
from greenroom.scene.field_types import AssetType
from greenroom.scene.values import shown


def reference_to(path: Any, what: str) -> str:
    if not isinstance(path, (str, os.PathLike)) or not os.fspath(path):
        raise InvalidTypeError(f"{what} takes the path of a file, not {shown(path)}.")
    return AssetType().anchored(AssetType().check(path, what), working_folder())
