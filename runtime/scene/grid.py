"""Bulk data for a field: an immutable 2D grid, stored in chunks that are shared between its versions."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.constant import Constant
from greenroom.core.errors import InvalidValueError

CHUNK = 64
"""Cells along a chunk's side."""
REACH = 1 << 20
"""Cells run from -REACH to REACH - 1 on each axis."""

Key = tuple[int, int]
"""A chunk's column and row. Its first cell is at CHUNK times that."""
Cells = NDArray[Any]
"""Indexed [y, x], and then by channel if there are several."""


@dataclass(frozen=True)
class Layout:
    """The cell type and encoding of a grid. It is part of the file format."""

    dtype: str
    """Little-endian, such as "<u2"."""
    channels: int = 1
    smooth: bool = False
    """Whether to delta-encode cells in the file, which compresses better if neighbours are close in value."""
    max_chunks: int = 4096
    noun: str = "cell"
    is_patch: bool = False
    """The last channel says whether a cell is overridden. See `grid_patch`."""

    def shape(self, width: int, height: int) -> tuple[int, ...]:
        return (height, width) if self.channels == 1 else (height, width, self.channels)

    def hold(self, chunks: int) -> None:
        if chunks > self.max_chunks:
            raise InvalidValueError(
                f"The limit is {self.max_chunks * CHUNK**2:,} {self.noun}s, counted in blocks of {CHUNK} by {CHUNK}, "
                "and this would take more. Split it between objects."
            )


class Chunk:
    """CHUNK by CHUNK cells, not all zero. It caches its encoded text, so a save compresses only new chunks."""

    __slots__ = ("_distinct", "_extent", "_layout", "_text", "cells", "data")

    def __init__(self, layout: Layout, data: bytes, text: str = "") -> None:
        self._layout, self._text, self.data = layout, text, data
        self._extent: tuple[int, ...] = ()
        self._distinct: Cells | None = None
        self.cells: Cells = np.frombuffer(data, layout.dtype).reshape(layout.shape(CHUNK, CHUNK))

    @classmethod
    def of(cls, layout: Layout, cells: Cells) -> Chunk | None:
        return cls(layout, cells.astype(layout.dtype, copy=False).tobytes()) if cells.any() else None

    @classmethod
    def parsed(cls, layout: Layout, text: str) -> Chunk | None:
        width = np.dtype(layout.dtype).itemsize
        size, inflater = CHUNK**2 * layout.channels * width, zlib.decompressobj()
        try:
            planes = inflater.decompress(base64.b64decode(text, validate=True), size + 1)
        except (ValueError, zlib.error):
            planes = b""
        if len(planes) != size or not inflater.eof:
            raise InvalidValueError(f"it is not {CHUNK} by {CHUNK} {layout.noun}s, compressed with zlib, in base64")
        whole = np.frombuffer(planes, np.uint8).reshape(-1, CHUNK**2).T.copy().view(f"<u{width}")
        if layout.smooth:
            whole = whole.reshape(CHUNK, CHUNK, -1).cumsum(0, whole.dtype).cumsum(1, whole.dtype)
        chunk = cls(layout, whole.tobytes(), text)
        if chunk.cells.dtype.kind == "f" and not np.isfinite(chunk.cells).all():
            raise InvalidValueError("it holds a number that is not finite")
        return chunk if chunk.cells.any() else None

    @property
    def extent(self) -> tuple[int, ...]:
        """The bounds of the non-zero cells: first column, first row, end column and end row (exclusive)."""
        if not self._extent:
            used = np.asarray(self.cells.reshape(CHUNK, CHUNK, -1).any(axis=2))
            columns, rows = (np.flatnonzero(used.any(axis=axis)).tolist() for axis in (0, 1))
            self._extent = columns[0], rows[0], columns[-1] + 1, rows[-1] + 1
        return self._extent

    @property
    def distinct(self) -> Cells:
        """The unique values in the chunk, sorted."""
        if self._distinct is None:
            values = np.sort(self.cells, axis=None)
            self._distinct = values[np.append(True, values[1:] != values[:-1])]
        return self._distinct

    @property
    def text(self) -> str:
        if not self._text:
            whole = self.cells.view(f"<u{self.cells.itemsize}").reshape(CHUNK, CHUNK, -1)
            if self._layout.smooth:
                zero = whole.dtype.type(0)
                whole = np.diff(np.diff(whole, axis=0, prepend=zero), axis=1, prepend=zero)
            # Shuffle the bytes into planes, which compress better because the high bytes are mostly equal.
            planes = whole.view(np.uint8).reshape(CHUNK**2, -1).T.tobytes()
            self._text = base64.b64encode(zlib.compress(planes)).decode("ascii")
        return self._text


class Grid(Constant):
    """A sparse immutable grid, indexed by integers of either sign. All-zero chunks are not stored."""

    __slots__ = ("_rows", "layout")

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        # Two levels, so that an edit copies only the row table and the rows that it touches.
        self._rows: dict[int, dict[int, Chunk]] = {}

    def __len__(self) -> int:
        """How many chunks it has."""
        return sum(map(len, self._rows.values()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grid) and self.layout == other.layout and not any(self.changed_chunks(other))

    def __hash__(self) -> int:
        return hash((self.layout, len(self)))

    def __repr__(self) -> str:
        count = sum(int(self.differing(chunk.cells, 0).sum()) for _, chunk in self.chunks())
        return f"{count:,} {self.layout.noun}{'s' * (count != 1)}"

    def chunk(self, key: Key) -> Chunk | None:
        row = self._rows.get(key[1])
        return row.get(key[0]) if row else None

    def chunks(self) -> Iterator[tuple[Key, Chunk]]:
        """Iterate over the chunks row by row, from the lowest."""
        for y in sorted(self._rows):
            for x in sorted(row := self._rows[y]):
                yield (x, y), row[x]

    def cells_of(self, key: Key) -> Cells:
        """The cells of a chunk, read-only. Zeros if the chunk is absent."""
        chunk = self.chunk(key)
        return chunk.cells if chunk else np.broadcast_to(np.zeros((), self.layout.dtype), self._chunk_shape)

    def changed_chunks(self, other: Grid) -> Iterator[Key]:
        """The keys of the chunks that differ. Rows shared by two versions of a grid are skipped by identity."""
        if self._rows is other._rows:
            return
        for y in sorted(self._rows.keys() | other._rows.keys()):
            mine, theirs = self._rows.get(y, {}), other._rows.get(y, {})
            if mine is not theirs:
                for x in sorted(mine.keys() | theirs.keys()):
                    if x not in mine or x not in theirs or mine[x].data != theirs[x].data:
                        yield x, y

    def differing(self, first: Cells, second: Any) -> NDArray[np.bool_]:
        """A mask of the cells that differ in any channel."""
        unequal: NDArray[np.bool_] = first != second
        return unequal if self.layout.channels == 1 else np.asarray(unequal.any(axis=2))

    def bounds(self) -> tuple[int, int, int, int]:
        """x, y, width and height of the cells that are not zero."""
        if not self._rows:
            return 0, 0, 0, 0
        rows, lowest, highest = self._rows, min(self._rows), max(self._rows)
        x = min((first := min(row)) * CHUNK + row[first].extent[0] for row in rows.values())
        right = max((last := max(row)) * CHUNK + row[last].extent[2] for row in rows.values())
        y = lowest * CHUNK + min(chunk.extent[1] for chunk in rows[lowest].values())
        top = highest * CHUNK + max(chunk.extent[3] for chunk in rows[highest].values())
        return x, y, right - x, top - y

    def at(self, x: int, y: int) -> Any:
        return self.cells_of((x // CHUNK, y // CHUNK))[y % CHUNK, x % CHUNK]

    def read(self, x: int, y: int, width: int, height: int) -> Cells:
        """A copy of a rectangle."""
        cells = np.zeros(self.layout.shape(width, height), self.layout.dtype)
        for key, in_chunk, in_rectangle in _overlaps(x, y, width, height):
            if chunk := self.chunk(key):
                cells[in_rectangle] = chunk.cells[in_chunk]
        return cells

    def written(self, x: int, y: int, cells: Cells, where: NDArray[np.bool_] | None = None) -> Grid:
        """A copy with `cells` written at x, y, masked by `where` if given. Both arrays may be broadcast views."""
        height, width = cells.shape[:2]
        if not (-REACH <= x <= REACH - width and -REACH <= y <= REACH - height):
            raise InvalidValueError(f"A {self.layout.noun}'s x and y run from {-REACH:,} to {REACH - 1:,}.")
        self.layout.hold(width * height // CHUNK**2)
        changed: dict[Key, Chunk | None] = {}
        made = 0
        for key, in_chunk, in_rectangle in _overlaps(x, y, width, height):
            old = self.cells_of(key)
            new = old.copy()
            if where is None:
                new[in_chunk] = cells[in_rectangle]
            else:
                new[in_chunk][where[in_rectangle]] = cells[in_rectangle][where[in_rectangle]]
            if not np.array_equal(old, new):
                changed[key] = Chunk.of(self.layout, new)
                # Check the limit again: a thin strip has few cells but many chunks.
                self.layout.hold(made := made + (changed[key] is not None))
        return self.with_chunks(changed)

    def with_changes(self, old: Grid, new: Grid) -> Grid:
        """A copy with the cells of `new` wherever they differ from `old`."""
        changed = {}
        for key in old.changed_chunks(new):
            cells, where = self.cells_of(key).copy(), self.differing(old.cells_of(key), new.cells_of(key))
            cells[where] = new.cells_of(key)[where]
            changed[key] = Chunk.of(self.layout, cells)
        return self.with_chunks(changed)

    def with_chunks(self, changed: Mapping[Key, Chunk | None]) -> Grid:
        if not changed:
            return self
        grid = Grid(self.layout)
        rows = self._rows | {y: dict(self._rows.get(y, {})) for y in {y for _, y in changed}}
        for (x, y), chunk in changed.items():
            if chunk is None:
                rows[y].pop(x, None)
            else:
                rows[y][x] = chunk
        grid._rows = {y: row for y, row in rows.items() if row}
        self.layout.hold(len(grid))
        return grid

    def data(self, since: Grid | None = None) -> dict[str, str]:
        """Serialize the grid. With `since`, only the chunks that differ from it, with "" for a removed chunk."""
        keys = self.changed_chunks(Grid(self.layout) if since is None else since)
        return {f"{x},{y}": chunk.text if (chunk := self.chunk((x, y))) else "" for x, y in keys}

    def with_data(self, data: Mapping[str, Any]) -> Grid:
        """A copy with serialized chunks applied: the inverse of `data`."""
        self.layout.hold(sum(text != "" for text in data.values()))
        changed: dict[Key, Chunk | None] = {}
        parsed: dict[str, Chunk | None] = {"": None}
        for name, text in data.items():
            try:
                x, y = map(int, str(name).split(","))
                if not all(-REACH <= each * CHUNK < REACH for each in (x, y)) or type(text) is not str:
                    raise ValueError
                if text not in parsed:
                    parsed[text] = Chunk.parsed(self.layout, text)
            except ValueError as error:
                cause = error if isinstance(error, InvalidValueError) else 'it is not "column,row" with a text'
                raise InvalidValueError(f"The chunk {name!r:.40} is damaged: {cause}.") from None
            changed[x, y] = parsed[text]
        return self.with_chunks(changed)

    @property
    def _chunk_shape(self) -> tuple[int, ...]:
        return self.layout.shape(CHUNK, CHUNK)


def is_same_layout(*values: Any) -> bool:
    """Whether they are all grids, and can be compared cell by cell."""
    return all(type(each) is Grid and each.layout == values[0].layout for each in values)


Area = tuple[slice, slice]


def _overlaps(x: int, y: int, width: int, height: int) -> Iterator[tuple[Key, Area, Area]]:
    columns = list(_spans(x, width))
    for row, in_row, of_rows in _spans(y, height):
        for column, in_column, of_columns in columns:
            yield (column, row), (in_row, in_column), (of_rows, of_columns)


def _spans(start: int, length: int) -> Iterator[tuple[int, slice, slice]]:
    for index in range(start // CHUNK, (start + length - 1) // CHUNK + 1 if length > 0 else start // CHUNK):
        low, high = max(start, index * CHUNK), min(start + length, (index + 1) * CHUNK)
        yield index, slice(low - index * CHUNK, high - index * CHUNK), slice(low - start, high - start)
