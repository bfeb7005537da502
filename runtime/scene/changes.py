"""The record of an edit. A change holds ids and stored values, never live objects."""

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
    """Position, rotation or scale of many objects, as `Columns.read_many` gives them."""

    ids: NDArray[np.int64]
    field: str
    old: NDArray[np.float64]
    new: NDArray[np.float64]
    inherited: NDArray[np.bool_] | None = None
    """Which of them took the old value from a prefab. None in a scene that has no instances."""


class PlaceChange(Struct):
    """A move in the hierarchy. A place is the parent's id and the next sibling's, or 0 for the last."""

    id: int
    old: tuple[int, int]
    new: tuple[int, int]


class ComponentChange(Struct):
    """A component coming or going."""

    id: int
    key: str
    old: ComponentRecord | None
    new: ComponentRecord | None


class SubtreeChange(Struct):
    """An object and all below it coming, going, or being replaced in place."""

    id: int
    before: int
    """The next sibling's id, or 0."""
    old: list[ObjectRecord] | None
    new: list[ObjectRecord] | None


class OverrideChange(Struct):
    """The overrides of one object in the link whose Actor is `id`."""

    id: int
    source_id: int
    old: Overrides
    new: Overrides


class PrefabChange(Struct):
    """Instances going from one reading of their prefab to another. They keep their overrides."""

    ids: list[int]
    old: Any
    new: Any


Change = FieldChange | BatchChange | PlaceChange | ComponentChange | SubtreeChange | OverrideChange | PrefabChange
