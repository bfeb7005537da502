"""The transforms of many objects as arrays."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from greenroom.core.errors import InvalidTypeError, InvalidValueError

from .changes import BatchChange
from .columns import Floats, Rows
from .geometry import NOISE, UNIT_TOLERANCE
from .graph import Graph
from .objects import GameObject
from .overrides import OVERRIDE_BITS, inherits, mark_rows
from .transform_kernels import all_unit
from .values import shown


class Snapshot(np.ndarray[Any, np.dtype[np.float64]]):
    """A read-only array, so that a write cannot be silently lost. `batch.position += v` still works."""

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


def _xyzw_by_name(values: Any) -> Any:
    """The parts of rotations that say which of them is w. None for bare numbers."""
    if hasattr(values, "as_quat"):
        return values.as_quat()
    if hasattr(values, "w") and hasattr(values, "x"):
        return values.x, values.y, values.z, values.w
    if isinstance(values, (list, tuple, glm.array)) and any(hasattr(each, "w") for each in values):
        if not all(hasattr(each, "w") for each in values):
            raise InvalidTypeError("Give only glm quaternions or only numbers: they may not have w in the same place.")
        turns: list[Any] = list(values)
        return [(each.x, each.y, each.z, each.w) for each in turns]
    return None


def _warn_of_order() -> None:
    warnings.warn(
        "A batch's `quaternion` holds numbers as x, y, z, w, while pyglm lists w first. "
        "Say which you mean with `quaternion_xyzw` or `quaternion_wxyz`.",
        stacklevel=3,
    )


class RowSet:
    """The transform rows of a fixed list of objects, for bulk reads and edits. It tracks rows that move."""

    def __init__(self, graph: Graph, objects: Iterable[GameObject]) -> None:
        self.graph = graph
        self.objects = list(objects)
        for obj in self.objects:
            if not isinstance(obj, GameObject) or obj._graph is not graph:
                raise InvalidValueError(f"A batch takes objects of its own scene, which {shown(obj)} is not.")
            if not obj._alive:
                obj._gone()
        self._rows: Rows = np.array([obj._row for obj in self.objects], np.int32)
        self._ids = graph.transforms.columns.ids[self._rows]
        self._layout_version = graph.transforms.layout_version

    @property
    def rows(self) -> Rows:
        transforms = self.graph.transforms
        if self._layout_version != transforms.layout_version:
            for index in np.flatnonzero(transforms.columns.ids.take(self._rows, mode="clip") != self._ids).tolist():
                self._rows[index] = self.objects[index]._living()._row
            self._layout_version = transforms.layout_version
        return self._rows

    def edit(self, field: str, values: Floats) -> None:
        """Set position, rotation or scale to already validated values, as an edit."""
        graph, rows = self.graph, self.rows
        columns, listener = graph.transforms.columns, graph.listener
        old = columns.read_many(rows, field) if listener is not None else values
        columns.write_many(rows, field, values)
        graph.transforms.touch_many(rows)
        if listener is not None:
            listener(BatchChange(self._ids, field, old, columns.read_many(rows, field), self._inheriting(field)))
        mark_rows(graph, rows, field)

    def _inheriting(self, field: str) -> NDArray[np.bool_] | None:
        if not self.graph.instances:
            return None
        # Check the override bits first: after the first frame of a drag all are set, so no object is visited.
        found = self.graph.transforms.columns.overridden[self._rows] & OVERRIDE_BITS[field] == 0
        unsure = np.flatnonzero(found)
        found[unsure] = [inherits(self.objects[index], field) for index in unsure.tolist()]
        return np.asarray(found)


class Batch:
    """Reads and assigns the transforms of a fixed list of objects, with no Python loop over them."""

    __slots__ = ("_graph", "_set")

    def __init__(self, graph: Graph, objects: Iterable[GameObject]) -> None:
        self._graph, self._set = graph, RowSet(graph, objects)

    def __len__(self) -> int:
        return len(self._set.objects)

    def _shaped(self, values: ArrayLike, width: int, what: str) -> Floats:
        """The values as an (N, width) float64 array. It may be the caller's own array, not a copy."""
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
            culprit = self._set.objects[int(np.argmin(np.isfinite(array).all(axis=1)))]
            raise InvalidValueError(f"{what} must be finite, and is not for {culprit._name!r}.")
        return array

    @property
    def position(self) -> Floats:
        """(N, 3) local positions."""
        return _snapshot(self._graph.transforms.columns.read_many(self._set.rows, "position"))

    @position.setter
    def position(self, values: ArrayLike) -> None:
        self._set.edit("position", self._checked(values, 3, "position"))

    @property
    def rotation(self) -> Floats:
        """(N, 3) Euler angles in degrees."""
        return _snapshot(self._graph.transforms.columns.eulers(self._set.rows))

    @rotation.setter
    def rotation(self, values: ArrayLike) -> None:
        self._set.edit("rotation", self._checked(values, 3, "rotation"))

    @property
    def quaternion(self) -> Floats:
        """Takes glm quaternions or a SciPy Rotation. As bare numbers it is `quaternion_xyzw`, with a warning."""
        _warn_of_order()
        return self.quaternion_xyzw

    @quaternion.setter
    def quaternion(self, values: Any) -> None:
        if (by_name := _xyzw_by_name(values)) is None:
            _warn_of_order()
        self.quaternion_xyzw = values if by_name is None else by_name

    @property
    def quaternion_wxyz(self) -> Floats:
        """(N, 4) with w first, as pyglm and MuJoCo have it."""
        return _snapshot(np.roll(np.asarray(self.quaternion_xyzw), 1, axis=1))

    @quaternion_wxyz.setter
    def quaternion_wxyz(self, values: ArrayLike) -> None:
        by_name = _xyzw_by_name(values)
        self.quaternion_xyzw = (
            np.roll(self._shaped(values, 4, "quaternion"), -1, axis=1) if by_name is None else by_name
        )

    @property
    def quaternion_xyzw(self) -> Floats:
        """(N, 4) with w last, as SciPy and glTF have it."""
        return _snapshot(self._graph.transforms.columns.quaternions(self._set.rows))

    @quaternion_xyzw.setter
    def quaternion_xyzw(self, values: ArrayLike) -> None:
        by_name = _xyzw_by_name(values)
        array = self._shaped(values if by_name is None else by_name, 4, "quaternion")
        if not all_unit(len(self) // 8, array.reshape(-1), UNIT_TOLERANCE):
            lengths = np.sqrt(np.einsum("ij,ij->i", array, self._checked(array, 4, "quaternion")))
            if not NOISE <= lengths.min() <= lengths.max() < np.inf:
                raise InvalidValueError("A quaternion has length zero, or one too great, and is no rotation.")
            array = array / np.where(np.abs(lengths - 1.0) > UNIT_TOLERANCE, lengths, 1.0)[:, None]
        self._set.edit("rotation", array)

    @property
    def scale(self) -> Floats:
        """(N, 3) local scales."""
        return _snapshot(self._graph.transforms.columns.read_many(self._set.rows, "scale"))

    @scale.setter
    def scale(self, values: ArrayLike) -> None:
        self._set.edit("scale", self._checked(values, 3, "scale"))

    @property
    def world_matrices(self) -> Floats:
        """(N, 4, 4), with the translation in `[:, :3, 3]`."""
        transforms = self._graph.transforms
        transforms.propagate()
        matrices = np.empty((len(self), 4, 4))
        matrices[:, :3] = transforms.columns.world.take(self._set.rows, axis=0)
        matrices[:, 3] = (0, 0, 0, 1)
        return _snapshot(matrices)
