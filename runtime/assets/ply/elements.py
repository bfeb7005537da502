"""Parses a PLY file's elements into columns. Faces of different sizes may be mixed, as Blender writes them."""

import re
import struct
from array import array
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from greenroom.core.errors import FormatError
from greenroom.scene.values import shown

from ..limits import MAX_ELEMENTS, hold

_NAMES = ("char int8", "uchar uint8", "short int16", "ushort uint16", "int int32", "uint uint32")
_CODES = {
    name: code
    for names, code in zip((*_NAMES, "float float32", "double float64"), "bBhHiIfd", strict=True)
    for name in names.split()
}
_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_CUT_SHORT = "It holds less data than its header promises."


@dataclass
class Column:
    code: str
    """The type of its values, as `struct` spells it."""
    size_code: str = ""
    """For a list, the type of its length."""
    values: NDArray[Any] = field(default_factory=lambda: np.zeros(0))
    sizes: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))


Table = dict[str, Column]


def read_tables(data: bytes) -> tuple[dict[str, Table], list[str]]:
    """The elements by name, and the comments."""
    end = re.search(rb"[\r\n][ \t]*end_header[ \t]*(\r\n|\n|\r)", data)
    lines = data[: end.start() if end else 0].decode("utf-8-sig", "replace").strip().splitlines()
    if not end or not lines or lines[0].strip().lower() != "ply":
        raise FormatError('It is not a PLY file, whose header runs from "ply" to "end_header".')
    order, elements, comments = _header(lines[1:])
    body = data[end.end() :]
    if order == "=":
        try:
            # As doubles, text can be read in the same way as binary.
            body = np.fromstring(body, sep=" ").tobytes()
        except (ValueError, DeprecationWarning):
            raise FormatError("Its data has something that is not a number.") from None
    at = 0
    for count, table in elements.values():
        if count and table:
            at = _Rows(body, order, table, count).read(at)
    return {name: table for name, (_, table) in elements.items()}, comments


def _header(lines: list[str]) -> tuple[str, dict[str, tuple[int, Table]], list[str]]:
    order, comments = "=", []
    elements: dict[str, tuple[int, Table]] = {}
    table: Table = {}
    for number, line in enumerate(lines, 2):
        match line.split():
            case ["format", name, *_] if name in _ORDERS:
                order = _ORDERS[name]
            case ["element", name, count] if count.isdecimal() and len(count) < 20 and name not in elements:
                hold(int(count), MAX_ELEMENTS, "It", f"of {name}")
                elements[name] = int(count), (table := {})
            case ["property", kind, name] if kind in _CODES and name not in table:
                table[name] = Column(_CODES[kind])
            case ["property", "list", size, kind, name] if size in _CODES and kind in _CODES and name not in table:
                table[name] = Column(_CODES[kind], _CODES[size])
            case ["format" | "element" | "property", *_]:
                raise FormatError(f"Line {number} of its header cannot be read: {shown(line)}.")
            case ["comment", *_]:
                comments.append(line.strip().removeprefix("comment").strip())
    return order, elements, comments


class _Rows:
    def __init__(self, body: bytes, order: str, table: Table, count: int) -> None:
        self._body, self._columns, self._count = body, list(table.values()), count

        def stored(code: str) -> struct.Struct:
            return struct.Struct(order + ("d" if order == "=" else code))

        self._types = [(stored(each.code), each.size_code and stored(each.size_code)) for each in self._columns]

    def read(self, start: int) -> int:
        """Fill in the columns, and return the byte offset at which the rows end."""
        cells, end = self._walk(start, 1)
        stride = end - start
        if self._all_alike(cells[0], start, stride):
            for column, (kind, _), (at, size) in zip(self._columns, self._types, cells[0].tolist(), strict=True):
                column.values = np.ndarray(
                    (self._count, size), kind.format, self._body, at, (stride, kind.size)
                ).ravel()
                column.sizes = np.broadcast_to(np.int64(size), self._count)
            return start + stride * self._count
        cells, end = self._walk(start, self._count)
        for column, (kind, _), (at, sizes) in zip(self._columns, self._types, cells.transpose(1, 2, 0), strict=True):
            places = np.repeat(at - (sizes.cumsum() - sizes) * kind.size, sizes) + np.arange(sizes.sum()) * kind.size
            raw = sliding_window_view(np.frombuffer(self._body + bytes(kind.size), np.uint8), kind.size)[places]
            column.values, column.sizes = raw.view(kind.format).ravel(), sizes
        return end

    def _all_alike(self, first: NDArray[np.int64], start: int, stride: int) -> bool:
        """Whether every row's lists are as long as those of the first."""
        return start + stride * self._count <= len(self._body) and all(
            (np.ndarray(self._count, length.format, self._body, at - length.size, (stride,)) == size).all()
            for (_, length), (at, size) in zip(self._types, first.tolist(), strict=True)
            if length
        )

    def _walk(self, at: int, count: int) -> tuple[NDArray[np.int64], int]:
        """Where the values of each row and column start and how many they are, as (rows, columns, 2)."""
        cells, body = array("q"), self._body
        if at + count * sum((length or kind).size for kind, length in self._types) > len(body):
            raise FormatError(_CUT_SHORT)
        for _ in range(count):
            for kind, length in self._types:
                size = 1
                if length:
                    size = length.unpack_from(body, at)[0] if at + length.size <= len(body) else -1
                    at += length.size
                if not 0 <= size * kind.size <= len(body) - at:
                    raise FormatError(_CUT_SHORT)
                cells.extend((at, int(size)))
                at += int(size) * kind.size
        return np.frombuffer(cells, np.int64).reshape(count, -1, 2), at
