"""Draws many small, distinct generated meshes in few calls.

Instancing does nothing for a level in which no two walls are alike. So the meshes of neighbouring slots share buffers,
with the slot as a vertex attribute. Each keeps its own transform, colour and id, and is culled by itself.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import accumulate
from typing import Any

import numpy as np

from greenroom.assets.mesh import Mesh, Primitive

from ..graphics import Graphics, Resources
from ..render_context import RenderContext
from .calls import Call, DrawList
from .generated import GeneratedMeshPass
from .groups import Group
from .material_blocks import MaterialBlocks
from .submeshes import Submesh, Widening

_SLOTS_IN_A_CHUNK = 64
_MOST_TRIANGLES = 500
_FEWEST_CALLS = 64
"""A list with fewer calls is drawn as it is."""
_MOST_LEFT_OUT = 2
"""Drawing an edited mesh alone costs less than packing its chunk again in each frame of a drag."""
_MOST_VIEWS = 16
"""A chunk remembers its spans for this many views and shadow maps."""
_ARRAYS = ("positions", "normals", "tangents", "uv0", "uv1", "colors", "projections")


class _Chunk:
    """The meshes of some slots, as one submesh for each material."""

    def __init__(
        self, graphics: Graphics, resources: Resources, blocks: MaterialBlocks, meshes: dict[int, Mesh]
    ) -> None:
        self.meshes, self.resources = meshes, resources
        self.holds = np.zeros(_SLOTS_IN_A_CHUNK, np.bool_)
        self.holds[[slot % _SLOTS_IN_A_CHUNK for slot in meshes]] = True
        self._calls: dict[Hashable, list[list[Call]]] = {}
        self._spans: dict[bytes, list[list[list[int]]]] = {}
        alike: dict[Hashable, list[tuple[int, Primitive]]] = defaultdict(list)
        for slot, mesh in meshes.items():
            for each in mesh.primitives:
                alike[each.material, *[getattr(each, name) is None for name in _ARRAYS]].append((slot, each))
        self.submeshes: list[Submesh] = []
        self.sources: list[Any] = []
        self.ranges: list[list[tuple[int, int, int]]] = []
        """For each submesh: a slot, its first index and its number of indices."""
        for members in alike.values():
            slots, parts = zip(*members, strict=True)
            counts, lengths = [len(each.positions) for each in parts], [len(each.indices) for each in parts]
            arrays: dict[str, Any] = {
                name: np.concatenate([getattr(each, name) for each in parts])
                for name in _ARRAYS
                if getattr(parts[0], name) is not None
            }
            indices = np.concatenate([each.indices for each in parts]) + np.repeat(np.cumsum(counts) - counts, lengths)
            whole, thin = Primitive(indices=indices, **arrays), Widening(False, False, False)
            self.submeshes.append(Submesh(graphics, resources, blocks, whole, parts[0].material, False, thin))
            self.sources.append(resources.own(graphics.ctx.buffer(np.repeat(np.array(slots, np.int32), counts))))
            self.ranges.append(list(zip(slots, accumulate(lengths, initial=0), lengths, strict=False)))

    def keep_for(self, meshes: dict[int, Mesh]) -> bool:
        """Whether it still has nearly all of these. If so it lets go of the others, which are then drawn alone."""
        same = [slot for slot, mesh in meshes.items() if self.meshes.get(slot) is mesh]
        self.holds[:] = False
        self.holds[[slot % _SLOTS_IN_A_CHUNK for slot in same]] = True
        return len(meshes.keys() | self.meshes.keys()) - len(same) <= min(_MOST_LEFT_OUT, len(same))

    def calls(self, make: Callable[..., list[Call]], how: tuple[Hashable, ...]) -> list[list[Call]]:
        """Those of each submesh."""
        if (make, how) not in self._calls:
            groups = (Group(Mesh(()), [submesh], self.resources) for submesh in self.submeshes)
            self._calls[make, how] = [make([group], *how, 0) for group in groups]
        return self._calls[make, how]

    def spans(self, seen: bytes) -> list[list[list[int]]]:
        """For each submesh, the first index and the count of each unbroken run of seen slots, given a byte a slot."""
        if seen not in self._spans:
            if len(self._spans) >= _MOST_VIEWS:
                self._spans.clear()
            self._spans[seen] = [self._spans_of(ranges, seen) for ranges in self.ranges]
        return self._spans[seen]

    @staticmethod
    def _spans_of(ranges: list[tuple[int, int, int]], seen: bytes) -> list[list[int]]:
        spans: list[list[int]] = []
        for slot, first, count in ranges:
            if seen[slot % _SLOTS_IN_A_CHUNK]:
                if spans and spans[-1][0] + spans[-1][1] == first:
                    spans[-1][1] += count
                else:
                    spans.append([first, count])
        return spans


class MergingMeshPass(GeneratedMeshPass):
    """For a family whose meshes are triangles with no skin or morph."""

    def setup(self) -> None:
        super().setup()
        self._blocks = MaterialBlocks(self.graphics, self.resources)
        self._chunks: dict[int, _Chunk] = {}
        self._edits = self.graph.watch(self.family)
        self._built_for = np.zeros(0, np.int32)
        """The batch of each slot when its chunk was last found current."""
        self._stale: set[int] = set()

    def sync(self) -> None:
        super().sync()
        batches = self._instances.batches
        former, self._built_for = np.pad(self._built_for, (0, len(batches) - len(self._built_for))), batches.copy()
        changed = *self._edits.changed(), *np.flatnonzero(former != batches).tolist()
        self._stale.update(slot // _SLOTS_IN_A_CHUNK for slot in changed)

    def _chunk(self, number: int) -> _Chunk:
        if number in self._stale or number not in self._chunks:
            self._stale.discard(number)
            first, groups = number * _SLOTS_IN_A_CHUNK, self._groups
            meshes = {
                slot: groups.all[batch >> 1].mesh
                for slot, batch in enumerate(self._built_for[first : first + _SLOTS_IN_A_CHUNK].tolist(), first)
                if batch >= 0 and not batch & 1 and batch >> 1 not in groups.blended
                if batch >> 1 not in groups.shading.looks
                if groups.all[batch >> 1].mesh.triangle_count <= _MOST_TRIANGLES
            }
            if (former := self._chunks.get(number)) is None or not former.keep_for(meshes):
                self._chunks[number] = _Chunk(self.graphics, self.resources.part(), self._blocks, meshes)
                if former:
                    for submesh in former.submeshes:
                        self._blocks.discard(submesh.block)
                    self.resources.free(former.resources)
        return self._chunks[number]

    def _draw(self, context: RenderContext, seen: DrawList, make: Callable[..., list[Call]], *how: Hashable) -> None:
        if seen.table.shape[1] < _FEWEST_CALLS or seen is self._back_to_front:
            super()._draw(context, seen, make, *how)
            return
        _, firsts, counts = seen.table
        slots = seen.slots[firsts]
        alone = np.zeros((len(self._built_for) // _SLOTS_IN_A_CHUNK + 1, _SLOTS_IN_A_CHUNK), np.bool_)
        alone.ravel()[slots[counts == 1]] = True
        self._instances.bind()
        for number in np.flatnonzero(alone.any(axis=1)).tolist():
            chunk = self._chunk(number)
            alone[number] &= chunk.holds
            for calls, source, spans in zip(
                chunk.calls(make, how), chunk.sources, chunk.spans(alone[number].tobytes()), strict=True
            ):
                for call in calls if spans else ():
                    seen.draw_spans(call, source, spans, context.pass_stats)
        if (rest := ~alone.ravel()[slots]).any():
            super()._draw(context, seen.only(rest), make, *how)
