"""What depends on the view: where parallax puts a sprite, and how far an endless one must reach."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.render.render_context import CELL, FURTHEST_CELL
from greenroom.scene.columns import Floats
from greenroom.scene.tables import Slots
from greenroom.spatial.view import View

from .records import SpriteRecords

COPIES = np.dtype([("copies", np.float32, 4), ("trim", np.float32, 4)])
COPIES_LAYOUT = "4f 4f/i"
_FURTHEST_COPY = 1 << 16
"""An endless sprite is drawn for this many copies each way from the camera. Past that float32 blurs its pixels."""
_EDGES = np.array([(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit]).T
"""The two ends of each edge of a frustum."""


class Scrolled:
    """The sprites as one view sees them. Only those that repeat or have parallax cost anything."""

    def __init__(self, sprites: SpriteRecords, view: View) -> None:
        quads, count = sprites.quads, len(sprites.quads.table.items)
        self._sprites = sprites
        self.centres, self.reaches = sprites.centres[:count], sprites.reaches[:count]
        self._is_special = quads.visible[:count] & (quads.repeats[:count] | quads.drifts[:count])
        self._slots = slots = np.flatnonzero(self._is_special)
        if not len(slots):
            return
        with np.errstate(all="ignore"):
            self._place(slots, view)

    def _place(self, slots: Slots, view: View) -> None:
        sprites, quads = self._sprites, self._sprites.quads
        repeats = quads.repeats[slots, None]
        first, last = np.zeros((len(slots), 2)), np.where(repeats, quads.repeat[slots], 1)
        sides = sprites.sides(slots)
        corners, steps = self.centres[slots] - sides.sum(axis=1) / 2, sides / last[..., None]
        corners[:, :2] += (1 - quads.parallax[slots]) * view.viewpoint
        endless = quads.endless[slots] & repeats
        if len(at := np.flatnonzero(endless.any(axis=1))):
            low, high = _copies_in_view(corners[at], steps[at], view)
            first[at], last[at] = np.where(endless[at], low, first[at]), np.where(endless[at], high, last[at])
        corners, sides = corners + (steps * first[..., None]).sum(axis=1), steps * (last - first)[..., None]
        self.centres, self.reaches = self.centres.copy(), self.reaches.copy()
        self.centres[slots], self.reaches[slots] = corners + sides.sum(axis=1) / 2, np.abs(sides).sum(axis=1) / 2
        self._records, self._copies = sprites.records.take(slots), np.zeros(len(slots), COPIES)
        cells = np.floor(corners / CELL + 0.5).clip(-FURTHEST_CELL, FURTHEST_CELL)
        self._records["cell"], self._records["corner"] = cells, corners - cells * CELL
        self._records["across"], self._records["upward"] = sides[:, 0], sides[:, 1]
        self._copies["copies"] = np.hstack([first, last]) - np.tile(np.floor(first), 2)
        self._copies["trim"] = np.where(repeats, quads.trims[slots], (0, 0, 1, 1))

    def records(self, slots: Slots) -> tuple[NDArray[Any], NDArray[Any] | None]:
        """The instance data of these sprites, and what the shader needs besides if any of them repeats."""
        records = self._sprites.records.take(slots)
        if not len(self._slots) or not (special := self._is_special[slots]).any():
            return records, None
        at = np.searchsorted(self._slots, slots[special])
        records[special] = self._records[at]
        if not self._sprites.quads.repeats[slots].any():
            return records, None
        copies = np.zeros(len(slots), COPIES)
        copies["copies"] = copies["trim"] = (0, 0, 1, 1)
        copies[special] = self._copies[at]
        return records, copies


def _copies_in_view(corners: Floats, steps: Floats, view: View) -> tuple[Floats, Floats]:
    """The least and greatest copy, along each side, where each sprite's plane cuts the view. Equal if it does not."""
    width, height = view.size
    frustum = [view.unproject(*each) for each in product((-1, width + 1), (-1, height + 1), (view.near, view.far))]
    normals = np.cross(steps[:, 0], steps[:, 1])
    duals = np.stack([np.cross(steps[:, 1], normals), np.cross(normals, steps[:, 0]), normals], axis=2)
    points = np.array([each.to_list() for each in (*frustum, view.position)]) - corners[:, None]
    local = points @ duals / (normals**2).sum(axis=1)[:, None, None]
    starts, ends, eye = local[:, _EDGES[0]], local[:, _EDGES[1]], local[:, -1, :2]
    shares = starts[..., 2:] / (starts - ends)[..., 2:]
    cuts, is_cut = (starts + (ends - starts) * shares)[..., :2], (shares >= 0) & (shares <= 1)
    low = np.maximum(np.where(is_cut, cuts, np.inf).min(axis=1), eye - _FURTHEST_COPY)
    high = np.minimum(np.where(is_cut, cuts, -np.inf).max(axis=1), eye + _FURTHEST_COPY)
    return np.where(low < high, low, 0), np.where(low < high, high, 0)
