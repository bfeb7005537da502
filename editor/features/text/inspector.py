"""The widget for a Text's text, which switches `show_values` on when the first {name} is typed."""

from dataclasses import replace

from greenroom.editor.model.typed_numbers import Change
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.panels.inspector.widgets.plain import draw_text
from greenroom.features.text.text import Text
from greenroom.features.text.values import PLACEHOLDER


def _names_a_value(text: str) -> bool:
    return any(each[1] for each in PLACEHOLDER.finditer(text))


def draw_text_values(slot: Slot) -> None:
    def change(edit: Change) -> None:
        last = slot.component.object
        selection = slot.editor.shown.selection
        texts = [each for obj in (selection.objects if last in selection else [last]) if (each := obj.get(Text))]
        plain = [each for each in texts if not _names_a_value(each.text)]
        slot.change(edit)
        for each in plain:
            if _names_a_value(each.text):
                each.show_values = True

    draw_text(replace(slot, change=change))
