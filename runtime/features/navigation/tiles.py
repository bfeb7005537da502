"""A navigation mesh as a cache of tiles. Each is built when something first needs it, from the colliders as they are.

A tile depends on nothing but the settings and the triangles around it, so no run depends on what was built before.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from math import ceil, cos, inf, radians, tan
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.core.arrays import with_room
from greenroom.core.constant import fresh_number
from greenroom.core.kernel import LARGE_WORK
from greenroom.scene.columns import Floats

from . import pool as layout
from .geometry import Level
from .nav_mesh import FURTHEST, Settings
from .pool import FINE, FIRST_TILE, TILE
from .regions import FLOOR, make_tile
from .voxels import SPAN, rasterise

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

Key = tuple[int, int]
_MOST_MESHES = 16
_MOST_NUMBERS = 1 << 26
"""Beyond this size, 256 MB, the pool is emptied between queries."""


class UnbuiltError(Exception):
    """A query ran out of time within `Tiles.until`. The tiles that it built are kept."""


class Tile(NamedTuple):
    offset: int
    length: int
    digest: bytes
    """Of the triangles that it was built from."""


class Tiles:
    def __init__(self, level: Level, settings: Settings) -> None:
        self._level, self.settings, self.cell = level, settings, settings.cell
        self.radius = settings.radius / self.cell - 1e-9
        self._border = ceil(self.radius) + 2
        self._headroom = round(settings.height / self.cell * FINE) - 1
        climb = max(settings.step_height / self.cell, 1.5 * tan(radians(settings.max_slope)))
        # Under half the headroom, so that at most one floor of a column is within a step.
        self._climb = max(min(round(climb * FINE) + 1, (self._headroom - 1) // 2), 0)
        self.builds, self._deadline = 0, inf
        self.version = fresh_number()
        """Changes when tiles go stale."""
        self.built: dict[Key, Tile] = {}
        self._index: NDArray[np.int64] | None = None
        self._make_room(1 << 15)
        self._empty()

    def _empty(self) -> None:
        self.pool: NDArray[np.int32] = np.zeros(2 * FIRST_TILE, np.int32)
        self.pool[layout.CLIMB], self.pool[layout.HEADROOM] = self._climb, self._headroom
        self.built, self._index, self._used, self._wasted = {}, None, FIRST_TILE, 0

    def _make_room(self, spans: int) -> None:
        self._links, self._spans = np.zeros(spans, np.int32), np.zeros(spans * SPAN)
        self._floors = np.zeros((spans + 1) * FLOOR, np.int32)
        self._tile = np.zeros(layout.FLOORS + spans * (2 + layout.RECTANGLE), np.int32)

    def tidy(self) -> None:
        """Drop replaced tiles once they fill half of the pool. This renames rectangles, so call it between queries."""
        if self._used > _MOST_NUMBERS:
            self._empty()
        elif self._wasted * 2 > self._used + (1 << 20):
            pool, built = self.pool, self.built
            self._empty()
            for key, (offset, length, digest) in built.items():
                self._add(key, pool[offset : offset + length], digest)

    def ranges_of(self, boxes: Floats) -> NDArray[np.int64]:
        """The distinct first and last keys of the tiles that depend on (N, 6) boxes."""
        margin = (self._border + 1) * self.cell * np.array([-1, -1, 1, 1])
        ranges = (boxes[:, [0, 2, 3, 5]].clip(-FURTHEST, FURTHEST) + margin) // (TILE * self.cell)
        return np.unique(ranges.astype(np.int64), axis=0)

    def invalidate(self, boxes: Floats) -> None:
        self.version = fresh_number()
        if self._index is None:
            self._index = np.array([(*key, tile.offset) for key, tile in self.built.items()], np.int64).reshape(-1, 3)
        x, z, offsets = self._index.T
        for x0, z0, x1, z1 in self.ranges_of(boxes).tolist() if self.built else ():
            self.pool[offsets[(x >= x0) & (x <= x1) & (z >= z0) & (z <= z1)] + layout.STALE] = 1

    def is_current(self, key: Key) -> bool:
        return key in self.built and not self.pool[self.built[key].offset + layout.STALE]

    @contextmanager
    def until(self, deadline: float) -> Iterator[None]:
        """Have queries raise UnbuiltError after a moment of `perf_counter`. It is for drawing, never for a run."""
        self._deadline = deadline
        try:
            self._check_time()
            yield
        finally:
            self._deadline = inf

    def _check_time(self) -> None:
        if perf_counter() > self._deadline:
            raise UnbuiltError

    def run(self, kernel: Callable[..., Any], work: int, *arguments: Any) -> Any:
        """Call a kernel with the pool, again and again until it has found every tile that it looked for."""
        while True:
            result = kernel(work, self.pool, *arguments)
            if not (count := self.pool.item(layout.WANTED)):
                return result
            self.pool[layout.WANTED] = 0
            for x, z in self.pool[layout.KEYS : layout.KEYS + 2 * count].reshape(-1, 2).tolist():
                self.build((x, z))
                self._check_time()

    def build(self, key: Key) -> None:
        """Bring a tile up to date."""
        size, x, z = TILE + 2 * self._border, key[0] * TILE - self._border, key[1] * TILE - self._border
        low, high = np.array([x, 0, z]) * self.cell, np.array([x + size, 0, z + size]) * self.cell
        box = np.array([low[0], -FURTHEST, low[2], high[0], FURTHEST, high[2]])
        parts = self._level.triangles_in(box, self.settings.ignore_groups)
        triangles = ((np.concatenate([np.zeros((0, 3, 3)), *parts]) - low) / self.cell).ravel()
        ends = np.cumsum([len(each) for each in parts], dtype=np.int64)
        digest, former = blake2b(triangles.tobytes() + ends.tobytes(), digest_size=16).digest(), self.built.get(key)
        if former and former.digest == digest:
            self.pool[former.offset + layout.STALE] = 0
            return
        length = self._rasterise(key, triangles, ends) if parts else 0
        self._tile[: layout.COLUMNS] = *key, 0, 0, 0, not length
        self._wasted += former.length if former else 0
        self._add(key, self._tile[: length or layout.COLUMNS], digest)

    def _rasterise(self, key: Key, triangles: Floats, ends: NDArray[np.int64]) -> int:
        size, flattest = TILE + 2 * self._border, cos(radians(self.settings.max_slope)) - 1e-6
        self.builds += 1
        while True:
            heads, crossings, crossed = np.zeros((3, size * size), np.int32)
            spans = self._links, self._spans
            if rasterise(LARGE_WORK, triangles, ends, size, flattest, heads, crossings, crossed, *spans, np.zeros(192)):
                break
            self._make_room(2 * len(self._links))
        limits = self._border, self.radius, self._climb, self._headroom, key[0] * TILE, key[1] * TILE
        scratch = np.zeros(size * size + 1, np.int32), self._floors, np.zeros(TILE * TILE, np.int32)
        return int(make_tile(LARGE_WORK, heads, *spans, *limits, *scratch, self._tile))

    def _add(self, key: Key, numbers: NDArray[np.int32], digest: bytes) -> None:
        offset, bucket = self._used, layout.bucket_of(*key)
        self._used += len(numbers)
        pool = self.pool = with_room(self.pool, self._used)
        pool[offset : self._used] = numbers
        pool[offset + layout.NEXT], pool[bucket] = pool[bucket], offset
        self.built[key], self._index = Tile(offset, len(numbers), digest), None


class Meshes:
    """A scene's navigation meshes, by their settings. It is a `Simulation.helper`."""

    def __init__(self, simulation: Simulation) -> None:
        self.level = Level(simulation)
        self._meshes: dict[Settings, Tiles] = {}

    def refresh(self) -> None:
        if len(boxes := self.level.changes()):
            for tiles in self._meshes.values():
                tiles.invalidate(boxes)
        for tiles in self._meshes.values():
            tiles.tidy()

    def of(self, settings: Settings) -> Tiles:
        """The mesh for some settings, as of the last `refresh`."""
        tiles = self._meshes.pop(settings) if settings in self._meshes else Tiles(self.level, settings)
        self._meshes[settings] = tiles
        if len(self._meshes) > _MOST_MESHES:
            del self._meshes[next(iter(self._meshes))]
        return tiles
