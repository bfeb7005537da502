"""Per-cell overrides of a grid, so that a prefab instance still inherits all the other cells.

A patch is a Grid with one more channel, which is 1 in the overridden cells. So it is saved, compared, merged and
journalled cell by cell like any other grid. A PointSet and keyed tracks have patches of their own, to which these
functions pass them.
"""

from dataclasses import replace
from typing import Any, TypeGuard

import numpy as np

from .chunked import Chunked
from .grid import CHUNK, Chunk, Grid, Layout
from .keyed_tracks import NO_PATCH, is_key_patch, laid_over
from .point_set import PointSet


def patch_layout(layout: Layout) -> Layout:
    return replace(layout, channels=layout.channels + 1, is_patch=True)


def is_patch(value: Any) -> TypeGuard[Grid | PointSet]:
    return isinstance(value, Chunked) and value.layout.is_patch


def is_empty_patch(value: Any) -> bool:
    return not len(value) if is_patch(value) else bool(value == NO_PATCH)


def patched(base: Any, override: Any) -> Any:
    """Apply an override to a field's value. A patch changes some cells, and anything else replaces `base`.

    Applying a patch to a patch combines the two.
    """
    if is_key_patch(override):
        return laid_over(override, base)
    if not is_patch(override):
        return override
    if isinstance(override, PointSet):
        return override.laid_over(base)
    if type(base) is not Grid:
        base = Grid(replace(override.layout, channels=override.layout.channels - 1, is_patch=False))
    changed = {}
    for key, chunk in override.chunks():
        cells, where = base.cells_of(key).reshape(CHUNK, CHUNK, -1).copy(), chunk.cells[..., -1] != 0
        cells[where] = chunk.cells[..., : cells.shape[2]][where]
        changed[key] = Chunk.of(base.layout, cells)
    result: Grid = base.with_chunks(changed)
    return result


def extended(patch: Any, source: Any, old: Any, new: Any) -> Grid | PointSet:
    """The patch after an edit from `old` to `new`. A cell set back to the prefab's value is no longer overridden."""
    if isinstance(new, PointSet):
        points: PointSet = PointSet(replace(new.layout, is_patch=True)) if patch is None else patch
        return points.extended(source, old, new)
    return _extended_grid(patch, source, old, new)


def _extended_grid(patch: Grid | None, source: Grid, old: Grid, new: Grid) -> Grid:
    patch = Grid(patch_layout(new.layout)) if patch is None else patch
    changed = {}
    for key in old.changed_chunks(new):
        cells, wanted = patch.cells_of(key).copy(), new.cells_of(key)
        edited = new.differing(old.cells_of(key), wanted)
        own = edited & new.differing(source.cells_of(key), wanted)
        cells[edited] = 0
        cells[own] = np.dstack([wanted, own])[own]
        changed[key] = Chunk.of(patch.layout, cells)
    return patch.with_chunks(changed)
