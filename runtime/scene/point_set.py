"""Bulk data for a field: an immutable set of small records, in chunks by their place on a plane.

A record is never edited, only added or removed. So an edit, an override and a merge are all set arithmetic. A patch is
a PointSet whose records have one more byte, which says whether the instance adds or removes that record.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import InvalidValueError

from .chunked import Chunked, Key, deflated, inflated

Records = NDArray[np.void]
ADDED, REMOVED = b"\1", b"\0"
MOST_POINTS = 2_000_000
MOST_IN_A_CHUNK = 65_536
MOST_CHUNKS = 262_144
_PLOT_BITS = 5
"""A plot, the area that two sides of a merge may not both add to, is an eighth of a chunk's side."""


@dataclass(frozen=True)
class PointLayout:
    """The records' type. It is part of the file format."""

    dtype: np.dtype[np.void]
    """It starts with two "<u2": the place within the chunk, in 65,536ths of its side."""
    noun: str
    """In the plural."""
    is_patch: bool = False

    @property
    def size(self) -> int:
        return self.dtype.itemsize + self.is_patch

    def hold(self, chunks: int) -> None:
        if chunks > MOST_CHUNKS:
            raise InvalidValueError(
                f"The {self.noun} may lie in {MOST_CHUNKS:,} cells, and this would take more. Use more objects."
            )


class PointChunk:
    """Records, sorted by their bytes. It caches its encoded text, so a save compresses only new chunks."""

    __slots__ = ("_size", "_text", "data")

    def __init__(self, size: int, data: bytes, text: str = "") -> None:
        self._size, self.data, self._text = size, data, text

    @property
    def text(self) -> str:
        # Shuffle the bytes into planes, which compress better because many fields hardly vary.
        self._text = self._text or deflated(np.frombuffer(self.data, np.uint8).reshape(-1, self._size).T.tobytes())
        return self._text


class PointSet(Chunked[PointLayout, PointChunk]):
    __slots__ = ("count",)
    key_reach = 1 << 20

    def __init__(self, layout: PointLayout) -> None:
        super().__init__(layout)
        self.count = 0
        """How many records it has."""

    def __repr__(self) -> str:
        return f"{self.count:,} {self.layout.noun}"

    def members(self, key: Key) -> set[bytes]:
        return set(self._split(chunk.data)) if (chunk := self.chunk(key)) else set()

    def read(self, keys: list[Key]) -> tuple[NDArray[np.int64], Records]:
        """The records of some chunks in one array, after the (N, 2) key of each."""
        parts = [chunk.data if (chunk := self.chunk(key)) else b"" for key in keys]
        counts = np.array([len(part) // self.layout.size for part in parts], np.intp)
        places = np.array(keys, np.int64).reshape(-1, 2).repeat(counts, axis=0)
        return places, np.frombuffer(b"".join(parts), self.layout.dtype)

    def added(self, keys: NDArray[np.int64], records: Records) -> Self:
        """A copy with more records, each in the chunk of its key."""
        self._hold_bytes(records.nbytes)
        return self.with_members({key: self.members(key) | some for key, some in self._by_chunk(keys, records)})

    def removed(self, keys: NDArray[np.int64], records: Records) -> Self:
        return self.with_members({key: self.members(key) - some for key, some in self._by_chunk(keys, records)})

    def with_members(self, members: Mapping[Key, Set[bytes]]) -> Self:
        return self.with_chunks({key: self._chunk_of(some) for key, some in members.items()})

    def with_chunks(self, changed: Mapping[Key, PointChunk | None]) -> Self:
        size = self.count * self.layout.size
        for key, chunk in changed.items():
            size += (len(chunk.data) if chunk else 0) - (len(old.data) if (old := self.chunk(key)) else 0)
        self._hold_bytes(size)
        made = super().with_chunks(changed)
        made.count = size // self.layout.size
        return made

    def with_changes(self, old: Self, new: Self) -> Self:
        return self._edited(old, new, lambda key, added, removed: self.members(key) - removed | added)

    def difference(self, other: Self) -> Self:
        """The records that `other` lacks."""
        keys = self.changed_chunks(other)
        return type(self)(self.layout).with_members({key: self.members(key) - other.members(key) for key in keys})

    def disputed(self, other: Self) -> PointSet:
        """The records that only one of the two has, without a patch's extra byte."""
        size, keys = self.layout.dtype.itemsize, self.changed_chunks(other)
        found = {key: {each[:size] for each in self.members(key) ^ other.members(key)} for key in keys}
        return PointSet(replace(self.layout, is_patch=False)).with_members(found)

    def joined(self, base: Self, other: Self) -> Self:
        """A copy with the edits from `base` to `other`, but for its additions to plots that this has added to."""

        def join(key: Key, added: set[bytes], removed: set[bytes]) -> set[bytes]:
            own = self.members(key)
            taken = {self._plot(each) for each in own - base.members(key) - added} - {None}
            shared = taken & {self._plot(each) for each in added - own}
            return own - removed | {each for each in added if self._plot(each) not in shared}

        return self._edited(base, other, join)

    def laid_over(self, base: Any) -> PointSet:
        """Apply this patch to a field's value. Applying it to a patch combines the two."""
        under = base if isinstance(base, PointSet) else PointSet(replace(self.layout, is_patch=False))
        changed = {}
        for key, _ in self.chunks():
            own = self.members(key)
            if under.layout.is_patch:
                changed[key] = under.members(key) - _either_way(each[:-1] for each in own) | own
            else:
                added = {each[:-1] for each in own if each.endswith(ADDED)}
                changed[key] = under.members(key) - {each[:-1] for each in own} | added
        return under.with_members(changed)

    def extended(self, source: Self, old: Self, new: Self) -> Self:
        """This patch after an edit from `old` to `new`. What is as the prefab's `source` has it is not overridden."""

        def extend(key: Key, added: set[bytes], removed: set[bytes]) -> set[bytes]:
            inherited = source.members(key)
            own = {each + ADDED for each in added - inherited} | {each + REMOVED for each in removed & inherited}
            return self.members(key) - _either_way(added | removed) | own

        return self._edited(old, new, extend)

    def _edited(self, old: Self, new: Self, edit: Callable[[Key, set[bytes], set[bytes]], set[bytes]]) -> Self:
        pairs = ((key, old.members(key), new.members(key)) for key in old.changed_chunks(new))
        return self.with_members({key: edit(key, after - before, before - after) for key, before, after in pairs})

    def _plot(self, record: bytes) -> Key | None:
        """None for a patch's removal, which takes up no room."""
        if self.layout.is_patch and record.endswith(REMOVED):
            return None
        return record[1] >> _PLOT_BITS, record[3] >> _PLOT_BITS

    def _by_chunk(self, keys: NDArray[np.int64], records: Records) -> Iterable[tuple[Key, set[bytes]]]:
        order = np.lexsort(keys.T)
        keys, each = keys[order], self._split(records[order].tobytes())
        starts = [0, *(np.flatnonzero(np.diff(keys, axis=0).any(axis=1)) + 1).tolist()] if each else []
        for start, stop, (x, y) in zip(starts, [*starts[1:], len(each)], keys[starts].tolist(), strict=False):
            yield (x, y), set(each[start:stop])

    def _split(self, data: bytes) -> list[bytes]:
        records: list[bytes] = np.frombuffer(data, f"V{self.layout.size}").tolist()
        return records

    def _chunk_of(self, members: Set[bytes], text: str = "") -> PointChunk | None:
        if len(members) > MOST_IN_A_CHUNK:
            raise InvalidValueError(f"One cell holds at most {MOST_IN_A_CHUNK:,} {self.layout.noun}.")
        return PointChunk(self.layout.size, b"".join(sorted(members)), text) if members else None

    def _parsed(self, text: str) -> PointChunk | None:
        size = self.layout.size
        if not (planes := inflated(text, MOST_IN_A_CHUNK * size)) or len(planes) % size:
            raise InvalidValueError(f"it is not {self.layout.noun} of {size} bytes, compressed with zlib, in base64")
        return self._chunk_of(set(self._split(np.frombuffer(planes, np.uint8).reshape(size, -1).T.tobytes())), text)

    def _hold_bytes(self, size: int) -> None:
        if size > MOST_POINTS * self.layout.size:
            raise InvalidValueError(
                f"The limit is {MOST_POINTS:,} {self.layout.noun}, and this would make more. Use more objects."
            )


def _either_way(records: Iterable[bytes]) -> set[bytes]:
    return {each + way for each in records for way in (ADDED, REMOVED)}
