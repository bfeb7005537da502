"""Writes meshes to a GLB file, correcting data that the importers accept but the specification forbids."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..material import Material
from ..mesh import Attribute, Mesh, MorphTarget, Primitive
from ..posing import unit_vectors
from . import schema
from .material_writer import MaterialWriter
from .packing import INDICES, VERTICES, Glb, appended

_MODES = {"triangles": schema.TRIANGLES, "lines": schema.LINES, "points": schema.POINTS}
_RESTART = 65535
"""The primitive restart value, which glTF forbids in 16-bit indices."""


def _tangents(tangents: Attribute) -> Attribute:
    sides = np.where(tangents[:, 3:] < 0, -1, 1)
    return np.hstack([unit_vectors(tangents[:, :3], (1, 0, 0)), sides], dtype=np.float32)


_CORRECTED: dict[str, Callable[[Any], Any]] = {
    "NORMAL": lambda normals: unit_vectors(normals, (0, 1, 0)),
    "TANGENT": _tangents,
}


def _influences(joints: NDArray[np.uint16], weights: Attribute) -> tuple[NDArray[np.uint16], Attribute]:
    """Merge a vertex's duplicate joints, and quantize its weights so that they sum to exactly 1 in float32."""
    steps = (weights * (1 << 22)).round().astype(np.int64)
    for later in range(1, 4):
        for earlier in range(later):
            twice = joints[:, later] == joints[:, earlier]
            steps[twice, earlier] += steps[twice, later]
            steps[twice, later] = 0
    steps[np.arange(len(steps)), steps.argmax(axis=1)] += (1 << 22) - steps.sum(axis=1)
    return np.where(steps > 0, joints, 0).astype(np.uint16), (steps / (1 << 22)).astype(np.float32)


class MeshWriter:
    """Writes each mesh once. Meshes that differ only in materials share their accessors."""

    def __init__(self, glb: Glb, materials: MaterialWriter) -> None:
        self._glb, self._materials = glb, materials
        self._meshes: dict[Hashable, int] = {}
        self._accessors: dict[tuple[str, int], tuple[int, object]] = {}
        """Accessor indices by semantic and array id(). The array is kept alive so that its id() is not reused."""

    def index(self, mesh: Mesh, materials: Sequence[Material]) -> int:
        """The index of the glTF mesh, written on first use. `materials` has one entry for each primitive."""
        key = mesh, *map(self._materials.index, materials)
        if key not in self._meshes:
            count = mesh.target_count
            primitives = [self._primitive(*pair, count) for pair in zip(mesh.primitives, materials, strict=True)]
            self._meshes[key] = appended(self._glb.gltf.meshes, schema.Mesh(name=mesh.name, primitives=primitives))
        return self._meshes[key]

    def _shared(self, meaning: str, source: NDArray[Any], make: Callable[[Any], NDArray[Any]] = np.asarray) -> int:
        if (meaning, id(source)) not in self._accessors:
            target = INDICES if meaning == "indices" else VERTICES
            index = self._glb.accessor(make(source), target, bounded=meaning.endswith("POSITION"))
            self._accessors[meaning, id(source)] = index, source
        return self._accessors[meaning, id(source)][0]

    def _primitive(self, primitive: Primitive, material: Material, targets: int) -> schema.Primitive:
        given = {
            "POSITION": primitive.positions,
            "NORMAL": primitive.normals,
            "TANGENT": primitive.tangents,
            "TEXCOORD_0": primitive.uv0,
            "TEXCOORD_1": primitive.uv1,
            "COLOR_0": primitive.colors,
        }
        attributes = {
            name: self._shared(name, values, _CORRECTED.get(name, np.asarray))
            for name, values in given.items()
            if values is not None
        }
        uv_sets = [each.uv_set for each in material.textures.values()] + [1] * (primitive.uv1 is not None)
        for name in ("TEXCOORD_0", "TEXCOORD_1")[: max(uv_sets, default=-1) + 1]:
            if name not in attributes:
                attributes[name] = self._shared("no UV", primitive.positions, lambda p: np.zeros_like(p[:, :2]))
        if (joints := primitive.joints) is not None and (weights := primitive.weights) is not None:
            attributes["JOINTS_0"] = self._shared("JOINTS_0", joints, lambda _: _influences(joints, weights)[0])
            attributes["WEIGHTS_0"] = self._shared("WEIGHTS_0", joints, lambda _: _influences(joints, weights)[1])
        index_type = np.uint16 if len(primitive.positions) <= _RESTART else np.uint32
        return schema.Primitive(
            attributes=attributes,
            indices=self._shared("indices", primitive.indices, lambda indices: indices.astype(index_type)),
            material=self._materials.index(material),
            mode=_MODES[primitive.mode],
            targets=[
                self._target(primitive, each) for each in (*primitive.targets, *[MorphTarget()] * targets)[:targets]
            ],
        )

    def _target(self, primitive: Primitive, target: MorphTarget) -> dict[str, int]:
        given = {"POSITION": target.positions, "NORMAL": target.normals}
        written = {
            name: self._shared(f"more {name}", offsets) for name, offsets in given.items() if offsets is not None
        }
        return written or {"POSITION": self._shared("same POSITION", primitive.positions, np.zeros_like)}
