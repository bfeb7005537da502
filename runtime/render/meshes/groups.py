"""Groups of objects that share a mesh and a material. A group takes one draw call per submesh."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.cache import Assets
from greenroom.assets.image import PLACEHOLDER, Image
from greenroom.assets.material import MISSING, Material, Texture
from greenroom.assets.mesh import Mesh
from greenroom.core.errors import GreenroomError
from greenroom.scene.columns import Floats
from greenroom.scene.graph import Graph
from greenroom.scene.memory import MemoryRef

from ..custom.drawing import Shaded
from ..custom.shading import Shading
from ..graphics import Graphics, Resources
from .material_blocks import MaterialBlocks
from .submeshes import Submesh, Widening, layout_of

_THIN = Widening(False, False, False)
_Key = tuple[str, str, str, bool, Widening, tuple[Hashable, ...]]
"""The arguments of `Groups.index`, the versions of a memory material or texture, and the layout of a memory mesh."""


class Group:
    def __init__(self, mesh: Mesh, submeshes: list[Submesh], resources: Resources) -> None:
        self.mesh, self.submeshes, self.resources = mesh, submeshes, resources
        self.in_memory = False
        """Whether the mesh is a memory mesh, which a program may update at any time."""
        self.wants_levels = False
        self.target_count = mesh.target_count
        skinned = mesh.inverse_binds is not None and any(each.joints is not None for each in mesh.primitives)
        self.joint_count = len(mesh.inverse_binds) if skinned and mesh.inverse_binds is not None else 0

    def show(self, mesh: Mesh) -> None:
        """Draw this version of a memory mesh from now on. Its layout must be the group's."""
        self.mesh, self.in_memory = mesh, True
        vars(self).pop("box", None)
        for submesh in self.submeshes:
            submesh.write(mesh.primitives[0])
            if submesh.shaded:
                submesh.shaded.primitive = mesh.primitives[0]

    @cached_property
    def box(self) -> tuple[float, ...]:
        """The centre and half size of the undeformed mesh."""
        bounds = self.mesh.bounds
        (a, b, c), (x, y, z) = (bounds if np.isfinite(bounds).all() else np.nan_to_num(bounds)).tolist()
        return (a + x) / 2, (b + y) / 2, (c + z) / 2, (x - a) / 2, (y - b) / 2, (z - c) / 2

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
        self.shading = Shading(graphics, resources, assets)
        self.all: list[Group] = []
        self.blended: set[int] = set()
        """The indices of the groups that have an alpha-blended submesh."""
        self.restless: set[int] = set()
        """The indices of the groups whose shadows change with no edit or move."""
        self.fresh: set[int] = set()
        """The indices of the groups made since the pass last emptied this."""
        self.reshaped: set[int] = set()
        """Likewise for those that were made, released or given another mesh."""
        self._indices: dict[_Key, int] = {}
        self._versions: dict[int, tuple[int, ...]] = {}
        self._file_version = assets.file_version
        self._spare: list[int] = []
        self._in_memory: dict[int, _Key] = {}
        """The groups made from a memory asset. A program may make any number, so each goes with its last user."""
        self._users: Counter[int] = Counter()
        self._maybe_unused: set[int] = set()

    def index(self, mesh: str, material: str, texture: str, faded: bool, widening: Widening) -> int:
        state: tuple[Hashable, ...] = self._assets.versions(*[e for e in (material, texture) if type(e) is MemoryRef])
        if latest := self._assets.mesh(mesh) if type(mesh) is MemoryRef else None:
            state += layout_of(latest.primitives[0])
        if (key := (mesh, material, texture, faded, widening, state)) not in self._indices:
            self._add(key, self._make(*key[:5]), bool(state))
        index = self._indices[key]
        if latest:
            if self.all[index].mesh is not latest:
                self.reshaped.add(index)
            self.all[index].show(latest)
            self._versions[index] = self._assets.versions(*key[:3])
        return index

    def index_of(self, mesh: Mesh, faded: bool) -> int:
        """Likewise for a generated mesh. Its group keeps it alive, so its id() is not reused."""
        if (key := ("", "", "", faded, _THIN, (id(mesh),))) not in self._indices:
            self._add(key, self._group_of(mesh, None, "", faded, _THIN), True)
        return self._indices[key]

    def want_levels(self, index: int) -> None:
        if not self.all[index].wants_levels:
            self.all[index].wants_levels = True
            self.reshaped.add(index)

    def _add(self, key: _Key, group: Group, in_memory: bool) -> None:
        index = self._indices[key] = self._spare.pop() if self._spare else len(self.all)
        self.all[index : index + 1], self._versions[index] = [group], self._assets.versions(*key[:3])
        self.fresh.add(index)
        self.shading.note_group(index, [each.shaded.look for each in group.submeshes if each.shaded])
        self.reshaped.add(index)
        if any(submesh.blended for submesh in group.submeshes):
            self.blended.add(index)
        if any(submesh.restless for submesh in group.submeshes):
            self.restless.add(index)
        if in_memory:
            self._in_memory[index] = key
            self._maybe_unused.add(index)

    def count_users(self, left: NDArray[np.int32], joined: NDArray[np.int32]) -> None:
        """Note the groups that some slots had, and those that they have now."""
        if self._in_memory:
            self._users.update(each for each in joined.tolist() if each in self._in_memory)
            self._users.subtract(former := [each for each in left.tolist() if each in self._in_memory])
            self._maybe_unused.update(former)

    def retire_outdated(self) -> list[int]:
        """Stop reusing the groups whose files have changed, and return their indices for `release`."""
        if self._file_version == self._assets.file_version:
            return []
        self._file_version, versions = self._assets.file_version, self._assets.versions
        keys = [key for key, index in self._indices.items() if self._versions[index] != versions(*key[:3])]
        return [self._retire(key) for key in keys]

    def retire_reshaded(self, graph: Graph) -> list[int]:
        """Likewise for the groups whose shaders have changed."""
        stale = self.shading.outdated(graph)
        return [self._retire(key) for key, index in list(self._indices.items()) if index in stale] if stale else []

    def retire_unused(self) -> list[int]:
        """Likewise for the groups of memory assets that nothing draws any more."""
        suspects, self._maybe_unused = self._maybe_unused & self._in_memory.keys(), set()
        return [self._retire(self._in_memory[index]) for index in sorted(suspects) if not self._users[index]]

    def _retire(self, key: _Key) -> int:
        index = self._indices.pop(key)
        self._in_memory.pop(index, None)
        self._users.pop(index, None)
        return index

    def release(self, index: int) -> None:
        group = self.all[index]
        for submesh in group.submeshes:
            self._blocks.discard(submesh.block)
        self._resources.free(group.resources)
        self.all[index] = Group(Mesh(()), [], group.resources)
        self.blended.discard(index)
        self.shading.note_group(index, [])
        self.restless.discard(index)
        self.reshaped.add(index)
        self._spare.append(index)

    def _make(self, mesh_path: str, material_path: str, texture_path: str, faded: bool, widening: Widening) -> Group:
        mesh, shared = None, None
        try:
            mesh = self._assets.mesh(mesh_path)
            shared = self._assets.material(material_path) if material_path else None
        except GreenroomError:
            mesh, shared, texture_path = mesh or self._assets.mesh("builtin:cube"), MISSING, ""
        owner = str(mesh_path) if type(mesh_path) is MemoryRef else ""
        return self._group_of(mesh, shared, texture_path, faded, widening, owner)

    def _group_of(
        self, mesh: Mesh, shared: Material | None, texture_path: str, faded: bool, widening: Widening, owner: str = ""
    ) -> Group:
        submeshes, resources = [], self._resources.part()
        for primitive in mesh.primitives:
            material = shared or primitive.material
            if texture_path:
                image, former = self._image(texture_path), material.base_color_texture
                texture = replace(former, image=image) if former else Texture(image)
                material = replace(material, base_color_texture=texture)
            if len(primitive.indices):
                if look := self.shading.look(material):
                    material = look.plain(material)
                submesh = Submesh(self._graphics, resources, self._blocks, primitive, material, faded, widening, owner)
                if look:
                    submesh.shade_with(Shaded(look, primitive, resources, submesh.blended))
                submeshes.append(submesh)
        return Group(mesh, submeshes, resources)

    def _image(self, path: str) -> Image:
        try:
            return self._assets.image(path)
        except GreenroomError:
            return PLACEHOLDER
