"""The transforms of many objects as arrays."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InvalidTypeError, InvalidValueError
from .changes import BatchChange
from .columns import Floats, Rows
from .geometry import NOISE, UNIT_TOLERANCE
from .graph import Graph
from .objects import GameObject
from .overrides import note_field
from .records import OBJECT
from .transform_kernels import all_unit
from .values import shown


class Snapshot(np.ndarray[Any, np.dtype[np.float64]]):
    """Read-only, so that a write cannot be lost, yet `batch.position += v` works."""

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        if not self.flags.writeable:
            raise InvalidValueError("This array is a snapshot. Change a .copy() of it, and assign that.")
        super().__setitem__(index, value)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)


def _free_result(name: str) -> Callable[[Snapshot, Any], Any]:
    def in_place(self: Snapshot, other: Any) -> Any:
        return getattr(operator, f"i{name}" if self.flags.writeable else name)(np.asarray(self), other)

    return in_place


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"):
    setattr(Snapshot, f"__i{_name}__", _free_result(_name))


def _snapshot(values: Floats) -> Floats:
    values.flags.writeable = False
    return values.view(Snapshot)


class Batch:
    """Reads and assigns the transforms of a fixed list of objects, with no Python loop over them."""

    __slots__ = ("_graph", "_ids", "_layout_version", "_linked", "_objects", "_rows")

    def __init__(self, graph: Graph, objects: Iterable[GameObject]) -> None:
        self._graph = graph
        self._objects = list(objects)
        for obj in self._objects:
            if not isinstance(obj, GameObject) or obj._graph is not graph:
                raise InvalidValueError(f"A batch takes objects of its own scene, which {shown(obj)} is not.")
            if not obj._alive:
                obj._gone()
        self._rows: Rows = np.array([obj._row for obj in self._objects], np.int32)
        self._ids = graph.transforms.columns.ids[self._rows]
        self._linked = [index for index, obj in enumerate(self._objects) if obj._origin is not None]
        self._layout_version = graph.transforms.layout_version

    def __len__(self) -> int:
        return len(self._objects)

    def _current_rows(self) -> Rows:
        transforms = self._graph.transforms
        if self._layout_version != transforms.layout_version:
            for index in np.flatnonzero(transforms.columns.ids.take(self._rows, mode="clip") != self._ids).tolist():
                self._rows[index] = self._objects[index]._living()._row
            self._layout_version = transforms.layout_version
        return self._rows

    def _shaped(self, values: ArrayLike, width: int, what: str) -> Floats:
        """Perhaps the caller's own array."""
        try:
            given = np.asarray(values)
            if given.dtype.kind not in "biuf" or (given.ndim and given.shape[-1] != width):
                raise ValueError
            shape = len(self), width
            return np.require(given if given.shape == shape else np.broadcast_to(given, shape), np.float64, ("C", "W"))
        except ValueError:
            raise InvalidTypeError(
                f"{what} takes numbers of shape ({len(self)}, {width}) or ({width},), not {shown(values)}."
            ) from None

    def _checked(self, values: ArrayLike, width: int, what: str) -> Floats:
        array = self._shaped(values, width, what)
        if not np.isfinite(array).all():
            culprit = self._objects[int(np.argmin(np.isfinite(array).all(axis=1)))]
            raise InvalidValueError(f"{what} must be finite, and is not for {culprit._name!r}.")
        return array

    def _pose(self, field: str, values: Floats) -> None:
        """Write checked values without making them an edit."""
        rows, transforms = self._current_rows(), self._graph.transforms
        transforms.columns.write_many(rows, field, values)
        transforms.touch_many(rows)

    def _edit(self, field: str, values: Floats) -> None:
        rows, columns, listener = self._current_rows(), self._graph.transforms.columns, self._graph.listener
        if listener is None:
            self._pose(field, values)
        else:
            old = columns.read_many(rows, field)
            self._pose(field, values)
            listener(BatchChange(self._ids, field, old, columns.read_many(rows, field)))
        for index in self._linked:
            obj = self._objects[index]
            note_field(obj, OBJECT, field, columns.read(obj._row, field))

    @property
    def position(self) -> Floats:
        """(N, 3)."""
        return _snapshot(self._graph.transforms.columns.read_many(self._current_rows(), "position"))

    @position.setter
    def position(self, values: ArrayLike) -> None:
        self._edit("position", self._checked(values, 3, "position"))

    @property
    def rotation(self) -> Floats:
        """(N, 3) Euler angles in degrees."""
        return _snapshot(self._graph.transforms.columns.eulers(self._current_rows()))

    @rotation.setter
    def rotation(self, values: ArrayLike) -> None:
        self._edit("rotation", self._checked(values, 3, "rotation"))

    @property
    def quaternion(self) -> Floats:
        """(N, 4) as x, y, z, w."""
        return _snapshot(self._graph.transforms.columns.quaternions(self._current_rows()))

    @quaternion.setter
    def quaternion(self, values: Any) -> None:
        if hasattr(values, "w") and hasattr(values, "x"):
            # A glm quaternion lists w first.
            values = (values.x, values.y, values.z, values.w)
        elif isinstance(values, (list, tuple)) and values and hasattr(values[0], "w"):
            values = [(each.x, each.y, each.z, each.w) for each in values]
        array = self._shaped(values, 4, "quaternion")
        if not all_unit(len(self) // 8, array.reshape(-1), UNIT_TOLERANCE):
            lengths = np.sqrt(np.einsum("ij,ij->i", array, self._checked(array, 4, "quaternion")))
            if not NOISE <= lengths.min() <= lengths.max() < np.inf:
                raise InvalidValueError("A quaternion has length zero, or one too great, and is no rotation.")
            array = array / np.where(np.abs(lengths - 1.0) > UNIT_TOLERANCE, lengths, 1.0)[:, None]
        self._edit("rotation", array)

    @property
    def scale(self) -> Floats:
        """(N, 3)."""
        return _snapshot(self._graph.transforms.columns.read_many(self._current_rows(), "scale"))

    @scale.setter
    def scale(self, values: ArrayLike) -> None:
        self._edit("scale", self._checked(values, 3, "scale"))

    @property
    def world_matrices(self) -> Floats:
        """(N, 4, 4), with the translation in `[:, :3, 3]`."""
        transforms = self._graph.transforms
        transforms.settle()
        matrices = np.empty((len(self), 4, 4))
        matrices[:, :3] = transforms.columns.world.take(self._current_rows(), axis=0)
        matrices[:, 3] = (0, 0, 0, 1)
        return _snapshot(matrices)
