"""Writes material files: one field per line, with defaults omitted."""

import json
import os
from dataclasses import replace
from typing import Any

from greenroom.assets.image import Image, portable
from greenroom.assets.limits import read_asset
from greenroom.assets.material import MATERIAL_SUFFIX, Material
from greenroom.assets.material_fields import (
    MATERIAL_FIELDS,
    TEXTURE_FIELDS,
    is_texture,
    value_of,
    with_paths,
    with_texture,
)
from greenroom.assets.material_file import FORMAT, VERSION
from greenroom.core.files import write_file
from greenroom.core.paths import AssetPath, base_folder, write_path
from greenroom.scene.memory import MemoryRef, handle_of
from greenroom.scene.values import FrozenDict


def material_bytes(material: Material, path: str) -> bytes:
    """Serialize a material whose images are all files, with their paths relative to `path`."""
    data: dict[str, Any] = {"format": FORMAT, "version": VERSION}
    material = with_paths(material, lambda file: write_path(file, base_folder(path)))
    for name, declared in MATERIAL_FIELDS.items():
        if texture := material.textures.get(name):
            image = write_path(texture.image.path, base_folder(path))
            settings = {
                key: v for key, each in TEXTURE_FIELDS.items() if (v := value_of(texture, each)) != each.default
            }
            data[name] = {"image": image, **settings} if settings else image
        elif not is_texture(declared) and (value := value_of(material, declared)) != declared.default:
            data[name] = value
    lines = [f'  "{name}": {json.dumps(value, ensure_ascii=False)}' for name, value in data.items()]
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def with_image_files(material: Material, path: str) -> Material:
    """Extract a material's embedded images to files beside `path`. No different file is overwritten."""
    files: dict[Image, Image] = {}
    for name, value in material.uniforms.items():
        if type(value) is MemoryRef:
            file = _write_beside(path, name, handle_of(value.asset).content.image)
            material = replace(material, uniforms=FrozenDict(material.uniforms | {name: AssetPath(file)}))
    for name, texture in material.textures.items():
        if not texture.image.path and texture.image not in files:
            file = _write_beside(path, name.removesuffix("_texture"), texture.image)
            files[texture.image] = Image(file, texture.image.read, file)
        material = with_texture(material, name, replace(texture, image=files.get(texture.image, texture.image)))
    return material


def _write_beside(path: str, name: str, image: Image) -> str:
    data, suffix = portable(image)
    start, number = f"{path[: -len(MATERIAL_SUFFIX)]}.{name}", 1
    while os.path.exists(file := f"{start}{f' {number}' * (number > 1)}.{suffix}") and read_asset(file) != data:
        number += 1
    write_file(file, data)
    return file
