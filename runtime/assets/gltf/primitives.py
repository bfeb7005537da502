"""Reads one glTF primitive."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import FormatError

from ..limits import MAX_ELEMENTS, hold
from ..material import Material
from ..mesh import Attribute, MorphTarget, Primitive
from . import schema
from .accessors import Accessors, Array, as_floats
from .draco import declared_size

MAX_JOINTS = 65535


class _Vertices:
    """The vertex attributes of a primitive, read from its accessors or decoded from Draco."""

    def __init__(self, primitive: schema.Primitive, accessors: Accessors) -> None:
        self._primitive, self._accessors = primitive, accessors
        self._decoded: dict[str, Array] = {}
        self._faces: Array | None = None
        self.count = accessors.checked(primitive.attributes["POSITION"], "VEC3").count
        if primitive.extensions and primitive.extensions.draco:
            self._decode(primitive.extensions.draco)

    def _decode(self, draco: schema.Draco) -> None:
        import DracoPy

        data = bytes(self._accessors.view(draco.buffer_view))
        count, triangles = declared_size(data)
        hold(max(count, triangles * 3), MAX_ELEMENTS, "Its Draco data", "elements")
        self._accessors.spend(expected := count * 3 * len(draco.attributes) + triangles * 3)
        try:
            mesh = DracoPy.decode(data)
            by_id = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
            self._decoded = {name: np.asarray(by_id[unique_id]) for name, unique_id in draco.attributes.items()}
            self._faces = np.asarray(mesh.faces, np.uint32).ravel() if hasattr(mesh, "faces") else None
            # Encoders may split or merge vertices without updating the accessors.
            self.count = len(self._decoded["POSITION"])
        except Exception as error:  # DracoPy's errors have no base class.
            raise FormatError(f"The Draco data in buffer view {draco.buffer_view} cannot be decoded.") from error
        self._accessors.spend(max(sum(each.size for each in self._decoded.values()) - expected, 0))

    def get(self, name: str, *types: str) -> Attribute | None:
        if (index := self._primitive.attributes.get(name)) is None:
            return None
        if name not in self._decoded:
            return self.fitting(name, self._accessors.floats(index, *types))
        accessor = self._accessors.checked(index, *types)
        if self._decoded[name].shape[1:] != (schema.WIDTHS[accessor.type],):
            raise FormatError(f"Draco's {name} is not {accessor.type}.")
        return self.fitting(name, _from_draco(self._decoded[name], accessor, name))

    def fitting(self, name: str, values: Attribute) -> Attribute:
        if len(values) != self.count:
            raise FormatError(f"A primitive has {self.count:,} vertices and {len(values):,} values of {name}.")
        self._accessors.spend(values.size // 64)  # A shared accessor costs no memory, but checking it takes time.
        if np.isfinite(values).all():
            return values
        if name == "POSITION":
            raise FormatError("A vertex position is NaN or infinite.")
        self._accessors.spend(values.size)
        return np.nan_to_num(values, posinf=0, neginf=0)

    def order(self) -> NDArray[np.uint32]:
        if self._faces is not None:
            indices = self._faces
        elif self._primitive.indices is None:
            self._accessors.spend(self.count)
            return np.arange(self.count, dtype=np.uint32)
        else:
            indices = self._accessors.raw(self._primitive.indices, "SCALAR")[:, 0].astype(np.uint32, copy=False)
        if len(indices) and indices.max() >= self.count:
            raise FormatError(f"A primitive uses vertex {indices.max():,} and has only {self.count:,}.")
        return indices

    @property
    def mode(self) -> int:
        return self._primitive.mode if self._faces is None else schema.TRIANGLES


def _from_draco(values: Array, accessor: schema.Accessor, name: str) -> Attribute:
    """Convert decoded values as the accessor declares, since the Draco decoder may return another type."""
    declared = np.dtype(schema.DTYPES.get(accessor.component_type, np.float32))
    if declared.kind == "f":
        # Some encoders pack colours into bytes without updating the accessor.
        return as_floats(values, name.startswith("COLOR_") and values.dtype.itemsize == 1)
    if values.dtype.kind == "f" and (values != values.round()).any():
        return as_floats(values, False)
    return as_floats(values.astype(declared), accessor.normalized)


def _as_list(mode: int, order: Array) -> tuple[Literal["triangles", "lines", "points"], Array]:
    count = len(order)
    if mode == schema.POINTS:
        return "points", order
    if mode == schema.LINES:
        return "lines", order[: count - count % 2]
    if mode == schema.TRIANGLES:
        return "triangles", order[: count - count % 3]
    if mode in (schema.LINE_LOOP, schema.LINE_STRIP):
        path = np.append(order, order[:1]) if mode == schema.LINE_LOOP and count > 1 else order
        return "lines", np.stack([path[:-1], path[1:]], axis=1).ravel()
    first = np.arange(max(count - 2, 0))
    if mode == schema.TRIANGLE_FAN:
        return "triangles", order[np.stack([first + 1, first + 2, first * 0], axis=1).ravel()]
    return "triangles", order[np.stack([first, first + 1 + first % 2, first + 2 - first % 2], axis=1).ravel()]


def _influences(vertices: _Vertices, accessors: Accessors) -> dict[str, Any]:
    """The four strongest joints of each vertex, with weights that add up to one."""
    sets: list[tuple[Attribute, Attribute]] = []
    while (joints := vertices.get(f"JOINTS_{len(sets)}", "VEC4")) is not None:
        if (weights := vertices.get(f"WEIGHTS_{len(sets)}", "VEC4")) is None:
            break
        accessors.spend(weights.size * 2)
        sets.append((joints, weights))
    if not sets:
        return {}
    joints, weights = np.hstack([each[0] for each in sets]), np.hstack([each[1] for each in sets]).clip(0, 1e30)
    if len(sets) > 1:
        strongest = np.argsort(-weights, axis=1, kind="stable")[:, :4]
        joints, weights = np.take_along_axis(joints, strongest, 1), np.take_along_axis(weights, strongest, 1)
    weights[~weights.any(axis=1), 0] = 1
    weights /= weights.sum(axis=1, keepdims=True)
    return {"joints": np.where(weights > 0, joints, 0).clip(0, MAX_JOINTS).astype(np.uint16), "weights": weights}


def read_primitive(primitive: schema.Primitive, material: Material, accessors: Accessors) -> Primitive | None:
    """Read a primitive. None if it has nothing to draw."""
    if "POSITION" not in primitive.attributes:
        return None
    vertices = _Vertices(primitive, accessors)
    positions = vertices.get("POSITION", "VEC3")
    order = vertices.order()
    if vertices.mode not in (schema.POINTS, schema.LINES, schema.TRIANGLES):
        accessors.spend(len(order) * 3)
    mode, indices = _as_list(vertices.mode, order)
    if positions is None or not len(indices):
        return None
    colors = vertices.get("COLOR_0", "VEC3", "VEC4")
    if colors is not None and (colors.shape[1] == 3 or colors.min() < 0 or colors.max() > 1):
        accessors.spend(len(colors) * 4)
        colors = np.pad(colors.clip(0, 1), ((0, 0), (0, 4 - colors.shape[1])), constant_values=1)

    def offsets(target: dict[str, int], name: str) -> Attribute | None:
        return vertices.fitting(name, accessors.floats(target[name], "VEC3")) if name in target else None

    normals = vertices.get("NORMAL", "VEC3")
    return Primitive(
        positions,
        indices,
        mode,
        material,
        normals,
        # The specification says to ignore tangents if there are no normals.
        None if normals is None else vertices.get("TANGENT", "VEC4"),
        vertices.get("TEXCOORD_0", "VEC2"),
        vertices.get("TEXCOORD_1", "VEC2"),
        colors,
        targets=tuple(
            MorphTarget(offsets(target, "POSITION"), None if normals is None else offsets(target, "NORMAL"))
            for target in primitive.targets
        ),
        **_influences(vertices, accessors),
    )
