"""Inspector additions for an emitter: headings that group its fields, and warnings about its settings."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.widgets import colored
from greenroom.features.particles.particle_system import ParticleSystem
from greenroom.scene.component_state import state_of

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


HEADINGS = {
    "seed": "Shape",
    "space": "Life and motion",
    "turbulence_speed": "Size, colour and turn",
    "stretch": "Drawing",
}
"""Keyed by the last field before the heading."""


def draw_warnings(editor: Editor, components: list[Any]) -> None:
    emitter: ParticleSystem = components[-1]
    life = emitter.lifetime * (1 - emitter.lifetime_variation / 2)
    wanted = emitter.rate * (life if emitter.loop else min(life, emitter.duration))
    with colored(text=theme.WARNING):
        for fault in state_of(emitter).problems(editor.shown.assets):
            imgui.text_wrapped(fault.partition(": ")[2].capitalize())
        if wanted > emitter.max_particles:
            imgui.text_wrapped(f"This rate and lifetime need about {wanted:,.0f} particles, more than Max particles.")
