"""Headings among an emitter's many fields, and what keeps it from doing as they say."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from imgui_bundle import imgui

from ......components.particle_system import ParticleSystem
from .... import theme
from ....widgets import colored
from ..kinds.plain import draw_choice, draw_number
from ..registry import Slot, Widget, section, widget_for

if TYPE_CHECKING:
    from ....editor import Editor


def _draw_before_heading(widget: Widget, heading: str, slot: Slot) -> None:
    widget(slot)
    with colored(text=theme.DIM):
        imgui.separator_text(heading)


for _last_field, _widget, _heading in (
    ("seed", draw_number, "Shape"),
    ("space", draw_choice, "Life and motion"),
    ("drag", draw_number, "Size, colour and turn"),
    ("stretch", draw_number, "Drawing"),
):
    widget_for(f"ParticleSystem.{_last_field}")(partial(_draw_before_heading, _widget, _heading))


@section("ParticleSystem")
def draw_warnings(editor: Editor, components: list[Any]) -> None:
    emitter: ParticleSystem = components[-1]
    life = emitter.lifetime * (1 - emitter.lifetime_variation / 2)
    wanted = emitter.rate * (life if emitter.loop else min(life, emitter.duration))
    with colored(text=theme.WARNING):
        for fault in emitter._faults(editor.shown.scene._assets):
            imgui.text_wrapped(fault.partition(": ")[2].capitalize())
        if wanted > emitter.max_particles:
            imgui.text_wrapped(f"This rate and lifetime need about {wanted:,.0f} particles, more than Max particles.")
