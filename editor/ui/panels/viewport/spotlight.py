"""Marking and framing the place that a row of a panel is about: some cells of an object, or a box."""

from dataclasses import dataclass

import numpy as np

from greenroom.editor.model.placing.shapes import boxes_of
from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject
from greenroom.spatial.index import SpatialIndex

from .debug_draw import BOX, SHADE, Color, matrix_of
from .stage import Stage

_EMPTY_REACH = 0.25
"""Half the side of the box around an object that has no shape, in metres."""


@dataclass(frozen=True, eq=False)
class Spotlight:
    segments: Floats
    """(N, 2, 3), in the world."""

    @classmethod
    def on_cells(cls, obj: GameObject, outline: Floats) -> "Spotlight":
        matrix = matrix_of(obj)
        return cls(outline @ matrix[:, :3].T + matrix[:, 3])

    @classmethod
    def on_object(cls, shapes: SpatialIndex, obj: GameObject) -> "Spotlight":
        low, high = boxes_of(shapes, [obj])[0]
        reach = (high - low) / 2
        return cls((low + high) / 2 + BOX * (reach + (reach.max() * 0.06 or _EMPTY_REACH)))

    @property
    def box(self) -> Floats:
        return np.array([self.segments.min(axis=(0, 1)), self.segments.max(axis=(0, 1))])

    def draw(self, stage: Stage, color: Color) -> None:
        stage.debug_draw.lines(self.segments, SHADE, 5.0)
        stage.debug_draw.lines(self.segments, color, 2.5)


def frame_box(stage: Stage, box: Floats, share: float = 0.6, views: list[int] | None = None) -> None:
    """Glide until the box fills `share` of each of these views, or of all that are shown."""
    for view in views or stage.views.shown:
        camera, (width, height) = stage.views.cameras[view], stage.lens_of(view).size.tolist()
        camera.glide(camera.framing(box, width / height, share))
    stage.editor.keep_awake()
