"""Bulk data for a field: an immutable value, stored in chunks that are shared between its versions.

Undo, the journal, overrides and merging all work on the chunks that differ, so an edit costs its own area.
"""

from __future__ import annotations

import base64
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from greenroom.core.constant import Constant
from greenroom.core.errors import InvalidValueError

Key = tuple[int, int]
"""A chunk's column and row."""


class _Chunk(Protocol):
    data: bytes

    @property
    def text(self) -> str: ...


class _Layout(Protocol):
    @property
    def noun(self) -> str: ...
    @property
    def is_patch(self) -> bool: ...
    def hold(self, chunks: int) -> None: ...


C = TypeVar("C", bound=_Chunk)
L = TypeVar("L", bound=_Layout)


def deflated(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode("ascii")


def inflated(text: str, most: int) -> bytes:
    """The inverse of `deflated`. Empty if the text is damaged, or holds more than `most` bytes."""
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(base64.b64decode(text, validate=True), most + 1)
    except (ValueError, zlib.error):
        return b""
    return data if inflater.eof and len(data) <= most else b""


class Chunked(Constant, Generic[L, C]):
    """A sparse plane of chunks, indexed by integers of either sign. Empty chunks are not stored."""

    __slots__ = ("_rows", "layout")
    key_reach: ClassVar[int]
    """Keys run from minus this to one less than this."""

    def __init__(self, layout: L) -> None:
        self.layout = layout
        # Two levels, so that an edit copies only the row table and the rows that it touches.
        self._rows: dict[int, dict[int, C]] = {}

    def __len__(self) -> int:
        """How many chunks it has."""
        return sum(map(len, self._rows.values()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.layout == other.layout and not any(self.changed_chunks(other))

    def __hash__(self) -> int:
        return hash((self.layout, len(self)))

    def chunk(self, key: Key) -> C | None:
        row = self._rows.get(key[1])
        return row.get(key[0]) if row else None

    def chunks(self) -> Iterator[tuple[Key, C]]:
        """Iterate over the chunks row by row, from the lowest."""
        for y in sorted(self._rows):
            for x in sorted(row := self._rows[y]):
                yield (x, y), row[x]

    def changed_chunks(self, other: Self) -> Iterator[Key]:
        """The keys of the chunks that differ. Rows shared by two versions are skipped by identity."""
        if self._rows is other._rows:
            return
        for y in sorted(self._rows.keys() | other._rows.keys()):
            mine, theirs = self._rows.get(y, {}), other._rows.get(y, {})
            if mine is not theirs:
                for x in sorted(mine.keys() | theirs.keys()):
                    if x not in mine or x not in theirs or mine[x].data != theirs[x].data:
                        yield x, y

    def with_changes(self, old: Self, new: Self) -> Self:
        """A copy with the edit from `old` to `new` made in it."""
        raise NotImplementedError

    def with_chunks(self, changed: Mapping[Key, C | None]) -> Self:
        if not changed:
            return self
        made = type(self)(self.layout)
        rows = self._rows | {y: dict(self._rows.get(y, {})) for y in {y for _, y in changed}}
        for (x, y), chunk in changed.items():
            if chunk is None:
                rows[y].pop(x, None)
            else:
                rows[y][x] = chunk
        made._rows = {y: row for y, row in rows.items() if row}
        self.layout.hold(len(made))
        return made

    def data(self, since: Self | None = None) -> dict[str, str]:
        """Serialize it. With `since`, only the chunks that differ from that, with "" for a removed chunk."""
        keys = self.changed_chunks(type(self)(self.layout) if since is None else since)
        return {f"{x},{y}": chunk.text if (chunk := self.chunk((x, y))) else "" for x, y in keys}

    def with_data(self, data: Mapping[str, Any]) -> Self:
        """A copy with serialized chunks applied: the inverse of `data`."""
        self.layout.hold(sum(text != "" for text in data.values()))
        changed: dict[Key, C | None] = {}
        parsed: dict[str, C | None] = {"": None}
        size = 0
        for name, text in data.items():
            try:
                x, y = map(int, str(name).split(","))
                if not all(-self.key_reach <= each < self.key_reach for each in (x, y)) or type(text) is not str:
                    raise ValueError
                if text not in parsed:
                    parsed[text] = self._parsed(text)
            except ValueError as error:
                cause = error if isinstance(error, InvalidValueError) else 'it is not "column,row" with a text'
                raise InvalidValueError(f"The chunk {name!r:.40} is damaged: {cause}.") from None
            chunk = changed[x, y] = parsed[text]
            self._hold_bytes(size := size + (len(chunk.data) if chunk else 0))
        return self.with_chunks(changed)

    def _parsed(self, text: str) -> C | None:
        raise NotImplementedError

    def _hold_bytes(self, size: int) -> None:
        """Refuse chunks that add up to too much. Where all have one size, their number is the limit."""


def is_same_layout(*values: Any) -> bool:
    """Whether they are all bulk data, and can be compared chunk by chunk."""
    return all(isinstance(each, Chunked) and each.layout == values[0].layout for each in values)
