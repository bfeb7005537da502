"""Size limits for assets. Each is checked before the memory is allocated."""

from greenroom.core.errors import FormatError
from greenroom.core.files import MAX_FILE_BYTES, read_file
from greenroom.core.files import hold as hold

MAX_ELEMENTS = 100_000_000
"""In one accessor."""
MAX_NUMBERS = 500_000_000
"""In all the arrays of a model."""
MAX_NODES = 1_000_000
"""GPU instances included."""
MAX_PIXELS = 8192 * 8192 * 2


def read_asset(path: str, limit: int = MAX_FILE_BYTES) -> bytes:
    data = read_file(path, limit)
    if data.startswith(b"version https://git-lfs"):
        raise FormatError(f"{path} is a Git LFS pointer, not the file itself. Run `git lfs pull`.")
    return data
