"""`Slot`, the value that an inspector widget edits, and the lookup of registered widgets and sections."""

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
    """One editable value across all the selected objects: a field, or part of one."""

    editor: Editor
    name: str
    field_type: FieldType
    declared: Declaration
    component: Component
    """The component of the object selected last."""
    value: Any
    """The value as that component stores it."""
    samples: list[Any]
    """Enough of the selected objects' values to tell whether, and in which parts, they differ."""
    change: Write
    """Edits every component. Takes a function from the old value to the new one."""
    preview: Write | None = None
    """Set for very large selections: like `change`, but edits only the shown component, for use during a gesture."""

    @property
    def id(self) -> str:
        return f"##{self.name}"

    @property
    def mixed(self) -> bool:
        return bool(self.samples) and any(sample != self.samples[0] for sample in self.samples)

    def set(self, value: Any) -> None:
        self.change(lambda old: value)

    def through(self, widen: Callable[[Change], Change], **changed: Any) -> Slot:
        """A slot for part of this value. `widen` turns a change to the part into a change to the whole."""
        preview = self.preview
        return replace(
            self,
            change=lambda change: self.change(widen(change)),
            preview=(lambda change: preview(widen(change))) if preview else None,
            **changed,
        )

    def part(self, index: int, field_type: FieldType, name: str) -> Slot:
        """A slot for one item of a tuple. Editing it leaves the other items bit-identical."""

        def widen(change: Change) -> Change:
            return lambda old: (*old[:index], change(old[index]), *old[index + 1 :]) if index < len(old) else old

        samples = [sample[index] for sample in self.samples if index < len(sample)]
        return self.through(
            widen, name=f"{self.name}.{name}", field_type=field_type, value=self.value[index], samples=samples
        )


def sections_of(editor: Editor, key: str) -> list[Section]:
    names = dict.fromkeys(("Script", short_name(key)) if is_script_key(key) else (key,))
    return [each for registry in editor.registries for name in names for each in registry.sections.get(name, ())]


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
