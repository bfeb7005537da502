"""Long arrays: growing them, and working through them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_IN_A_PIECE = 8192


def with_room(array: NDArray[Any], count: int, fill: float = 0) -> NDArray[Any]:
    """The array itself if it has `count` lines, or else a copy with those and more."""
    if count <= len(array):
        return array
    grown = np.full((max(count, len(array) * 2), *array.shape[1:]), fill, array.dtype)
    grown[: len(array)] = array
    return grown


def groups(slots: NDArray[Any], keys: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """The slots that share each key. In order of first slot, since keys are addresses, which differ from run to run."""
    for first in np.sort(np.unique(keys, return_index=True)[1]).tolist():
        yield slots[keys == keys[first]]


def pieces_of(count: int) -> Iterator[slice]:
    """So many lines, in pieces whose temporaries stay in the processor's cache."""
    return (slice(start, min(start + _IN_A_PIECE, count)) for start in range(0, count, _IN_A_PIECE))
