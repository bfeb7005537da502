"""Draws one submesh with a user's shader."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.assets.mesh import Primitive
from greenroom.core.errors import ShaderError
from greenroom.scene.values import FrozenDict

from ..graphics import Resources
from ..programs import set_uniforms
from .library import CUT_SHADOW, HULL, PICTURE, SHADOW, Program, Stages, defines_of
from .shading import Look

_NORMAL_LOCATION = 1
_NONE = FrozenDict()
_FOR_THE_SHADOW = ("DEFORMED", "COLOR_MAP", "WORLD_MAPPING", "VERTEX_COLORS")


class Shaded:
    """What a submesh needs beyond its material to be drawn with a shader."""

    def __init__(self, look: Look, primitive: Primitive, resources: Resources, blended: bool) -> None:
        self.look, self.primitive, self._resources, self._blended = look, primitive, resources, blended
        shader = look.shader
        functions = shader.functions if shader else {}
        self._cuts = bool(shader and "surface" in functions and {"alpha", "discard"} & shader.words_used_by("surface"))
        self._has_hull = "hull" in functions and primitive.mode == "triangles"
        self.moves_vertices = "vertex" in functions
        self.shapes_shadow = not look.reads_behind and (self._cuts or self.moves_vertices)
        """Whether its shadow may change with the time, the camera or a uniform."""
        self._defines = defines_of(shader) if shader else ()
        self._defines += ("CUSTOM_PROJECTED",) * (primitive.projections is not None)
        self._defines += ("CUSTOM_COLORS",) * (primitive.colors is not None)
        self._welded: tuple[Primitive, moderngl.Buffer] | None = None

    def array(
        self,
        plain: Callable[[], moderngl.VertexArray],
        array_of: Callable[[moderngl.Program], moderngl.VertexArray],
        units: dict[str, int],
        own: tuple[str, ...],
        frame: tuple[str, ...] | None,
        shadow: tuple[str, ...],
        culled: str | None,
    ) -> Any:
        """What a Call draws. `own` and `shadow` are the submesh's defines; `frame` is None for a shadow map."""
        look, found = self.look, list[tuple[Program, moderngl.VertexArray]]()
        if look.shader is None or (frame is None and not (self.shapes_shadow or look.reads_behind)):
            return plain()
        try:
            for stages, defines in self._programs(own, frame, shadow):
                program = look.shading.library.program(look.shader, stages, defines)
                set_uniforms(program.linked, **units)
                found.append((program, array_of(program.linked)))
        except ShaderError as error:
            # It compiled without lights, and has now met a limit of the driver.
            look.shading.assets.note(look.path, str(error))
            look.faults.append(str(error))
            return plain()
        return _Array(self, found, culled)

    def _programs(
        self, own: tuple[str, ...], frame: tuple[str, ...] | None, shadow: tuple[str, ...]
    ) -> Iterator[tuple[Stages, tuple[str, ...]]]:
        ours = self._defines
        if frame is not None:
            cutout = ("CUTOUT",) * (self._cuts and "CUTOUT" not in own) + ("CUSTOM_FADES",) * self._blended
            yield PICTURE, (*own, *frame, *ours, *cutout)
            # A hull would fill the holes in its mesh.
            if self._has_hull and not self._cuts and "CUTOUT" not in own:
                yield HULL, (*[each for each in own if each == "DEFORMED"], *frame, *ours, "CUSTOM_HULL")
        elif self.look.reads_behind:
            return
        elif self._cuts and "WIDE" not in own:
            yield CUT_SHADOW, (*[each for each in own if each in _FOR_THE_SHADOW], *ours)
        else:
            yield SHADOW, (*shadow, *ours)

    def welded_normals(self) -> moderngl.Buffer:
        if self._welded is None or self._welded[0] is not self.primitive:
            if self._welded:
                self._resources.free(self._welded[1])
            buffer = self.look.shading.graphics.ctx.buffer(welded_normals(self.primitive))
            self._welded = self.primitive, self._resources.own(buffer)
        return self._welded[1]


def welded_normals(primitive: Primitive) -> NDArray[np.float32]:
    """One normal for all the vertices at each place, so that a hull does not split at hard edges."""
    points = primitive.positions.astype(np.float64)
    rounded = np.round(points / max(float(np.ptp(points, axis=0).max()), 1e-30) * 1e5) + 0.0
    places = np.unique(rounded, axis=0, return_inverse=True)[1].ravel()
    corners = np.reshape(primitive.indices, (-1, 3))
    ahead, behind = (points[np.roll(corners, turn, axis=1)] - points[corners] for turn in (-1, 1))
    normals = np.cross(ahead, behind)
    lengths = np.linalg.norm(normals, axis=2)
    # Weighing by angle makes the result the same however the faces are split into triangles.
    normals *= (np.arctan2(lengths, (ahead * behind).sum(axis=2)) / np.maximum(lengths, 1e-300))[..., None]
    sums = [np.bincount(places[corners].ravel(), normals[..., axis].ravel(), len(points)) for axis in range(3)]
    found = np.column_stack(sums)[places]
    return np.asarray(found / np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-300), np.float32)


class _Array:
    """Stands in for a VertexArray. It sets the uniforms, and splits the instances where their values differ."""

    def __init__(self, shaded: Shaded, parts: list[tuple[Program, moderngl.VertexArray]], culled: str | None) -> None:
        self._shaded, self._parts, self._culled = shaded, parts, culled
        self.extra: Any = None

    def bind(self, location: int, kind: str, slots: moderngl.Buffer, layout: str, offset: int, *steps: int) -> None:
        self._source = location, slots, offset

    def render(self, mode: None, vertices: int, first: int, instances: int) -> None:
        look, shading = self._shaded.look, self._shaded.look.shading
        context, ctx, (location, buffer, offset) = shading.context, shading.graphics.ctx, self._source
        for own, count in self._runs(instances):
            context.shader_faults.update((values := look.values(own)).faults)
            for index, (program, array) in enumerate(self._parts[: 1 if ctx.wireframe else None]):
                program.use(context, shading.time, values)
                array.bind(location, "i", buffer, "1i", offset, 4, 1)
                if index:
                    array.bind(_NORMAL_LOCATION, "f", self._shaded.welded_normals(), "3f")
                    _cull(ctx, "front")
                array.render(mode, vertices, first, count)
                if index:
                    _cull(ctx, self._culled)
                context.pass_stats.draw_calls += 1
            offset += count * 4
        # The caller has counted one.
        context.pass_stats.draw_calls -= 1

    def _runs(self, instances: int) -> list[tuple[FrozenDict, int]]:
        shading, (_, buffer, offset) = self._shaded.look.shading, self._source
        if not shading.own:
            return [(_NONE, instances)]
        start = offset // 4
        slots = np.arange(start, start + instances) if buffer.extra is None else buffer.extra[start : start + instances]
        ids = shading.ids_of(slots)
        edges = np.flatnonzero(np.concatenate([[True], ids[1:] != ids[:-1], [True]]))
        objects = zip(ids[edges[:-1]].tolist(), np.diff(edges).tolist(), strict=True)
        alike = groupby(objects, lambda each: shading.own.get(each[0], _NONE))
        return [(own, sum(count for _, count in run)) for own, run in alike]


def _cull(ctx: moderngl.Context, face: str | None) -> None:
    (ctx.enable if face else ctx.disable)(moderngl.CULL_FACE)
    ctx.cull_face = face or "back"
