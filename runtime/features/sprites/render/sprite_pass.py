"""Draws sprites as instanced quads in the transparent pass. One draw call can use up to eight images."""

from collections.abc import Iterator
from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.render.graphics import Resources
from greenroom.render.programs import set_uniforms
from greenroom.render.render_context import RenderContext
from greenroom.render.render_pass import Pass, Sorted
from greenroom.render.textures import WHITE
from greenroom.scene.tables import Slots

from .records import LAYOUT, MISSING, RECORD, SpriteRecords
from .scrolling import COPIES, COPIES_LAYOUT, Scrolled

_UNITS = 8
"""The number of texture units. It must match sprites.frag."""
_FEW_RUNS = 16
"""Up to this many same-image runs get a draw call each, which avoids choosing the image per fragment."""
_Numbers = NDArray[np.int32]


class _Held(NamedTuple):
    texture: moderngl.Texture
    size: tuple[int, ...]
    version: int
    resources: Resources


class SpritesPass(Pass):
    def setup(self) -> None:
        self._sprites = SpriteRecords(self.simulation)
        self._buffer = self.resources.own(self.ctx.buffer(reserve=RECORD.itemsize, dynamic=True))
        self._copies = self.resources.own(self.ctx.buffer(reserve=COPIES.itemsize, dynamic=True))
        self._arrays: dict[int, moderngl.VertexArray] = {}
        self._textures: dict[int, _Held] = {}

    def sync(self) -> None:
        self._sprites.sync()

    def _active(self) -> Slots:
        quads, active_in_hierarchy = self._sprites.quads, self.graph.transforms.columns.active_in_hierarchy
        return np.flatnonzero(quads.visible[: len(quads.table.items)] & (active_in_hierarchy[quads.table.rows] != 0))

    def has_pixel_art(self) -> bool:
        return bool(self._sprites.quads.crisp[self._active()].any())

    def transparent(self, context: RenderContext) -> Sorted | None:
        sprites, rows, planes = self._sprites, self._sprites.quads.table.rows, context.planes
        scrolled = Scrolled(sprites, context.view)
        centres, reaches = scrolled.centres, scrolled.reaches
        in_view = (planes[:, :3] @ centres.T + np.abs(planes[:, :3]) @ reaches.T >= -planes[:, 3:]).all(axis=0)
        shown, ranked = in_view & sprites.quads.visible[: len(rows)] & context.shown(rows), sprites.ranked()
        slots = ranked[shown[ranked]]

        def draw(chosen: NDArray[np.intp]) -> None:
            # Avoid z-fighting when a sprite lies flat on a wall.
            self.ctx.polygon_offset = (-1.0, -2.0)
            in_order = slots[chosen]
            for run, images in _runs(sprites.images[in_order]):
                self._draw(context, scrolled, in_order[run], images)

        depths = (centres.take(slots, axis=0) - context.origin) @ np.array(context.view.forward)
        return Sorted(depths, draw, sprites.quads.order[slots])

    def _draw(self, context: RenderContext, scrolled: Scrolled, slots: Slots, images: _Numbers) -> None:
        (records, copies), sizes = scrolled.records(slots), np.ones((_UNITS, 2), np.float32)
        records["unit"] = np.searchsorted(images, self._sprites.images[slots])
        for unit, image in enumerate(images.tolist()):
            texture, sizes[unit] = self._texture(image)
            texture.use(unit)
        defines = ["MANY_IMAGES"] * (len(images) > 1) + ["REPEATS"] * (copies is not None)
        program = context.flat_program("sprites.vert", "sprites.frag", *defines)
        set_uniforms(program, u_sizes=sizes.tobytes())
        if program.glo not in self._arrays:
            set_uniforms(program, **{f"u_image{unit}": unit for unit in range(_UNITS)})
            content = [(self._buffer, LAYOUT, *(RECORD.names or ()))]
            content += [(self._copies, COPIES_LAYOUT, *(COPIES.names or ()))] * (copies is not None)
            array = self.ctx.vertex_array(program, content, mode=moderngl.TRIANGLE_STRIP)
            self._arrays[program.glo] = self.resources.own(array)
        self._buffer.orphan(records.nbytes)
        self._buffer.write(records)
        if copies is not None:
            self._copies.orphan(copies.nbytes)
            self._copies.write(copies)
        context.render(self._arrays[program.glo], 4, len(slots))

    def _texture(self, number: int) -> tuple[moderngl.Texture, tuple[int, ...]]:
        """The texture, and the image's own size, which is larger if it had to be scaled down for the GPU."""
        path = None if number == MISSING else self._sprites.quads.images[number]
        former = held = self._textures.get(number)
        if held is None or held.version != self.assets.version_of(path or ""):
            image, resources = (
                self.assets.image(path) if path else None if path is None else WHITE,
                self.resources.part(),
            )
            texture = resources.texture(image, repeat_u=False, repeat_v=False, premultiplied=True)
            size = image.pixels.shape[1::-1] if image else texture.size
            held = self._textures[number] = _Held(texture, size, self.assets.version_of(path or ""), resources)
            if former:
                self.resources.free(former.resources)
        return held.texture, held.size


def _runs(images: _Numbers) -> Iterator[tuple[slice, _Numbers]]:
    """Split sorted sprites into batches of one draw call. Yields each slice and its image indices, ascending."""
    starts = np.append(0, np.flatnonzero(np.diff(images)) + 1)
    most, used, edges = 1 if len(starts) <= _FEW_RUNS else _UNITS, images[starts], np.append(starts, len(images))
    first, window = 0, _FEW_RUNS
    while first < len(used):
        kinds, places = np.unique(used[first : first + window], return_index=True)
        if len(kinds) <= most and first + window < len(used):
            window *= 4
            continue
        length = int(np.sort(places)[most]) if len(kinds) > most else len(used) - first
        yield slice(edges[first], edges[first + length]), kinds[places < length]
        first, window = first + length, _FEW_RUNS
