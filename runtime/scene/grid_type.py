"""The field types of bulk data."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Generic, TypeVar

from greenroom.core.errors import InvalidTypeError, InvalidValueError

from .field_types import FieldType
from .grid import Chunk, Grid, Key, Layout
from .grid_patch import patch_layout
from .point_set import PointLayout, PointSet
from .values import shown

V = TypeVar("V", Grid, PointSet)


class ChunkedType(FieldType, Generic[V]):
    blank: V

    @cached_property
    def patches(self) -> "ChunkedType[V]":
        """The field type of this field's overrides. See `grid_patch`."""
        raise NotImplementedError

    def check(self, value: Any, what: str) -> V:
        if isinstance(value, type(self.blank)) and value.layout == self.blank.layout:
            return value
        if not isinstance(value, dict):
            raise InvalidTypeError(f"{what} takes {self._wanted()}, not {shown(value)}.")
        try:
            return self.blank.with_data(value)
        except InvalidValueError as error:
            raise InvalidValueError(f"{what}: {error}") from None

    def merged(self, base: Any, ours: Any, theirs: Any) -> tuple[V, V]:
        """The results differ only where both sides changed one place in different ways."""
        base, ours, theirs = (self.check(each, "") for each in (base, ours, theirs))
        try:
            return self._joined(base, ours, theirs), self._joined(base, theirs, ours)
        except InvalidValueError:
            # The merged value would exceed the size limit, so leave the sides unchanged, as a conflict.
            return ours, theirs

    def _wanted(self) -> str:
        raise NotImplementedError

    def _joined(self, base: V, own: V, other: V) -> V:
        raise NotImplementedError


class GridType(ChunkedType[Grid]):
    """Declared as `Annotated[Grid, GridType(Layout("<u2"))]`."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.blank = Grid(layout)

    @cached_property
    def patches(self) -> "GridType":
        return GridType(patch_layout(self.layout))

    def _wanted(self) -> str:
        return f"a grid of {self.layout.noun}s"

    def describe_change(self, old: Any, new: Any) -> str:
        old, new = self.check(old, ""), self.check(new, "")
        count = sum(int(old.differing(old.cells_of(key), new.cells_of(key)).sum()) for key in old.changed_chunks(new))
        return f"{count:,} {self.layout.noun}{'s' * (count != 1)} changed"

    def _joined(self, base: Grid, own: Grid, other: Grid) -> Grid:
        taken: dict[Key, Chunk | None] = {}
        edited = set(base.changed_chunks(own))
        for key in base.changed_chunks(other):
            if key in edited:
                cells = own.cells_of(key).copy()
                untouched = ~base.differing(cells, base.cells_of(key))
                cells[untouched] = other.cells_of(key)[untouched]
                taken[key] = Chunk.of(self.layout, cells)
            else:
                taken[key] = other.chunk(key)
        return own.with_chunks(taken)


class PointSetType(ChunkedType[PointSet]):
    def __init__(self, layout: PointLayout) -> None:
        self.blank = PointSet(layout)

    @cached_property
    def patches(self) -> "PointSetType":
        return PointSetType(replace(self.blank.layout, is_patch=True))

    def _wanted(self) -> str:
        return f"the {self.blank.layout.noun} of a component like it"

    def describe_change(self, old: Any, new: Any) -> str:
        old, new, layout = self.check(old, ""), self.check(new, ""), self.blank.layout
        added, removed = new.difference(old).count, old.difference(new).count
        if layout.is_patch:
            return f"{added + removed:,} {layout.noun} changed"
        return f"{added:,} {layout.noun} added, {removed:,} removed"

    def _joined(self, base: PointSet, own: PointSet, other: PointSet) -> PointSet:
        return own.joined(base, other)
