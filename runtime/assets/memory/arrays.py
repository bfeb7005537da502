"""Checks for the arrays that a program hands in. Each result is a read-only copy."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.scene.values import shown

from ..limits import MAX_ELEMENTS

Array = TypeVar("Array", bound=NDArray[Any])
_BLOCK = 256


def numeric(given: Any, what: str) -> NDArray[Any]:
    """The value as an array of numbers, which may still be the caller's own."""
    if isinstance(given, np.ndarray) and hasattr(given, "mask") and np.any(given.mask):
        raise InvalidValueError(f"{what} has masked values. Fill them, or leave them out.")
    try:
        array = np.asarray(given)
    except ValueError:
        raise InvalidValueError(f"{what} has rows of different lengths.") from None
    if array.dtype.kind not in "biuf" or not array.ndim:
        raise InvalidTypeError(f"{what} takes an array of real numbers, not {shown(given)}.")
    return array


def rows(given: Any, what: str, *widths: int) -> NDArray[Any]:
    array = numeric(given, what)
    if array.shape == (0,):
        return array.reshape(0, widths[0])
    if array.ndim != 2 or array.shape[1] not in widths:
        wanted = " or ".join(f"(N, {width})" for width in widths)
        cure = ""
        if array.shape[-1] in widths:
            cure = f" Use .reshape(-1, {array.shape[-1]})."
        elif array.ndim == 2 and len(array) in widths:
            cure = " Transpose it with .T."
        raise InvalidValueError(f"{what} must have the shape {wanted}, not {array.shape}.{cure}")
    if len(array) > MAX_ELEMENTS:
        raise InvalidValueError(f"{what} has {len(array):,} rows; the limit is {MAX_ELEMENTS:,}.")
    return array


def frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array


def read_only(array: Array) -> Array:
    """A view whose flag cannot be set back to writable."""
    return frozen(array).view()


def floats(array: NDArray[Any], what: str) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        result = array.astype(np.float32, order="C")
    if not (finite := np.isfinite(result)).all():
        at = tuple(np.argwhere(~finite)[0].tolist())
        raise InvalidValueError(f"{what}{list(at)} is {array[at]}. Every number must be finite, and fit float32.")
    return frozen(result)


def levels(array: NDArray[Any], what: str) -> NDArray[np.uint8] | NDArray[np.float32]:
    """Colour components: bytes for integers, which run to 255, and floats for the rest, which run to 1."""
    is_whole = array.dtype.kind in "iu"
    result, most = (array, 255) if is_whole else (floats(array, what), 1)
    # Arithmetic that is meant to end at 0 or 1 often overshoots by a rounding error.
    if array.size and not -1e-5 <= result.min() <= result.max() <= most + 1e-5:
        raise InvalidValueError(
            f"{what} takes floats from 0 to 1 or integers from 0 to 255, "
            f"not {array.dtype} from {result.min():g} to {result.max():g}."
        )
    if is_whole and array.dtype != np.uint8 and array.size and array.max() == 1:
        raise InvalidValueError(
            f"{what} holds only the integers 0 and 1, and integers run to 255, so all would be black. "
            "Give floats if 1 means full, or else uint8."
        )
    return frozen(array.astype(np.uint8, order="C")) if is_whole else frozen(result.clip(0, 1))


def corners(points: NDArray[np.float32]) -> NDArray[np.float64]:
    """The minimum and maximum of (N, 3) points. numpy reduces long rows many times faster than rows of three."""
    if not len(points):
        return np.zeros((2, 3))
    whole = len(points) // _BLOCK * _BLOCK
    if whole:
        blocks = points[:whole].reshape(-1, _BLOCK * 3)
        points = np.concatenate([blocks.min(axis=0).reshape(-1, 3), blocks.max(axis=0).reshape(-1, 3), points[whole:]])
    return np.array([points.min(axis=0), points.max(axis=0)], np.float64)
