"""Inspector widgets for a Landscape: summaries of its heights and paint, and height map import and export."""

from __future__ import annotations

import os
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, cast

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.typed_numbers import Change
from greenroom.editor.ui import theme
from greenroom.editor.ui.dialogs import Dialog
from greenroom.editor.ui.entry import Entry, NumberStyle
from greenroom.editor.ui.file_dialog import FileDialog
from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.panels.inspector.widgets.plain import draw_summary
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.widgets import elided, em, end_popup, primary_button, tooltip
from greenroom.features.landscape.height_maps import READ_SUFFIXES, WRITTEN_SUFFIXES, HeightMap, read_height_map
from greenroom.features.landscape.heightfield import FINE_WEIGHTS, HIGHEST, RESOLUTIONS
from greenroom.features.landscape.landscape import Landscape
from greenroom.features.landscape.state import USUAL_RANGE
from greenroom.scene.component_state import state_of
from greenroom.scene.field_types import Range

from .tools import PaintGround, Sculpt

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


def draw_range(slot: Slot) -> None:
    landscape = cast(Landscape, slot.component)
    low, high = state_of(landscape).collision_bounds()[:, 1].tolist()
    draw_summary(slot, f"{low:,.2f} to {high:,.2f} m" if low or high else "Flat")
    tooltip(f"Over {landscape.size:,g} \u00d7 {landscape.size:,g} m.")


def draw_paint(slot: Slot) -> None:
    is_painted = len(slot.value) or len(cast(Landscape, slot.component).fine_weights)
    draw_summary(slot, "Painted" if is_painted else "Layer 0 only")


def draw_fine_paint(slot: Slot) -> None:
    used = len(slot.value) / FINE_WEIGHTS.max_chunks
    draw_summary(slot, f"{ceil(used * 100)}% of the limit" if used else "None")
    # Here rather than in a section, which the long list of layers would push out of sight.
    _draw_actions(slot.editor, cast(Landscape, slot.component))


def _draw_actions(editor: Editor, landscape: Landscape) -> None:
    whole, tools = imgui.get_content_region_avail().x, (editor.service(Sculpt), editor.service(PaintGround))
    imgui.begin_disabled(not tools[0].available)
    for tool, width in zip(tools, lines.columns(whole, 2), strict=True):
        if primary_button(f"{tool.icon}  {tool.name}", width):
            editor.service(Bar).choose(tool)
        lines.beside()
    imgui.new_line()
    imgui.end_disabled()
    folder = editor.settings.get("height_map_folder", editor.document.folder)
    first, second, third = lines.columns(whole, 3)
    if imgui.button("Import…", (first, 0)):
        editor.ask(FileDialog("Import a height map", folder, READ_SUFFIXES, partial(_import, editor, landscape)))
    tooltip("Take the heights from a height map.")
    lines.beside()
    if imgui.button("Export…", (second, 0)):
        export = partial(_export, editor, landscape)
        editor.ask(FileDialog("Export a height map", folder, WRITTEN_SUFFIXES, export, save_as="heights.png"))
    tooltip("Write the heights as a 16-bit .png or .r16 file.")
    lines.beside()
    if imgui.button(f"Resample {fa.ICON_FA_CARET_DOWN}", (third, 0)):
        imgui.open_popup("Resample")
    tooltip("Change the number of points, and keep the size, shape and paint.")
    if imgui.begin_popup("Resample"):
        for each in RESOLUTIONS:
            if lines.menu_item(f"{each:,} points", enabled=each != landscape.resolution):
                with editor.shown.history.step(f"Resample {landscape.object.name}"):
                    landscape.resample(each)
        end_popup()


def _import(editor: Editor, landscape: Landscape, paths: list[str]) -> None:
    editor.settings.set("height_map_folder", os.path.dirname(paths[0]))
    editor.ask(HeightRange(editor, landscape, os.path.basename(paths[0]), read_height_map(paths[0])))


def _export(editor: Editor, landscape: Landscape, paths: list[str]) -> None:
    editor.settings.set("height_map_folder", os.path.dirname(paths[0]))
    low, high = landscape.export_heights(paths[0])
    editor.messages.add("info", f"Exported {os.path.basename(paths[0])}: black is {low:.4f} m, white {high:.4f} m")


class HeightRange(Dialog):
    title = "Import a height map"

    def __init__(self, editor: Editor, landscape: Landscape, name: str, found: HeightMap) -> None:
        self._editor, self._landscape, self._name, self._found = editor, landscape, name, found
        self._ends = list(found.range or USUAL_RANGE)

    def draw(self) -> None:
        depth, width = self._found.levels.shape
        imgui.text_unformatted(f"{elided(self._name, em(16))}: {width:,} \u00d7 {depth:,} points")
        for index, label in enumerate(("Black", "White")):
            imgui.align_text_to_frame_padding()
            imgui.text_colored(theme.LABEL, f"{label} is at")
            imgui.same_line(em(7))
            imgui.set_next_item_width(em(13))
            style = NumberStyle(0.2, "m", Range(-HIGHEST, HIGHEST))
            write = partial(self._change, index)
            self._editor.service(Entry).number(f"##{label}", self._ends[index], write, style, mixed=False)
        imgui.dummy((0, em(0.3)))
        if pressed := self.buttons(["Import", "Cancel"]):
            self.close(self._take if pressed == "Import" else None)

    def _change(self, index: int, change: Change) -> None:
        self._ends[index] = change(self._ends[index])

    def _take(self) -> None:
        with self._editor.shown.history.step(f"Import {self._name}"):
            state_of(self._landscape).take_heights(self._found, *self._ends)
