"""The field type for Grid values."""

from functools import cached_property
from typing import Any

from greenroom.core.errors import InvalidTypeError, InvalidValueError

from .field_types import FieldType
from .grid import Chunk, Grid, Key, Layout
from .grid_patch import patch_layout
from .values import shown


class GridType(FieldType):
    """Declared as `Annotated[Grid, GridType(Layout("<u2"))]`."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.blank = Grid(layout)

    @cached_property
    def patches(self) -> "GridType":
        """The field type of this field's overrides. See `grid_patch`."""
        return GridType(patch_layout(self.layout))

    def check(self, value: Any, what: str) -> Grid:
        if isinstance(value, Grid) and value.layout == self.layout:
            return value
        if not isinstance(value, dict):
            raise InvalidTypeError(f"{what} takes a grid of {self.layout.noun}s, not {shown(value)}.")
        try:
            return Grid(self.layout).with_data(value)
        except InvalidValueError as error:
            raise InvalidValueError(f"{what}: {error}") from None

    def describe_change(self, old: Any, new: Any) -> str:
        old, new = self.check(old, ""), self.check(new, "")
        count = sum(int(old.differing(old.cells_of(key), new.cells_of(key)).sum()) for key in old.changed_chunks(new))
        return f"{count:,} {self.layout.noun}{'s' * (count != 1)} changed"

    def merged(self, base: Any, ours: Any, theirs: Any) -> tuple[Grid, Grid]:
        """Merge cell by cell. The results differ only where both sides changed a cell to different values."""
        base, ours, theirs = (self.check(each, "") for each in (base, ours, theirs))
        return self._joined(base, ours, theirs), self._joined(base, theirs, ours)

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
        try:
            return own.with_chunks(taken)
        except InvalidValueError:
            # The merged grid would exceed the size limit, so leave this side unchanged, as a conflict.
            return own
