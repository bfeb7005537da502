"""Turns lists of instance slots into GL draw calls. With thousands of distinct meshes, this dominates a frame."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.scene.tables import Slots

from ..graphics import Graphics, Resources
from ..programs import BLOCKS
from ..render_context import PassStats
from ..textures import TableTexture
from .material_blocks import BLOCK_BYTES

_MATERIAL_BLOCK = BLOCKS["Material"]
_SLOT_LOCATION = 8
"""The location of the only per-instance attribute: the instance's slot in the table textures."""

Facing = tuple[str | None, str]


@cache
def facing_of(culled: str | None, mirrored: int) -> Facing:
    """The culled face, if any, and the front-face winding. Cached, so that results can be compared by identity."""
    return culled, "cw" if mirrored else "ccw"


class Call(NamedTuple):
    """The state of one draw call: one submesh of a batch, in one render stage."""

    facing: Facing
    uniforms: moderngl.Buffer
    uniforms_offset: int
    textures: tuple[tuple[int, moderngl.Texture | moderngl.TextureArray | TableTexture], ...]
    array: moderngl.VertexArray
    triangles: int


class Calls(dict[int, tuple[Call, ...]]):
    """The draw calls of each batch, built when the batch is first drawn."""

    def __init__(self, make: Callable[[int], list[Call]]) -> None:
        self._make = make

    def __missing__(self, batch: int) -> tuple[Call, ...]:
        return self.setdefault(batch, tuple(self._make(batch)))


class DrawList:
    """A GPU buffer of instance slots, split into runs that share a batch."""

    def __init__(self, graphics: Graphics, resources: Resources, every_slot: moderngl.Buffer) -> None:
        """`every_slot` is a buffer holding 0, 1, 2 and so on.

        A run of one instance reads its slot from there, so that its binding stays the same when the list changes.
        """
        self._ctx, self._every_slot = graphics.ctx, every_slot
        self._buffer: moderngl.Buffer = resources.own(graphics.ctx.buffer(reserve=4, dynamic=True))
        self.slots: Slots = np.zeros(0, np.intp)
        self.table: NDArray[np.intp] = np.zeros((3, 0), np.intp)
        """A column for each run: the batch, the start index in `slots`, and the count."""
        self._runs: list[tuple[int, int, int]] | None = None
        self._sources: list[tuple[moderngl.Buffer, int]] | None = None
        self.made_for: object = None

    def fill(self, slots: Slots, batches: NDArray[np.int32]) -> None:
        """Set the slots to draw. `batches` gives the batch of each."""
        self.slots, self.table, self._runs, self._sources = slots, self.table[:, :0], None, None
        if len(slots):
            self._buffer.orphan(len(slots) * 4)
            self._buffer.write(slots.astype(np.int32))
            # Users' shaders look up each instance's own uniforms by these.
            self._buffer.extra = slots
            edges = np.flatnonzero(np.concatenate([[True], batches[1:] != batches[:-1], [True]]))
            self.table = np.array([batches[edges[:-1]], edges[:-1], edges[1:] - edges[:-1]], np.intp)

    @property
    def runs(self) -> list[tuple[int, int, int]]:
        """The table's columns. They are made on demand, since a pass that merges meshes needs few of them."""
        if self._runs is None:
            self._runs = list(zip(*self.table.tolist(), strict=True))
        return self._runs

    def _slot_sources(self) -> list[tuple[moderngl.Buffer, int]]:
        if self._sources is None:
            _, firsts, counts = self.table
            buffers = map((self._buffer, self._every_slot).__getitem__, (counts == 1).tolist())
            offsets = np.where(counts == 1, self.slots[firsts], firsts) * 4
            self._sources = list(zip(buffers, offsets.tolist(), strict=True))
        return self._sources

    def only(self, runs: NDArray[np.bool_]) -> DrawList:
        """A list of some of the runs, which is valid until this one is filled again."""
        part = copy(self)
        vars(part).update(table=self.table[:, runs], _runs=None, _sources=None)
        return part

    def draw_spans(self, call: Call, slots: moderngl.Buffer, spans: list[list[int]], stats: PassStats) -> None:
        """Draw parts of a submesh whose vertices have a slot each. A span is a first index and a count."""
        ctx, (culled, self._ctx.front_face) = self._ctx, call.facing
        (ctx.enable if culled else ctx.disable)(moderngl.CULL_FACE)
        ctx.cull_face = culled or "back"
        call.uniforms.bind_to_uniform_block(_MATERIAL_BLOCK, call.uniforms_offset, BLOCK_BYTES)
        for unit, texture in call.textures:
            texture.use(unit)
        if call.array.extra is not slots:
            call.array.extra = slots
            call.array.bind(_SLOT_LOCATION, "i", slots, "1i", 0, 4, 0)
        for first, count in spans:
            call.array.render(None, count, first)
            stats.triangles += count // 3
        stats.draw_calls += len(spans)

    def draw(self, calls: Calls, stats: PassStats) -> None:
        ctx, faced, made, drawn = self._ctx, None, 0, 0
        for (batch, _, count), source in zip(self.runs, self._slot_sources(), strict=True):
            for facing, uniforms, uniforms_offset, textures, array, triangles in calls[batch]:
                if facing is not faced:
                    culled, ctx.front_face = faced = facing
                    (ctx.enable if culled else ctx.disable)(moderngl.CULL_FACE)
                    ctx.cull_face = culled or "back"
                uniforms.bind_to_uniform_block(_MATERIAL_BLOCK, uniforms_offset, BLOCK_BYTES)
                for unit, texture in textures:
                    texture.use(unit)
                # Skip redundant binds: each makes the driver revalidate the array, which costs more than the draw.
                if array.extra != source:
                    buffer, offset = array.extra = source
                    array.bind(_SLOT_LOCATION, "i", buffer, "1i", offset, 4, 1)
                array.render(None, -1, 0, count)
                made += 1
                drawn += count * triangles
        stats.draw_calls += made
        stats.triangles += drawn
