"""Widgets for booleans, numbers, vectors, text and choices."""

from __future__ import annotations

import math
from typing import Any, cast

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.labels import field_label
from greenroom.editor.ui import theme
from greenroom.editor.ui.entry import MIXED, Entry, NumberStyle
from greenroom.editor.ui.widgets import drop_down, elided, em, end_popup, glyph_button, literal
from greenroom.scene.field_types import ChoiceType, NumberType, VectorType

from .. import lines
from ..slot import Slot


def draw_summary(slot: Slot, text: str) -> None:
    """A dimmed line in place of a widget, for a field that is edited elsewhere."""
    imgui.align_text_to_frame_padding()
    imgui.text_disabled(MIXED if slot.mixed else text)


def draw_flag(slot: Slot) -> None:
    if (on := lines.check_box(slot.id, slot.value, slot.mixed)) is not None:
        slot.set(on)


def draw_number(slot: Slot) -> None:
    _draw_number(slot, None)


def _draw_number(slot: Slot, axis: int | None) -> None:
    kind = cast(NumberType, slot.field_type)
    style = NumberStyle(_step(kind, slot), slot.declared.unit, kind.range, kind.whole, axis)
    slot.editor.service(Entry).number(slot.id, slot.value, slot.change, style, slot.mixed, slot.preview)


def _step(kind: NumberType, slot: Slot) -> float:
    """The change per pixel of a drag. It grows with the default's size, but a range takes at least 200 pixels."""
    if slot.declared.unit == "°":
        return 0.25
    low, high, default = kind.range.min, kind.range.max, slot.declared.default
    usual = abs(default) if isinstance(default, (int, float)) else 0
    step = max(10 ** math.floor(math.log10(max(usual, 1))) / 100, 0.1 if kind.whole else 0.01)
    return min(step, (high - low) / 200) if low is not None and high is not None and high > low else step


def draw_vector(slot: Slot) -> None:
    kind = cast(VectorType, slot.field_type)
    for axis, width in enumerate(lines.columns(imgui.calc_item_width(), kind.size)):
        if axis:
            lines.beside()
        imgui.set_next_item_width(width)
        _draw_number(slot.part(axis, NumberType(False, kind.range), "xyzw"[axis]), axis if axis < 3 else None)


def draw_text(slot: Slot) -> None:
    """A single-line field, with a button for a multi-line editor. Multi-line text is only edited there."""
    entry, width, several = slot.editor.service(Entry), imgui.calc_item_width(), "\n" in slot.value and not slot.mixed
    imgui.set_next_item_width(width := max(width - em(1.3), 1))
    if several:
        expand = lines.field_button(elided(slot.value, width - em(1)), slot.name, width)
    else:
        preview = None if slot.preview else slot.set
        entry.text(slot.id, "" if slot.mixed else slot.value, slot.set, hint=MIXED * slot.mixed, preview=preview)
    imgui.same_line(0, 0)
    if glyph_button(fa.ICON_FA_ALIGN_LEFT, "Edit as several lines", theme.DIM, em(1.3)) or (several and expand):
        imgui.open_popup(slot.id)
    drop_down(slot.id, 25, 11)
    if imgui.begin_popup(slot.id):
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        changed, text = imgui.input_text_multiline("##Lines", slot.value, (em(24), em(9)))
        if changed:
            slot.set(text)
        end_popup()


def draw_choice(slot: Slot) -> None:
    def shown(choice: Any) -> str:
        return literal(
            field_label(choice.lower() if choice.isupper() else choice) if isinstance(choice, str) else str(choice)
        )

    if imgui.begin_combo(slot.id, MIXED if slot.mixed else shown(slot.value)):
        for index, choice in enumerate(cast(ChoiceType, slot.field_type).choices):
            if imgui.selectable(f"{shown(choice)}###{index}", choice == slot.value and not slot.mixed)[0]:
                slot.set(choice)
            if choice == slot.value:
                imgui.set_item_default_focus()
        imgui.end_combo()
