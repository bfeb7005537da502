"""Memory assets in JSON. A saved scene names files for them. The clipboard and the journal hold their data instead.

There a field's value is `{"$memory": id}`, and a table beside the objects defines each id once.
"""

from __future__ import annotations

import base64
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import numpy as np

from greenroom.core.errors import FormatError, GreenroomError
from greenroom.core.files import MAX_FILE_BYTES
from greenroom.scene.memory import MemoryAsset, MemoryRef, handle_of

EMBEDDED = "$memory"
_ARRAY = "$array"
_NUMBER_TYPES = ("<f4", "<u4", "|u1")

Namer = Callable[[MemoryAsset], Any]
_namer: ContextVar[Namer | None] = ContextVar("namer", default=None)
_extracted: ContextVar[dict[str, MemoryAsset] | None] = ContextVar("extracted", default=None)


def _id_of(asset: MemoryAsset) -> str:
    return f"{handle_of(asset).key} {handle_of(asset).version:x}"


@contextmanager
def naming(namer: Namer) -> Iterator[None]:
    """Within this block, `namer` gives the stored value that is written for each memory asset."""
    token = _namer.set(namer)
    try:
        yield
    finally:
        _namer.reset(token)


def stand_in(reference: MemoryRef) -> Any:
    namer = _namer.get()
    return str(reference) if namer is None else namer(reference.asset)


class Definitions:
    """A `Namer` that gathers the data of the assets that it names, apart from those `known` already."""

    def __init__(self, known: frozenset[str] = frozenset()) -> None:
        self.table: dict[str, Any] = {}
        self._known = known

    def __call__(self, asset: MemoryAsset) -> dict[str, str]:
        from greenroom.assets.memory.material import arguments_of

        if (identity := _id_of(asset)) not in self._known and identity not in self.table:
            self.table[identity] = [handle_of(asset).kind, self._written(arguments_of(asset))]
        return {EMBEDDED: identity}

    def _written(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {
                _ARRAY: [value.dtype.str, value.shape, base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()]
            }
        if isinstance(value, MemoryAsset):
            return self(value)
        return {key: self._written(item) for key, item in value.items()} if isinstance(value, dict) else value


@contextmanager
def extracting() -> Iterator[None]:
    """Within this block, what `define` reads can be named. A block inside another is part of that one."""
    outer = _extracted.get()
    token = _extracted.set({} if outer is None else outer)
    try:
        yield
    finally:
        _extracted.reset(token)


def define(table: Any) -> None:
    from greenroom.assets.memory.material import Material, remade
    from greenroom.assets.memory.mesh import Mesh
    from greenroom.assets.memory.texture import Texture

    known = _extracted.get()
    assert known is not None
    makers: dict[str, Callable[..., Any]] = {"Mesh": Mesh, "Texture": Texture, "Material": partial(remade, Material)}
    try:
        for identity, (kind, arguments) in dict(table).items():
            if identity not in known:
                known[identity] = makers[kind](**_read(arguments))
    except (GreenroomError, KeyError, TypeError, ValueError, RecursionError, zlib.error) as error:
        raise FormatError(f"The data of a mesh, texture or material is damaged: {error}") from None


def extracted(data: dict[str, Any]) -> MemoryAsset | None:
    """The asset that a value names, if it names one."""
    known, identity = _extracted.get(), data.get(EMBEDDED)
    return known.get(identity) if known and type(identity) is str else None


def _read(data: Any) -> Any:
    if type(data) is not dict:
        return data
    if _ARRAY in data:
        number_type, shape, text = data[_ARRAY]
        if number_type not in _NUMBER_TYPES:
            raise ValueError(f"{number_type!r} is not a type of number.")
        content = zlib.decompressobj().decompress(base64.b64decode(text), MAX_FILE_BYTES)
        return np.frombuffer(content, number_type).reshape(shape)
    return extracted(data) or {key: _read(item) for key, item in data.items()}
