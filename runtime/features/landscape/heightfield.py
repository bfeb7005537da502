"""Heightfield geometry. Points are indexed from the centre, so raising the resolution adds ground on all sides."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from math import ceil, floor
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats
from greenroom.scene.grid import CHUNK, Grid, Layout
from greenroom.spatial.rays import Ray
from greenroom.spatial.triangles import raycast

Resolution = Literal[33, 65, 129, 257, 513, 1025, 2049, 4097]
RESOLUTIONS: tuple[Resolution, ...] = get_args(Resolution)
STEPS_A_METRE = 10_000
"""Heights are stored as integer steps, which compress far better than floats."""
HIGHEST = 100_000.0
LAYERS = 4
FULL = 255
"""The sum of a point's layer weights. The first layer's weight is not stored: it is the remainder."""

_SHORT_LINE = 2
"""For a line shorter than this many cells, taking every cell in its box is faster than traversing the grid."""
_MOST_CHUNKS = (RESOLUTIONS[-1] // CHUNK + 1) ** 2
HEIGHTS = Layout("<i4", smooth=True, max_chunks=_MOST_CHUNKS, noun="height")
WEIGHTS = Layout("u1", channels=LAYERS - 1, smooth=True, max_chunks=_MOST_CHUNKS, noun="painted point")
FINE = 4
"""Points of fine paint from one point of the grid to the next."""
FINE_WEIGHTS = Layout(
    "u1", channels=LAYERS, smooth=True, max_chunks=_MOST_CHUNKS, noun="finely painted point", subdivisions=FINE
)
"""As WEIGHTS, and a last channel that is FULL where fine paint covers the coarse. Elsewhere all four are 0."""
CELL_CORNERS = np.array([[(0, 0), (0, 1), (1, 1)], [(0, 0), (1, 1), (1, 0)]])
"""The (x, z) corners of a cell's two triangles, wound to face up."""
_SIDES = {(-1, 0): ((0, 0), (0, 1)), (1, 0): ((1, 0), (1, 1)), (0, -1): ((0, 0), (1, 0)), (0, 1): ((0, 1), (1, 1))}
"""For each neighbour of a point, as a step in (z, x): the two cells around the point that also touch it."""


@dataclass(frozen=True)
class Block:
    """A rectangle of grid points. Its arrays are indexed [z, x]."""

    x: int
    z: int
    width: int
    depth: int

    @classmethod
    def between(cls, low_x: float, low_z: float, high_x: float, high_z: float, half: int) -> "Block":
        """The smallest block that covers a rectangle, clipped to the range -half to half."""
        x, z = (floor(min(max(each, -half), half + 1)) for each in (low_x, low_z))
        last_x, last_z = (ceil(max(min(each, half), -half - 1)) for each in (high_x, high_z))
        return cls(x, z, max(last_x - x + 1, 0), max(last_z - z + 1, 0))

    @classmethod
    def whole(cls, resolution: int) -> "Block":
        return cls(-(resolution // 2), -(resolution // 2), resolution, resolution)

    @classmethod
    def of_chunk(cls, key: tuple[int, int], half: int) -> "Block":
        x, z = key[0] * CHUNK, key[1] * CHUNK
        return cls.between(x, z, x + CHUNK - 1, z + CHUNK - 1, half)

    def __bool__(self) -> bool:
        return self.width > 0 and self.depth > 0

    @property
    def xs(self) -> NDArray[np.intp]:
        return np.arange(self.x, self.x + self.width)

    @property
    def zs(self) -> NDArray[np.intp]:
        """The z indices as a column vector, to broadcast against `xs`."""
        return np.arange(self.z, self.z + self.depth)[:, None]

    def grown(self, points: int, half: int) -> "Block":
        last_x, last_z = self.x + self.width - 1, self.z + self.depth - 1
        return self.between(self.x - points, self.z - points, last_x + points, last_z + points, half)

    def finer(self, half: int) -> "Block":
        """The fine points from this block's first point up to the point after its last."""
        x, z = self.x * FINE, self.z * FINE
        return self.between(x, z, x + self.width * FINE - 1, z + self.depth * FINE - 1, half * FINE)

    def coarser(self, half: int) -> "Block":
        """The grid points around a block of fine points."""
        last_x, last_z = self.x + self.width - 1, self.z + self.depth - 1
        return self.between(self.x / FINE, self.z / FINE, last_x / FINE, last_z / FINE, half)

    def strips(self) -> Iterator["Block"]:
        """Its parts in each row of chunks, so that work on a large block needs little memory."""
        for row in range(self.z // CHUNK, (self.z + self.depth - 1) // CHUNK + 1) if self else ():
            first, end = max(self.z, row * CHUNK), min(self.z + self.depth, (row + 1) * CHUNK)
            yield Block(self.x, first, self.width, end - first)

    def within(self, outer: "Block") -> tuple[slice, slice]:
        x, z = self.x - outer.x, self.z - outer.z
        return slice(z, z + self.depth), slice(x, x + self.width)

    def read(self, grid: Grid) -> NDArray[Any]:
        return grid.read(self.x, self.z, self.width, self.depth)


def _corners_of(columns: NDArray[np.intp], rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The x and the z of the three grid points of each of some cells' triangles."""
    xs, zs = columns[:, None, None] + CELL_CORNERS[..., 0], rows[:, None, None] + CELL_CORNERS[..., 1]
    return xs.reshape(-1, 3), zs.reshape(-1, 3)


def as_steps(metres: Floats) -> NDArray[np.int32]:
    return np.asarray(np.rint(np.clip(metres, -HIGHEST, HIGHEST) * STEPS_A_METRE), np.int32)


def centred_grid(empty: Grid, cells: Any) -> Grid:
    return empty.written(-(len(cells) // 2), -(len(cells) // 2), cells)


def all_layers(stored: NDArray[np.uint8]) -> Floats:
    """The weights of all layers, including the first, which is not stored."""
    first = np.maximum(FULL - stored.sum(axis=-1, keepdims=True, dtype=np.float64), 0)
    return np.concatenate([first, stored], axis=-1)


def interpolated(values: NDArray[Any], places: Floats, axis: int) -> Floats:
    """The values at fractional indices along one axis, by linear interpolation."""
    before = places.astype(np.intp)
    share = (places - before).reshape(-1, *[1] * (values.ndim - axis - 1))
    return np.asarray(values.take(before, axis) * (1 - share) + values.take(before + 1, axis, mode="clip") * share)


def resampled(values: NDArray[Any], side: int) -> Floats:
    """Resize to `side` by `side` with bilinear interpolation, keeping the corners aligned."""
    for axis in (0, 1):
        if (count := values.shape[axis]) != side:
            values = interpolated(values, np.linspace(0, count - 1, side), axis)
    return np.asarray(values, np.float64)


class Heightfield:
    """A height grid's geometry in local space. `follow` updates it, at a cost proportional to the changed chunks."""

    def __init__(self, resolution: int) -> None:
        self.resolution, self.half, self.spacing = resolution, resolution // 2, 1.0
        self.grid = Grid(HEIGHTS)
        self._first = -self.half // CHUNK
        self._ranges = np.zeros((2, *[self.half // CHUNK - self._first + 1] * 2))
        """The least and the greatest height of each chunk."""

    def follow(self, grid: Grid, spacing: float) -> None:
        for x, z in self.grid.changed_chunks(grid):
            if block := Block.of_chunk((x, z), self.half):
                cells = grid.cells_of((x, z))[block.within(Block(x * CHUNK, z * CHUNK, CHUNK, CHUNK))]
                self._ranges[:, z - self._first, x - self._first] = np.divide((cells.min(), cells.max()), STEPS_A_METRE)
        self.grid, self.spacing = grid, spacing

    def frozen(self) -> "Heightfield":
        """A copy that later `follow` calls on this one do not affect."""
        twin = copy(self)
        vars(twin).update(_ranges=self._ranges.copy())
        return twin

    def raycast(self, ray: Ray) -> tuple[float, Floats] | None:
        """The distance to the first hit of a local-space ray, and the normal there. None for a miss."""
        box = self.bounds()
        enters = float(ray.enters(box[None])[0])
        if not np.isfinite(enters):
            return None
        with np.errstate(divide="ignore", invalid="ignore"):
            exits = ((box - ray.origin) / ray.direction).max(axis=0)
            leaves = np.nanmin(exits, where=ray.direction != 0, initial=np.inf)
        for _, triangles in self.triangles_along(ray.at(enters), ray.at(max(float(leaves), enters))):
            if hit := raycast(ray.origin, ray.direction, triangles):
                return hit
        return None

    def points(self, most: int) -> Floats:
        """The points as [z, x, 3], subsampled to at most `most` per side. `most` must be one of RESOLUTIONS."""
        whole, stride = Block.whole(self.resolution), max((self.resolution - 1) // (most - 1), 1)
        across = whole.xs[::stride] * self.spacing
        heights = whole.read(self.grid)[::stride, ::stride] / STEPS_A_METRE
        return np.stack(np.broadcast_arrays(across, heights, across[:, None]), axis=2)

    def draped(self, places: Floats) -> Floats:
        """Project (N, 2) x and z positions onto the ground. Those outside it get the height of the nearest edge."""
        points = (places / self.spacing).clip(-self.half, self.half)
        cells = np.minimum(np.floor(points), self.half - 1).astype(np.intp)
        (x, z), (width, depth), (along_x, along_z) = cells.min(axis=0), np.ptp(cells, axis=0) + 2, (points - cells).T
        steps, (columns, rows) = self.grid.read(int(x), int(z), int(width), int(depth)), (cells - (x, z)).T
        near, far = (
            steps[row, columns] * (1 - along_x) + steps[row, columns + 1] * along_x for row in (rows, rows + 1)
        )
        return np.insert(places, 1, (near + (far - near) * along_z) / STEPS_A_METRE, axis=1)

    def heights(self, block: Block) -> Floats:
        return np.asarray(block.read(self.grid) / STEPS_A_METRE)

    def outline(self, marked: NDArray[np.bool_], x: int, z: int) -> Floats:
        """(N, 2, 3) edges on the ground, halfway between the marked points and their unmarked neighbours.

        `marked` starts at point x, z. Its outermost points serve only as neighbours.
        """
        block, found = Block(x, z, marked.shape[1], marked.shape[0]), []
        heights = self.heights(block)
        corners = (heights[:-1, :-1] + heights[1:, 1:]) / 2
        for (down, across), ends in _SIDES.items():
            beyond = np.roll(marked, (-down, -across), (0, 1))
            found.append(np.argwhere((marked & ~beyond)[1:-1, 1:-1])[:, None] + ends)
        rows, columns = np.moveaxis(np.concatenate(found), 2, 0)
        xs, zs = (np.clip(each + 0.5, -self.half, self.half) * self.spacing for each in (columns + x, rows + z))
        return np.stack([xs, corners[rows, columns], zs], axis=2)

    def bounds(self) -> Floats:
        reach = self.half * self.spacing
        return np.array([(-reach, self._ranges[0].min(), -reach), (reach, self._ranges[1].max(), reach)])

    def bounds_under(self, world: Floats) -> Floats:
        """The exact bounds of the points after transforming them by a (3, 4) matrix."""
        ends = []
        for z in range(-self.half, self.half + 1, CHUNK):
            strip = Block.between(-self.half, z, self.half, z + CHUNK - 1, self.half)
            heights, xs, zs = self.heights(strip), strip.xs * self.spacing, strip.zs * self.spacing
            moved = [heights * b + xs * a + (zs * c + shift) for a, b, c, shift in world.tolist()]
            ends += [[each.min() for each in moved], [each.max() for each in moved]]
        return np.array([np.min(ends, axis=0), np.max(ends, axis=0)])

    def height_at(self, x: float, z: float) -> float | None:
        """The height at (x, z), interpolated on the collision triangles. None outside the heightfield."""
        x, z = x / self.spacing, z / self.spacing
        if not max(abs(x), abs(z)) <= self.half + 1e-9:
            return None
        column, row = (min(max(floor(each), -self.half), self.half - 1) for each in (x, z))
        (first, along_x), (along_z, last) = self.heights(Block(column, row, 2, 2)).tolist()
        less, more = sorted((x - column, z - row))
        between = along_x if x - column > z - row else along_z
        return float(first + (between - first) * more + (last - between) * less)

    def triangles_in(self, low: Floats, high: Floats) -> Floats:
        """(N, 3, 3): the triangles that may overlap a box."""
        first, last = self._cells_at(np.array([low, high])).tolist()
        columns, rows = np.indices((last[0] - first[0] + 1, last[1] - first[1] + 1)).reshape(2, -1)
        return self._triangles(columns + first[0], rows + first[1], low[1], high[1])

    def triangles_in_each(self, lows: Floats, highs: Floats) -> tuple[Floats, NDArray[np.intp]]:
        """What `triangles_in` gives for each of many boxes, and the index of each triangle's box."""
        firsts = self._cells_at(lows)
        widths, depths = (self._cells_at(highs) - firsts + 1).T
        counts = widths * depths
        boxes = np.arange(len(lows)).repeat(counts)
        columns, rows = np.divmod(np.arange(len(boxes)) - (counts.cumsum() - counts)[boxes], depths[boxes])
        (xs, zs), boxes = _corners_of(columns + firsts[boxes, 0], rows + firsts[boxes, 1]), boxes.repeat(2)
        # The boxes may lie far apart, so read only the chunks that they touch.
        span = 2 * self.half // CHUNK + 2
        keys = (xs // CHUNK + span // 2) * span + zs // CHUNK + span // 2
        is_used = np.bincount(keys.ravel()) > 0
        used = [(key // span - span // 2, key % span - span // 2) for key in is_used.nonzero()[0].tolist()]
        chunks = np.stack([self.grid.cells_of(key) for key in used])
        steps = chunks[(is_used.cumsum() - 1)[keys], zs % CHUNK, xs % CHUNK]
        triangles, near = self._between(xs, steps, zs, lows[boxes, 1], highs[boxes, 1])
        return triangles, boxes[near]

    def triangles_along(self, start: Floats, end: Floats) -> Iterator[tuple[float, Floats]]:
        """Yield the triangles that a segment may hit in batches, each after the fraction of the segment covered."""
        motion = end - start
        if np.abs(motion[::2]).max() < _SHORT_LINE * self.spacing:
            yield 1.0, self.triangles_in(np.minimum(start, end), np.maximum(start, end))
            return
        stretches = max(ceil(np.abs(motion[::2]).max() / self.spacing / CHUNK), 1)
        ends = start + np.outer(np.linspace(0, 1, stretches + 1), motion)
        cells = self._cells_at(ends)
        for stretch in range(stretches):
            first, last = np.sort(cells[stretch : stretch + 2], axis=0)
            (x, z), (last_x, last_z) = first // CHUNK - self._first, (last + 1) // CHUNK - self._first
            lows, highs = self._ranges[:, z : last_z + 1, x : last_x + 1]
            near, far = ends[stretch], ends[stretch + 1]
            if min(near[1], far[1]) > highs.max() + 1e-6 or max(near[1], far[1]) < lows.min() - 1e-6:
                continue
            crossings = [
                (np.arange(first[index] + 1, last[index] + 1) * self.spacing - near[axis]) / (far - near)[axis]
                for index, axis in enumerate((0, 2))
            ]
            points = near + np.outer(np.sort(np.concatenate([(0, 1), *crossings])), far - near)
            columns, rows = self._cells_at((points[:-1] + points[1:]) / 2).T
            bottom, top = np.sort([points[:-1, 1], points[1:, 1]], axis=0).repeat(2, axis=1)
            yield (stretch + 1) / stretches, self._triangles(columns, rows, bottom, top)

    def _cells_at(self, points: Floats) -> NDArray[np.intp]:
        return np.asarray(np.floor(points[:, ::2] / self.spacing).clip(-self.half, self.half - 1), np.intp)

    def _triangles(self, columns: NDArray[np.intp], rows: NDArray[np.intp], bottom: Any, top: Any) -> Floats:
        """The triangles of the given cells that overlap the height range from `bottom` to `top`."""
        x, z = int(columns.min()), int(rows.min())
        block = Block(x, z, int(columns.max()) - x + 2, int(rows.max()) - z + 2)
        xs, zs = _corners_of(columns, rows)
        return self._between(xs, block.read(self.grid)[zs - z, xs - x], zs, bottom, top)[0]

    def _between(
        self, xs: NDArray[np.intp], steps: NDArray[Any], zs: NDArray[np.intp], bottom: Any, top: Any
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """Of triangles given by their grid points, those that overlap a height range, and which those are."""
        a, b, c = (ys := steps / STEPS_A_METRE).T
        near = (np.maximum(np.maximum(a, b), c) >= bottom - 1e-6) & (np.minimum(np.minimum(a, b), c) <= top + 1e-6)
        return np.stack([xs[near] * self.spacing, ys[near], zs[near] * self.spacing], axis=2), near
