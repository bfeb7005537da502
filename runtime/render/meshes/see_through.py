"""Draws a pass's see-through objects from the back, with their own faces in order and glass over what is behind it."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.assets.mesh import Primitive
from greenroom.scene.columns import Floats

from ..behind import capture_behind
from ..graphics import Graphics
from ..render_context import RenderContext
from .peeling import MOST_PEELS, Box, Peeling, pixels_of

if TYPE_CHECKING:
    from .groups import Group

Shape = Literal["flat", "convex", "concave"]
Indices = NDArray[np.intp]

_DRAWN_ALONE = 6
"""So many of the nearest objects that need peeling or refract get passes of their own. The rest share them."""
_MOST_SHARED_CAPTURES = 4
_MANY_TRIANGLES = 200_000
"""Above this only the nearest layer is peeled, as each layer draws every triangle twice more."""
_MOST_PAIRS = 1_500_000


def shape_of(primitive: Primitive) -> Shape:
    """A flat mesh cannot hide itself, nor can the front of a convex one. One too large to test counts as concave."""
    if primitive.mode != "triangles":
        return "flat"
    points, triangles = primitive.positions, primitive.indices.reshape(-1, 3)
    if primitive.joints is not None or primitive.targets or len(points) * len(triangles) > _MOST_PAIRS:
        return "concave"
    with np.errstate(all="ignore"):
        points = (points - points.mean(axis=0)) / np.ptp(points, axis=0).max()
        a, b, c = points[triangles].transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-9)
        heights = points @ normals.T - (a * normals).sum(axis=1)
    if not heights.max() < 1e-4:
        return "concave"
    return "flat" if heights.min() > -1e-4 else "convex"


def _traits(group: Group) -> tuple[bool, bool, int]:
    """Whether it needs peeling, whether it refracts, and its number of triangles."""
    first, *others = parts = [each for each in group.submeshes if each.blended]
    is_simple = not others and (first.shape == "flat" or (first.shape == "convex" and not first.double_sided))
    return not is_simple, any(each.reads_behind for each in parts), group.mesh.triangle_count


def _overlap(one: Box, other: Box) -> bool:
    return all(one[axis] < other[axis + 2] and other[axis] < one[axis + 2] for axis in (0, 1))


class SeeThrough:
    """The see-through objects of one pass in one picture."""

    def __init__(
        self,
        graphics: Graphics,
        context: RenderContext,
        runs: list[tuple[Group, int]],
        boxes: Floats,
        depths: Floats,
        choose: Callable[[Indices], None],
        draw: Callable[[tuple[str, ...]], None],
    ) -> None:
        """`runs` gives the objects as groups and counts. `draw` draws those last chosen, with some defines."""
        self._graphics, self._context, self._boxes, self._choose, self._draw = graphics, context, boxes, choose, draw
        groups, counts = zip(*runs, strict=True)
        self._tangled, self._refracts, self._triangles = np.repeat([*map(_traits, groups)], counts, axis=0).T
        self._has_glass = any(each.is_glass for group in groups for each in group.submeshes)
        special = np.flatnonzero(self._tangled | self._refracts)
        self._alone = np.zeros(len(depths), np.bool_)
        self._alone[special[np.argsort(depths[special], kind="stable")[:_DRAWN_ALONE]]] = True
        self._shared_captures = 0
        self._uncaptured: list[Box] = []
        """Where the copy of the picture is out of date."""

    def draw(self, chosen: Indices) -> None:
        self._uncaptured = [(0, 0, *self._context.target.size)]
        alone = np.flatnonzero(self._alone[chosen]).tolist()
        for start, stop in pairwise(sorted({0, *alone, *(each + 1 for each in alone), len(chosen)})):
            self._draw_together(chosen[start:stop])

    def _draw_together(self, chosen: Indices) -> None:
        context, framebuffer = self._context, self._graphics.ctx.fbo
        self._choose(chosen)
        refracts = "NO_LIGHT" not in context.defines and bool(self._refracts[chosen].any())
        is_tangled = context.options.mode != "wireframe" and self._tangled[chosen].any()
        box: Box = (0, 0, *context.target.size)
        if refracts or is_tangled:
            box = pixels_of(context, self._boxes[:, chosen])
        if refracts and any(_overlap(box, each) for each in self._uncaptured):
            self._shared_captures += not (is_alone := self._alone[chosen[0]])
            if is_alone or self._shared_captures <= _MOST_SHARED_CAPTURES:
                self._capture(framebuffer)
        self._uncaptured.append(box)
        if not is_tangled:
            self._draw_layer(context.defines, refracts)
            return
        peels = 1 if self._triangles[chosen].sum() > _MANY_TRIANGLES else MOST_PEELS
        peeling = context.target.kept(Peeling, lambda: Peeling(self._graphics, context))
        peeling.peel(box, peels, lambda: self._draw(("NO_LIGHT", "PEEL")))
        self._resume(framebuffer)
        for slab in range(peels, -1, -1):
            if refracts and not slab and (self._alone[chosen[0]] or self._shared_captures <= _MOST_SHARED_CAPTURES):
                self._capture(framebuffer)
                self._uncaptured.append(box)
            peeling.choose(slab)
            self._draw_layer((*context.defines, "SLAB"), refracts)

    def _draw_layer(self, defines: tuple[str, ...], refracts: bool) -> None:
        self._draw(defines)
        if refracts and self._context.options.transparent:
            # Glass that bends light replaces the pixel, which leaves it opaque. Blending cannot also lower its alpha.
            ctx = self._graphics.ctx
            ctx.blend_func = moderngl.ZERO, moderngl.ONE, moderngl.ZERO, moderngl.SRC_ALPHA  # type: ignore[assignment]
            self._draw((*defines, "UNCOVER"))
            ctx.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA

    def _capture(self, framebuffer: moderngl.Framebuffer) -> None:
        capture_behind(self._graphics, self._context, self._has_glass)
        self._uncaptured = []
        self._resume(framebuffer)

    def _resume(self, framebuffer: moderngl.Framebuffer) -> None:
        framebuffer.use()
        self._graphics.ctx.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
