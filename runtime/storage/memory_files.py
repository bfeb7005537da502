"""Saves memory assets beside a scene, as ordinary files that are named by their content."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from hashlib import sha256

from greenroom.assets.image import Image
from greenroom.assets.limits import read_asset
from greenroom.assets.material import MATERIAL_SUFFIX
from greenroom.assets.mesh import Mesh
from greenroom.core.files import write_file
from greenroom.core.paths import AssetPath, base_folder
from greenroom.prefabs.instancing import stem
from greenroom.scene.memory import MemoryAsset, MemoryRef, handle_of

_DIGITS = 16
_SAVED = re.compile(rf"\.data/[0-9a-f]{{{_DIGITS}}}(-\d+)?\.[^/]+$")


def is_from_memory(reference: str) -> bool:
    """Whether a field holds a memory asset, or the file that one was saved as. Neither name was chosen by anyone."""
    return type(reference) is MemoryRef or _SAVED.search(reference) is not None


class MemoryFiles:
    """The files for the memory assets of one scene file. Nothing is written until `write`."""

    def __init__(self, scene_file: str) -> None:
        self._folder = f"{base_folder(scene_file).rstrip('/')}/{stem(scene_file)}.data"
        self._paths: dict[int, AssetPath] = {}
        self._missing: dict[str, bytes] = {}

    def path_of(self, asset: MemoryAsset) -> AssetPath:
        handle = handle_of(asset)
        if handle.version not in self._paths:
            if handle.kind == "Mesh":
                path = f"{self._file(_glb(handle.content.mesh), '.glb')}#{handle.content.mesh.name}"
            elif handle.kind == "Texture":
                path = self._file(handle.content.image.read(), ".png")
            else:
                path = self._file(self._material(asset), MATERIAL_SUFFIX)
            self._paths[handle.version] = AssetPath(path)
        return self._paths[handle.version]

    def write(self) -> None:
        for path, data in self._missing.items():
            write_file(path, data)

    def _file(self, data: bytes, suffix: str) -> str:
        """A file of that name which has been edited since may be in use, so it stays, and this gets a number."""
        start, number = f"{self._folder}/{sha256(data).hexdigest()[:_DIGITS]}", 1
        while os.path.isfile(path := f"{start}{f'-{number}' * (number > 1)}{suffix}"):
            if os.path.getsize(path) == len(data) and read_asset(path) == data:
                return path
            number += 1
        self._missing[path] = data
        return path

    def _material(self, asset: MemoryAsset) -> bytes:
        from greenroom.assets.material_fields import with_paths, with_texture

        from .material_writing import material_bytes

        handle = handle_of(asset)
        material = handle.content.resolved(handle)
        for name, texture in material.textures.items():
            image = Image("", texture.image.read, self.path_of(handle.parts[name]))
            material = with_texture(material, name, replace(texture, image=image))
        material = with_paths(material, lambda each: self.path_of(each.asset) if type(each) is MemoryRef else each)
        return material_bytes(material, f"{self._folder}/{MATERIAL_SUFFIX}")


def _glb(mesh: Mesh) -> bytes:
    from greenroom.assets.gltf import schema
    from greenroom.assets.gltf.material_writer import MaterialWriter
    from greenroom.assets.gltf.mesh_writer import MeshWriter
    from greenroom.assets.gltf.packing import Glb

    glb, primitives = Glb(), tuple(each for each in mesh.primitives if len(each.indices))
    writer = MeshWriter(glb, MaterialWriter(glb, lambda _loss: None))
    index = writer.index(Mesh(primitives, mesh.name), [each.material for each in primitives])
    glb.gltf.nodes.append(schema.Node(name=mesh.name, mesh=index))
    glb.gltf.scene, glb.gltf.scenes = 0, [schema.Scene(name=mesh.name, nodes=[0])]
    return glb.to_bytes()
