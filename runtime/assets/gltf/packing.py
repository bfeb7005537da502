"""Builds a GLB file: its buffer views, accessors and chunks."""

import struct
from typing import Any, TypeVar

import msgspec
from numpy.typing import NDArray

from greenroom.core.errors import FormatError

from . import schema
from .container import BINARY_CHUNK, JSON_CHUNK, MAGIC

T = TypeVar("T")

VERTICES, INDICES = 34962, 34963
_COMPONENT_TYPES: Any = {"uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES: Any = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_MAX_BYTES = (1 << 32) - 1


def appended(items: list[T], item: T) -> int:
    items.append(item)
    return len(items) - 1


class Glb:
    def __init__(self) -> None:
        self.gltf = schema.Gltf(asset=schema.Asset(version="2.0", generator="Greenroom"))
        self._binary = bytearray()

    def uses(self, extension: str) -> None:
        if extension not in self.gltf.extensions_used:
            self.gltf.extensions_used.append(extension)

    def view(self, data: bytes, target: int | None = None) -> int:
        view = schema.BufferView(buffer=0, byte_offset=len(self._binary), byte_length=len(data), target=target)
        self._binary += data + bytes(-len(data) % 4)
        _hold(len(self._binary))
        return appended(self.gltf.buffer_views, view)

    def accessor(self, values: NDArray[Any], target: int | None = None, *, bounded: bool = False) -> int:
        """Add an accessor, and return its index. `values` has one row per element."""
        rows = values.reshape(len(values), -1)
        accessor = schema.Accessor(
            buffer_view=self.view(rows.tobytes(), target),
            component_type=_COMPONENT_TYPES[rows.dtype.name],
            count=len(rows),
            type=_TYPES[rows.shape[1]],
        )
        if bounded:
            accessor.min, accessor.max = rows.min(axis=0).tolist(), rows.max(axis=0).tolist()
        return appended(self.gltf.accessors, accessor)

    def to_bytes(self) -> bytes:
        self.gltf.buffers = [schema.Buffer(byte_length=len(self._binary))] if self._binary else []
        text = msgspec.json.encode(self.gltf)
        text += b" " * (-len(text) % 4)
        parts: list[bytes | bytearray] = [struct.pack("<I4s", len(text), JSON_CHUNK), text]
        if self._binary:
            parts += [struct.pack("<I4s", len(self._binary), BINARY_CHUNK), self._binary]
        _hold(size := 12 + sum(map(len, parts)))
        return b"".join([struct.pack("<4sII", MAGIC, 2, size), *parts])


def _hold(size: int) -> None:
    if size > _MAX_BYTES:
        raise FormatError("A GLB file holds 4 GiB at most. Export the scene in parts.")
