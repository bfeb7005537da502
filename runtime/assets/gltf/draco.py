"""Reads the sizes declared in a Draco header, because the decoder allocates that much before it validates the data."""

import io

from greenroom.core.errors import FormatError

_POINT_CLOUD, _SEQUENTIAL, _HAS_METADATA = 0, 0, 0x8000


def declared_size(data: bytes) -> tuple[int, int]:
    """The declared vertex count and triangle count."""
    try:
        return _Header(data).size()
    except (EOFError, RecursionError):
        raise FormatError("Its Draco data is damaged.") from None


class _Header:
    def __init__(self, data: bytes) -> None:
        self._stream, self._length = io.BytesIO(data), len(data)

    def size(self) -> tuple[int, int]:
        if self._take(5) != b"DRACO":
            raise EOFError
        major, minor, geometry, method = self._take(4)
        if self._fixed(2) & _HAS_METADATA:
            for _ in range(self._varying()):
                self._varying()
                self._skip_metadata()
            self._skip_metadata()
        if geometry == _POINT_CLOUD:
            return self._fixed(), 0
        if method == _SEQUENTIAL:
            count = self._varying if (major, minor) >= (2, 2) else self._fixed
            triangles = count()
            return count(), triangles
        self._take(1)  # The traversal type.
        count = self._varying if major >= 2 else self._fixed
        if (major, minor) < (2, 2):
            count()  # The number of vertices added by splits.
        return count(), count()

    def _skip_metadata(self) -> None:
        for _ in range(self._varying()):
            self._take(self._fixed(1))
            self._take(self._varying())
        for _ in range(self._varying()):
            self._take(self._fixed(1))
            self._skip_metadata()

    def _take(self, count: int) -> bytes:
        if self._stream.tell() + count > self._length:
            raise EOFError
        return self._stream.read(count)

    def _fixed(self, width: int = 4) -> int:
        return int.from_bytes(self._take(width), "little")

    def _varying(self) -> int:
        number = 0
        for shift in range(0, 35, 7):
            byte = self._fixed(1)
            number |= (byte & 127) << shift
            if byte < 128:
                return number
        raise EOFError
