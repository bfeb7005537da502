"""MeshRenderers as glTF's meshes and skins."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from greenroom.assets.cache import Assets
from greenroom.assets.gltf import schema
from greenroom.assets.gltf.material_writer import MaterialWriter
from greenroom.assets.gltf.mesh_writer import MeshWriter
from greenroom.assets.gltf.packing import Glb, appended
from greenroom.assets.image import PLACEHOLDER, Image
from greenroom.assets.mesh import Mesh
from greenroom.core.errors import GreenroomError
from greenroom.scene.records import ObjectRecord

from .cameras_and_lights import Values
from .hierarchy import Hierarchy
from .losses import Losses
from .materials import FIELDS, SIZES, not_carried, tinted


class Meshes:
    def __init__(self, glb: Glb, assets: Assets, hierarchy: Hierarchy, losses: Losses) -> None:
        self._glb, self._assets, self._hierarchy, self._losses = glb, assets, hierarchy, losses
        self._writer = MeshWriter(glb, MaterialWriter(glb, losses.add))
        self._looks: dict[Hashable, int] = {}
        self._skins: dict[Hashable, int] = {}

    def put(self, record: ObjectRecord, renderer: Values) -> None:
        try:
            mesh = self._assets.mesh(renderer["mesh"]) if renderer["mesh"] else None
        except GreenroomError as error:
            self._losses.add(f"A mesh that cannot be read: {error}", record.name)
            return
        if mesh is None or not mesh.primitives:
            return
        if any(each.mode in SIZES and renderer[SIZES[each.mode]] for each in mesh.primitives):
            self._losses.add("The size of points and lines", record.name)
        look, place = tuple(renderer[name] for name in FIELDS), self._hierarchy.inner[record.id]
        if look not in self._looks:
            self._looks[look] = self._written(mesh, renderer, record.name)
        node = self._hierarchy.nodes[place]
        node.mesh, count = self._looks[look], mesh.target_count
        node.weights = [*renderer["morph_weights"], *[0.0] * count][:count]
        if mesh.inverse_binds is not None:
            node.skin = self._skin(mesh.inverse_binds, renderer["joints"], place)

    def put_made(self, record: ObjectRecord, mesh: Mesh, kind: str = "ground") -> None:
        """Add a generated mesh. A node has one mesh, so beside another it gets a node of its own."""
        place = self._hierarchy.inner[record.id]
        if self._hierarchy.nodes[place].mesh is not None or any(
            each.key == "MeshRenderer" for each in record.components
        ):
            place = self._hierarchy.add(schema.Node(name=f"{record.name} ({kind})"), place)
        self._hierarchy.nodes[place].mesh = self._writer.index(mesh, [each.material for each in mesh.primitives])

    def at_rest(self, renderer: Values, name: str, mesh: Mesh | None = None) -> int | None:
        """The index of a renderer's mesh, or of `mesh` with its look, for nodes that have no skin."""
        try:
            mesh = mesh or self._assets.mesh(renderer["mesh"])
        except GreenroomError as error:
            self._losses.add(f"A mesh that cannot be read: {error}", name)
            return None
        if mesh.inverse_binds is not None:
            mesh = Mesh(tuple(replace(each, joints=None, weights=None) for each in mesh.primitives), mesh.name)
        return self._written(mesh, renderer, name)

    def _written(self, mesh: Mesh, renderer: Values, name: str) -> int:
        materials, image = [each.material for each in mesh.primitives], self._image(renderer["texture"], name)
        try:
            if renderer["material"]:
                materials = [self._assets.material(renderer["material"])] * len(materials)
        except GreenroomError as error:
            self._losses.add(f"A material that cannot be read: {error}", name)
        for note in (*self._assets.notes(renderer["mesh"]), *self._assets.notes(renderer["material"])):
            self._losses.add(note)
        pairs = zip(mesh.primitives, materials, strict=True)
        for loss in dict.fromkeys(loss for pair in pairs for loss in not_carried(*pair, renderer, image)):
            self._losses.add(loss, name)
        return self._writer.index(mesh, [tinted(each, renderer, image) for each in materials])

    def _image(self, path: str, name: str) -> Image | None:
        try:
            return self._assets.image(path) if path else None
        except GreenroomError as error:
            self._losses.add(f"A placeholder stands for a texture: {error}", name)
            return PLACEHOLDER

    def _skin(self, inverse_binds: Any, references: tuple[Any, ...], place: int) -> int:
        hierarchy, binds = self._hierarchy, inverse_binds.astype(np.float32)
        joints: dict[int, None] = {}
        for index, reference in enumerate((*references, *[None] * len(binds))[: len(binds)]):
            joint = hierarchy.inner.get(reference.id) if reference else None
            if joint is None:
                # Where a bone is gone, its vertices follow the object.
                joint, binds[index] = place, np.eye(4)
            if joint in joints:
                # A skin may list a node only once.
                joint = hierarchy.add(schema.Node(name=f"{hierarchy.nodes[joint].name} (joint)"), joint)
            joints[joint] = None
        if (key := (binds.tobytes(), *joints)) not in self._skins:
            matrices = self._glb.accessor(binds.transpose(0, 2, 1))
            skin = schema.Skin(joints=list(joints), inverse_bind_matrices=matrices)
            self._skins[key] = appended(self._glb.gltf.skins, skin)
        return self._skins[key]
