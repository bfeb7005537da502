"""Draws the text of `scene.debug`."""

from functools import partial

import numpy as np

from greenroom.assets.cache import Assets
from greenroom.render.graphics import Graphics, Resources
from greenroom.render.render_context import RenderContext
from greenroom.simulation.debug import Shape

from ..text import Text
from .labels import Labels


class DebugText:
    def __init__(self, graphics: Graphics, resources: Resources, assets: Assets) -> None:
        self._labels = Labels(graphics, resources, assets, on_screen=True)

    def draw(self, context: RenderContext, shapes: list[Shape]) -> None:
        size = context.view.size
        points = np.array([each.data[0] for each in shapes]) - context.origin
        clip = points @ context.clip[:, :3].T + context.clip[:, 3]
        offsets = clip[:, :2] / clip[:, 3:] * size / (2, -2)
        seen = (clip[:, 2] > -clip[:, 3]) & (np.abs(offsets) < size).all(axis=1)
        label = partial(Text, size=max(size[1] / 40, 14), anchor="center", reference_height=0, outline=0.14)
        texts = [
            label(text=shape.data[1], color=shape.color, offset=offset)
            for shape, offset, is_seen in zip(shapes, offsets.tolist(), seen, strict=True)
            if is_seen and shape.data[1]
        ]
        if texts:
            context.render(self._labels.prepared(self._labels.screen_quads(texts, size), size), 4, len(texts))
