"""The patterns of an array: where each copy of a selection goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from greenroom.core.collector import collector_paused
from greenroom.core.errors import InvalidValueError
from greenroom.scene import tree
from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject
from greenroom.spatial.rays import AXES

from .. import operations
from .transforming import Transforming, rotation_about

MOST_IN_A_CIRCLE = 5_000
MOST_IN_AN_ARRAY = 200_000


@dataclass(frozen=True)
class Block:
    """Copies on a lattice. The selection is its first cell."""

    counts: Sequence[int]
    steps: Floats
    """One world-space offset for each count."""

    @property
    def copies(self) -> int:
        return prod(self.counts) - 1

    def matrices(self, most: int) -> Floats:
        """The (3, 4) world-space changes that take the selection to the first `most` copies."""
        numbers, offsets = np.arange(1, min(self.copies, most) + 1), np.zeros((min(self.copies, most), 3))
        for count, step in zip(self.counts, self.steps, strict=True):
            numbers, places = np.divmod(numbers, count)
            offsets += np.outer(places, step)
        return np.concatenate([np.tile(AXES, (len(offsets), 1, 1)), offsets[..., None]], axis=2)

    def arrange(self, groups: list[list[GameObject]]) -> None:
        offsets = self.matrices(len(groups))[:, :, 3].repeat(len(groups[0]), axis=0)
        Transforming([obj for group in groups for obj in group]).move(offsets)


@dataclass(frozen=True)
class Circle:
    """Copies round an axis. A whole turn is shared evenly, and any other arc has a copy at each end."""

    count: int
    centre: Floats
    axis: Floats
    degrees: float
    rise: float
    """Along the axis, from one copy to the next."""
    pivot: Floats | None
    """If the copies do not turn, the point of the selection that goes round."""

    @property
    def copies(self) -> int:
        return self.count - 1

    @property
    def step(self) -> float:
        return self.degrees / (self.count if abs(self.degrees) == 360 else max(self.copies, 1))

    def matrices(self, most: int) -> Floats:
        found = np.zeros((min(self.copies, most), 3, 4))
        for number, matrix in enumerate(found, 1):
            turn, point = rotation_about(self.axis, self.step * number), 0 if self.pivot is None else self.pivot
            matrix[:, :3] = turn if self.pivot is None else AXES
            matrix[:, 3] = self.centre + turn @ (point - self.centre) - point + self.axis * self.rise * number
        return found

    def arrange(self, groups: list[list[GameObject]]) -> None:
        for number, (group, matrix) in enumerate(zip(groups, self.matrices(len(groups)), strict=True), 1):
            (moving := Transforming(group)).move_about(np.zeros(3), matrix[:, :3], matrix[:, 3])
            if self.pivot is None:
                moving.turn(self.axis, self.step * number)


def make_array(originals: list[GameObject], pattern: Block | Circle) -> list[GameObject]:
    """Copy subtrees into a pattern, and return the copies in its order."""
    if (total := pattern.copies * sum(len(tree.subtree(obj)) for obj in originals)) > MOST_IN_AN_ARRAY:
        raise InvalidValueError(f"That would make {total:,} objects; an array makes at most {MOST_IN_AN_ARRAY:,}.")
    if not total:
        return []
    with collector_paused():
        groups = [originals]
        for _ in range(pattern.copies):
            groups.append(operations.copies_of(groups[-1]))
        pattern.arrange(groups[1:])
    return [obj for group in groups[1:] for obj in group]
