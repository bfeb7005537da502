"""Helpers for dropping a model's damaged faces and keeping the rest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import FormatError

from .dependencies import Dependencies


def is_drawable(positions: NDArray[Any]) -> NDArray[np.bool_]:
    """For each vertex, whether it is finite as float32."""
    return np.asarray((np.abs(positions) <= np.finfo(np.float32).max).all(axis=-1))


def whole_faces(usable: NDArray[np.bool_], sizes: NDArray[np.int64]) -> NDArray[np.bool_]:
    """For each face, whether all its corners are usable."""
    return np.asarray(np.bincount(np.arange(len(sizes)).repeat(sizes)[~usable], minlength=len(sizes)) == 0)


def report_faults(faults: list[str], dependencies: Dependencies, *, anything_left: bool) -> None:
    """Report the first fault as an import warning, or raise it if nothing of the model is left."""
    if faults and not anything_left:
        raise FormatError(f"{dependencies.model}{', ' if faults[0].startswith('line') else ': '}{faults[0]}.")
    if faults:
        dependencies.note(
            f"Part of it is left out: {faults[0]}{f', and {len(faults) - 1:,} more' * (len(faults) > 1)}."
        )
