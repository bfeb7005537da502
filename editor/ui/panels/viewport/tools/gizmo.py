"""The base class of the move, rotate and scale gizmos."""

import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui
from pyglm import glm

from greenroom.editor.model.placing.shapes import boxes_of
from greenroom.editor.model.placing.transforming import Transforming
from greenroom.editor.ui import theme
from greenroom.editor.ui.widgets import em, flat_button
from greenroom.scene.columns import Floats
from greenroom.scene.world import parent_matrix
from greenroom.spatial.bounds import around
from greenroom.spatial.rays import AXES, unit

from ..debug_draw import HOT, Color
from ..extending import Tool
from ..handles import REACH, Begin, distance_to_path, is_inside
from ..selecting import Selecting
from ..stage import Drag
from ..typed_amount import TypedAmount

_SIZE = 6.2
"""An axis's length on screen, in font heights."""
_PATCH = np.array([(0.24, 0.24), (0.44, 0.24), (0.44, 0.44), (0.24, 0.44)])


@dataclass(frozen=True, eq=False)
class Placement:
    pivot: Floats
    axes: Floats
    """Unit vectors, as rows. Under a non-uniform scale, local axes are not orthogonal."""
    length: float
    """The length of an axis, in metres."""
    view: Floats
    """The direction from the pivot to the camera."""


class Gizmo(Tool):
    selects = True
    local = False
    _centre: tuple[object, Floats] = (None, np.zeros(3))
    _held: Placement | None = None
    """Where the gizmo stays during a drag, unless it follows the objects."""

    @property
    def about_centre(self) -> bool:
        return self.stage.preferences.about_centre

    def draw_bar(self) -> None:
        preferences = self.stage.preferences
        space = f"{fa.ICON_FA_CUBE}  Local" if self.local else f"{fa.ICON_FA_GLOBE}  World"
        if flat_button(f"{space}###Space", "Use the world's axes or the object's own  (X)", em(5)):
            self.local = not self.local
        imgui.same_line()
        about = f"{fa.ICON_FA_ARROWS_TO_DOT}  Centre" if preferences.about_centre else f"{fa.ICON_FA_THUMBTACK}  Pivot"
        if flat_button(f"{about}###About", "Turn and scale about each pivot, or the selection's centre  (Z)", em(5)):
            preferences.toggle("about_centre")
        imgui.same_line()

    def draw(self) -> None:
        if not self.stage.drag:
            self._held = None
        if (at := self._seen(self._held.pivot, self._held.axes) if self._held else self.placement()) and np.isfinite(
            self.stage.lens.project(at.pivot)
        ).all():
            self.draw_gizmo(at)

    def draw_gizmo(self, at: Placement) -> None:
        raise NotImplementedError

    def placement(self) -> Placement | None:
        stage, row_flags = self.stage, self.stage.row_flags
        if not row_flags.movable or stage.is_posed:
            return None
        obj, axes = row_flags.movable[-1], AXES
        if self.local:
            axes = unit(np.array(glm.dmat3(parent_matrix(obj)) * glm.mat3_cast(obj.quaternion)).T)
        pivot = np.array([*obj.world_position]) + stage.shapes.drift_of(obj)
        if self.about_centre:
            # During a drag the centre follows one object, which avoids measuring all of them each frame.
            if not stage.drag and self._centre[0] != (
                key := (weakref.ref(row_flags), row_flags.version, stage.shapes.stamp)
            ):
                self._centre = key, around(boxes_of(stage.shapes, row_flags.movable)).mean(axis=0) - pivot
            pivot = pivot + self._centre[1]
        return self._seen(pivot, axes)

    def fixed_point(self, at: Placement) -> Floats:
        """The point to turn or scale about. The gizmo stands where parallax shows it."""
        movable = self.stage.row_flags.movable
        return at.pivot - self.stage.shapes.drift_of(movable[-1]) if movable else at.pivot

    def _seen(self, pivot: Floats, axes: Floats) -> Placement:
        lens = self.stage.lens
        return Placement(pivot, axes, lens.pixel_size(pivot) * em(_SIZE), lens.towards_eye(pivot))

    def transforming(
        self, update: Callable[[Transforming], object], hold: Placement | None = None, typed: TypedAmount | None = None
    ) -> Drag:
        """A drag that transforms the selection once the mouse has moved too far for a click, or `typed` has text."""
        objects, self._held = self.stage.row_flags.movable, hold
        begun: Transforming | None = None

        def step() -> None:
            nonlocal begun
            if drag.moved and not begun and (living := [obj for obj in objects if obj.alive]):
                begun = Transforming(living)
            if begun and begun.intact:
                update(begun)

        def finish() -> None:
            if not drag.moved and not imgui.get_io().app_focus_lost:
                self.editor.service(Selecting).click()

        drag = Drag("", step, finish, typed=typed)
        return drag

    def offer(self, name: str, place: Floats, distance: float, begin: Begin, color: Color) -> tuple[Color, float]:
        """Offer a handle, and return the colour and alpha to draw it with. During a drag the other handles fade."""
        # Within its reach, the gizmo takes priority over component handles.
        hot = self.handles.offer(f"{self.name} {name}", place, distance - em(2) * (distance < em(REACH)), begin)
        return (HOT, 1.0) if hot else (color, 0.25 if self.handles.holds(self.name) else 1.0)

    def shafts(self, at: Placement, begin: Callable[[int], Drag | None]) -> Iterator[tuple[Floats, Color, float]]:
        """Draw and offer each axis not pointing at the camera, furthest first. Yields its ends, colour and alpha."""
        stage = self.stage
        for axis in np.argsort(at.axes @ at.view).tolist():
            ends = stage.lens.project(at.pivot + np.outer((0.14, 1.0), at.axes[axis] * at.length))
            if np.hypot(*(ends[1] - ends[0])) > em(_SIZE) * 0.13:
                distance, place = distance_to_path(stage.mouse, ends), ends[0] * 0.2 + ends[1] * 0.8
                color, alpha = self.offer("XYZ"[axis], place, distance, partial(begin, axis), theme.AXES[axis])
                stage.debug_draw.bold_stroke(
                    np.array([ends[0], ends[1] - unit(ends[1] - ends[0]) * em(0.5)]), color, 2.5, alpha
                )
                yield ends, color, alpha

    def patches(self, at: Placement, begin: Callable[[list[int]], Drag | None]) -> None:
        """Draw and offer a plane handle between each pair of axes, on the side facing the camera."""
        stage = self.stage
        for normal, pair in enumerate(([1, 2], [0, 2], [0, 1])):
            if abs(at.axes[normal] @ at.view) < 0.2:
                continue
            sides = at.axes[pair] * np.where(at.axes[pair] @ at.view < -0.1, -at.length, at.length)[:, None]
            square = stage.lens.project(at.pivot + _PATCH @ sides)
            distance = 0.0 if is_inside(stage.mouse, square) else np.inf
            name = "".join("XYZ"[axis] for axis in pair)
            color, alpha = self.offer(name, square.mean(axis=0), distance, partial(begin, pair), theme.AXES[normal])
            stage.debug_draw.fill(square, color, 0.5 * alpha)
            stage.debug_draw.stroke(square[[0, 1, 2, 3, 0]], color, 1.5, alpha)

    def hub(self, at: Placement, begin: Begin) -> tuple[Floats, Color, float]:
        """Offer the centre handle. Returns its position, colour and alpha."""
        pixel = self.stage.lens.project(at.pivot)
        distance = -1.0 if np.hypot(*(self.stage.mouse - pixel)) < em(0.65) else np.inf
        return pixel, *self.offer("centre", pixel, distance, begin, theme.TEXT)

    def guide(self, at: Placement, axis: int) -> None:
        """Draw the line that a drag is constrained to."""
        reach = at.axes[axis] * at.length * 200
        self.stage.debug_draw.lines(
            np.array([[at.pivot, at.pivot + reach], [at.pivot, at.pivot - reach]]), theme.AXES[axis], 1
        )
