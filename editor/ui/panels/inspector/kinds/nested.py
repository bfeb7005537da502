"""Values that hold others: optional ones, and lists."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from ......scene.kinds import AssetKind, Kind, ListKind, NumberKind, OptionalKind, ReferenceKind, VectorKind
from .....model.project_files import SUFFIXES
from .... import theme
from ....dragging import Dragging
from ....entry import MIXED, NumberStyle
from ....widgets import em, glyph_button, tooltip, visible_rows
from .. import lines
from ..registry import Slot, draw_widget, widget_for

_OPEN_UP_TO = 8


def first_value(kind: Kind) -> Any:
    """For a new item, or an optional value that is switched on: the kind's blank, brought into range."""
    if isinstance(kind, (NumberKind, VectorKind)):
        number = NumberStyle(range=kind.range).held(float)(0)
        return (number,) * kind.size if isinstance(kind, VectorKind) else number
    return kind.blank


@widget_for(OptionalKind)
def draw_optional(slot: Slot) -> None:
    inner, width = cast(OptionalKind, slot.kind).inner, imgui.calc_item_width()
    is_set, partly = slot.value is not None, len({sample is None for sample in slot.samples}) > 1
    start = slot.value if is_set else first_value(inner)
    if (on := lines.check_box(f"{slot.id} is set", is_set, partly)) is not None:
        slot.change(lambda old: None if not on else start if old is None else old)
    tooltip("Whether it has a value")
    lines.beside()
    if not is_set:
        imgui.text_disabled(MIXED if partly else "Not set")
        return
    samples = [sample for sample in slot.samples if sample is not None]
    within = slot.through(lambda change: lambda old: change(start if old is None else old), kind=inner, samples=samples)
    draw_widget(within, width - imgui.get_frame_height() - imgui.get_style().item_inner_spacing.x)


@widget_for(ListKind)
def draw_list(slot: Slot) -> None:
    item, count = cast(ListKind, slot.kind).item, len(slot.value)
    storage, key = imgui.get_state_storage(), imgui.get_id(slot.id)
    is_open = storage.get_bool(key, count <= _OPEN_UP_TO)
    arrow = "" if not count else f"{fa.ICON_FA_CARET_DOWN if is_open else fa.ICON_FA_CARET_RIGHT}  "
    size = f"{count:,} item{'s' * (count != 1)}" if count else "Empty"
    text = f"{arrow}{size}{', mixed' * slot.mixed}"
    if lines.field_button(text, slot.name, imgui.calc_item_width() - em(1.3), theme.DIM):
        storage.set_bool(key, not is_open)
    _accept_items(slot, item)
    imgui.same_line(0, 0)
    if glyph_button(fa.ICON_FA_CIRCLE_PLUS, f"Add to {slot.name}", theme.DIM, em(1.3)):
        slot.change(lambda old: (*old, first_value(item)))
        storage.set_bool(key, True)
    for index in visible_rows(count if is_open else 0, imgui.get_frame_height_with_spacing()):
        imgui.push_id(index)
        width = lines.label(str(index), menu=partial(_draw_item_menu, slot, index), indent=em(1))
        draw_widget(slot.part(index, item, str(index)), width - em(1.3))
        imgui.same_line(0, 0)
        if glyph_button(fa.ICON_FA_XMARK, f"Remove {slot.name}.{index}", theme.DIM, em(1.3)):
            slot.change(partial(_without, index))
        imgui.pop_id()


def _accept_items(slot: Slot, item: Kind) -> None:
    """Objects or files that are dropped on a list of them join its end."""

    def append(new: Sequence[object]) -> None:
        slot.change(lambda old: (*old, *new))

    if isinstance(item, ReferenceKind):
        slot.editor.part(Dragging).accept_objects(append)
    elif isinstance(item, AssetKind):
        slot.editor.part(Dragging).accept_files_from_anywhere(SUFFIXES.get(item.accepts, ()), append)


def _without(index: int, items: tuple[Any, ...]) -> tuple[Any, ...]:
    return items[:index] + items[index + 1 :]


def _swapped(index: int, items: tuple[Any, ...]) -> tuple[Any, ...]:
    return items[:index] + items[index : index + 2][::-1] + items[index + 2 :]


def _draw_item_menu(slot: Slot, index: int) -> None:
    if lines.menu_item("Move up", fa.ICON_FA_ARROW_UP, index > 0):
        slot.change(partial(_swapped, index - 1))
    if lines.menu_item("Move down", fa.ICON_FA_ARROW_DOWN, index < len(slot.value) - 1):
        slot.change(partial(_swapped, index))
    if lines.menu_item("Duplicate", fa.ICON_FA_CLONE):
        slot.change(lambda old: old[: index + 1] + old[index:])
