"""The Profiler panel: frame time by simulation phase, by script and by render pass."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.engine import engine_of
from greenroom.render.render_context import PassStats
from greenroom.simulation.timings import Timings

from ..service import Panel
from ..services.pictures import Pictures
from ..widgets import checkbox, em, note

if TYPE_CHECKING:
    from ..editor import Editor

_STEPS_AVERAGED = 30
_FRAMES_PLOTTED = 240
_Row = tuple[str, float, *tuple[int, ...]]
"""A name, milliseconds, and counts."""


class Profiler(Panel):
    """Measures only while visible, since timing a render pass stalls on the GPU."""

    title = "Profiler"
    icon = fa.ICON_FA_GAUGE_HIGH
    order = 70

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._seen = self._frozen = False
        self._steps = Timings()
        self._passes: dict[str, PassStats] = {}
        self._frames: deque[float] = deque([0.0] * _FRAMES_PLOTTED, _FRAMES_PLOTTED)

    def overlay(self) -> None:
        editor, measuring, self._seen = self.editor, self._seen and not self._frozen, False
        editor.service(Pictures).observer = self._note_passes if measuring else None
        if not editor.playing:
            return
        simulation = engine_of(editor.playing.scene).simulation
        timings = simulation.timings
        if not measuring:
            simulation.timings = None
            return
        self._frames.append(imgui.get_io().delta_time * 1000)
        if timings and timings.steps > min(self._steps.steps, _STEPS_AVERAGED - 1):
            self._steps = timings
        if not timings or timings.steps >= _STEPS_AVERAGED:
            simulation.timings = Timings()

    def _note_passes(self, passes: dict[str, PassStats]) -> None:
        if not self._passes:
            self.editor.keep_awake()
        self._passes = passes

    def draw(self) -> None:
        self._seen = True
        self._frozen = checkbox("Freeze", self._frozen)[1]
        imgui.same_line()
        frames = np.array(self._frames, np.float32)
        recent = frames[-_STEPS_AVERAGED:][frames[-_STEPS_AVERAGED:] > 0]
        label = f"{recent.mean():.1f} ms a frame, {frames.max():.1f} at worst" if len(recent) else "Frames in Play"
        imgui.plot_lines("##Frames", frames, 0, label, 0, max(float(frames.max()), 34), (-1, em(2)))
        steps, width = self._steps, (imgui.get_content_region_avail().x - em(1)) / 3.5
        each_step = 1000 / max(steps.steps, 1)
        phases = [(name, seconds * each_step) for name, seconds in steps.phases.items()]
        _table(("Phase", "ms a step"), phases, width, "Play the scene to time its steps.")
        imgui.same_line()
        scripts = sorted(((name, each * each_step) for name, each in steps.scripts.items()), key=lambda row: -row[1])
        _table(("Script", "ms a step"), scripts, width, "No script has run.")
        imgui.same_line()
        passes = [(name, each.milliseconds, each.draw_calls, each.triangles) for name, each in self._passes.items()]
        _table(("Pass", "ms", "Draw calls", "Triangles"), passes, 0, "Move the view to time a picture.")


def _table(headings: tuple[str, ...], listed: Iterable[_Row], width: float, if_empty: str) -> None:
    rows = list(listed)
    imgui.begin_child(headings[0], (width, 0))
    if not rows:
        note(if_empty)
    elif imgui.begin_table("Times", len(headings), imgui.TableFlags_.row_bg | imgui.TableFlags_.scroll_y):
        imgui.table_setup_scroll_freeze(0, 2)
        for index, heading in enumerate(headings):
            imgui.table_setup_column(heading, imgui.TableColumnFlags_.width_stretch, 1 if index else 1.7)
        imgui.table_headers_row()
        totals = [sum(column) for column in list(zip(*rows, strict=True))[1:]]
        for name, milliseconds, *counts in [("All", *totals), *rows]:
            for text in (str(name), f"{milliseconds:.2f}", *(f"{count:,}" for count in counts)):
                imgui.table_next_column()
                imgui.text_unformatted(text)
        imgui.end_table()
    imgui.end_child()
