"""The Changes panel: how the scene differs from its saved file or from git's HEAD, with a revert for each change."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.cells import differing_outline
from greenroom.editor.model.changes import reverting
from greenroom.editor.model.changes.baseline import Against
from greenroom.editor.model.changes.comparison import Comparison, Difference
from greenroom.editor.model.changes.describing import described, field_values
from greenroom.editor.model.placing.shapes import boxes_of
from greenroom.editor.ui import theme
from greenroom.editor.ui.service import Panel
from greenroom.editor.ui.swatches import SWATCH_WIDTH, Rgba, color_in, draw_swatch, hex_of
from greenroom.editor.ui.widgets import (
    checkbox,
    colored,
    em,
    flat_button,
    glyph_button,
    literal,
    note,
    tooltip,
    visible_rows,
)
from greenroom.scene.component_state import class_info
from greenroom.scene.internal import components_of
from greenroom.spatial.bounds import around

from ..viewport.extending import SceneOverlay
from ..viewport.spotlight import Spotlight, frame_box
from ..viewport.stage import Stage
from .ghosts import Ghosts
from .marks import mark_of
from .tracking import Tracked, Tracking

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_BASELINES: dict[Against, tuple[str, str]] = {"saved": ("Saved file", "the saved file"), "head": ("Git HEAD", "HEAD")}
"""The label of each, and its name in a sentence."""
_TABLE = imgui.TableFlags_.row_bg | imgui.TableFlags_.scroll_y | imgui.TableFlags_.resizable
_ROW = imgui.SelectableFlags_.span_all_columns | imgui.SelectableFlags_.allow_overlap


class Changes(Panel):
    title = "Changes"
    icon = fa.ICON_FA_CODE_COMPARE
    order = 58
    open_at_first = False

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._tracking = editor.service(Tracking)
        self._words: dict[Difference, tuple[str, str, str]] = {}
        self._words_for: object = None

    def update(self) -> None:
        self._tracking.follow(self.editor.layout.is_open(self))

    def badge(self) -> str:
        return f"({count:,})" if (count := len(self._tracking.tracked.listed)) else ""

    def draw(self) -> None:
        tracked, comparison = self._tracking.tracked, self._tracking.comparison
        self._draw_top(tracked, comparison)
        if self.editor.playing:
            note("Stop playing to see the changes.")
        elif comparison is None:
            note(tracked.obstacle)
        elif tracked.listed:
            self._draw_table(tracked, comparison)
        elif not (comparison.waiting or comparison.found):
            note(f"Nothing differs from {_BASELINES[tracked.against][1]}.")

    def _draw_top(self, tracked: Tracked, comparison: Comparison | None) -> None:
        imgui.align_text_to_frame_padding()
        imgui.text_disabled("Compare with")
        for against, (label, _) in _BASELINES.items():
            imgui.same_line()
            if flat_button(label, "", 0, on=tracked.against == against):
                tracked.against = against
                self.editor.keep_awake()
        imgui.same_line(0, em(1.5))
        ghosts = self.editor.service(Ghosts)
        ghosts.is_on = checkbox("Ghosts", ghosts.is_on)[1]
        tooltip("Show moved objects in blue and removed ones in red, where they were.")
        imgui.same_line(0, em(1.5))
        imgui.begin_disabled(not (comparison and tracked.listed))
        if imgui.button("Revert all") and comparison:
            self.editor.later(partial(reverting.revert_all, comparison), "Reverting changes")
        imgui.end_disabled()
        if comparison and comparison.waiting:
            imgui.same_line()
            imgui.text_disabled(f"Comparing {comparison.waiting:,} objects…")

    def _draw_table(self, tracked: Tracked, comparison: Comparison) -> None:
        if self._words_for != (state := (id(comparison), comparison.version, comparison.document.history.version)):
            # Counting the objects of a subtree or the cells of a grid is too slow for every frame of a drag.
            slow = {key: words for key, words in self._words.items() if not words[1]}
            self._words, self._words_for = (slow, None) if imgui.is_any_mouse_down() else ({}, state)
        if not imgui.begin_table("Changes", 5, _TABLE):
            return
        for heading, weight in (("Object", 1.1), ("Change", 1.8), ("Was", 1.3), ("Is", 1.3)):
            imgui.table_setup_column(heading, imgui.TableColumnFlags_.width_stretch, weight)
        imgui.table_setup_column("", imgui.TableColumnFlags_.width_fixed | imgui.TableColumnFlags_.no_resize, em(1.6))
        imgui.table_setup_scroll_freeze(0, 1)
        imgui.table_headers_row()
        for index in visible_rows(len(tracked.listed)):
            imgui.push_id(index)
            self._draw_row(tracked, comparison, tracked.listed[index])
            imgui.pop_id()
        imgui.end_table()

    def _draw_row(self, tracked: Tracked, comparison: Comparison, difference: Difference) -> None:
        obj = comparison.new.objects.get(difference.id) or comparison.old.objects.get(difference.id)
        if difference not in self._words:
            self._words[difference] = described(comparison, difference)
        (what, *values), mark = self._words[difference], mark_of(difference)
        imgui.table_next_row()
        imgui.table_next_column()
        imgui.align_text_to_frame_padding()
        with colored(text=mark.color):
            imgui.text_unformatted(mark.icon)
        imgui.same_line(em(1.4))
        if imgui.selectable(f"{literal(obj.name if obj else '')}###Name", tracked.chosen == difference, _ROW)[0]:
            tracked.chosen = difference
            self.editor.later(partial(self._show, comparison, difference))
        imgui.table_next_column()
        imgui.text_unformatted(literal(what))
        tooltip(what)
        for text, color in zip(values, _colors(comparison, difference), strict=True):
            imgui.table_next_column()
            if color:
                corner = imgui.get_cursor_screen_pos()
                draw_swatch(corner + imgui.ImVec2(0, imgui.get_style().frame_padding.y), color)
                imgui.set_cursor_screen_pos((corner.x + em(SWATCH_WIDTH + 0.4), corner.y))
            imgui.text_unformatted(hex_of(color) if color else literal(text))
            tooltip(text)
        imgui.table_next_column()
        if glyph_button(fa.ICON_FA_ROTATE_LEFT, "Revert", theme.LABEL, em(1.6)):
            self.editor.later(partial(reverting.revert, comparison, [difference]), "Reverting a change")

    def _show(self, comparison: Comparison, difference: Difference) -> None:
        """Select the object, and frame it together with its ghost, or else its changed cells."""
        was, now = (graph.objects.get(difference.id) for graph in (comparison.old, comparison.new))
        stage = self.editor.service(Stage)
        self.editor.show_objects([now] if now else [])
        if cells := self.editor.service(ChangedCells).spotlight(comparison, difference):
            frame_box(stage, cells.box)
        elif was and (now is None or difference.id in comparison.displaced):
            sides = (comparison.engine.spatial, was), (comparison.document.engine.spatial, now)
            frame_box(stage, around(np.concatenate([boxes_of(shapes, [obj]) for shapes, obj in sides if obj])))


class ChangedCells(SceneOverlay):
    """Outlines the tiles or the ground that the chosen row is about."""

    _made_for: object = None
    _made: Spotlight | None = None

    def spotlight(self, comparison: Comparison, difference: Difference) -> Spotlight | None:
        state = id(comparison), difference, comparison.document.history.version
        if state != self._made_for and not imgui.is_any_mouse_down():
            obj = comparison.new.objects.get(difference.id)
            component = components_of(obj).get(difference.slot[0]) if obj else None
            outline = None if component is None else differing_outline(component, *field_values(comparison, difference))
            self._made_for, self._made = (
                state,
                Spotlight.on_cells(obj, outline) if obj and outline is not None else None,
            )
        return self._made

    def draw(self) -> None:
        tracking = self.editor.service(Tracking)
        comparison = tracking.comparison
        if comparison and (chosen := tracking.tracked.chosen) and (cells := self.spotlight(comparison, chosen)):
            cells.draw(self.stage, theme.WARNING)


def _colors(comparison: Comparison, difference: Difference) -> list[Rgba | None]:
    obj, (key, name) = comparison.new.objects.get(difference.id), difference.slot
    if difference.kind != "field" or obj is None or key not in components_of(obj):
        return [None, None]
    field = class_info(components_of(obj)[key]).fields.get(name)
    return [color_in(field, value) for value in field_values(comparison, difference)]
