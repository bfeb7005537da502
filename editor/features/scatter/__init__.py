"""Editor support for Scatters: the brush, and the items with their thumbnails."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry

from .inspector import draw_copies, draw_items, draw_numbers
from .shelf import ItemShelf
from .tool import ScatterBrush, Scatters


def register(registry: EditorRegistry) -> None:
    registry.add_services(ItemShelf, Scatters, ScatterBrush)
    registry.describe("Scatter", fa.ICON_FA_TREE, rank=20, dimensions=3)
    registry.add_widget("Scatter.copies", draw_copies)
    registry.add_widget("Scatter.items", draw_items)
    registry.add_widget("Scatter.weights", draw_numbers)
    registry.add_widget("Scatter.sizes", draw_numbers)
    registry.add_heading("Scatter.sizes", "Where the brush paints")
    registry.add_heading("Scatter.max_height", "How new copies vary")
    registry.add_heading("Scatter.other_tint", "Drawing and collision")
