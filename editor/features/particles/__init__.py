"""Editor support for particles: the emitter overlay, preview and inspector widgets."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry

from .inspector import HEADINGS, draw_warnings
from .overlay import Emitters
from .preview import ParticlePreview


def register(registry: EditorRegistry) -> None:
    registry.add_services(Emitters, ParticlePreview)
    registry.describe("ParticleSystem", fa.ICON_FA_FIRE, rank=30)
    registry.add_section("ParticleSystem", draw_warnings)
    for field, text in HEADINGS.items():
        registry.add_heading(f"ParticleSystem.{field}", text)
