"""The tile that each number shows at present, as a table for tiles.frag. Cells never change as tiles animate."""

from collections.abc import Mapping

import moderngl
import numpy as np

from greenroom.render.textures import TableTexture

from ..animations import Schedule
from ..tileset import Frames


class TileFrames:
    def __init__(self, ctx: moderngl.Context, animations: Mapping[int, Frames], count: int) -> None:
        """`count` is the number of records in the atlas. A frame past them is the placeholder."""
        self.animations, self.count = animations, count
        self._schedule = Schedule({number: frames for number, frames in animations.items() if number < count})
        self._shown, self._table = np.arange(count, dtype=np.uint32), TableTexture(ctx)
        self._table.replace(self._shown)

    def use(self, unit: int, time: float) -> None:
        numbers, shown = self._schedule.numbers, self._schedule.at(time)
        shown = np.where(shown < self.count, shown, 0)
        if (self._shown[numbers] != shown).any():
            self._shown[numbers] = shown
            self._table.replace(self._shown)
        self._table.use(unit)

    def release(self) -> None:
        self._table.release()
