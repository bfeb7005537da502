"""The widget for one key in a list of keys, such as a burst: its time and its value."""

from dataclasses import replace
from typing import cast

from imgui_bundle import imgui

from greenroom.scene.fields import Declaration
from greenroom.scene.keyframe_types import KeyType

from .. import lines
from ..slot import Slot, draw_widget


def draw_key(slot: Slot) -> None:
    kind, widths = cast(KeyType, slot.field_type), lines.columns(imgui.calc_item_width(), 2)
    draw_widget(replace(slot.part(0, kind.time, "time"), declared=Declaration(unit="s")), widths[0])
    lines.beside()
    draw_widget(replace(slot.part(1, kind.value, kind.noun), declared=Declaration(100)), widths[1])
