"""Collision group filtering, as a lookup table that arrays of colliders can index."""

import numpy as np


class Groups:
    """Numbers groups and `collides_with` lists. 2D and 3D ones are separate, and never accept each other."""

    def __init__(self) -> None:
        self._groups: dict[tuple[bool, str], int] = {}
        self._lists: dict[tuple[bool, tuple[str, ...] | None], int] = {}
        self.accepts = np.zeros((4, 4), np.bool_)
        """`accepts[list, group]` is whether that `collides_with` list includes that group."""

    @property
    def all_meet(self) -> bool:
        return bool(self.accepts[: len(self._lists), : len(self._groups)].all())

    def group(self, is_2d: bool, name: str) -> int:
        number = self._groups.get((is_2d, name))
        if number is None:
            number = self._groups[is_2d, name] = len(self._groups)
            if number == self.accepts.shape[1]:
                self.accepts = np.pad(self.accepts, ((0, 0), (0, number)))
            if (everything := self._lists.get((is_2d, None))) is not None:
                self.accepts[everything, number] = True
        return number

    def wanted(self, is_2d: bool, names: tuple[str, ...] | None) -> int:
        """The number of a list of groups. None stands for all."""
        number = self._lists.get((is_2d, names))
        if number is None:
            if names is None:
                groups = [group for (its_2d, _), group in self._groups.items() if its_2d == is_2d]
            else:
                groups = [self.group(is_2d, name) for name in names]
            number = self._lists[is_2d, names] = len(self._lists)
            if number == len(self.accepts):
                self.accepts = np.pad(self.accepts, ((0, number), (0, 0)))
            self.accepts[number, groups] = True
        return number
