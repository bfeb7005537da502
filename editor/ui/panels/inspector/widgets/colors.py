"""The colour widget: a swatch that opens a picker, and a hex field."""

from __future__ import annotations

from typing import cast

from imgui_bundle import ImVec4, imgui

from greenroom.core.errors import InvalidValueError
from greenroom.editor.ui.entry import MIXED, Entry
from greenroom.editor.ui.swatches import hex_of
from greenroom.editor.ui.widgets import drop_down, em, end_popup
from greenroom.scene.colors import parsed_color
from greenroom.scene.field_types import ColorType
from greenroom.scene.values import shown

from .. import lines
from ..slot import Slot


def draw_color(slot: Slot) -> None:
    has_alpha, width = cast(ColorType, slot.field_type).alpha, imgui.calc_item_width()
    color = ImVec4(*(*slot.value, 1.0)[:4])
    flags = imgui.ColorEditFlags_.alpha_preview_half if has_alpha else imgui.ColorEditFlags_.no_alpha
    text_width = min(em(5.6), width / 2)
    swatch = (max(width - text_width - imgui.get_style().item_inner_spacing.x, 1), 0)
    plain = imgui.ColorEditFlags_.no_tooltip | imgui.ColorEditFlags_.no_drag_drop
    if imgui.color_button(f"{slot.id} swatch", color, flags | plain, swatch):
        imgui.open_popup(slot.id)
    drop_down(slot.id, 18, 21)
    if imgui.begin_popup(slot.id):
        _draw_picker(slot, color, flags)
        end_popup()
    lines.beside()
    imgui.set_next_item_width(text_width)
    text = "" if slot.mixed else hex_of(slot.value)
    slot.editor.service(Entry).text(slot.id, text, lambda typed: slot.set(_typed_color(typed)), hint=MIXED * slot.mixed)


def _draw_picker(slot: Slot, color: ImVec4, flags: int) -> None:
    flags |= imgui.ColorEditFlags_.alpha_bar | imgui.ColorEditFlags_.no_side_preview | imgui.ColorEditFlags_.no_options
    before = [color.x, color.y, color.z, color.w]
    imgui.set_next_item_width(em(17))
    changed, after = imgui.color_picker4("##Picker", before, flags | imgui.ColorEditFlags_.no_small_preview)
    if changed:
        # The picker works in float32, so take only the part that changed: RGB or alpha.
        new = tuple(round(min(max(part, 0), 1), 4) for part in after)
        hue_moved, alpha_moved = after[:3] != before[:3], after[3] != before[3]
        (slot.preview or slot.change)(lambda old: (new if hue_moved else old)[:3] + (new if alpha_moved else old)[3:])
    if slot.preview and imgui.is_item_deactivated_after_edit():
        slot.set(slot.value)


def _typed_color(text: str) -> tuple[float, ...]:
    text = text.strip()
    if (parts := parsed_color(text) or parsed_color(f"#{text}")) is None:
        raise InvalidValueError(
            f"{shown(text)} is not a colour. Type one such as orange, #FF8800, or #FF880080 with alpha."
        )
    return parts
