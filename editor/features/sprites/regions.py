"""The inspector widget for a Sprite's region: position on one row, size on the next."""

from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.panels.inspector.widgets.pairs import draw_pairs
from greenroom.scene.field_types import NumberType, Range


def draw_region(slot: Slot) -> None:
    names, meaning = ("x", "y", "width", "height"), "Width and height. 0 is the rest of the image."
    draw_pairs(slot, NumberType(True, Range(0)), names, "Size", meaning)
