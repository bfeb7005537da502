"""What snapshots ask of the engine's classes."""

from itertools import count

fresh_number = count(1).__next__
"""A version number that nothing in this process has had. A counter would repeat its values after a restore."""


class Constant:
    """An object whose meaning never changes once it is made, so snapshots and copies of a scene share it."""

    __slots__ = ()
