"""The brushes that sculpt and paint a Landscape."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.assets.color import to_srgb
from greenroom.editor.model.typed_numbers import Change
from greenroom.editor.ui import theme
from greenroom.editor.ui.entry import Entry, NumberStyle
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.debug_draw import HOT, arc
from greenroom.editor.ui.panels.viewport.extending import Tool
from greenroom.editor.ui.panels.viewport.stage import Drag
from greenroom.editor.ui.service import Command, Service
from greenroom.editor.ui.widgets import checkbox, elided, em, flat_button, keys_text, literal, note
from greenroom.features.landscape.brushes import Brush
from greenroom.features.landscape.heightfield import HIGHEST, LAYERS
from greenroom.features.landscape.landscape import Landscape
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.field_types import Range
from greenroom.spatial.rays import AXES

from .sculpting import Stroke, Tip, aim

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_BRUSHES: dict[Brush, tuple[str, str]] = {
    "raise": (fa.ICON_FA_ARROW_UP, "Shift lowers. Ctrl smooths."),
    "lower": (fa.ICON_FA_ARROW_DOWN, "Shift raises. Ctrl smooths."),
    "smooth": (fa.ICON_FA_WATER, "Evens out bumps."),
    "flatten": (fa.ICON_FA_GRIP_LINES, "Shift and a click picks the height."),
    "noise": (fa.ICON_FA_HILL_ROCKSLIDE, "Adds bumps. Ctrl smooths."),
}
_OPPOSITES: dict[Brush, Brush] = {"raise": "lower", "lower": "raise"}
_RADII = 0.01, 10_000.0
_RING = arc(AXES[0], AXES[2], steps=64)


class BrushTip(Service):
    """The brush settings that the sculpt and paint tools share."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.tip = Tip()

    def commands(self) -> Iterator[Command]:
        def in_use() -> bool:
            return isinstance(self.editor.service(Bar).tool, GroundTool)

        for label, keys, factor in (("Smaller brush", "Left bracket", 0.8), ("Larger brush", "Right bracket", 1.25)):
            yield Command("", label, partial(self._scale, factor), (keys,), enabled=in_use)

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Shift and a stroke on a Landscape", "Do the opposite, erase paint, or pick a height to flatten to"
        yield "Ctrl and a stroke on a Landscape", "Smooth"

    def _scale(self, factor: float) -> None:
        self.tip.radius = float(f"{np.clip(self.tip.radius * factor, *_RADII):.3g}")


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
        world, tip = state_of(landscape).world_matrix, self.tip
        middle = np.linalg.solve(world[:, :3], point - world[:, 3])
        reach = _RING[:, ::2] @ np.linalg.inv(np.linalg.qr(world[:, 0:3:2]).R).T * tip.radius
        outer, inner, centre = (
            stage.lens.project(
                state_of(landscape).heightfield.draped(middle[::2] + each) @ world[:, :3].T + world[:, 3]
            )
            for each in (reach, reach * tip.hardness, np.zeros((1, 2)))
        )
        # Part of a large ring may be behind the camera, where it projects to NaN.
        for pixels, width, alpha in ((outer, 2.0, 1.0), (inner, 1.0, 0.7)):
            for part in np.split(pixels, np.flatnonzero(np.diff(np.isnan(pixels[:, 0]))) + 1):
                stage.debug_draw.bold_stroke(part, HOT, width, alpha)
        stage.debug_draw.dot(centre[0], HOT, em(0.12))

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
        self._draw_number("Hardness", "hardness", NumberStyle(0.005, "", Range(0, 1)))

    def _draw_number(self, label: str, name: str, style: NumberStyle) -> None:
        tip = self.tip
        imgui.align_text_to_frame_padding()
        imgui.text_colored(theme.LABEL, label)
        imgui.same_line(em(5.6))
        imgui.set_next_item_width(imgui.get_content_region_avail().x)

        def write(change: Change) -> None:
            setattr(tip, name, change(getattr(tip, name)))

        self.editor.service(Entry).number(f"##Brush {name}", getattr(tip, name), write, style, mixed=False)


class Sculpt(GroundTool):
    name, icon, keys, order = "Sculpt", fa.ICON_FA_MOUNTAIN, ("U",), 20
    brush: Brush = "raise"

    def draw_palette(self) -> None:
        tip, width = self.tip, imgui.get_content_region_avail().x / len(_BRUSHES)
        for brush, (icon, _) in _BRUSHES.items():
            if flat_button(f"{icon}###{brush.capitalize()}", brush.capitalize(), width, on=brush == self.brush):
                self.brush = brush
            imgui.same_line(0, 0)
        imgui.new_line()
        imgui.text_unformatted(self.brush.capitalize())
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
        brush = "smooth" if io.key_ctrl else _OPPOSITES.get(brush, brush) if io.key_shift else brush
        label = "Roughen" if brush == "noise" else brush.capitalize()
        return self._drag(label, Stroke(self.subject(Landscape), self.tip, brush))


class PaintGround(GroundTool):
    name, icon, keys, order = "Paint ground", fa.ICON_FA_PAINTBRUSH, ("Shift+U",), 21
    layer = 1

    def draw_palette(self) -> None:
        landscape, side = self.subject(Landscape), imgui.get_frame_height()
        for layer in range(LAYERS):
            color = to_srgb(state_of(landscape).mean_color(layer, self.stage.document.assets)).tolist()
            flags = imgui.ColorEditFlags_.no_tooltip
            picked = imgui.color_button(f"##Colour of layer {layer}", [*color, 1], flags, (side, side))
            imgui.same_line()
            name = os.path.basename(state_of(landscape).stored(f"texture_{layer}")) or f"Layer {layer}"
            label = f"{literal(elided(name, imgui.get_content_region_avail().x))}###Layer {layer}"
            imgui.push_style_var_y(imgui.StyleVar_.selectable_text_align, 0.5)
            if imgui.selectable(label, layer == self.layer, size=(0, side))[0] or picked:
                self.layer = layer
            imgui.pop_style_var()
        self._draw_tip()
        note("Shift erases to layer 0.")

    def press(self) -> Drag:
        layer = 0 if imgui.get_io().key_shift else self.layer
        return self._drag("Paint", Stroke(self.subject(Landscape), self.tip, "paint", layer))
