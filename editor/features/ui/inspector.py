"""The parts of the inspector that widgets have of their own."""

from __future__ import annotations

from collections.abc import Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.features.reactions.settings import SettingSlot, draw_name
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.panels.inspector.widgets.pairs import draw_pairs
from greenroom.features.ui.widgets import LONGEST, SECTIONS
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.field_types import NumberType, Range
from greenroom.scene.registry import BUILT_IN

from .panel import UiPanel

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


def headings(component: str) -> Iterator[tuple[str, str]]:
    """Each heading, with the field that comes before it."""
    fields, last = class_info(BUILT_IN[component]).fields, ""
    for heading, names in SECTIONS.items():
        if present := [name for name in names if name in fields]:
            if last:
                yield last, heading
            last = present[-1]


def draw_edges(slot: Slot) -> None:
    names, meaning = ("left", "top", "right", "bottom"), "The line above has the left and top edges."
    draw_pairs(slot, NumberType(False, Range(0, LONGEST)), names, "Right, bottom", meaning)


def draw_bound_name(slot: Slot) -> None:
    """The picker that a reaction has for a value or a field."""
    owner: Any = SimpleNamespace(target=state_of(slot.component).stored("target"))
    draw_name(SettingSlot(**vars(slot), owner=owner, update=lambda settings: slot.set(settings["field"])))


def draw_placing(editor: Editor, widgets: list[Any]) -> None:
    if imgui.button(f"{fa.ICON_FA_OBJECT_GROUP}  Lay out by dragging", (-1, 0)):
        editor.layout.show(editor.service(UiPanel))
