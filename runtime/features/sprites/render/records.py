"""Per-instance GPU data for Sprites. A record is rebuilt only when its sprite changes or moves."""

import numpy as np

from greenroom.assets.color import to_linear
from greenroom.assets.image import PLACEHOLDER
from greenroom.core.arrays import with_room
from greenroom.render.render_context import CELL, FURTHEST_CELL
from greenroom.scene.columns import Floats
from greenroom.scene.tables import Slots
from greenroom.simulation.loop import Simulation

from ..quads import SpriteQuads
from ..sprite import Sprite
from .tile_sprites import TileSprites

RECORD = np.dtype(
    [
        ("cell", np.int32, 3),
        *((name, np.float32, 3) for name in ("corner", "across", "upward")),
        ("diagonal", np.float32, 4),
        ("tint", np.float32, 4),
        ("id", np.int64),
        ("flags", np.uint32),
        ("unit", np.uint32),
    ]
)
LAYOUT = "3i 3f 3f 3f 4f 4f 2u 1u 1u/i"
MISSING = -1
"""The image index of a sprite whose image failed to load."""
_CRISP, _LIT, _TURNED = 1, 2, 4
"""These flags must match sprites.vert and sprites.frag."""


class SpriteRecords:
    """Per-sprite arrays, indexed by slot. They may be longer than the table."""

    def __init__(self, simulation: Simulation) -> None:
        self._graph = simulation.graph
        self._moves = self._graph.watch(Sprite)
        self.quads = SpriteQuads(simulation)
        self._tiles = TileSprites(simulation)
        self.records = np.zeros(0, RECORD)
        self.images = np.zeros(0, np.int32)
        self.centres: Floats = np.zeros((0, 3))
        self.reaches: Floats = np.zeros((0, 3))
        """The half extents of each quad's axis-aligned bounding box in world space."""
        self._ranked: tuple[object, Slots] = None, np.zeros(0, np.intp)
        self._members = 0

    def sync(self) -> None:
        changed, moved, count = self.quads.sync(), self._moves.moved(for_drawing=True), len(self.quads.table.items)
        self.records, self.images = with_room(self.records, count), with_room(self.images, count)
        self.centres, self.reaches = with_room(self.centres, count), with_room(self.reaches, count)
        if regrouped := self._tiles.sync():
            changed = np.union1d(changed, list(regrouped))
        if len(changed):
            self._paint(changed)
            moved = changed if not len(moved) else np.union1d(changed, moved) if len(moved) < count else moved
        for slots, (image, x, y, width, height) in self._tiles.due(repainted=len(changed) > 0):
            number = self.quads.number_of(image.path)
            self._members += bool((self.images[slots] != number).any())
            self.images[slots], self.records["diagonal"][slots] = number, (x, y + height, x + width, y)
            self.records["flags"][slots] &= _CRISP | _LIT
        if len(moved):
            with np.errstate(all="ignore"):
                self._place(moved)

    def _paint(self, slots: Slots) -> None:
        quads, records = self.quads, self.records
        ids, texels = self._graph.transforms.columns.ids[quads.table.rows[slots]], quads.texels[slots]
        broken, tints = quads.broken[slots], quads.tint[slots]
        images = np.where(broken, MISSING, quads.image[slots])
        self._members += bool((records["id"][slots] != ids).any() or (self.images[slots] != images).any())
        side = len(PLACEHOLDER.pixels)
        diagonals = np.where(broken[:, None], (0, side, side, 0), texels[:, ::2].reshape(-1, 4))
        turned = (texels[:, 0, 1] != texels[:, 1, 1]) & ~broken
        records["id"][slots], records["diagonal"][slots], self.images[slots] = ids, diagonals, images
        records["tint"][slots] = np.hstack([to_linear(tints[:, :3]), tints[:, 3:]])
        records["flags"][slots] = quads.crisp[slots] * _CRISP | quads.lit[slots] * _LIT | turned * _TURNED

    def _place(self, slots: Slots) -> None:
        world = self._graph.transforms.columns.world.take(self.quads.table.rows[slots], axis=0)
        corners = self.quads.corners.take(slots, axis=0)
        low, size, x, y = corners[:, 0], corners[:, 2] - corners[:, 0], world[:, :, 0], world[:, :, 1]
        corner, across, upward = world[:, :, 3] + x * low[:, :1] + y * low[:, 1:], x * size[:, :1], y * size[:, 1:]
        cell, records = np.floor(corner / CELL + 0.5).clip(-FURTHEST_CELL, FURTHEST_CELL), self.records
        records["cell"][slots], records["corner"][slots] = cell, corner - cell * CELL
        records["across"][slots], records["upward"][slots] = across, upward
        self.centres[slots], self.reaches[slots] = corner + (across + upward) / 2, (abs(across) + abs(upward)) / 2

    def sides(self, slots: Slots) -> Floats:
        """(N, 2, 3): each quad's bottom and left edges in the world, in full precision."""
        world, corners = self._graph.transforms.columns.world[self.quads.table.rows[slots]], self.quads.corners[slots]
        return np.asarray(world[:, :, :2].transpose(0, 2, 1) * (corners[:, 2] - corners[:, 0])[..., None])

    def ranked(self) -> Slots:
        """All slots in the draw order that breaks ties: parents first, and stable across save and load."""
        if self._ranked[0] != (state := (self._members, self._graph.parents_version, len(self.quads.table.items))):
            rows, parents = self.quads.table.rows, self._graph.transforms.columns.parent
            levels = np.zeros(len(rows), np.intp)
            while (above := rows != 0).any():
                levels, rows = levels + above, parents[rows].astype(np.int32)
            # Keep sprites with the same image together, so that they share a draw call.
            by_path = np.append(np.argsort(np.argsort(self.quads.images)), MISSING)
            keys = self.records["id"][: len(rows)], by_path[self.images[: len(rows)]], levels
            self._ranked = state, np.lexsort(keys)
        return self._ranked[1]
