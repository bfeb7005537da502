"""The GPU textures of one Landscape. An edit uploads only the chunks that it changed."""

from collections.abc import Hashable, Iterator

import numpy as np

from greenroom.core.errors import GraphicsError
from greenroom.render.graphics import Graphics, Resources
from greenroom.render.textures import blank_texture
from greenroom.scene.columns import Floats
from greenroom.scene.grid import CHUNK, Grid

from ..heightfield import HEIGHTS, STEPS_A_METRE, WEIGHTS, Block
from ..landscape import Landscape
from .fine_paint import FinePaint
from .patches import Chosen, PatchTree

_EYE_STEP = 4
"""Patches are chosen for an eye on a grid of this many cells, so that they and the shadow maps last as it moves."""
_KEPT_CHOICES = 8


class Ground:
    def __init__(self, graphics: Graphics, resolution: int) -> None:
        if resolution > graphics.largest_texture:
            raise GraphicsError(f"This graphics driver cannot draw a Landscape with a resolution of {resolution:,}.")
        self.resolution, self._whole = resolution, Block.whole(resolution)
        self._resources, self._tree = Resources(graphics), PatchTree(resolution)
        size = resolution, resolution
        self._heights = self._resources.own(blank_texture(graphics.ctx, size, 1, "f4"))
        self._slopes = self._resources.own(blank_texture(graphics.ctx, size, 2, "f2", smooth=True))
        self._weights = self._resources.own(blank_texture(graphics.ctx, size, 3, "f1", smooth=True))
        for texture in (self._heights, self._slopes, self._weights):
            texture.write(np.zeros(resolution**2 * texture.components * int(texture.dtype[1]), np.uint8))
        self.fine_paint = self._resources.own(FinePaint(graphics, resolution))
        self._sculpted, self._painted = Grid(HEIGHTS), Grid(WEIGHTS)
        self._chosen: dict[Hashable, Chosen] = {}
        self.shape = object()
        """Replaced when the heights change."""

    def follow(self, landscape: Landscape) -> None:
        heights, weights = landscape.heights, landscape.weights
        blocks = list(self._changed(self._sculpted, heights))
        for block in blocks:
            self._tree.heights[block.within(self._whole)] = block.read(heights) / STEPS_A_METRE
        for block in blocks:
            self._send_heights(block)
            self._chosen, self.shape = {}, object()
        for block in self._changed(self._painted, weights):
            self._weights.write(block.read(weights), self._viewport(block))
        self._sculpted, self._painted = heights, weights
        self.fine_paint.follow(landscape.fine_weights)

    def patches(self, eye: Floats | None, scale: Floats, tolerance: float) -> Chosen:
        """The patches to draw. Shadow maps must use the same ones as the camera, or the ground would shadow itself."""
        step = float(max(scale[0], scale[2])) * _EYE_STEP
        if eye is not None:
            eye = np.nan_to_num(np.rint(eye * scale / step) * step / scale) + 0.0
        if (key := (None if eye is None else eye.tobytes(), scale.tobytes(), tolerance)) not in self._chosen:
            if len(self._chosen) >= _KEPT_CHOICES:
                del self._chosen[next(iter(self._chosen))]
            self._chosen[key] = self._tree.choose(eye, scale, tolerance, step / 2)
        return self._chosen[key]

    def use(self) -> None:
        for unit, texture in enumerate((self._heights, self._slopes, self._weights)):
            texture.use(unit)

    def release(self) -> None:
        self._resources.release()

    def _changed(self, old: Grid, new: Grid) -> Iterator[Block]:
        """The blocks of the chunks that differ. Adjacent chunks in a row are merged into one block."""
        runs: list[list[int]] = []
        for x, z in old.changed_chunks(new):
            if runs and runs[-1][1:] == [x - 1, z]:
                runs[-1][1] = x
            else:
                runs.append([x, x, z])
        for first, last, z in runs:
            corners = first * CHUNK, z * CHUNK, (last + 1) * CHUNK - 1, (z + 1) * CHUNK - 1
            if block := Block.between(*corners, self.resolution // 2):
                yield block

    def _send_heights(self, block: Block) -> None:
        heights, half = self._tree.heights, self.resolution // 2
        self._tree.measure(block.within(self._whole))
        self._heights.write(np.ascontiguousarray(heights[block.within(self._whole)]), self._viewport(block))
        sloped, around = block.grown(1, half), block.grown(2, half)
        along_z, along_x = np.gradient(heights[around.within(self._whole)])
        slopes = np.dstack([along_x, along_z])[sloped.within(around)].clip(-6e4, 6e4)
        self._slopes.write(np.ascontiguousarray(slopes, np.float16), self._viewport(sloped))

    def _viewport(self, block: Block) -> tuple[int, int, int, int]:
        return block.x - self._whole.x, block.z - self._whole.z, block.width, block.depth
