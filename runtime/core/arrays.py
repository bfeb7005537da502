"""Helpers for large numpy arrays: growing, grouping and chunking."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_IN_A_PIECE = 8192


def with_room(array: NDArray[Any], count: int, fill: float = 0) -> NDArray[Any]:
    """The array itself if it has at least `count` rows, otherwise a padded copy that is at least twice as long."""
    if count <= len(array):
        return array
    grown = np.full((max(count, len(array) * 2), *array.shape[1:]), fill, array.dtype)
    grown[: len(array)] = array
    return grown


def groups(slots: NDArray[Any], keys: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Group slots by key.

    Groups are ordered by first occurrence, because keys are memory addresses, whose order differs between runs.
    """
    for first in np.sort(np.unique(keys, return_index=True)[1]).tolist():
        yield slots[keys == keys[first]]


def pieces_of(count: int) -> Iterator[slice]:
    """Split `count` rows into slices small enough for their temporary arrays to stay in the CPU cache."""
    return (slice(start, min(start + _IN_A_PIECE, count)) for start in range(0, count, _IN_A_PIECE))
