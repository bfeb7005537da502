"""A particle pool on the GPU. A particle is uploaded at birth, and the vertex shader computes its position."""

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.core.arrays import with_room
from greenroom.render.graphics import Resources
from greenroom.render.textures import TableTexture
from greenroom.scene.columns import Floats
from greenroom.scene.tables import Slots

from .. import kernels as k
from ..pool import ParticlePool
from . import kernels

_DRIFT = 256.0
"""The metres or seconds that an emitter may drift from its anchor before re-anchoring, for float32 precision."""
_SPARE_BINS, _MOST_BINS = 64, 2048
"""An emitter is depth-sorted into two bins per particle plus _SPARE_BINS, up to _MOST_BINS."""
_IDENTITY = np.eye(3, 4)


class GpuPool:
    def __init__(self, ctx: moderngl.Context, resources: Resources) -> None:
        self._spaces = resources.own(TableTexture(ctx))
        """Five texels per emitter: the matrix from its anchor to camera-relative space; pull, drag; time, size,
        whether it has speed over life, and turbulence."""
        self._paths = resources.own(TableTexture(ctx, 2))
        """Per particle: a position and its time; the velocity and the time of birth."""
        self._tags = resources.own(TableTexture(ctx))
        """Per particle: emitter, random bits, lifetime."""
        self._eddies = resources.own(TableTexture(ctx))
        """Two texels per emitter: the eddies' phase at its anchor and now; their scale, speed and reach along Z."""
        self._paces = resources.own(TableTexture(ctx))
        self._paced: tuple[ParticlePool | None, int] = (None, 0)
        self._anchors: Floats = np.zeros((0, 5))
        """For each emitter: the position and time that its particles are relative to, and its BENDS at that time."""
        self._copied: tuple[ParticlePool | None, int] = (None, 0)
        self._end = 0
        self._rows: Floats = np.zeros((0, 5, 4))
        self._motions: Floats = np.zeros((0, 16))
        self._times: NDArray[np.float32] = np.zeros(0, np.float32)
        self._depths: NDArray[np.int32] = np.zeros(0, np.int32)

    def follow(self, pool: ParticlePool, frames: Floats, origin: Floats, sizes: Floats) -> None:
        """Upload the changes. `frames` and `sizes` are per emitter, and `origin` is the camera's position."""
        state, local = pool.state[: len(frames)], pool.settings[: len(frames), k.LOCAL, None] > 0
        self._anchors = with_room(self._anchors, len(frames))
        anchors = self._anchors[: len(frames)]
        wanted = np.concatenate([np.where(local, 0, frames[:, :, 3]), state[:, [k.NOW, k.BENDS]]], axis=1)
        stale = ~(np.abs(wanted - anchors) <= (_DRIFT, _DRIFT, _DRIFT, _DRIFT, 0)).all(axis=1)
        anchors[stale] = wanted[stale]
        self._copy(pool, stale & (state[:, k.COUNT] > 0))
        rows = self._rows = np.empty((len(frames), 5, 4))
        rows[:, :3] = np.where(local[:, None], frames, _IDENTITY)
        rows[:, :3, 3] += np.einsum("nij,nj->ni", rows[:, :3, :3], anchors[:, :3]) - origin
        rows[:, 3, :3], rows[:, 3, 3] = state[:, k.PULL : k.PULL + 3], state[:, k.DRAGGED]
        rows[:, 4, 0], rows[:, 4, 2:] = state[:, k.NOW] - anchors[:, 3], 0
        if not pool.is_ballistic:
            self._follow_motion(pool, rows[:, 4])
        x, y, z = np.einsum("nij,nij->jn", frames[:, :, :3], frames[:, :, :3])
        rows[:, 4, 1] = sizes * np.sqrt(np.maximum(np.maximum(x, y), z))
        self._spaces.replace(rows.astype(np.float32))

    def _follow_motion(self, pool: ParticlePool, texels: Floats) -> None:
        count = len(texels)
        settings, paced = pool.settings[:count], pool.paces[:count, k.PACED]
        texels[: len(paced), 2], texels[:, 3] = paced, settings[:, k.TURBULENCE]
        if self._paced != (pool, pool.paces_version):
            self._paced = pool, pool.paces_version
            self._paces.replace(pool.paces.astype(np.float32).reshape(-1, 4))
        eddies, sizes = np.zeros((count, 2, 4)), settings[:, k.EDDY_SIZE]
        scale, speed = 1 / (k.EDDIES * np.where(sizes, sizes, 1)), settings[:, k.EDDY_SPEED] / k.EDDIES
        eddies[:, 0, :3] = (self._anchors[:count, :3] * scale[:, None] + settings[:, k.SEED, None] * k.SEED_SHIFT) % 1
        eddies[:, 0, 3] = pool.state[:count, k.NOW] * speed % 1
        eddies[:, 1, 0], eddies[:, 1, 1], eddies[:, 1, 2] = scale, speed, settings[:, k.SHAPE] != k.CIRCLE
        self._eddies.replace(eddies.astype(np.float32))
        self._motions = np.concatenate([self._rows[:, 3:], eddies], axis=1).reshape(count, -1)

    def _copy(self, pool: ParticlePool, stale: NDArray[np.bool_]) -> None:
        ring, paths, tags = len(pool.owners), self._paths, self._tags
        first_new = max(self._end, pool.first) if self._copied == (pool, pool.layout) else pool.first
        first = pool.first if stale.any() else first_new
        self._copied, self._end = (pool, pool.layout), pool.end
        if first == pool.end:
            return
        paths.reserve(ring)
        tags.reserve(ring)
        source = pool.particles, pool.owners, pool.deaths, first, first_new, pool.end
        kernels.copy_paths(pool.end - first, *source, self._anchors, stale, paths.floats, tags.words, tags.floats)
        start, stop = first % ring, first % ring + pool.end - first
        for table in (paths, tags):
            table.upload_range(start, min(stop, ring))
            if stop > ring:
                table.upload_range(0, stop - ring)

    def in_order(
        self, pool: ParticlePool, slots: Slots, by_depth: NDArray[np.bool_], forward: Floats
    ) -> NDArray[np.int32]:
        """The ring indices of these emitters' particles, grouped by emitter, and back to front where `by_depth`."""
        counts, ring = pool.state[slots, k.COUNT].astype(np.intp), (pool.owners, pool.first, pool.end)
        widths = np.where(by_depth, np.minimum(2 * counts + _SPARE_BINS, _MOST_BINS), 1)
        firsts, spans = widths.cumsum() - widths, np.zeros((len(self._rows), kernels.SPAN_WIDTH), np.int32)
        spans[slots, kernels.FIRST_BIN], spans[slots, kernels.BINS] = firsts, widths
        bins, work = np.zeros(firsts[-1] + widths[-1] + 1, np.int32), pool.end - pool.first
        bins[firsts + 1] = counts * ~by_depth
        if by_depth.any():
            self._depths = with_room(self._depths, len(pool.owners))
            spans[:, kernels.NEAREST], spans[:, kernels.FURTHEST] = kernels.DEEPEST, -kernels.DEEPEST
            self._find_depths(pool, spans, self._gauges(forward))
            depth_a_bin = (spans[slots, kernels.FURTHEST] - spans[slots, kernels.NEAREST]) // widths
            spans[slots, kernels.SHIFT] = np.frexp(depth_a_bin)[1]
            kernels.fill_bins(work, *ring, spans.ravel(), self._depths, bins[1:])
        places = np.empty(counts.sum(), np.int32)
        kernels.deal_out(work, *ring, spans.ravel(), self._depths, bins.cumsum(dtype=np.int32), places)
        return places

    def _find_depths(self, pool: ParticlePool, spans: NDArray[np.int32], gauges: NDArray[np.float32]) -> None:
        work, paths, ring = pool.end - pool.first, self._paths.floats.ravel(), (pool.owners, pool.first, pool.end)
        if pool.is_ballistic:
            kernels.find_depths(work, paths, *ring, gauges.ravel(), spans.ravel(), self._depths)
            return
        # Each kernel is shown only its own emitters as having bins.
        bins, swirled = spans[:, kernels.BINS].copy(), self._rows[:, 4, 2:].any(axis=1)
        spans[:, kernels.BINS] = bins * ~swirled
        kernels.find_depths(work, paths, *ring, gauges.ravel(), spans.ravel(), self._depths)
        spans[:, kernels.BINS] = bins * swirled
        self._times = with_room(self._times, len(pool.owners))
        source = paths, self._tags.floats.ravel(), *ring, gauges.ravel(), self._motions, pool.paces
        kernels.find_swirled_depths(work, *source, spans.ravel(), self._times, self._depths)
        spans[:, kernels.BINS] = bins

    def _gauges(self, forward: Floats) -> NDArray[np.float32]:
        rows, gauges = self._rows, np.empty((len(self._rows), kernels.GAUGE_WIDTH), np.float32)
        ahead = gauges[:, kernels.AHEAD : kernels.AHEAD + 3] = np.einsum("i,nij->nj", forward * 1000, rows[:, :3, :3])
        gauges[:, kernels.SINKING] = np.einsum("ni,ni->n", ahead, rows[:, 3, :3])
        gauges[:, kernels.DRAG], gauges[:, kernels.NOW] = rows[:, 3, 3], rows[:, 4, 0]
        return gauges

    def use(self, first_unit: int) -> None:
        for unit, table in enumerate((self._spaces, self._paths, self._tags, self._eddies, self._paces), first_unit):
            table.use(unit)
