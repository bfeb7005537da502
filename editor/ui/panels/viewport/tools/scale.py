"""The Scale tool: a handle for each axis, for each pair of axes, and for uniform scaling."""

from collections.abc import Callable

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.model.placing.transforming import Transforming
from greenroom.editor.ui.widgets import em
from greenroom.scene.columns import Floats

from ..debug_draw import Color, packed
from ..handles import stepped
from ..stage import Drag
from ..typed_amount import TypedAmount
from .gizmo import Gizmo, Placement

_FREE_STEP = 0.01
_DOUBLING = 7.0
"""The drag distance on the centre handle that doubles the size, in font heights."""


class Scale(Gizmo):
    name, icon, keys, order = "Scale", fa.ICON_FA_UP_RIGHT_AND_DOWN_LEFT_FROM_CENTER, ("R",), 3
    # Scaling along world axes shears a rotated object, which is rarely wanted.
    local = True

    def draw_gizmo(self, at: Placement) -> None:
        self.patches(at, lambda pair: self._outwards(at, pair))
        for ends, color, alpha in self.shafts(at, lambda axis: self._outwards(at, [axis])):
            self._block(ends[1], color, alpha)
        self._block(*self.hub(at, lambda: self._evenly(at)))

    def _block(self, pixel: Floats, color: Color, alpha: float) -> None:
        low, high = (pixel - em(0.4)).tolist(), (pixel + em(0.4)).tolist()
        self.stage.debug_draw.screen.add_rect_filled(low, high, packed(color, alpha), em(0.12))

    def _outwards(self, at: Placement, axes: list[int]) -> Drag:
        """Begin a drag that scales with the mouse's distance from the pivot, along the line through the press."""
        pivot = self.stage.lens.project(at.pivot)
        grip = self.stage.mouse - pivot
        return self._scaling(at, axes, lambda: float((self.stage.mouse - pivot) @ grip / (grip @ grip)))

    def _evenly(self, at: Placement) -> Drag:
        start, axes = self.stage.mouse, [0, 1] if self.stage.camera.pose.is_2d else [0, 1, 2]
        return self._scaling(at, axes, lambda: 2.0 ** float((self.stage.mouse - start) @ (1, -1) / em(_DOUBLING)))

    def _scaling(self, at: Placement, axes: list[int], wanted: Callable[[], float]) -> Drag:
        stage, typed = self.stage, TypedAmount()

        def update(objects: Transforming) -> None:
            step = stage.preferences.scale_step if stage.snapping else _FREE_STEP
            # Never zero, since no later drag could restore the size.
            factor = max(round(1 + stepped(wanted() - 1, step), 9), min(step, 1.0))
            if (exact := typed.value()) is not None:
                factor = exact or 1.0
            factors = np.ones(3)
            factors[axes] = factor
            objects.scale(factors) if self.local or len(axes) == 3 else objects.stretch(factors)
            if stage.preferences.about_centre:
                objects.move_about(self.fixed_point(at), at.axes.T * factors @ np.linalg.inv(at.axes.T))
            if len(axes) == 1:
                self.guide(at, axes[0])
            stage.readout = f"\u00d7 {factor:g}"

        return self.transforming(update, hold=at, typed=typed)
