"""The quads of a scene's Sprites, in packed arrays. This is the CPU side of drawing, and uses no GL."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from greenroom.core.arrays import with_room
from greenroom.core.errors import GreenroomError
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.memory import MemoryRef
from greenroom.scene.tables import Slots

from .animators2d import Animators2D
from .sheet import Cell
from .sprite import Sprite

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_RIGHT, _DOWN = np.array([0, 1, 1, 0]), np.array([1, 1, 0, 0])
"""A frame's corners, anticlockwise from the bottom left."""


def corners(cells: Floats, pivots: Floats, scales: Floats) -> Floats:
    """(N, 4, 2) quad corners in local space. `scales` is metres per pixel along x and y, negative for a flip."""
    _, _, width, height, left, top, full_width, full_height, turned = cells.T[:, :, None]
    across = left + _RIGHT * np.where(turned, height, width) - pivots[:, :1] * full_width
    up = (1 - pivots[:, 1:]) * full_height - top - _DOWN * np.where(turned, width, height)
    return np.stack([across * scales[:, :1], up * scales[:, 1:]], axis=2)


def untrimmed(cells: Floats, repeats: Floats) -> Floats:
    """Cells that are as large as so many whole frames, side by side."""
    size = cells[:, 6:8] * repeats
    return np.hstack([cells[:, :2], size, np.zeros_like(size), size, np.zeros((len(cells), 1))])


def trims(cells: Floats) -> Floats:
    """(N, 4): the part of the whole frame that is drawn, as x, y, width and height from 0 to 1, with y up."""
    _, _, width, height, left, top, _, full_height, turned = cells.T
    width, height = np.where(turned, height, width), np.where(turned, width, height)
    pixels = np.stack([left, full_height - top - height, width, height], 1)
    return np.asarray(pixels / np.tile(cells[:, 6:8], 2).clip(1e-9))


def texels(cells: Floats) -> Floats:
    """(N, 4, 2) texture coordinates of the quad corners, in pixels from the image's top left."""
    x, y, width, height, *_, turned = cells.T[:, :, None]
    return np.stack([x + width * np.where(turned, 1 - _DOWN, _RIGHT), y + height * np.where(turned, _RIGHT, _DOWN)], 2)


def scale_of(sprite: Sprite) -> tuple[float, float]:
    return (-1 if sprite.flip_x else 1) / sprite.pixels_per_unit, (-1 if sprite.flip_y else 1) / sprite.pixels_per_unit


class SpriteQuads:
    """Per-sprite arrays, indexed by slot in `table`. They may be longer than it, and are reallocated to grow."""

    def __init__(self, simulation: Simulation) -> None:
        self._assets = simulation.assets
        self._watcher = simulation.graph.watch(Sprite)
        self._simulation = simulation
        self._animators_version = -1
        self._image_numbers: dict[str, int] = {}
        self._in_memory: set[int] = set()
        """The numbers of the images that are memory assets. They are reused, as a program may make any number."""
        self._spare: list[int] = []
        self.table = self._watcher.table
        self.images: list[str] = []
        """Paths for `Assets.image`, where "" stands for plain white."""
        self.image = np.zeros(0, np.int32)
        """An index into `images`."""
        self.visible = np.zeros(0, np.bool_)
        """Whether the slot holds a Sprite that is enabled. Its object may still be inactive."""
        self.broken = np.zeros(0, np.bool_)
        """Whether the sprite's image failed to load. It is then a one-metre placeholder square."""
        self.corners: Floats = np.zeros((0, 4, 2))
        self.texels: Floats = np.zeros((0, 4, 2))
        self.tint: Floats = np.zeros((0, 4))
        self.order = np.zeros(0, np.int32)
        self.crisp = np.zeros(0, np.bool_)
        self.lit = np.zeros(0, np.bool_)
        self.repeat: Floats = np.zeros((0, 2))
        self.endless = np.zeros((0, 2), np.bool_)
        self.repeats = np.zeros(0, np.bool_)
        """Whether `repeat` or `endless` is set. Its corners are then those of all its copies, untrimmed."""
        self.trims: Floats = np.zeros((0, 4))
        """Kept only for a sprite that repeats."""
        self.parallax: Floats = np.zeros((0, 2))
        self.drifts = np.zeros(0, np.bool_)
        """Whether it has parallax."""
        self._pivots: Floats = np.zeros((0, 2))
        self._scales: Floats = np.zeros((0, 2))
        self._own_cells: Floats = np.zeros((0, len(Cell._fields)))
        self._cells: Floats = np.zeros((0, len(Cell._fields)))
        self._animated: Slots = np.zeros(0, np.intp)

    def sync(self) -> Slots:
        """Bring the arrays up to date, and return the slots that changed."""
        edited = self._watcher.changed()
        animators = self._simulation.system(Animators2D)
        version = animators.version()
        if not edited and version == self._animators_version:
            return np.zeros(0, np.intp)
        for name, array in list(vars(self).items()):
            if isinstance(array, np.ndarray) and name != "_animated":
                setattr(self, name, with_room(array, len(self.table.items)))
        for slot in edited:
            self._read(slot, self.table.items[slot])
        if edited and self._in_memory:
            self._drop_unused_images()
        animated, cells = animators.shown()
        own: Any = np.array(edited, np.intp)
        if not np.array_equal(self._animated, animated):
            own = np.union1d(own, np.setdiff1d(self._animated, animated))
        self._cells[own] = self._own_cells[own]
        working = ~self.broken[animated]
        turned_over = animated[working & (self._cells[animated] != cells).any(axis=1)]
        self._cells[animated[working]] = cells[working]
        self._animated, self._animators_version = animated, version
        slots: Slots = np.union1d(own, turned_over)
        self.corners[slots] = corners(self._cells[slots], self._pivots[slots], self._scales[slots])
        self.texels[slots] = texels(self._cells[slots])
        if len(tiled := slots[self.repeats[slots]]):
            whole = untrimmed(self._cells[tiled], self.repeat[tiled])
            self.corners[tiled] = corners(whole, self._pivots[tiled], self._scales[tiled])
            self.trims[tiled] = trims(self._cells[tiled])
        return slots

    def number_of(self, image: str) -> int:
        """Its index in `images`, which gains it if need be."""
        if image not in self._image_numbers:
            is_in_memory = type(image) is MemoryRef
            number = self._spare.pop() if is_in_memory and self._spare else len(self.images)
            self._image_numbers[image], self.images[number : number + 1] = number, [image]
            self._in_memory.update([number] * is_in_memory)
        return self._image_numbers[image]

    def _drop_unused_images(self) -> None:
        used = {self.image.item(slot) for slot, each in enumerate(self.table.items) if each is not None}
        for number in sorted(self._in_memory.difference(used)):
            del self._image_numbers[self.images[number]]
            self.images[number] = ""
            self._in_memory.remove(number)
            self._spare.append(number)

    def _read(self, slot: int, sprite: Sprite | None) -> None:
        self.visible[slot] = sprite is not None and sprite.enabled
        if sprite is None:
            return
        try:
            sheet = state_of(sprite).sheet(self._assets)
            image, self._own_cells[slot], self.broken[slot] = sheet.image, state_of(sprite).cell(sheet), False
            if sheet.names:
                _ = self._assets.image(image).pixels
        except GreenroomError:
            side = sprite.pixels_per_unit
            image, self._own_cells[slot], self.broken[slot] = "", Cell.plain(0, 0, side, side), True
        self.image[slot] = self.number_of(image)
        self.tint[slot], self.order[slot], self.crisp[slot] = sprite.tint, sprite.order, sprite.crisp
        self.lit[slot], self._pivots[slot], self._scales[slot] = (
            sprite.lit,
            state_of(sprite).stored("pivot"),
            scale_of(sprite),
        )
        repeat, endless, parallax = map(state_of(sprite).stored, ("repeat", "endless", "parallax"))
        self.parallax[slot], self.drifts[slot] = parallax, parallax != (1, 1)
        self.repeats[slot] = repeats = repeat != (1, 1) or endless != "none"
        if repeats:
            self.repeat[slot], self.endless[slot] = repeat, (endless in ("x", "both"), endless in ("y", "both"))


class SpriteShapes:
    """Supplies sprite quads to spatial queries."""

    def __init__(self, simulation: Simulation) -> None:
        self._quads = SpriteQuads(simulation)
        self._changed: set[int] = set()

    def corners(self, slot: int) -> Floats:
        self._changed.update(self._quads.sync().tolist())
        return np.asarray(self._quads.corners[slot])

    def parallax(self) -> Floats:
        self._changed.update(self._quads.sync().tolist())
        return self._quads.parallax

    def take_changed(self) -> set[int]:
        slots, self._changed = self._changed.union(self._quads.sync().tolist()), set()
        return slots
