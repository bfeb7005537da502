"""A rectangle of pixels, on two lines."""

from imgui_bundle import imgui

from ......components.sprite import RegionKind
from ......scene.kinds import NumberKind, Range
from ....widgets import em
from .. import lines
from ..registry import Slot, draw_widget, widget_for


@widget_for(RegionKind)
def draw_region(slot: Slot) -> None:
    widths, pixels = lines.columns(imgui.calc_item_width(), 2), NumberKind(True, Range(0))
    for index, name in enumerate(("x", "y", "width", "height")):
        if index == 2:
            lines.label("Size", help="Width and height. 0 is the rest of the image.", indent=em(1))
        elif index:
            lines.beside()
        draw_widget(slot.part(index, pixels, name), widths[index % 2])
