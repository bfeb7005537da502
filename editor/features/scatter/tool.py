"""The brush that paints, erases and converts a Scatter's copies."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.typed_numbers import Change
from greenroom.editor.ui import theme
from greenroom.editor.ui.entry import Entry, NumberStyle
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.debug_draw import HOT, Color, arc
from greenroom.editor.ui.panels.viewport.extending import Overlay, Tool
from greenroom.editor.ui.panels.viewport.stage import Drag
from greenroom.editor.ui.service import Command
from greenroom.editor.ui.widgets import checkbox, em, flat_button, note, tooltip
from greenroom.features.landscape.landscape import Landscape
from greenroom.features.scatter.grounds import Ground
from greenroom.features.scatter.scatter import Scatter
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.field_types import Range
from greenroom.spatial.index import Surface
from greenroom.spatial.rays import across

from .shelf import ItemShelf
from .stroke import Mode, Stroke, Tip, reach_at

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MODES: dict[Mode, tuple[str, str, str]] = {
    "paint": (fa.ICON_FA_PAINTBRUSH, "Paint", "Shift erases."),
    "erase": (fa.ICON_FA_ERASER, "Erase", "Shift paints."),
    "convert": (fa.ICON_FA_CUBES, "Make objects", "Turns the copies under the brush into objects."),
}
_OPPOSITES: dict[Mode, Mode] = {"paint": "erase", "erase": "paint"}
_RADII = 0.01, 10_000.0
_ERASING: Color = (1.0, 0.42, 0.4, 1.0)


class Scatters(Overlay[Scatter]):
    family = Scatter

    def icon(self, component: Scatter) -> tuple[str, Color] | None:
        return None if component.count else (fa.ICON_FA_TREE, (0.6, 0.85, 0.55, 1.0))


class ScatterBrush(Tool):
    name, icon, keys, order = "Scatter", fa.ICON_FA_TREE, ("J",), 25
    needs, own_keys, palette_width = Scatter, ("Left bracket", "Right bracket"), 13.5

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.tip = Tip()
        self._stroke: Stroke | None = None
        self._aimed: Surface | None = None

    def commands(self) -> Iterator[Command]:
        def in_use() -> bool:
            return self.editor.service(Bar).tool is self

        for label, keys, factor in (("Smaller", "Left bracket", 0.8), ("Larger", "Right bracket", 1.25)):
            yield Command("", f"{label} scatter brush", partial(self._scale, factor), (keys,), enabled=in_use)

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Shift and a stroke of the scatter brush", "Erase"

    def _scale(self, factor: float) -> None:
        self.tip.radius = float(f"{np.clip(self.tip.radius * factor, *_RADII):.3g}")

    @property
    def _mode(self) -> Mode:
        return _OPPOSITES.get(self.tip.mode, self.tip.mode) if imgui.get_io().key_shift else self.tip.mode

    def _aim(self) -> Surface | None:
        hidden = self.stage.row_flags.hidden
        return self.stage.shapes.cast(self.stage.ray, self._stroke.elsewhere(hidden) if self._stroke else hidden)

    def draw(self) -> None:
        stage = self.stage
        if not stage.drag:
            self._stroke = None
        if stage.view == stage.active:
            self._aimed = self._aim() if stage.hovered or self._stroke else None
        if (surface := self._aimed) is None:
            return
        reach = reach_at(surface, self.subject(Scatter), self.tip, self._mode)
        ring = reach.middle + arc(*across(reach.normal), steps=64) * reach.radius
        if surface.object and (land := surface.object.get(Landscape)) and (ground := Ground.of(land, np.eye(4))):
            which, spots, _ = ground.under(ring)
            ring[which] = spots
        color, pixels = _ERASING if self._mode == "erase" else HOT, stage.lens.project(ring)
        stage.debug_draw.broken_stroke(pixels, color, 2.0, 1.0)
        stage.debug_draw.dot(stage.lens.project(reach.middle[None])[0], color, em(0.12))

    def press(self) -> Drag | None:
        scatter, mode = self.subject(Scatter), self._mode
        only, weights = self.editor.service(ItemShelf).chosen(scatter), state_of(scatter).stored("weights")
        if mode == "paint" and not any(weights.get(name, 1.0) for name in state_of(scatter).names(only)):
            self.editor.messages.add("warning", "There is nothing to paint. Add an item, or click one to use it.")
            return None
        stroke = self._stroke = Stroke(scatter, self.tip, mode, only)

        def update() -> None:
            if self.available and self.subject(Scatter) is scatter:
                self._stroke = stroke
                stroke.follow(self._aim(), self.stage.row_flags.hidden)
                self.stage.readout = f"{'+' if mode == 'paint' else '-'}{stroke.changed:,}"

        return Drag(f"{'Make objects from' if mode == 'convert' else _MODES[mode][1]} {scatter.object.name}", update)

    def draw_palette(self) -> None:
        scatter, tip, width = self.subject(Scatter), self.tip, imgui.get_content_region_avail().x / len(_MODES)
        for mode, (icon, label, _) in _MODES.items():
            if flat_button(f"{icon}###{label}", label, width, on=mode == tip.mode):
                tip.mode = mode
            imgui.same_line(0, 0)
        imgui.new_line()
        self.editor.service(ItemShelf).draw(scatter)
        imgui.separator()
        self._draw_number(tip, "radius", NumberStyle(0.1, "m", Range(*_RADII)))
        for name in ("density", "spacing"):
            declared = class_info(scatter).fields[name].declared
            step = max(getattr(scatter, name) * 0.01, 0.001)
            self._draw_number(scatter, name, NumberStyle(step, declared.unit, Range(declared.min, declared.max)))
        tip.keeps_to_surface = checkbox("Keep to one surface", tip.keeps_to_surface)[1]
        tooltip("A stroke paints only on the object that it starts on, so a wood stays off the roofs.")
        note(_MODES[tip.mode][2])

    def _draw_number(self, holder: Any, name: str, style: NumberStyle) -> None:
        imgui.align_text_to_frame_padding()
        imgui.text_colored(theme.LABEL, name.capitalize())
        imgui.same_line(em(5.2))
        imgui.set_next_item_width(imgui.get_content_region_avail().x)

        def write(change: Change) -> None:
            setattr(holder, name, change(getattr(holder, name)))

        self.editor.service(Entry).number(f"##Scatter {name}", getattr(holder, name), write, style, mixed=False)
