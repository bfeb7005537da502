"""The Measure tool: the distance between two points of the scene's surfaces. It edits nothing."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.widgets import em, icon_button
from greenroom.scene.columns import Floats

from ..debug_draw import HOT
from ..extending import Tool
from ..snapping import nearest_vertex, snapped_surface
from ..stage import Drag


class Measure(Tool):
    name, icon, keys, order = "Measure", fa.ICON_FA_RULER, ("M",), 6
    ends: Floats | None = None
    """The two measured points in the world, as rows."""

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "V while measuring", "Snap to the nearest vertex"

    def opened(self) -> None:
        self.ends = None

    def draw_bar(self) -> None:
        preferences = self.stage.preferences
        if icon_button(fa.ICON_FA_MAGNET, "Snap", on=preferences.snap, keys="Y, or hold Ctrl"):
            preferences.toggle("snap")
        imgui.same_line()
        imgui.align_text_to_frame_padding()
        if self.ends is None:
            imgui.text_disabled("Drag between two points")
        else:
            imgui.text_unformatted(_length(self.ends))
        imgui.same_line()

    def draw(self) -> None:
        stage = self.stage
        if stage.hovered and not stage.drag and imgui.is_key_down(imgui.Key.v):
            stage.mark = self._point()
        if (ends := self.ends) is None:
            return
        # The line in space is clipped properly when an end is behind the camera, where the stroke is left out.
        stage.debug_draw.lines(ends[None], HOT)
        pixels = stage.lens.project(ends)
        stage.debug_draw.bold_stroke(pixels, HOT, 2, 1)
        for index, name in enumerate(("Measure start", "Measure end")):
            self.handles.dot(name, ends[index], partial(self._pulling, ends, index), theme.TEXT)
        if np.isfinite(middle := stage.lens.project(ends.mean(axis=0))).all():
            self._draw_label(middle, ends)

    def _draw_label(self, middle: Floats, ends: Floats) -> None:
        lens, parts = self.stage.lens, np.abs(ends[1] - ends[0]).round(4).tolist()
        sides = [f"{name} {_metres(part)}" for name, part in zip("XYZ", parts, strict=True) if part]
        text = _length(ends) + ("\n" + "   ".join(sides) if len(sides) > 1 else "")
        room = lens.size - [*imgui.calc_text_size(text)] - em(1)
        self.stage.debug_draw.label(np.clip(middle + em(0.6), lens.corner, lens.corner + room).tolist(), text)

    def press(self) -> Drag:
        drag = self._pulling(np.array([self._point()] * 2), 1)

        def finish() -> None:
            if not drag.moved:
                self.ends = None

        drag.finish = finish
        return drag

    def _pulling(self, ends: Floats, index: int) -> Drag:
        """A drag that takes one of the two ends to the mouse."""
        before = self.ends

        def update() -> None:
            if drag.moved:
                self.ends = ends.copy()
                self.ends[index] = self._point()

        def cancel() -> None:
            self.ends = before

        drag = Drag("", update, cancel=cancel)
        return drag

    def _point(self) -> Floats:
        stage, point = self.stage, None
        if imgui.is_key_down(imgui.Key.v):
            shown = ~stage.row_flags.hidden
            point = nearest_vertex(stage, shown, within=em(3), covered_by=shown)
        if point is None:
            point = snapped_surface(stage, self.handles).point
        # In 2D, Z only orders the layers, and must not lengthen a distance.
        return point * (1, 1, 0) if stage.camera.pose.is_2d else point


def _metres(length: float) -> str:
    return f"{length:.4f}".rstrip("0").rstrip(".")


def _length(ends: Floats) -> str:
    return f"{_metres(float(np.linalg.norm(ends[1] - ends[0])))} m"
