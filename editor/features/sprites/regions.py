"""The inspector widget for a Sprite's region: position on one row, size on the next."""

from imgui_bundle import imgui

from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.panels.inspector.slot import Slot, draw_widget
from greenroom.editor.ui.widgets import em
from greenroom.scene.field_types import NumberType, Range


def draw_region(slot: Slot) -> None:
    widths, pixels = lines.columns(imgui.calc_item_width(), 2), NumberType(True, Range(0))
    for index, name in enumerate(("x", "y", "width", "height")):
        if index == 2:
            lines.label("Size", help="Width and height. 0 is the rest of the image.", indent=em(1))
        elif index:
            lines.beside()
        draw_widget(slot.part(index, pixels, name), widths[index % 2])
