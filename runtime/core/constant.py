"""What snapshots ask of the engine's classes."""

from itertools import count

fresh_number = count(1).__next__
"""A version number that nothing in this process has had. A counter would repeat its values after a restore."""


class Constant:
    """An object whose meaning never changes once it is made, so snapshots and copies of a scene share it."""

    __slots__ = ()


class Packed:
    """An object whose whole state is bytes, such as a native library's world. A snapshot does not look inside it."""

    def pack(self) -> bytes:
        raise NotImplementedError

    def unpack(self, data: bytes) -> None:
        """Take the state that `pack` gave. In a copy of the scene, this is called in place of `__init__`."""
        raise NotImplementedError


def is_ours(cls: type) -> bool:
    """Whether a class is the engine's. The samples' scripts are in its package, but count as a user's."""
    return cls.__module__.startswith("greenroom.") and not cls.__module__.startswith("greenroom.scenes.")
