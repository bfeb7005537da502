"""The brushes that sculpt and paint a Landscape."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.assets.color import to_srgb
from greenroom.editor.model.typed_numbers import Change
from greenroom.editor.ui import theme
from greenroom.editor.ui.entry import Entry, NumberStyle
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.debug_draw import HOT, arc, packed
from greenroom.editor.ui.panels.viewport.extending import Tool
from greenroom.editor.ui.panels.viewport.stage import Drag
from greenroom.editor.ui.service import Command, Service
from greenroom.editor.ui.widgets import checkbox, elided, em, flat_button, keys_text, note, tooltip
from greenroom.features.landscape.brushes import Brush, turned
from greenroom.features.landscape.heightfield import HIGHEST, LAYERS
from greenroom.features.landscape.landscape import Landscape
from greenroom.features.landscape.shapes import BUILT_IN, is_round
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.field_types import Range
from greenroom.spatial.rays import AXES

from .sculpting import RampDrag, Stroke, Tip, aim
from .shape_chooser import ShapeChooser

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_Mode = Brush | Literal["ramp"]
_BRUSHES: dict[_Mode, tuple[str, str]] = {
    "raise": (fa.ICON_FA_ARROW_UP, "Shift lowers. Ctrl smooths."),
    "lower": (fa.ICON_FA_ARROW_DOWN, "Shift raises. Ctrl smooths."),
    "smooth": (fa.ICON_FA_WATER, "Evens out bumps."),
    "flatten": (fa.ICON_FA_GRIP_LINES, "Shift and a click picks the height."),
    "noise": (fa.ICON_FA_HILL_ROCKSLIDE, "Adds bumps. Ctrl smooths."),
    "ramp": (fa.ICON_FA_ROAD, "Drag from one end to the other. Shift keeps it level."),
}
_OPPOSITES: dict[Brush, Brush] = {"raise": "lower", "lower": "raise"}
_RADII = 0.01, 10_000.0
_RING = arc(AXES[0], AXES[2], steps=64)[:, ::2]
_SQUARE = _RING / np.abs(_RING).max(axis=1, keepdims=True)
_LABEL_WIDTH = 5.6


class BrushTip(Service):
    """The brush settings that the sculpt and paint tools share."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.tip = Tip()
        self.shapes = ShapeChooser(editor, self.tip)

    def release(self) -> None:
        self.shapes.release()

    def commands(self) -> Iterator[Command]:
        def in_use() -> bool:
            return isinstance(self.editor.service(Bar).tool, GroundTool)

        for label, keys, factor in (("Smaller brush", "Left bracket", 0.8), ("Larger brush", "Right bracket", 1.25)):
            yield Command("", label, partial(self._scale, factor), (keys,), enabled=in_use)

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Shift and a stroke on a Landscape", "Do the opposite, erase paint, or pick a height to flatten to"
        yield "Ctrl and a stroke on a Landscape", "Smooth"

    def _scale(self, factor: float) -> None:
        tool = self.editor.service(Bar).tool
        name = "ramp_width" if isinstance(tool, Sculpt) and tool.brush == "ramp" else "radius"
        setattr(self.tip, name, float(f"{np.clip(getattr(self.tip, name) * factor, *_RADII):.3g}"))


class GroundTool(Tool):
    needs, palette_width = Landscape, 12.5
    _stroked_at: Floats | None = None
    _shown_at: Floats | None = None

    @property
    def tip(self) -> Tip:
        return self.editor.service(BrushTip).tip

    def draw(self) -> None:
        stage, landscape = self.stage, self.subject(Landscape)
        if stage.view == stage.active:
            self._shown_at = self._aimed_at() if stage.hovered and not stage.drag else self._stroked_at
            self._stroked_at = None
        if (point := self._shown_at) is None:
            return
        world = state_of(landscape).world_matrix
        middle = np.linalg.solve(world[:, :3], point - world[:, 3])
        plane = np.linalg.qr(world[:, 0:3:2]).R
        from_metres = np.linalg.inv(plane * np.sign(plane.diagonal())[:, None]).T
        outer, inner, centre = (
            stage.lens.project(
                state_of(landscape).heightfield.draped(middle[::2] + each @ from_metres) @ world[:, :3].T + world[:, 3]
            )
            for each in (*self._outlines(), np.zeros((1, 2)))
        )
        self._draw_lines(outer, inner)
        stage.debug_draw.dot(centre[0], HOT, em(0.12))

    def _outlines(self) -> tuple[Floats, Floats]:
        """The rim of the brush and that of its full effect, in metres from its middle."""
        tip = self.tip
        is_ring = tip.random_angle or (tip.shape in BUILT_IN and is_round(tip.shape))
        rim = (_RING if is_ring else _SQUARE @ turned(tip.angle)) * tip.radius
        return rim, rim * (tip.hardness if tip.shape in BUILT_IN else 0)

    def _draw_lines(self, bold: Floats, faint: Floats) -> None:
        self.stage.debug_draw.broken_stroke(bold, HOT, 2.0, 1.0)
        self.stage.debug_draw.broken_stroke(faint, HOT, 1.0, 0.7)

    def _aimed_at(self) -> Floats | None:
        landscape = self.subject(Landscape)
        return aim(state_of(landscape).heightfield, state_of(landscape).world_matrix, self.stage.ray)

    def _drag(self, label: str, stroke: Stroke) -> Drag:
        landscape = self.subject(Landscape)

        def update() -> None:
            if self.available and self.subject(Landscape) is landscape:
                self._stroked_at = stroke.follow(self.stage.ray, imgui.get_io().delta_time)
                self.editor.keep_awake()

        return Drag(f"{label} {landscape.object.name}", update)

    def _draw_tip(self) -> None:
        imgui.separator()
        self._draw_number("Radius", "radius", NumberStyle(0.1, "m", Range(*_RADII)))
        self._draw_number("Strength", "strength", NumberStyle(0.005, "", Range(0.01, 1)))
        if self.tip.shape in BUILT_IN:
            self._draw_number("Hardness", "hardness", NumberStyle(0.005, "", Range(0, 1)))
        self.editor.service(BrushTip).shapes.draw()
        if self.tip.shape != "round":
            if not self.tip.random_angle:
                self._draw_number("Angle", "angle", NumberStyle(0.5, "°", Range(-360, 360)))
            self.tip.random_angle = checkbox("Random angle", self.tip.random_angle)[1]

    def _draw_number(self, label: str, name: str, style: NumberStyle) -> None:
        tip = self.tip
        imgui.align_text_to_frame_padding()
        imgui.text_colored(theme.LABEL, label)
        imgui.same_line(em(_LABEL_WIDTH))
        imgui.set_next_item_width(imgui.get_content_region_avail().x)

        def write(change: Change) -> None:
            setattr(tip, name, change(getattr(tip, name)))

        self.editor.service(Entry).number(f"##Brush {name}", getattr(tip, name), write, style, mixed=False)


class Sculpt(GroundTool):
    name, icon, keys, order = "Sculpt", fa.ICON_FA_MOUNTAIN, ("U",), 20
    brush: _Mode = "raise"
    _ramp: RampDrag | None = None

    def draw(self) -> None:
        if not self.stage.drag:
            self._ramp = None
        if self._ramp is None or len(self._ramp.ends) < 2:
            super().draw()
            return
        start, end = self._ramp.ends
        side = np.cross(end - start, state_of(self.subject(Landscape)).world_matrix[:, 1])
        side *= self.tip.ramp_width / 2 / np.linalg.norm(side)
        rim = np.array([start - side, start + side, end + side, end - side, start - side])
        self._draw_lines(self.stage.lens.project(rim), self.stage.lens.project(np.array([start, end])))

    def _outlines(self) -> tuple[Floats, Floats]:
        if self.brush != "ramp":
            return super()._outlines()
        return _RING * self.tip.ramp_width / 2, _RING * (self.tip.ramp_width / 2 + self.tip.ramp_falloff)

    def draw_palette(self) -> None:
        tip, width = self.tip, imgui.get_content_region_avail().x / len(_BRUSHES)
        for brush, (icon, _) in _BRUSHES.items():
            if flat_button(f"{icon}###{brush.capitalize()}", brush.capitalize(), width, on=brush == self.brush):
                self.brush = brush
            imgui.same_line(0, 0)
        imgui.new_line()
        imgui.text_unformatted(self.brush.capitalize())
        if self.brush == "ramp":
            imgui.separator()
            self._draw_number("Width", "ramp_width", NumberStyle(0.1, "m", Range(*_RADII)))
            self._draw_number("Falloff", "ramp_falloff", NumberStyle(0.1, "m", Range(0, _RADII[1])))
        else:
            self._draw_tip()
        if self.brush == "noise":
            self._draw_number("Bump size", "bump_size", NumberStyle(0.05, "m", Range(*_RADII)))
        if self.brush == "flatten":
            if checkbox("To a set height", tip.level is not None)[0]:
                tip.level = self.subject(Landscape).object.world_position.y if tip.level is None else None
            if tip.level is not None:
                self._draw_number("Height", "level", NumberStyle(0.05, "m", Range(-HIGHEST, HIGHEST)))
        note(keys_text(_BRUSHES[self.brush][1]))

    def press(self) -> Drag | None:
        io, brush = imgui.get_io(), self.brush
        if io.key_shift and brush == "flatten":
            if (point := self._aimed_at()) is not None:
                self.tip.level = round(float(point[1]), 4)
            return None
        if io.key_ctrl:
            brush = "smooth"
        elif brush == "ramp":
            return self._drag_ramp()
        elif io.key_shift:
            brush = _OPPOSITES.get(brush, brush)
        label = "Roughen" if brush == "noise" else brush.capitalize()
        return self._drag(label, Stroke(self.subject(Landscape), self.tip, brush))

    def _drag_ramp(self) -> Drag:
        landscape = self.subject(Landscape)
        ramp = self._ramp = RampDrag(landscape, self.tip)

        def update() -> None:
            if self.available and self.subject(Landscape) is landscape:
                ramp.follow(self.stage.ray, level=imgui.get_io().key_shift)
                self.stage.readout = ramp.measures

        return Drag(f"Ramp on {landscape.object.name}", update)


class PaintGround(GroundTool):
    name, icon, keys, order = "Paint ground", fa.ICON_FA_PAINTBRUSH, ("Shift+U",), 21
    layer = 1

    def draw_palette(self) -> None:
        landscape, gap = self.subject(Landscape), imgui.get_style().item_spacing.x
        size = (imgui.get_content_region_avail().x + gap) / LAYERS - gap, imgui.get_frame_height()
        names = [
            os.path.basename(state_of(landscape).stored(f"texture_{each}")) or f"Layer {each}" for each in range(LAYERS)
        ]
        for layer, name in enumerate(names):
            color = to_srgb(state_of(landscape).mean_color(layer, self.stage.document.assets)).tolist()
            if imgui.color_button(f"Layer {layer}", [*color, 1], imgui.ColorEditFlags_.no_tooltip, size):
                self.layer = layer
            tooltip(name)
            if layer == self.layer:
                corners = imgui.get_item_rect_min(), imgui.get_item_rect_max()
                imgui.get_window_draw_list().add_rect(*corners, packed(HOT), em(0.2), thickness=em(0.14))
            imgui.same_line()
        imgui.new_line()
        imgui.text_unformatted(elided(names[self.layer], imgui.get_content_region_avail().x))
        self._draw_tip()
        imgui.separator()
        self.tip.fine = checkbox("Fine detail", self.tip.fine)[1]
        tooltip("Paint 4 by 4 points to each cell of the ground.")
        self._draw_limit("slope", NumberStyle(0.2, "°", Range(0, 90)))
        self._draw_limit("height", NumberStyle(0.1, "m", Range(-HIGHEST, HIGHEST)))
        if imgui.button(f"{fa.ICON_FA_FILL_DRIP}  Fill###Fill", (-1, 0)):
            self.editor.later(partial(self._fill, landscape), "Filling")
        tooltip("Paint the layer on all the ground that is within these limits.")
        note("Shift erases to layer 0.")

    def _draw_limit(self, name: str, style: NumberStyle) -> None:
        tip = self.tip
        setattr(tip, f"by_{name}", checkbox(f"Limit by {name}", getattr(tip, f"by_{name}"))[1])
        if not getattr(tip, f"by_{name}"):
            return

        def write(end: int, change: Change) -> None:
            # One end pushes the other, so that the least is never above the greatest.
            (low, high), value = getattr(tip, name), change(getattr(tip, name)[end])
            setattr(tip, name, (min(low, value), value) if end else (value, max(high, value)))

        width = (
            imgui.get_content_region_avail().x - imgui.calc_text_size("to").x
        ) / 2 - imgui.get_style().item_spacing.x
        for end, label in enumerate(("Least", "Greatest")):
            if end:
                imgui.same_line()
                imgui.text_colored(theme.LABEL, "to")
                imgui.same_line()
            imgui.set_next_item_width(width)
            entry = self.editor.service(Entry)
            entry.number(f"##{label} {name}", getattr(tip, name)[end], partial(write, end), style, mixed=False)

    def _fill(self, landscape: Landscape) -> None:
        before = state_of(landscape).paint
        with self.editor.shown.history.step(f"Fill {landscape.object.name}"):
            landscape.fill(self.layer, **self.tip.paint_options())
        if state_of(landscape).paint == before:
            self.editor.messages.add("info", "Nothing changed: no ground within the limits lacks this layer.")

    def press(self) -> Drag:
        layer = 0 if imgui.get_io().key_shift else self.layer
        return self._drag("Paint", Stroke(self.subject(Landscape), self.tip, "paint", layer))
