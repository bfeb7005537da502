"""The section under an Environment: a button for each time of day."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.components.environment import SUN_ELEVATIONS, Environment, TimeOfDay, daylight_of
from greenroom.editor.ui.widgets import colored, note, tooltip
from greenroom.scene.internal import graph_of

from .. import lines

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_IN_A_ROW = 3


def draw_times_of_day(editor: Editor, environments: list[Environment]) -> None:
    def choose(time: TimeOfDay) -> None:
        with editor.shown.history.step(f"Set the time to {time}"):
            for each in environments:
                each.set_time_of_day(time)

    note("Time of day")
    daylight = daylight_of(graph_of(environments[-1].object), environments[-1])
    widths = lines.columns(imgui.get_content_region_avail().x, _IN_A_ROW)
    for index, (time, elevation) in enumerate(SUN_ELEVATIONS.items()):
        if index % _IN_A_ROW:
            lines.beside()
        now = daylight is not None and abs(daylight.elevation - elevation) < 0.5
        with colored(button=imgui.get_style_color_vec4(imgui.Col_.header if now else imgui.Col_.button)):
            if imgui.button(time.capitalize(), (widths[index % _IN_A_ROW], 0)):
                editor.later(partial(choose, time), "Setting the time of day")
        side = "above" if elevation > 0 else "below"
        tooltip(f"Put the sun {abs(elevation)}° {side} the horizon. The sky then follows it as you turn it.")
