"""Editor support for landscapes: sculpting and painting tools, and inspector widgets."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry

from .inspector import draw_fine_paint, draw_paint, draw_range
from .tools import BrushTip, PaintGround, Sculpt


def register(registry: EditorRegistry) -> None:
    registry.add_services(BrushTip, Sculpt, PaintGround)
    registry.describe("Landscape", fa.ICON_FA_MOUNTAIN, rank=20, dimensions=3)
    registry.add_widget("Landscape.heights", draw_range)
    registry.add_widget("Landscape.weights", draw_paint)
    registry.add_widget("Landscape.fine_weights", draw_fine_paint)
