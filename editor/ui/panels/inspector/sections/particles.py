"""What keeps an emitter from doing as its fields say."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from imgui_bundle import imgui

from ......components.particle_system import ParticleSystem
from .... import theme
from ....widgets import colored
from ..registry import section

if TYPE_CHECKING:
    from ....editor import Editor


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
