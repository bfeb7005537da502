"""How large an asset may be. Each limit is checked before the memory is taken."""

import os

from ..errors import FormatError
from ..files import read_file

MAX_FILE_BYTES = 1 << 31
MAX_ELEMENTS = 100_000_000
"""In one accessor."""
MAX_NUMBERS = 500_000_000
"""In all the arrays of a model."""
MAX_NODES = 1_000_000
"""GPU instances included."""
MAX_PIXELS = 8192 * 8192 * 2


def hold(count: int, limit: int, what: str, unit: str) -> None:
    if count > limit:
        raise FormatError(f"{what} has {count:,} {unit}; the limit is {limit:,}.")


def read_asset(path: str) -> bytes:
    if os.path.isfile(path):
        hold(os.path.getsize(path), MAX_FILE_BYTES, path, "bytes")
    return read_file(path)
