"""A Landscape's paint: a weight for each layer at each point of the grid, and fine paint that covers it in places.

Fine paint is a grid of its own, so it takes room only where it is used, and either can be edited, overridden or merged
without changing what the other means.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import InvalidValueError
from greenroom.scene.columns import Floats
from greenroom.scene.grid import CHUNK, Grid

from .heightfield import FINE, FINE_WEIGHTS, FULL, WEIGHTS, Block, Heightfield, all_layers, interpolated, resampled
from .noise import eased

Share = Callable[[Block, int], Floats]
"""How much to paint at each point of a block, given how many of its points there are to one step of the grid."""
SLOPE_FADE, HEIGHT_FADE = 4.0, 1.0
MOST_FINE_CELLS = 1024
"""The side of the largest square that fine paint can cover, in cells."""


def refined(read: Callable[[Block], NDArray[Any]], fine: Block, half: int) -> Floats:
    """The values that `read` gives for grid points, interpolated at a block of fine points."""
    around = fine.coarser(half)
    values = np.asarray(read(around), np.float64)
    return interpolated(interpolated(values, fine.xs / FINE - around.x, 1), fine.zs[:, 0] / FINE - around.z, 0)


@dataclass(frozen=True)
class Limits:
    """The slopes, in degrees, and the world heights that take paint. It fades in over a band inside each limit."""

    slope: tuple[float, float] = (-inf, inf)
    height: tuple[float, float] = (-inf, inf)
    slope_fade: float = SLOPE_FADE
    height_fade: float = HEIGHT_FADE

    def applied(self, share: Share, heightfield: Heightfield, world: Floats) -> Share:
        # No ground is flatter than 0 or steeper than 90 degrees, so nothing fades there.
        slope = self.slope[0] if self.slope[0] > 0 else -inf, self.slope[1] if self.slope[1] < 90 else inf
        if slope == self.height == (-inf, inf):
            return share

        def limited(block: Block, detail: int) -> Floats:
            def read(points: Block) -> Floats:
                return _slopes_and_heights(heightfield, world, points)

            ground = read(block) if detail == 1 else refined(read, block, heightfield.half)
            slopes, heights = (
                _between(ground[..., 0], *slope, self.slope_fade),
                _between(ground[..., 1], *self.height, self.height_fade),
            )
            return share(block, detail) * slopes * heights

        return limited


def _slopes_and_heights(heightfield: Heightfield, world: Floats, block: Block) -> Floats:
    around = block.grown(1, heightfield.half)
    heights, inner = heightfield.heights(around), block.within(around)
    along_z, along_x = (np.gradient(heights, heightfield.spacing, axis=axis)[inner] for axis in (0, 1))
    x, y, z = (b - a * along_x - c * along_z for a, b, c in np.linalg.pinv(world[:, :3]).T.tolist())
    a, b, c, shift = world[1].tolist()
    levels = heights[inner] * b + (block.xs * a + block.zs * c) * heightfield.spacing + shift
    return np.dstack([np.degrees(np.arctan2(np.hypot(x, z), np.abs(y))), levels])


def _between(values: Floats, low: float, high: float, fade: float) -> Floats:
    inside, fade = np.minimum(values - low, high - values), min(fade, (high - low) / 2)
    return eased(np.clip(inside / fade, 0, 1)) if fade > 0 else np.asarray(inside >= 0, np.float64)


def _mixed(stored: NDArray[Any], layer: int, share: Floats) -> Floats:
    taken = share[..., None]
    # Round down under a strong dab, or the last trace of another layer could never be painted out.
    kept = np.floor(all_layers(stored) * (1 - taken) + 0.5 - np.minimum(taken * 8, 0.5))
    kept[..., layer] += FULL - kept.sum(axis=2)
    return np.asarray(kept[..., 1:].clip(0, FULL))


def _covering(weights: NDArray[Any], where: NDArray[Any]) -> NDArray[np.uint8]:
    cells = np.zeros((*where.shape, FINE_WEIGHTS.channels), np.uint8)
    cells[..., :-1], cells[..., -1] = weights, FULL
    cells[~where] = 0
    return cells


def hold_fine(block: Block) -> None:
    """Refuse a block of fine points that is past the limit, before any work is done on it."""
    if block.width * block.depth > (MOST_FINE_CELLS * FINE + 1) ** 2:
        raise InvalidValueError(
            f"Fine paint covers at most {MOST_FINE_CELLS:,} by {MOST_FINE_CELLS:,} cells of a Landscape, "
            "and this would take more. Paint a smaller area, or paint without fine detail."
        )


@dataclass(frozen=True)
class Paint:
    coarse: Grid
    fine: Grid
    half: int

    def at_points(self, stride: int) -> NDArray[Any]:
        """The stored weights that show at every `stride`th point of the grid."""
        whole = Block.whole(2 * self.half + 1)
        weights = whole.read(self.coarse)
        for (x, z), chunk in self.fine.chunks():
            side = CHUNK // FINE
            part = Block(x * side, z * side, side, side)
            if shown := part.grown(0, self.half):
                cells = chunk.cells[::FINE, ::FINE][shown.within(part)]
                np.copyto(weights[shown.within(whole)], cells[..., :-1], where=cells[..., -1:] > 0)
        return weights[::stride, ::stride]

    def at_fine_points(self, block: Block) -> NDArray[Any]:
        cells = block.read(self.fine)
        return np.where(cells[..., -1:], cells[..., :-1], self._beneath(block))

    def _beneath(self, block: Block) -> NDArray[np.uint8]:
        """The coarse paint at fine points. The running sums are rounded, so that the total stays within FULL."""
        sums = refined(lambda points: points.read(self.coarse).cumsum(axis=2), block, self.half)
        rounded = np.rint(np.minimum(sums, FULL)).astype(np.uint8)
        rounded[..., 1:] -= rounded[..., :-1].copy()
        return rounded

    def painted(self, block: Block, layer: int, share: Share) -> "Paint":
        """Paint the grid's points in a block, and any fine paint that covers them."""
        coarse = self.coarse
        for strip in block.strips():
            coarse = coarse.written(strip.x, strip.z, _mixed(strip.read(coarse), layer, share(strip, 1)))
        paint = replace(self, coarse=coarse)
        for strip in block.finer(self.half).strips() if len(self.fine) else ():
            for column in range(strip.x // CHUNK, (strip.x + strip.width - 1) // CHUNK + 1):
                if self.fine.chunk((column, strip.z // CHUNK)):
                    first, end = max(strip.x, column * CHUNK), min(strip.x + strip.width, (column + 1) * CHUNK)
                    paint = paint.with_fine(Block(first, strip.z, end - first, strip.depth), layer, share, spread=False)
        return paint

    def finely_painted(self, block: Block, layer: int, share: Share) -> "Paint":
        paint, points = self, block.finer(self.half)
        hold_fine(points)
        for strip in points.strips():
            paint = paint.with_fine(strip, layer, share, spread=True)
        return paint

    def with_fine(self, block: Block, layer: int, share: Share, *, spread: bool) -> "Paint":
        cells, beneath, taken = block.read(self.fine), self._beneath(block), share(block, FINE)
        covered = cells[..., -1] > 0
        wanted = _mixed(np.where(covered[..., None], cells[..., :-1], beneath), layer, taken)
        # Fine paint that has become the same as what is beneath it is dropped, and takes no more room.
        cells = _covering(wanted, np.asarray((wanted != beneath).any(axis=2)))
        return replace(self, fine=self.fine.written(block.x, block.z, cells, (taken > 0) & (covered | spread)))

    @classmethod
    def of_fine(cls, weights: NDArray[Any]) -> "Paint":
        """The paint that shows these stored weights at all of a landscape's fine points."""
        half, whole = len(weights) // (2 * FINE), Block.whole(len(weights))
        paint = cls(Grid(WEIGHTS).written(-half, -half, weights[::FINE, ::FINE]), Grid(FINE_WEIGHTS), half)
        for strip in whole.strips():
            wanted = weights[strip.within(whole)]
            cells = _covering(wanted, np.asarray((wanted != paint._beneath(strip)).any(axis=2)))
            paint = replace(paint, fine=paint.fine.written(strip.x, strip.z, cells))
        return paint

    def resampled(self, resolution: int) -> "Paint":
        """The same paint on a grid of another resolution."""
        half, coarse = resolution // 2, Grid(WEIGHTS)
        if len(self.coarse):
            weights = resampled(Block.whole(2 * self.half + 1).read(self.coarse), resolution)
            coarse = coarse.written(-half, -half, np.floor(weights + 1e-6))
        paint, ratio = Paint(coarse, Grid(FINE_WEIGHTS), half), half / self.half
        shown = [block for key, _ in self.fine.chunks() if (block := Block.of_chunk(key, self.half * FINE))]
        hold_fine(Block(0, 0, int(sum(each.width * each.depth for each in shown) * ratio**2), 1))
        for old in shown:
            corners = old.x - 1, old.z - 1, old.x + old.width, old.z + old.depth
            low_x, low_z, high_x, high_z = (each * ratio for each in corners)
            block = Block.between(low_x, low_z, high_x, high_z, half * FINE)
            cells = self._stretched(block, ratio)
            paint = replace(paint, fine=paint.fine.written(block.x, block.z, cells, cells[..., -1] > 0))
        return paint

    def _stretched(self, block: Block, ratio: float) -> NDArray[np.uint8]:
        """The fine paint for a block of a grid that has `ratio` times as many points a side."""
        xs, zs = block.xs / ratio, block.zs[:, 0] / ratio
        source = Block.between(xs[0], zs[0], xs[-1], zs[-1], self.half * FINE)
        values = np.dstack([self.at_fine_points(source), source.read(self.fine)[..., -1]]).astype(np.float64)
        values = interpolated(interpolated(values, xs - source.x, 1), zs - source.z, 0)
        return _covering(np.floor(values[..., :-1] + 1e-6), values[..., -1] > 0)
