"""Change records, which describe edits. A change holds ids and stored values, never live objects."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from .records import ComponentRecord, ObjectRecord, Overrides


class FieldChange(Struct):
    """One field of a component, or of the object itself where `component` is OBJECT."""

    id: int
    component: str
    field: str
    old: Any
    new: Any


class BatchChange(Struct):
    """Position, rotation or scale of many objects, in the format of `Columns.read_many`."""

    ids: NDArray[np.int64]
    field: str
    old: NDArray[np.float64]
    new: NDArray[np.float64]
    inherited: NDArray[np.bool_] | None = None
    """Which objects inherited the old value from a prefab. None in a scene with no prefab instances."""


class PlaceChange(Struct):
    """A move in the hierarchy. A place is (parent id, next sibling's id), with 0 for no next sibling."""

    id: int
    old: tuple[int, int]
    new: tuple[int, int]


class ComponentChange(Struct):
    """A component being added or removed."""

    id: int
    key: str
    old: ComponentRecord | None
    new: ComponentRecord | None


class SubtreeChange(Struct):
    """An object and its descendants being added, removed, or replaced in place."""

    id: int
    before: int
    """The next sibling's id, or 0."""
    old: list[ObjectRecord] | None
    new: list[ObjectRecord] | None


class OverrideChange(Struct):
    """A change to the overrides of one object in the prefab instance whose root is `id`."""

    id: int
    source_id: int
    old: Overrides
    new: Overrides


class PrefabChange(Struct):
    """Instances switching from one version of their prefab to another. They keep their overrides."""

    ids: list[int]
    old: Any
    new: Any


Change = FieldChange | BatchChange | PlaceChange | ComponentChange | SubtreeChange | OverrideChange | PrefabChange
