"""A Solid with the Solids below it, and the recipe for the part of their result that each one draws.

Cutting distributes over a union, so every added Solid can be meshed alone: its shape, less the cutters that reach it,
less the added Solids after it. Only what overlaps its box takes part. An edit therefore costs its own neighbourhood,
however large the tree is.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats

from .meshing import Look, Operand, Recipe
from .shapes import LARGEST, Form

_TOUCH = 1e-6
"""Boxes that overlap by less only touch."""
_DIGITS = 9
_MANY_SEEDS = 64
_NOTHING = Operand(None, None, ())


class Entry(NamedTuple):
    """What a Solid's fields mean for the meshes."""

    form: Form | None
    """None if it is switched off or has no shape."""
    operation: str
    """ "" for a cutter that is switched off."""
    look: Look
    face_looks: tuple[Look | None, ...]
    """None for the faces of a cutter that look like whatever it cuts."""

    def operand(self, matrix: tuple[float, ...] | None, otherwise: Look) -> Operand:
        return Operand(self.form, matrix, tuple([each or otherwise for each in self.face_looks]))


class Tree:
    """Its members are numbered in hierarchy order. Their matrices and boxes are in the first one's space."""

    def __init__(self, slots: list[int], parents: list[int], entries: list[Entry]) -> None:
        self.slots, self.parents, self.entries = slots, parents, entries
        self.index_of = {slot: index for index, slot in enumerate(slots)}
        self.ends = list(range(1, len(slots) + 1))
        """The index after each member's last descendant."""
        for index in range(len(slots) - 1, 0, -1):
            self.ends[parents[index]] = max(self.ends[parents[index]], self.ends[index])
        self.drawn = np.ones(len(slots), np.bool_)
        for index, entry in enumerate(entries):
            if entry.operation != "add" and self.drawn[index]:
                self.drawn[index : self.ends[index]] = False
        self.intersecting = [index for index, entry in enumerate(entries) if entry.operation == "intersect"]
        self.matrices = np.zeros((len(slots), 3, 4))
        self.sizes = np.array([entry.form.size if entry.form else (0, 0, 0) for entry in entries], float)
        self.boxes = np.full((6, len(slots)), np.nan)
        """The minimum and maximum corners. They are NaN for a member with no volume."""

    def edit(self, index: int, entry: Entry) -> None:
        """Replace an entry by one with the same operation. Call `place` next."""
        self.entries[index], self.sizes[index] = entry, entry.form.size if entry.form else 0

    def place(self, indices: NDArray[np.intp], worlds: Floats, top: Floats) -> NDArray[np.bool_]:
        """Take some members' world matrices, and the first member's. Return which have moved within the tree."""
        with np.errstate(all="ignore"):
            is_flat = not (np.isfinite(top).all() and 0 < abs(np.linalg.det(top[:, :3])) < np.inf)
            matrices = worlds * np.nan if is_flat else _relative(top, worlds)
            moved = ~(np.abs(matrices - self.matrices[indices]) < 1e-8).all(axis=(1, 2))
            self.matrices[indices] = matrices
            centres, axes = matrices[:, :, 3], matrices[:, :, :3] * self.sizes[indices, None]
            halves = np.abs(axes).sum(axis=2) / 2
            boxes = np.hstack([centres - halves, centres + halves])
            boxes[~((np.abs(np.linalg.det(axes)) > 0) & (np.abs(boxes).max(axis=1) < LARGEST**2))] = np.nan
        self.boxes[:, indices] = boxes.T
        return np.asarray(moved)

    def reach_of(self, indices: list[int]) -> list[int]:
        """The slots of the members whose meshes these may bear on, as they lie now."""
        if len(indices) > _MANY_SEEDS or any(self._is_in_intersection(each) for each in indices):
            return self.slots
        near = np.zeros(len(self.slots), np.bool_)
        for index in indices:
            near |= self._overlapping(index)
        return [self.slots[each] for each in (*np.flatnonzero(near & self.drawn).tolist(), *indices)]

    def _is_in_intersection(self, index: int) -> bool:
        return any(each <= index < self.ends[each] for each in self.intersecting)

    def _overlapping(self, index: int) -> NDArray[np.bool_]:
        box, boxes = self.boxes[:, index : index + 1], self.boxes
        return np.asarray(((boxes[:3] < box[3:] - _TOUCH) & (boxes[3:] > box[:3] + _TOUCH)).all(axis=0))

    def recipe(self, index: int) -> Recipe:
        if not self.drawn[index] or np.isnan(self.boxes[0, index]):
            return ()
        overlapping = self._overlapping(index)
        overlapping[index] = True
        self._leave_out_contents(index, overlapping)
        near = np.flatnonzero(overlapping).tolist()
        look, matrices = self.entries[index].look, _relative(self.matrices[index], self.matrices[near])
        operands = {
            each: self.entries[each].operand(None if each == index else tuple(rows), look)
            for each, rows in zip(near, (matrices.round(_DIGITS) + 0.0).reshape(-1, 12).tolist(), strict=True)
        }
        # An intersection that is far away counts too, since it leaves nothing.
        wanted: set[int] = set()
        for each in (*near, *self.intersecting):
            while each > 0 and each not in wanted:
                wanted.add(each)
                each = self.parents[each]
        children: dict[int, list[int]] = {}
        for each in sorted(wanted):
            if self.entries[each].operation and not self.drawn[each]:
                children.setdefault(self.parents[each], []).append(each)
        steps = list(self._cut(index, operands, children))
        for later in near:
            if later > index and self.drawn[later]:
                operands[later] = operands[later]._replace(looks=(look,) * len(operands[later].looks))
                steps += *self._cut(later, operands, children), "subtract"
        return tuple(steps)

    def _leave_out_contents(self, index: int, overlapping: NDArray[np.bool_]) -> None:
        """What stands inside a room's cavity takes nothing from its walls, and a room may hold a great deal."""
        for cutter in np.flatnonzero(overlapping & ~self.drawn).tolist():
            form, operation, *_ = self.entries[cutter]
            if self.parents[cutter] == index and self.ends[cutter] == cutter + 1 and operation == "subtract":
                inside = np.flatnonzero(overlapping[index + 1 :] & self.drawn[index + 1 :]) + index + 1
                if not len(inside):
                    return
                if form and form.shape == "box":
                    within = _relative(self.matrices[cutter], self.matrices[inside])
                    reach = np.abs(within[:, :, :3] * self.sizes[inside, None]).sum(axis=2) + 2 * abs(within[:, :, 3])
                    for each in inside[(reach < self.sizes[cutter] + _TOUCH).all(axis=1)].tolist():
                        overlapping[each] = False

    def _cut(self, index: int, operands: dict[int, Operand], children: dict[int, list[int]]) -> Iterator[Operand | str]:
        """An added Solid with its own cutters, and those that come after it under each of its ancestors."""
        yield operands[index]
        above = index
        while above >= 0:
            for cutter in children.get(above, ()):
                if cutter > index and (operands.get(cutter) or cutter in children or cutter in self.intersecting):
                    yield from self._whole(cutter, operands, children)
            above = self.parents[above]

    def _whole(self, top: int, operands: dict[int, Operand], children: dict[int, list[int]]) -> Iterator[Operand | str]:
        """A cutter with all that is below it, and then its operation."""
        stack: list[int | str] = [top]
        while stack:
            if isinstance(each := stack.pop(), str):
                yield each
            else:
                yield operands.get(each, _NOTHING)
                stack += self.entries[each].operation, *reversed(children.get(each, ()))


def _relative(base: Floats, matrices: Floats) -> Floats:
    """(N, 3, 4) matrices in the space of another."""
    shifted = matrices.copy()
    shifted[:, :, 3] -= base[:, 3]
    return np.asarray(np.linalg.inv(base[:, :3]) @ shifted)
