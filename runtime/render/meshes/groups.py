"""Groups of objects that share a mesh and a material. A group takes one draw call per submesh."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np

from greenroom.assets.cache import Assets
from greenroom.assets.image import PLACEHOLDER, Image
from greenroom.assets.material import Material, Texture
from greenroom.assets.mesh import Mesh
from greenroom.core.errors import GreenroomError
from greenroom.scene.columns import Floats

from ..graphics import Graphics, Resources
from .material_blocks import MaterialBlocks
from .submeshes import Submesh

_MISSING = Material("Missing", base_color=(1.0, 0.0, 1.0, 1.0), unlit=True, double_sided=True)


class Group:
    def __init__(self, mesh: Mesh, submeshes: list[Submesh], resources: Resources) -> None:
        self.mesh, self.submeshes, self.resources = mesh, submeshes, resources
        self.target_count = mesh.target_count
        skinned = mesh.inverse_binds is not None and any(each.joints is not None for each in mesh.primitives)
        self.joint_count = len(mesh.inverse_binds) if skinned and mesh.inverse_binds is not None else 0

    @cached_property
    def box(self) -> tuple[float, ...]:
        """The centre and half size of the undeformed mesh."""
        low, high = np.nan_to_num(self.mesh.bounds)
        return (*((low + high) / 2).tolist(), *((high - low) / 2).tolist())

    @cached_property
    def morph_reach(self) -> Floats:
        """(targets, 3): the largest vertex displacement of each morph target."""
        reach = np.zeros((self.target_count, 3))
        for primitive in self.mesh.primitives:
            for row, target in zip(reach, primitive.targets, strict=False):
                if target.positions is not None:
                    np.maximum(row, np.abs(target.positions).max(axis=0, initial=0), out=row)
        return reach

    @cached_property
    def joint_boxes(self) -> Floats:
        """(joints, 2, 3): the centre and half size of the vertices that each joint moves; NaN if it moves none."""
        low, high = np.full((2, self.joint_count, 3), np.nan)
        for primitive in self.mesh.primitives:
            if primitive.joints is not None and primitive.weights is not None:
                vertices, places = np.nonzero((primitive.weights > 0) & (primitive.joints < self.joint_count))
                joints = primitive.joints[vertices, places]
                np.fmin.at(low, joints, primitive.positions[vertices])
                np.fmax.at(high, joints, primitive.positions[vertices])
        return np.stack([(low + high) / 2, (high - low) / 2], axis=1)


class Groups:
    def __init__(self, graphics: Graphics, resources: Resources, assets: Assets) -> None:
        self._graphics, self._resources, self._assets = graphics, resources, assets
        self._blocks = MaterialBlocks(graphics, resources)
        self.all: list[Group] = []
        self.blended: set[int] = set()
        """The indices of the groups that have an alpha-blended submesh."""
        self._indices: dict[tuple[str, str, str, bool], int] = {}
        self._versions: dict[int, tuple[int, ...]] = {}
        self._assets_version = assets.version
        self._spare: list[int] = []

    def index(self, mesh: str, material: str, texture: str, faded: bool) -> int:
        key = mesh, material, texture, faded
        if key not in self._indices:
            versions, group = self._assets.versions(mesh, material, texture), self._make(*key)
            index = self._indices[key] = self._spare.pop() if self._spare else len(self.all)
            self.all[index : index + 1], self._versions[index] = [group], versions
            if any(submesh.blended for submesh in group.submeshes):
                self.blended.add(index)
        return self._indices[key]

    def retire_outdated(self) -> list[int]:
        """Stop reusing the groups whose assets have changed, and return their indices for `release`."""
        if self._assets_version == self._assets.version:
            return []
        self._assets_version, versions = self._assets.version, self._assets.versions
        keys = [key for key, index in self._indices.items() if self._versions[index] != versions(*key[:3])]
        return [self._indices.pop(key) for key in keys]

    def release(self, index: int) -> None:
        group = self.all[index]
        for submesh in group.submeshes:
            self._blocks.discard(submesh.block)
        self._resources.free(group.resources)
        group.submeshes = []
        self.blended.discard(index)
        self._spare.append(index)

    def _make(self, mesh_path: str, material_path: str, texture_path: str, faded: bool) -> Group:
        mesh, shared = None, None
        try:
            mesh = self._assets.mesh(mesh_path)
            shared = self._assets.material(material_path) if material_path else None
        except GreenroomError:
            mesh, shared, texture_path = mesh or self._assets.mesh("builtin:cube"), _MISSING, ""
        submeshes, resources = [], self._resources.part()
        for primitive in mesh.primitives:
            material = shared or primitive.material
            if texture_path:
                image, former = self._image(texture_path), material.base_color_texture
                texture = replace(former, image=image) if former else Texture(image)
                material = replace(material, base_color_texture=texture)
            if len(primitive.indices):
                submeshes.append(Submesh(self._graphics, resources, self._blocks, primitive, material, faded))
        return Group(mesh, submeshes, resources)

    def _image(self, path: str) -> Image:
        try:
            return self._assets.image(path)
        except GreenroomError:
            return PLACEHOLDER
