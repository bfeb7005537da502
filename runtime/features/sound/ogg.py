"""Checks the pages of an Ogg file. The Vorbis decoder does not, and a damaged header can crash it."""

import struct
import zlib

_HEADER = struct.Struct("<4sxBq8xIB")
_LAST_PAGE = 4
_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def _checksum(page: bytes) -> int:
    """Ogg's CRC is zlib's with the bits in the other order, and none inverted."""
    crc = zlib.crc32(page.translate(_REVERSED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return int.from_bytes(crc.to_bytes(4, "little").translate(_REVERSED), "big")


def is_whole(path: str) -> bool:
    """Some encoders never mark the last page, and some taggers write after it."""
    has_samples = False
    with open(path, "rb") as file:
        while header := file.read(_HEADER.size):
            if len(header) < _HEADER.size:
                return False
            mark, flags, position, checksum, segments = _HEADER.unpack(header)
            sizes = file.read(segments)
            page = header[:22] + bytes(4) + header[26:] + sizes + file.read(sum(sizes))
            if mark != b"OggS" or _checksum(page) != checksum:
                return False
            if flags & _LAST_PAGE:
                return True
            has_samples |= position > 0
    return has_samples
