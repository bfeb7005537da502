"""What a plug-in's tools and overlays see of the viewport. The names in `greenroom.editor.__all__` are public."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm

from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.editor.model.placing.row_flags import Mask, labels_below, rows_of
from greenroom.editor.model.placing.transforming import tidied
from greenroom.scene.columns import Floats
from greenroom.scene.field_types import ColorType
from greenroom.scene.graph import Graph
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import shown, triple
from greenroom.spatial.index import Surface
from greenroom.spatial.rays import across, unit

from ..panels.viewport.debug_draw import CIRCLE, frame, path
from ..panels.viewport.stage import Stage

if TYPE_CHECKING:
    from ..editor import Editor

Point = Iterable[float]
Color = str | Sequence[float]
_YELLOW = "#ffde59"


@dataclass(frozen=True)
class SurfaceHit:
    """A place on what the viewport shows. It needs no collider."""

    point: glm.dvec3
    """In world space."""
    normal: glm.dvec3
    """Of length 1, on the side that the ray came from."""
    object: GameObject | None
    """None on the grid."""


class Viewport:
    """The mouse and drawing, for a tool or an overlay. Points are in world space, and drawing lasts one frame."""

    def __init__(self, editor: Editor) -> None:
        self._stage = editor.service(Stage)

    @property
    def hovered(self) -> bool:
        """Whether the mouse is over the viewport."""
        return self._stage.pointing

    @property
    def ray(self) -> tuple[glm.dvec3, glm.dvec3]:
        """The origin and the unit direction of the ray through the mouse."""
        ray = self._stage.ray
        return _vector(ray.origin), _vector(unit(ray.direction))

    def surface(self, ignore: Iterable[GameObject] = ()) -> SurfaceHit:
        """The surface under the mouse, or else the grid. It passes through `ignore` and their descendants."""
        return public_hit(self._stage.surface(ignored=subtrees(self._stage.document.graph, ignore)))

    def line(self, points: Iterable[Point], color: Color = _YELLOW, width: float = 1.5) -> None:
        """Draw a line through two or more points. `width` is in pixels."""
        self.lines(path(np.array([triple(each, "A line's point") for each in points]).reshape(-1, 3)), color, width)

    def lines(self, segments: ArrayLike, color: Color = _YELLOW, width: float = 1.5) -> None:
        """Draw many separate lines at once, from pairs of points or an (N, 2, 3) array."""
        pairs = np.array(segments, float)
        if pairs.size and pairs.shape[1:] != (2, 3):
            raise InvalidValueError(f"lines takes pairs of points, of shape (N, 2, 3), not {pairs.shape}.")
        pairs = pairs.reshape(-1, 2, 3)
        self._stage.debug_draw.lines(pairs[np.isfinite(pairs).all(axis=(1, 2))], _rgba(color), float(width))

    def box(self, low: Point, high: Point, color: Color = _YELLOW, width: float = 1.5) -> None:
        """Draw the edges of the box between two corners."""
        corners = np.array([triple(low, "low"), triple(high, "high")])
        self._stage.debug_draw.boxes(corners, _rgba(color), float(width))

    def circle(
        self, center: Point, radius: float, normal: Point = (0, 1, 0), color: Color = _YELLOW, width: float = 1.5
    ) -> None:
        """Draw a circle that faces `normal`. `radius` is in metres."""
        facing = unit(np.array(triple(normal, "normal")))
        matrix = frame(np.array(triple(center, "center")), np.array([*across(facing), facing]) * float(radius))
        self._stage.debug_draw.wire(CIRCLE, matrix, _rgba(color), float(width))

    def label(self, point: Point, text: str, color: Color = "#dfe3e6") -> None:
        """Write text beside a point, over the scene."""
        lens = self._stage.lens
        if lens.shows(pixel := lens.project(np.array(triple(point, "point")))):
            self._stage.debug_draw.label(pixel.tolist(), str(text), _rgba(color))


class Tool:
    """What the left mouse button does in the viewport. Subclass it, and decorate the class with `Plugin.tool`.

    The edits from `press` to `release` are one undo step. Escape, or an exception, takes them back.
    """

    def press(self, view: Viewport) -> None:
        """Called when the button goes down."""

    def drag(self, view: Viewport) -> None:
        """Called after `press`, and then in every frame while the button is down."""

    def release(self, view: Viewport) -> None:
        """Called when the button comes up."""

    def cancel(self) -> None:
        """Called instead of `release`, after the edits have been taken back."""

    def draw(self, view: Viewport) -> None:
        """Called in every frame while the tool is chosen, to draw in the viewport."""

    def options(self) -> None:
        """Draw ImGui items, in a palette over the viewport's left side."""


def public_hit(surface: Surface) -> SurfaceHit:
    return SurfaceHit(_vector(tidied(surface.point)), _vector(tidied(surface.normal)), surface.object)


def objects_of(graph: Graph, objects: Iterable[GameObject]) -> list[GameObject]:
    """The objects that are alive. Anything that is not an object of this scene is refused."""
    listed = [objects] if isinstance(objects, GameObject) else list(objects)
    for each in listed:
        if not isinstance(each, GameObject) or (each.alive and graph_of(each) is not graph):
            raise InvalidTypeError(f"{shown(each)} is not an object of the scene that is being edited.")
    return [each for each in listed if each.alive]


def subtrees(graph: Graph, tops: Iterable[GameObject]) -> Mask:
    objects = objects_of(graph, tops)
    graph.transforms.propagate()
    return labels_below(graph, rows_of(objects)) > 0


def _vector(values: Floats) -> glm.dvec3:
    return glm.dvec3(*values.tolist())


def _rgba(color: Color) -> tuple[float, float, float, float]:
    red, green, blue, alpha = ColorType().check(color, "color")
    return red, green, blue, alpha
