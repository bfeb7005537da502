"""The widget of `Environment.sky`: the kinds of sky, and the times of day."""

from functools import partial
from typing import cast

from imgui_bundle import imgui

from greenroom.components.environment import SUN_ELEVATIONS, Environment, TimeOfDay, daylight_of
from greenroom.editor.ui.entry import MIXED
from greenroom.editor.ui.widgets import tooltip
from greenroom.scene.internal import graph_of

from ..slot import Slot

_KINDS = {"painted": "Painted", "sun": "Follows the sun"}


def draw_sky(slot: Slot) -> None:
    environment = cast(Environment, slot.component)
    daylight = daylight_of(graph_of(environment.object), environment)
    now = next((time for time, at in SUN_ELEVATIONS.items() if daylight and abs(daylight.elevation - at) < 0.5), "")

    def choose(time: TimeOfDay) -> None:
        with slot.editor.shown.history.step(f"Set the time to {time}"):
            environment.set_time_of_day(time)

    if not imgui.begin_combo(
        slot.id, MIXED if slot.mixed else now.capitalize() or _KINDS[slot.value], imgui.ComboFlags_.height_large
    ):
        return
    for kind, label in _KINDS.items():
        if imgui.selectable(label, kind == slot.value and not now and not slot.mixed)[0]:
            slot.set(kind)
    imgui.separator()
    for time, elevation in SUN_ELEVATIONS.items():
        if imgui.selectable(time.capitalize(), time == now)[0]:
            slot.editor.later(partial(choose, time), "Setting the time of day")
        side = "above" if elevation > 0 else "below"
        tooltip(f"Put the sun {abs(elevation)}° {side} the horizon. The sky then follows it as you turn it.")
    imgui.end_combo()
