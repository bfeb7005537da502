"""Widgets for container values: optionals, lists and dicts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, cast

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import InvalidValueError
from greenroom.editor.model.labels import counted
from greenroom.editor.model.project_files import SUFFIXES
from greenroom.editor.model.typed_numbers import Change
from greenroom.editor.ui import theme
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.entry import MIXED, Entry, NumberStyle
from greenroom.editor.ui.services.eyedropper import Eyedropper
from greenroom.editor.ui.widgets import em, glyph_button, tooltip, visible_rows
from greenroom.scene.containers import is_container
from greenroom.scene.field_types import (
    AssetType,
    DictType,
    FieldType,
    ListType,
    NumberType,
    OptionalType,
    ReferenceType,
    VectorType,
)
from greenroom.scene.names import unique_name

from .. import lines
from ..slot import Slot, draw_widget
from .references import accept_suited, pick_request

_OPEN_UP_TO = 8
"""The most rows that a list or dict shows without being asked."""


def first_value(field_type: FieldType) -> Any:
    """The initial value of a new item or newly set optional: the field type's blank, clamped to its range."""
    if isinstance(field_type, (NumberType, VectorType)):
        number = NumberStyle(range=field_type.range).held(float)(0)
        return (number,) * field_type.size if isinstance(field_type, VectorType) else number
    return field_type.blank


def draw_optional(slot: Slot) -> None:
    inner, width = cast(OptionalType, slot.field_type).inner, imgui.calc_item_width()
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
    within = slot.through(
        lambda change: lambda old: change(start if old is None else old), field_type=inner, samples=samples
    )
    draw_widget(within, width - imgui.get_frame_height() - imgui.get_style().item_inner_spacing.x)


def _row_count(field_type: FieldType, value: Any) -> int:
    """The rows that a value's items take, with those of the lists inside. It stops counting at too many."""
    if isinstance(field_type, OptionalType):
        return 0 if value is None else _row_count(field_type.inner, value)
    if not isinstance(field_type, (ListType, DictType)):
        return 0
    if len(value) > _OPEN_UP_TO:
        return len(value)
    items = value.values() if isinstance(field_type, DictType) else value
    return sum(1 + _row_count(field_type.item, item) for item in items)


def _draw_heading(slot: Slot, add: Change, accept_drops: Callable[[], None] = lambda: None) -> bool:
    """Draw the header line of a list or dict. Returns whether it is expanded."""
    storage, key, count = imgui.get_state_storage(), imgui.get_id(slot.id), len(slot.value)
    rows, rows_key = _row_count(slot.field_type, slot.value), imgui.get_id(f"{slot.id} rows")
    # A list that is being filled one row at a time must not snap shut under the mouse.
    if rows == _OPEN_UP_TO + 1 and storage.get_int(rows_key, -1) == _OPEN_UP_TO:
        storage.set_bool(key, storage.get_bool(key, True))
    storage.set_int(rows_key, rows)
    is_open = storage.get_bool(key, rows <= _OPEN_UP_TO)
    arrow = "" if not count else f"{fa.ICON_FA_CARET_DOWN if is_open else fa.ICON_FA_CARET_RIGHT}  "
    size = counted(count, "item") if count else "Empty"
    text = f"{arrow}{size}{', mixed' * slot.mixed}"
    item = slot.field_type.item if isinstance(slot.field_type, ListType) else None
    buttons = 2 if isinstance(item, ReferenceType) else 1
    if lines.field_button(text, slot.name, imgui.calc_item_width() - em(1.3) * buttons, theme.DIM):
        storage.set_bool(key, not is_open)
    accept_drops()
    if isinstance(item, ReferenceType):
        imgui.same_line(0, 0)
        request = pick_request(slot, item, lambda obj: slot.change(lambda old: (*old, obj)))
        slot.editor.service(Eyedropper).button(f"Pick for {slot.name}", request)
    imgui.same_line(0, 0)
    if glyph_button(fa.ICON_FA_CIRCLE_PLUS, f"Add to {slot.name}", theme.DIM, em(1.3)):
        slot.change(add)
        storage.set_bool(key, True)
    return is_open


def _rows(slot: Slot, item: FieldType) -> Iterable[int]:
    """The rows to draw. Rows of containers vary in height, so they cannot be clipped to the visible ones."""
    count = len(slot.value)
    return range(count) if is_container(item) else visible_rows(count, imgui.get_frame_height_with_spacing())


def _indent(slot: Slot) -> float:
    return em(1 + slot.name.count("."))


def _draw_item(slot: Slot, item: Slot, width: float, remove: Change) -> None:
    """Draw an item and its remove button. The button comes first, since a container draws more rows below."""
    start = imgui.get_cursor_pos()
    imgui.set_cursor_pos_x(start.x + width - em(1.3))
    if glyph_button(fa.ICON_FA_XMARK, f"Remove {item.name}", theme.DIM, em(1.3)):
        slot.editor.later(partial(slot.change, remove))
    imgui.set_cursor_pos(start)
    draw_widget(item, width - em(1.3))


def draw_list(slot: Slot) -> None:
    item = cast(ListType, slot.field_type).item
    if _draw_heading(slot, lambda old: (*old, first_value(item)), partial(_accept_items, slot, item)):
        for index in _rows(slot, item):
            imgui.push_id(index)
            width = lines.label(str(index), menu=partial(_draw_item_menu, slot, index), indent=_indent(slot))
            _draw_item(slot, slot.part(index, item, str(index)), width, partial(_without, index))
            imgui.pop_id()


def draw_dict(slot: Slot) -> None:
    item, keys = cast(DictType, slot.field_type).item, list(slot.value)
    if _draw_heading(slot, lambda old: {**old, unique_name("key", old, {}): first_value(item)}):
        for index in _rows(slot, item):
            imgui.push_id(index)
            width = _draw_key(slot, keys[index], index)
            _draw_item(slot, _entry(slot, keys[index], index, item), width, partial(_without_key, keys[index]))
            imgui.pop_id()


def _draw_key(slot: Slot, key: str, index: int) -> float:
    """Draw a dict key as a text field in place of the label. Returns the width left for the value."""
    left = imgui.get_cursor_pos_x() + _indent(slot)
    width = lines.label("", indent=_indent(slot))
    start = imgui.get_cursor_pos()
    imgui.set_cursor_pos_x(left)
    imgui.set_next_item_width(max(start.x - left - imgui.get_style().item_inner_spacing.x, em(2)))

    def rename(typed: str) -> None:
        slot.change(partial(_renamed, key, typed))

    slot.editor.service(Entry).text(f"##{slot.name} key {index}", key, rename)
    imgui.set_cursor_pos(start)
    return width


def _entry(slot: Slot, key: str, index: int, field_type: FieldType) -> Slot:
    def widen(change: Change) -> Change:
        def change_entry(old: dict[str, Any]) -> dict[str, Any]:
            # Tab moves to the value's field before the key's rename is committed, so fall back on the position.
            now = key if key in old or len(old) != len(slot.value) else list(old)[index]
            return {**old, now: change(old[now])} if now in old else old

        return change_entry

    samples = [sample[key] for sample in slot.samples if key in sample]
    return slot.through(
        widen, name=f"{slot.name}.{index}", field_type=field_type, value=slot.value[key], samples=samples
    )


def _renamed(old_key: str, new_key: str, items: dict[str, Any]) -> dict[str, Any]:
    if new_key != old_key and new_key in items:
        raise InvalidValueError(f"There is a key {new_key!r} already.")
    return {new_key if key == old_key else key: item for key, item in items.items()}


def _without_key(unwanted: str, items: dict[str, Any]) -> dict[str, Any]:
    return {key: item for key, item in items.items() if key != unwanted}


def _accept_items(slot: Slot, item: FieldType) -> None:
    """Append objects or files that are dropped on a list of references or assets."""

    def append(new: Sequence[object]) -> None:
        slot.change(lambda old: (*old, *new))

    if isinstance(item, ReferenceType):
        accept_suited(slot, pick_request(slot, item, lambda obj: append([obj])), append)
    elif isinstance(item, AssetType):
        slot.editor.service(Dragging).accept_files_from_anywhere(SUFFIXES.get(item.accepts, ()), append)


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
