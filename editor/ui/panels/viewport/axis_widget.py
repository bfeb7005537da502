"""The axis widget in the viewport's corner: click an axis to look along it, drag to orbit."""

from functools import partial

import numpy as np
from imgui_bundle import ImVec4, imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.widgets import em

from .camera_controller import CameraController
from .debug_draw import SHADE, packed
from .extending import StagePart
from .stage import Drag

_SIDES = ("Right", "Top", "Front", "Left", "Bottom", "Back")
"""The views from +X, +Y, +Z, -X, -Y and -Z."""
_ARM, _BALL = 2.1, 0.6
_LETTER = ImVec4(0.06, 0.07, 0.08, 1.0)


class AxisWidget(StagePart):
    def draw(self) -> None:
        stage, lens, debug_draw = self.stage, self.stage.lens, self.stage.debug_draw
        radius = em(_ARM + _BALL + 0.25)
        if stage.camera.pose.is_2d or lens.size.min() < radius * 3:
            return
        centre = lens.corner + np.array([lens.size[0] - radius - em(0.5), radius + em(0.5)])
        inside = np.hypot(*(stage.mouse - centre)) < radius
        self.handles.offer("Compass", centre, -em(3) if inside else np.inf, partial(self._press, -1))
        debug_draw.screen.add_circle_filled(
            centre.tolist(), radius, packed(SHADE, 0.7 if inside and stage.hovered else 0.35)
        )
        tips = np.vstack([lens.axes.T, -lens.axes.T])
        pixels = centre + tips[:, :2] * (em(_ARM), -em(_ARM))
        under_mouse, nearness = (np.hypot(*(pixels - stage.mouse).T) < em(_BALL)).tolist(), tips[:, 2].tolist()
        for index in sorted(range(6), key=nearness.__getitem__):
            pixel, color = pixels[index], theme.AXES[index % 3]
            distance = -em(5) - nearness[index] if under_mouse[index] else np.inf
            hot = self.handles.offer(f"Compass {_SIDES[index]}", pixel, distance, partial(self._press, index))
            alpha = 0.85 + 0.15 * nearness[index]
            if index < 3:
                debug_draw.stroke(np.array([centre, pixel]), color, 2, alpha)
            debug_draw.screen.add_circle_filled(
                pixel.tolist(), em(_BALL), packed(color, 1 if index < 3 else 0.3 * alpha)
            )
            if hot or index >= 3:
                debug_draw.screen.add_circle(
                    pixel.tolist(), em(_BALL), packed(theme.TEXT if hot else color, alpha), 0, em(0.09)
                )
            if index < 3:
                imgui.push_font(self.editor.fonts.bold, theme.FONT_SIZE * 0.85)
                debug_draw.text(pixel.tolist(), "XYZ"[index], _LETTER)
                imgui.pop_font()

    def _press(self, index: int) -> Drag:
        """Begin an orbit, or a click on an axis. Clicking the current side switches to the opposite one."""
        drag, camera = self.editor.service(CameraController).orbiting(), self.stage.camera

        def finish() -> None:
            if index >= 0 and not drag.moved:
                camera.show_side(_SIDES[(index + 3) % 6 if camera.goal.side == _SIDES[index] else index])

        drag.finish = finish
        return drag
