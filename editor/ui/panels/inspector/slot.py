"""How a new file adds a widget for a FieldType of field, or a section under a component."""

from __future__ import annotations

import reprlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from imgui_bundle import imgui

from greenroom.editor.model.typed_numbers import Change
from greenroom.editor.ui.entry import Write
from greenroom.editor.ui.registry import Section, editor_registry
from greenroom.editor.ui.widgets import elided
from greenroom.scene.component import Component, is_script_key, short_name
from greenroom.scene.component_state import state_of
from greenroom.scene.field_types import FieldType
from greenroom.scene.fields import Declaration

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


@dataclass(frozen=True)
class Slot:
    """One value of all the selected objects: a field, or a part of one."""

    editor: Editor
    name: str
    field_type: FieldType
    declared: Declaration
    component: Component
    """That of the object which was selected last."""
    value: Any
    """As that component stores it."""
    samples: list[Any]
    """Enough of the others' values to tell whether, and where, they differ."""
    change: Write
    """Takes a function from each component's value to its new one."""
    preview: Write | None = None
    """With very many selected: changes the shown one only, while a gesture lasts."""

    @property
    def id(self) -> str:
        return f"##{self.name}"

    @property
    def mixed(self) -> bool:
        return bool(self.samples) and any(sample != self.samples[0] for sample in self.samples)

    def set(self, value: Any) -> None:
        self.change(lambda old: value)

    def through(self, widen: Callable[[Change], Change], **changed: Any) -> Slot:
        """A slot for something inside this one's value. `widen` makes a change to that a change to this."""
        preview = self.preview
        return replace(
            self,
            change=lambda change: self.change(widen(change)),
            preview=(lambda change: preview(widen(change))) if preview else None,
            **changed,
        )

    def part(self, index: int, field_type: FieldType, name: str) -> Slot:
        """One item of a tuple. The other items keep every bit."""

        def widen(change: Change) -> Change:
            return lambda old: (*old[:index], change(old[index]), *old[index + 1 :]) if index < len(old) else old

        samples = [sample[index] for sample in self.samples if index < len(sample)]
        return self.through(
            widen, name=f"{self.name}.{name}", field_type=field_type, value=self.value[index], samples=samples
        )


def sections_of(key: str) -> list[Section]:
    return editor_registry().sections.get("Script" if is_script_key(key) else key, [])


def draw_widget(slot: Slot, width: float) -> None:
    own = (
        None
        if is_script_key(state_of(slot.component).key)
        else f"{short_name(state_of(slot.component).key)}.{slot.name}"
    )
    widgets = editor_registry().widgets
    widget = next((widgets[each] for each in (own, *type(slot.field_type).mro()) if each in widgets), _draw_unknown)
    imgui.push_item_width(max(width, 1))
    widget(slot)
    imgui.pop_item_width()


def _draw_unknown(slot: Slot) -> None:
    imgui.align_text_to_frame_padding()
    imgui.text_disabled(elided(reprlib.repr(slot.value), imgui.calc_item_width()))
