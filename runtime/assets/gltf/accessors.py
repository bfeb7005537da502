"""Reads glTF buffers, buffer views and accessors into numpy arrays."""

import binascii
import os
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import FormatError

from ..dependencies import Dependencies
from ..limits import MAX_ELEMENTS, MAX_NUMBERS, hold, read_asset
from . import schema
from .container import item
from .schema import DTYPES, WIDTHS

Array = NDArray[Any]
_BLANKS = "".join(map(chr, range(33)))
"""Whitespace and control characters, which the specification says to trim from a URI."""


def is_inline(uri: str) -> bool:
    return uri.lstrip(_BLANKS)[:5].lower() == "data:"


def inline_bytes(uri: str) -> bytes:
    kind, _, payload = uri.partition(",")
    data = unquote_to_bytes(payload) if "%" in payload else payload.encode()
    try:
        return binascii.a2b_base64(data + b"==") if kind.lower().endswith(";base64") else data
    except binascii.Error as error:
        raise FormatError(f"A data URI is damaged: {error}.") from None


def written_path(uri: str, model: str) -> str:
    """Percent-decode a URI. Some exporters leave `%` unescaped, so a file with that literal name takes priority."""
    uri = uri.strip(_BLANKS)
    return uri if "%" in uri and os.path.basename(uri) == uri and _beside(model, uri) else unquote(uri)


def _beside(model: str, name: str) -> bool:
    return os.path.isfile(os.path.join(os.path.dirname(model), name))


def _dtype(accessor: int, component_type: int, kinds: str = "iuf") -> np.dtype[Any]:
    if component_type not in DTYPES or np.dtype(DTYPES[component_type]).kind not in kinds:
        raise FormatError(f"Accessor {accessor} cannot have the component type {component_type}.")
    return np.dtype(DTYPES[component_type])


def as_floats(values: Array, normalized: bool) -> NDArray[np.float32]:
    if normalized and values.dtype.kind in "iu":
        return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1).astype(np.float32)
    return np.ascontiguousarray(values, np.float32)


class Accessors:
    def __init__(self, gltf: schema.Gltf, binary: memoryview | None, dependencies: Dependencies) -> None:
        self._gltf, self._binary, self._dependencies = gltf, binary, dependencies
        self._buffers: dict[int, memoryview] = {}
        self._unpacked: dict[int, memoryview] = {}
        self._floats: dict[int, NDArray[np.float32]] = {}
        self._numbers = 0
        for index, accessor in enumerate(gltf.accessors):
            hold(accessor.count, MAX_ELEMENTS, f"Accessor {index}", "elements")
        hold(sum(each.count * WIDTHS[each.type] for each in gltf.accessors), MAX_NUMBERS, "It", "numbers")

    def spend(self, numbers: int) -> None:
        """Count numbers against MAX_NUMBERS. Call it before allocating: a small file can reuse a large array often."""
        self._numbers += numbers
        hold(self._numbers, MAX_NUMBERS, "Unpacked, it", "numbers or more")

    def floats(self, index: int, *types: str) -> NDArray[np.float32]:
        """An accessor's data as float32, (count, width). Primitives that share an accessor share the array."""
        accessor = self.checked(index, *types)
        if index not in self._floats:
            self._floats[index] = as_floats(self.raw(index, *types), accessor.normalized)
        return self._floats[index]

    def finite(self, index: int, *types: str) -> NDArray[np.float64]:
        values = self.floats(index, *types)
        if not np.isfinite(values).all():
            raise FormatError(f"Accessor {index} holds NaN or infinity.")
        self.spend(values.size)
        return values.astype(np.float64)

    def checked(self, index: int, *types: str) -> schema.Accessor:
        accessor = item(self._gltf.accessors, index, "accessor")
        if accessor.type not in types:
            raise FormatError(f"Accessor {index} is {accessor.type} where {' or '.join(types)} is needed.")
        return accessor

    def raw(self, index: int, *types: str) -> Array:
        """An accessor's data in its own component type, (count, width)."""
        accessor = self.checked(index, *types)
        dtype, width = _dtype(index, accessor.component_type), WIDTHS[accessor.type]
        self.spend(accessor.count * width)
        if accessor.buffer_view is None:
            values = np.zeros((accessor.count, width), dtype)
        else:
            values = self._rows(index, accessor.buffer_view, accessor.byte_offset, accessor.count, width, dtype)
        if sparse := accessor.sparse:
            at, new, index_type = sparse.indices, sparse.values, _dtype(index, sparse.indices.component_type, "u")
            rows = self._rows(index, at.buffer_view, at.byte_offset, sparse.count, 1, index_type)[:, 0]
            if len(rows) and rows.max() >= accessor.count:
                raise FormatError(f"Sparse accessor {index} replaces element {rows.max()} of {accessor.count}.")
            values[rows] = self._rows(index, new.buffer_view, new.byte_offset, sparse.count, width, dtype)
        return values

    def _rows(self, accessor: int, view: int, offset: int, count: int, width: int, dtype: np.dtype[Any]) -> Array:
        data, size = self.view(view), width * dtype.itemsize
        stride = self._gltf.buffer_views[view].byte_stride or size
        if stride < size:
            raise FormatError(f"Accessor {accessor} has elements of {size} bytes, only {stride} apart.")
        if not count:
            return np.zeros((0, width), dtype)
        if offset + (count - 1) * stride + size > len(data):
            raise FormatError(f"Accessor {accessor} reaches past the end of buffer view {view}.")
        return np.ndarray((count, width), dtype, data, offset, (stride, dtype.itemsize)).copy()

    def view(self, index: int) -> memoryview:
        view = item(self._gltf.buffer_views, index, "buffer view")
        if view.extensions is None or (packed := view.extensions.meshopt) is None:
            return self._slice(index, view)
        if index not in self._unpacked:
            from .meshopt import unpacked

            self.spend(packed.count * packed.byte_stride // 2)
            self._unpacked[index] = unpacked(self._slice(index, packed), packed)
        return self._unpacked[index]

    def _slice(self, index: int, view: schema.BufferView | schema.Meshopt) -> memoryview:
        if view.buffer not in self._buffers:
            self._buffers[view.buffer] = self._buffer(view.buffer)
        data, end = self._buffers[view.buffer], view.byte_offset + view.byte_length
        if end > len(data):
            raise FormatError(f"Buffer view {index} ends at byte {end:,}, and its buffer has {len(data):,}.")
        return data[view.byte_offset : end]

    def _buffer(self, index: int) -> memoryview:
        uri = item(self._gltf.buffers, index, "buffer").uri
        if uri is None:
            if self._binary is None or index:
                raise FormatError(f"Buffer {index} has no data.")
            return self._binary
        if is_inline(uri):
            return memoryview(inline_bytes(uri))
        data = read_asset(self._dependencies.path(written_path(uri, self._dependencies.model)))
        self.spend(len(data) // 16)
        return memoryview(data)
