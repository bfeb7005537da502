"""Reading material files, `*.material.json`."""

import os
from typing import Any

import numpy as np

from greenroom.core.errors import FormatError, GreenroomError, did_you_mean
from greenroom.core.files import decode_json
from greenroom.core.paths import base_folder
from greenroom.scene.fields import Field
from greenroom.scene.values import shown

from .dependencies import Dependencies
from .image import PLACEHOLDER, ComputedImage, Image
from .limits import read_asset
from .material import MATERIAL_SUFFIX, Material, Texture
from .material_fields import MATERIAL_FIELDS, TEXTURE_FIELDS, is_texture, with_paths, with_texture, with_value

FORMAT = "greenroom-material"
VERSION = 1


def read_material(path: str, dependencies: Dependencies) -> Material:
    data = decode_json(read_asset(path), path)
    if type(data) is not dict or data.pop("format", None) != FORMAT:
        raise FormatError(f'{path} is not a material file: it lacks "format": "{FORMAT}".')
    if (version := data.pop("version", None)) != VERSION:
        raise FormatError(f"{path} has format version {shown(version)}, and this Greenroom reads version {VERSION}.")
    material = Material(name=os.path.basename(path)[: -len(MATERIAL_SUFFIX)])
    try:
        for name, value in data.items():
            if is_texture(declared := _declared(MATERIAL_FIELDS, name)):
                material = with_texture(material, name, _texture(name, value, dependencies) if value else None)
            else:
                material = with_value(material, declared, value)
        material = with_paths(material, lambda written: dependencies.path(written, base_folder(path)))
    except GreenroomError as error:
        raise FormatError(f"{path}: {error}") from None
    return material


def _declared(fields: dict[str, Field], name: str) -> Field:
    if name not in fields:
        raise FormatError(f"There is no field {name!r}.{did_you_mean(name, fields)}")
    return fields[name]


def _texture(name: str, data: Any, dependencies: Dependencies) -> Texture:
    settings = dict(data) if type(data) is dict else {"image": data}
    if type(written := settings.pop("image", None)) is not str:
        raise FormatError(f'{name} takes a path, or braces with "image" and its settings, not {shown(data)}.')
    folder = base_folder(dependencies.model)
    texture = Texture(dependencies.image(written, folder) or _stand_in(name, dependencies.path(written, folder)))
    for setting, value in settings.items():
        texture = with_value(texture, _declared(TEXTURE_FIELDS, setting), value)
    return texture


def _stand_in(name: str, path: str) -> Image:
    """A substitute for a missing image, which keeps its path for saving. Only the base colour shows the chequers."""
    neutral = np.array([[(128, 128, 255, 255) if name.endswith("normal_texture") else (255,) * 4]], np.uint8)
    return ComputedImage(path, lambda: PLACEHOLDER.pixels if name == "base_color_texture" else neutral, path)
