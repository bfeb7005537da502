"""Bulk data for a field: an immutable 2D grid."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import InvalidValueError

from .chunked import Chunked, deflated, inflated
from .chunked import Key as Key

CHUNK = 64
"""Cells along a chunk's side."""
REACH = 1 << 20
"""Cells run from -REACH to REACH - 1 on each axis."""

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
    subdivisions: int = 1
    """How many of its cells lie along one cell of its component's main grid. It divides CHUNK."""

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
        size = CHUNK**2 * layout.channels * width
        if len(planes := inflated(text, size)) != size:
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
            self._text = deflated(planes)
        return self._text


class Grid(Chunked[Layout, Chunk]):
    """A sparse immutable grid, indexed by integers of either sign. A chunk's first cell is at CHUNK times its key."""

    __slots__ = ()
    key_reach = REACH // CHUNK

    def __repr__(self) -> str:
        count = sum(int(self.differing(chunk.cells, 0).sum()) for _, chunk in self.chunks())
        return f"{count:,} {self.layout.noun}{'s' * (count != 1)}"

    def cells_of(self, key: Key) -> Cells:
        """The cells of a chunk, read-only. Zeros if the chunk is absent."""
        chunk = self.chunk(key)
        return chunk.cells if chunk else np.broadcast_to(np.zeros((), self.layout.dtype), self._chunk_shape)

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

    def _parsed(self, text: str) -> Chunk | None:
        return Chunk.parsed(self.layout, text)

    @property
    def _chunk_shape(self) -> tuple[int, ...]:
        return self.layout.shape(CHUNK, CHUNK)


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
