"""The pieces of Surfaces that Bodies may hit in one move. Asking for many Bodies costs little more than for one."""

import numpy as np

from greenroom.core.arrays import with_room
from greenroom.scene.columns import Floats
from greenroom.spatial.bvh import NO_INDICES, Indices

from .body_kernels import FIRST_NEAR, NEAR_END, NOT_SUPPLIED, RESTING_COUNT
from .convex import WIDTH
from .mesh_pool import NOT_A_MESH
from .space import Space

_AT_ONCE = 256
"""The most Bodies whose pieces are held at a time."""
_LIKELY_WOKEN = 16
"""How many Bodies after one that was woken get their pieces with it, even if they rest."""


class Supply:
    """A Body's pieces depend on its own reach alone, so it moves the same whichever others they were fetched with."""

    def __init__(self, space: Space, facts: Indices, reaches: Floats) -> None:
        self._space, self._facts, self._reaches = space, facts, reaches
        self._pieces, self._numbers = np.zeros((0, WIDTH)), NO_INDICES
        self._ranges = np.full((len(facts), 2), NOT_SUPPLIED, np.int64)
        self._used = self._end = 0

    @property
    def arrays(self) -> tuple[Floats, Indices, Indices]:
        """The pieces; for each, twice its proxy, plus 1 if it is one-way; and each Body's range of them."""
        return self._pieces.ravel(), self._numbers, self._ranges.ravel()

    def forget(self, body: int) -> None:
        self._ranges[body] = NOT_SUPPLIED

    def provide(self, body: int, near: Indices) -> None:
        """Load the meshes near a Body, and fetch pieces for it and for those after it that are likely to move."""
        space, facts = self._space, self._facts
        around = near[facts[body, FIRST_NEAR] : facts[body, NEAR_END]]
        around = around[space.pieced[around]]
        for proxy in around.tolist():
            space.load_mesh(proxy)
        if self._ranges[body, 0] != NOT_SUPPLIED or not (space.mesh_starts[around] == NOT_A_MESH).any():
            return
        if body >= self._end:
            self._used, self._end = 0, body + _AT_ONCE
        may_move = facts[body : self._end, RESTING_COUNT] < 0
        may_move[: 1 if may_move[0] else _LIKELY_WOKEN] = True
        self._fetch((may_move & (self._ranges[body : self._end, 0] == NOT_SUPPLIED)).nonzero()[0] + body, near)

    def _fetch(self, bodies: Indices, near: Indices) -> None:
        space, firsts = self._space, self._facts[bodies, FIRST_NEAR]
        counts = self._facts[bodies, NEAR_END] - firsts
        askers = bodies.repeat(counts)
        proxies = near[np.arange(len(askers)) + (firsts + counts - counts.cumsum()).repeat(counts)]
        is_surface = space.pieced[proxies] & (space.mesh_starts[proxies] == NOT_A_MESH)
        parts, owners, numbers = [self._pieces[:0]], [NO_INDICES], [NO_INDICES]
        for proxy in dict.fromkeys(proxies[is_surface].tolist()):
            some = askers[proxies == proxy]
            for part, boxes, one_way in space.placed(proxy).for_bodies(self._reaches[some]):
                parts.append(part)
                owners.append(np.full(len(part), some[boxes]))
                numbers.append(np.full(len(part), proxy * 2 + one_way))
        owner = np.concatenate(owners)
        order, start, end = owner.argsort(kind="stable"), self._used, self._used + len(owner)
        self._pieces, self._numbers = with_room(self._pieces, end), with_room(self._numbers, end)
        self._pieces[start:end], self._numbers[start:end] = np.concatenate(parts)[order], np.concatenate(numbers)[order]
        self._ranges[bodies], self._used = start + owner[order].searchsorted(bodies[:, None] + (0, 1)), end
