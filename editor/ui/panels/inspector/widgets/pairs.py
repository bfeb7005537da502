"""Four numbers of one field, two on each line."""

from imgui_bundle import imgui

from greenroom.editor.ui.widgets import em
from greenroom.scene.field_types import NumberType

from .. import lines
from ..slot import Slot, draw_widget


def draw_pairs(slot: Slot, number: NumberType, names: tuple[str, str, str, str], label: str, help: str) -> None:
    """`label` and `help` are those of the second line."""
    widths = lines.columns(imgui.calc_item_width(), 2)
    for index, name in enumerate(names):
        if index == 2:
            lines.label(label, help=help, indent=em(1))
        elif index:
            lines.beside()
        draw_widget(slot.part(index, number, name), widths[index % 2])
