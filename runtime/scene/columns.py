"""The transforms of a scene, as float64 columns with one row per object."""

from __future__ import annotations

import math
import mmap
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .transform_kernels import (
    BLOCK,
    BY_EULER,
    BY_NEW_EULER,
    BY_QUATERNION,
    compose,
    derive_eulers,
    derive_quaternions,
    store_rotations,
    sweep,
)
from .values import ONE, ZERO, Rotation, Vec3

Floats = NDArray[np.float64]
Rows = NDArray[np.int32]

_LAYOUT: dict[str, tuple[tuple[int, ...], type]] = {
    "position": ((3,), np.float64),
    "euler": ((3,), np.float64),
    "quaternion": ((4,), np.float64),
    "scale": ((3,), np.float64),
    "world": ((3, 4), np.float64),
    "ids": ((), np.int64),
    "parent": ((), np.uint32),
    "shear_slot": ((), np.uint32),
    "rotation_mode": ((), np.uint8),
    "dirty": ((), np.uint8),
    "overridden": ((), np.uint8),
    "active": ((), np.uint8),
    "active_in_hierarchy": ((), np.uint8),
}
_MAPPED_FROM = 1 << 18
_CLEARED_AHEAD = 256
_MILLION = 1 << 20
pack_vector = struct.Struct("3d").pack_into
"""The fastest way to write three floats: call it with a column's cells, the byte offset (row * 24), and x, y, z."""


class Cells:
    """Each column as a 1D memoryview, which is faster than numpy for accessing single numbers."""

    __slots__ = tuple(_LAYOUT)
    position: Any
    euler: Any
    quaternion: Any
    scale: Any
    world: Any
    ids: Any
    parent: Any
    shear_slot: Any
    rotation_mode: Any
    dirty: Any
    overridden: Any
    active: Any
    active_in_hierarchy: Any


class Columns:
    """The transform columns. Row 0 is the root's parent: an identity transform that is never active.

    The arrays are replaced when they grow or are reordered, so keep a reference to this object and not to them.
    """

    position: Floats
    euler: Floats
    quaternion: Floats
    scale: Floats
    world: Floats
    """The world matrices, (rows, 3, 4). Up to date after `Transforms.propagate`."""
    ids: NDArray[np.int64]
    parent: NDArray[np.uint32]
    shear_slot: NDArray[np.uint32]
    rotation_mode: NDArray[np.uint8]
    dirty: NDArray[np.uint8]
    overridden: NDArray[np.uint8]
    """An override bit for each transform field. See `overrides`."""
    active: NDArray[np.uint8]
    active_in_hierarchy: NDArray[np.uint8]
    """1 where the object is alive and active in the hierarchy."""

    def __init__(self) -> None:
        self.cells = Cells()
        self.capacity = BLOCK * 2
        self.cleared = 0
        """Never-used rows below this index are already initialized with a new object's defaults."""
        room = np.zeros(BLOCK * 12 + 8)
        self._block = room[-room.ctypes.data % 64 // 8 :]
        """Scratch space for a sweep's local matrices. Aligned to a cache line, so that no SIMD vector spans two."""
        self._shears = np.zeros((4, 3))
        self._spare_shear_slots = [3, 2, 1]
        for name, (shape, kind) in _LAYOUT.items():
            setattr(self, name, np.zeros((self.capacity, *shape), kind))
        self.world[0, :, :3] = np.eye(3)
        self._expose()

    def _expose(self) -> None:
        flat = {name: getattr(self, name).reshape(-1) for name in _LAYOUT}
        flat["shear"] = self._shears.reshape(-1)
        for name in _LAYOUT:
            setattr(self.cells, name, flat[name].data)
        order = ("parent", "rotation_mode", "position", "euler", "quaternion", "scale", "shear_slot")
        self._compose_columns = [flat[name] for name in (*order, "shear", "world")]
        self._rotation_columns = [flat[name] for name in ("euler", "quaternion", "rotation_mode")]

    def rebuild(self, kept: Rows | slice, capacity: int) -> None:
        """Move the kept rows, in that order, to the start of new columns."""
        capacity += -capacity % BLOCK
        for name, (shape, kind) in _LAYOUT.items():
            old = getattr(self, name)[kept]
            new = _zeros((capacity, *shape), kind)
            new[: len(old)] = old
            setattr(self, name, new)
        self.capacity, self.cleared = capacity, 0
        self._expose()

    def make_room(self, rows: int) -> None:
        """Reserve a known number of rows at once, to avoid growing repeatedly."""
        if rows > self.capacity:
            self.rebuild(slice(None), rows + _CLEARED_AHEAD)

    def clear_from(self, first: int, count: int = 1) -> None:
        """Give unused rows, and some ahead, a new object's defaults, so that `create` need not write them."""
        if first + count > self.capacity:
            # Grow generously: spare rows take no physical memory, while each reallocation touches every page.
            roomy = first * (4 if first < _MILLION else 2)
            self.rebuild(slice(first), max(first + count + _CLEARED_AHEAD, roomy))
        self.cleared = min(first + count + _CLEARED_AHEAD, self.capacity)
        rows = slice(first, self.cleared)
        self.scale[rows], self.quaternion[rows, 3], self.rotation_mode[rows] = 1.0, 1.0, BY_EULER
        self.dirty[rows] = self.active[rows] = self.active_in_hierarchy[rows] = 1

    def clear_row(self, row: int) -> None:
        """Reset a previously used row to a new object's defaults."""
        cells = self.cells
        self.write_rotation(row, ZERO)
        self.write(row, "scale", ONE)
        cells.overridden[row] = 0
        cells.dirty[row] = cells.active[row] = cells.active_in_hierarchy[row] = 1

    def save_rows(self, count: int) -> tuple[Any, ...]:
        """A copy of the first `count` rows, which are all those in use."""
        return [getattr(self, name)[:count].copy() for name in _LAYOUT], self._shears.copy(), self._spare_shear_slots[:]

    def load_rows(self, saved: tuple[Any, ...], in_use: int) -> None:
        """Replace the `in_use` rows by what `save_rows` gave."""
        columns, shears, spare = saved
        self.make_room(count := len(columns[0]))
        for name, rows in zip(_LAYOUT, columns, strict=True):
            column = getattr(self, name)
            column[:count], column[count:in_use] = rows, 0
        self.cleared, self._shears, self._spare_shear_slots = 0, shears.copy(), spare[:]
        self._expose()

    def copy_rows(self, source: Rows, target: Rows) -> None:
        for name in _LAYOUT:
            column = getattr(self, name)
            column[target] = column[source]

    def compose_rows(self, rows: NDArray[np.uint32]) -> None:
        if len(rows):
            compose(len(rows), rows, *self._compose_columns)

    def compose_dirty(self, start: int, stop: int) -> None:
        sweep(stop - start, start, stop, self.dirty, self._block, *self._compose_columns)

    def read(self, row: int, field: str) -> Any:
        """The stored value of position, rotation, scale or shear."""
        cells = self.cells
        if field == "shear":
            slot = cells.shear_slot[row]
            return tuple(self._shears[slot].tolist()) if slot else ZERO
        if field != "rotation":
            column = getattr(cells, field)
        elif cells.rotation_mode[row] == BY_QUATERNION:
            return tuple(cells.quaternion[row * 4 : row * 4 + 4])
        else:
            column = cells.euler
        at = row * 3
        return column[at], column[at + 1], column[at + 2]

    def read_transform(self, row: int) -> tuple[Vec3, Rotation, Vec3, Vec3]:
        """Position, rotation, scale and shear."""
        cells, at = self.cells, row * 3
        position, scale = cells.position, cells.scale
        by_quaternion = cells.rotation_mode[row] == BY_QUATERNION
        return (
            (position[at], position[at + 1], position[at + 2]),
            tuple(cells.quaternion[row * 4 : row * 4 + 4] if by_quaternion else cells.euler[at : at + 3]),
            (scale[at], scale[at + 1], scale[at + 2]),
            self.read(row, "shear") if cells.shear_slot[row] else ZERO,
        )

    def write(self, row: int, field: str, value: Any) -> None:
        if field == "rotation":
            self.write_rotation(row, value)
        elif field == "shear":
            self.write_shear(row, value)
        else:
            column, at = getattr(self.cells, field), row * 3
            column[at], column[at + 1], column[at + 2] = value

    def write_rotation(self, row: int, value: Rotation) -> None:
        cells = self.cells
        if len(value) == 3:
            column, at = cells.euler, row * 3
            column[at], column[at + 1], column[at + 2] = value
            cells.rotation_mode[row] = BY_NEW_EULER
        else:
            column, at = cells.quaternion, row * 4
            column[at], column[at + 1], column[at + 2], column[at + 3] = value
            cells.rotation_mode[row] = BY_QUATERNION

    def write_shear(self, row: int, value: Vec3) -> None:
        slot = self.cells.shear_slot[row]
        if value == ZERO:
            if slot:
                self._spare_shear_slots.append(slot)
                self.cells.shear_slot[row] = 0
            return
        if not slot:
            if not self._spare_shear_slots:
                count = len(self._shears)
                self._shears = np.concatenate([self._shears, np.zeros((count, 3))])
                self._spare_shear_slots = list(range(count, count * 2))
                self._expose()
            slot = self.cells.shear_slot[row] = self._spare_shear_slots.pop()
        self._shears[slot] = value

    def eulers(self, rows: Rows) -> Floats:
        derive_eulers(len(rows), rows, *self._rotation_columns)
        return self.euler.take(rows, axis=0)

    @property
    def shears(self) -> Floats:
        """The shear values, indexed by `shear_slot`. Slot 0 is zero shear."""
        return self._shears

    def quaternions(self, rows: Rows) -> Floats:
        derive_quaternions(len(rows), rows, *self._rotation_columns)
        return self.quaternion.take(rows, axis=0)

    def read_many(self, rows: Rows, field: str) -> Floats:
        """The stored values of many rows. Rotations are (N, 4), with NaN as the fourth number for Euler angles."""
        if field != "rotation":
            values: Floats = getattr(self, field).take(rows, axis=0)
            return values
        values = self.quaternion.take(rows, axis=0)
        by_euler = self.rotation_mode[rows] != BY_QUATERNION
        values[by_euler, :3] = self.euler[rows[by_euler]]
        values[by_euler, 3] = np.nan
        return values

    def write_many(self, rows: Rows, field: str, values: Floats) -> None:
        """The inverse of `read_many`. Rotations may also be (N, 3), all Euler angles."""
        if field == "rotation":
            rows, flat = np.require(rows, np.int32, ("C", "W")), np.require(values, np.float64, ("C", "W")).reshape(-1)
            store_rotations(len(rows) // 4, rows, flat, values.shape[1], *self._rotation_columns)
        else:
            # Viewing each row as one opaque item makes the copy several times faster than number by number.
            item = np.dtype((np.void, 3 * 8))
            getattr(self, field).view(item).put(rows, np.add(values, 0.0, order="C").view(item))


def _zeros(shape: tuple[int, ...], kind: type) -> NDArray[Any]:
    """Allocate a column. Large ones use mmap, so that unused rows take no memory and old ones return to the OS."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    if size < _MAPPED_FROM:
        return np.zeros(shape, kind)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), kind).reshape(shape)
