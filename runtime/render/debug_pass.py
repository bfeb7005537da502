"""Draws the shapes of `scene.debug` over the finished picture."""

from collections import defaultdict
from functools import cached_property
from itertools import combinations, product
from typing import Any

import moderngl
import numpy as np

from greenroom.scene.columns import Floats
from greenroom.scene.geometry import rotation_matrix
from greenroom.scene.registry import registry
from greenroom.simulation.debug import Shape

from .programs import UNITS, set_uniforms
from .render_context import RenderContext
from .render_pass import Pass

_BOX = np.array([pair for pair in combinations(product((-0.5, 0.5), repeat=3), 2) if np.not_equal(*pair).sum() == 1])
_ANGLES = np.linspace(0, 2 * np.pi, 33)
_RING = np.stack([np.cos(_ANGLES), np.sin(_ANGLES), np.zeros(33)], axis=1)
_SPHERE = np.concatenate([np.roll(np.stack([_RING[:-1], _RING[1:]], axis=1), turn, axis=2) for turn in range(3)])
_HEAD_SHARE, _LONGEST_HEAD = 0.25, 0.4


def _arrows(data: list[Any]) -> Floats:
    shafts = np.array(data)
    tips, back = shafts[:, 1], shafts[:, 0] - shafts[:, 1]
    length = np.linalg.norm(back, axis=1, keepdims=True)
    back, head = back / np.maximum(length, 1e-300), np.minimum(length * _HEAD_SHARE, _LONGEST_HEAD)
    side = np.cross(back, np.eye(3)[np.argmin(np.abs(back), axis=1)])
    side /= np.maximum(np.linalg.norm(side, axis=1, keepdims=True), 1e-300)
    other = np.cross(back, side)
    barbs = [np.stack([tips, tips + (back + 0.4 * each) * head], axis=1) for each in (side, -side, other, -other)]
    return np.stack([shafts, *barbs], axis=1)


def _segments(kind: str, data: list[Any]) -> Any:
    """For each shape of one kind, its (S, 2, 3) segments."""
    if kind == "line":
        return np.array(data)[:, None]
    if kind == "arrow":
        return _arrows(data)
    if kind == "box":
        return [(_BOX * size) @ np.array(rotation_matrix(turn)).T + center for center, size, turn in data]
    return [_SPHERE * radius + center for center, radius in data] if kind == "sphere" else data


class DebugPass(Pass):
    def setup(self) -> None:
        self._program = self.graphics.program("debug.vert", "debug.frag")
        self._buffer = self.resources.own(self.ctx.buffer(reserve=4, dynamic=True))
        layout = self._buffer, "3f 3f 4f/i", "a_start", "a_end", "a_color"
        self._array = self.resources.own(self.ctx.vertex_array(self._program, [layout]))
        self._array.mode = moderngl.TRIANGLE_STRIP

    @cached_property
    def _labels(self) -> Any:
        """None without the text feature."""
        return (make := registry().service("debug text")) and make(self.graphics, self.resources, self.assets)

    def draw(self, context: RenderContext, shapes: list[Shape]) -> None:
        by_kind: defaultdict[str, list[Shape]] = defaultdict(list)
        for shape in shapes:
            by_kind[shape.kind].append(shape)
        texts, records = by_kind.pop("text", []), []
        for kind, alike in by_kind.items():
            segments = _segments(kind, [each.data for each in alike])
            colors = np.repeat([each.color for each in alike], list(map(len, segments)), axis=0)
            records.append(np.hstack([(np.concatenate(segments) - context.origin).reshape(-1, 6), colors]))
        if count := sum(map(len, records)):
            data = np.concatenate(records).astype(np.float32)
            self._buffer.orphan(data.nbytes)
            self._buffer.write(data)
            context.target.surfaces.use(UNITS["u_surfaces"])
            set_uniforms(self._program, u_line_width=max(context.view.size[1] / 480, 1.5))
            context.render(self._array, 4, count)
        if texts and self._labels:
            self._labels.draw(context, texts)
