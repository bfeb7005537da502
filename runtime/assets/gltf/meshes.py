"""Reads glTF meshes. Each combination of a mesh and a skin becomes one Mesh."""

from dataclasses import replace

import numpy as np

from greenroom.core.errors import FormatError

from ..mesh import Mesh, Primitive
from ..model import Progress, part_name
from . import schema
from .accessors import Accessors
from .container import item
from .materials import Materials
from .primitives import MAX_JOINTS, read_primitive


class Meshes:
    def __init__(self, gltf: schema.Gltf, accessors: Accessors, materials: Materials, progress: Progress) -> None:
        self._gltf, self._accessors = gltf, accessors
        self.by_name: dict[str, Mesh] = {}
        self._counters: dict[str, int] = {}
        self._names: dict[tuple[int, int | None], str] = {}
        self._unclaimed: dict[int, str] = {}
        self._primitives: list[tuple[Primitive, ...]] = []
        total, done = sum(len(mesh.primitives) for mesh in gltf.meshes), 0
        for index, mesh in enumerate(gltf.meshes):
            read = []
            for primitive in mesh.primitives:
                try:
                    read.append(read_primitive(primitive, materials.get(primitive.material), accessors))
                except FormatError as error:
                    raise FormatError(f"Mesh {mesh.name or index!r}: {error}") from None
                done += 1
                progress(done / total)
            self._primitives.append(tuple(filter(None, read)))
            self._unclaimed[index] = name = self._free_name(index)
            self.by_name[name] = self._rigid(index, name)

    def name_of(self, index: int, skin: int | None) -> str:
        """The name of a mesh with this skin.

        The first use keeps the mesh's name, and each other skin gets a new one.
        """
        if all(each.joints is None for each in item(self._primitives, index, "mesh")):
            skin = None
        if (index, skin) not in self._names:
            self._names[index, skin] = name = self._unclaimed.pop(index, "") or self._free_name(index)
            self.by_name[name] = self._rigid(index, name) if skin is None else self._skinned(index, name, skin)
        return self._names[index, skin]

    def _free_name(self, index: int) -> str:
        return part_name(self._gltf.meshes[index].name or "Mesh", self.by_name, self._counters)

    def _rigid(self, index: int, name: str) -> Mesh:
        primitives = self._primitives[index]
        return Mesh(tuple(p if p.joints is None else replace(p, joints=None, weights=None) for p in primitives), name)

    def _skinned(self, index: int, name: str, skin_index: int) -> Mesh:
        skin = item(self._gltf.skins, skin_index, "skin")
        count = len(skin.joints)
        if not 0 < count < MAX_JOINTS:
            raise FormatError(f"Skin {skin_index} has {count:,} joints; it may have 1 to {MAX_JOINTS - 1:,}.")
        self._accessors.spend(count * 16)
        binds = np.tile(np.eye(4), (count, 1, 1))
        if skin.inverse_bind_matrices is not None:
            given = self._accessors.finite(skin.inverse_bind_matrices, "MAT4")
            if len(given) < count:
                raise FormatError(f"Skin {skin_index} has {count} joints and {len(given)} inverse bind matrices.")
            binds[:, :3] = given[:count].reshape(-1, 4, 4).transpose(0, 2, 1)[:, :3]
        primitives = []
        for each in self._primitives[index]:
            if each.joints is None:
                # A primitive with no joints follows its node, so bind it to that node as an extra joint.
                binds = np.concatenate([binds[:count], np.eye(4)[None]])
                self._accessors.spend(len(each.positions) * 8)
                first = np.tile(np.array([1, 0, 0, 0], np.float32), (len(each.positions), 1))
                each = replace(each, joints=(first * count).astype(np.uint16), weights=first)
            elif each.joints.max() >= count:
                raise FormatError(f"Mesh {name!r} uses joint {each.joints.max()}, and its skin has only {count}.")
            primitives.append(each)
        return Mesh(tuple(primitives), name, binds)
