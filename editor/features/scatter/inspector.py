"""Inspector widgets for a Scatter's copies and items."""

from collections.abc import Callable
from functools import partial
from typing import cast

from imgui_bundle import imgui

from greenroom.editor.model.typed_numbers import Change
from greenroom.editor.ui import theme
from greenroom.editor.ui.entry import Entry, NumberStyle
from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.panels.inspector.widgets.plain import draw_summary
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.widgets import elided, primary_button, tooltip
from greenroom.features.scatter.scatter import Scatter
from greenroom.scene.component_state import state_of
from greenroom.scene.field_types import DictType, NumberType

from .shelf import ItemShelf
from .tool import ScatterBrush


def draw_copies(slot: Slot) -> None:
    editor, scatter = slot.editor, cast(Scatter, slot.component)
    draw_summary(slot, f"{scatter.count:,}" if scatter.count else "None yet")
    tool, widths = editor.service(ScatterBrush), lines.columns(imgui.get_content_region_avail().x, 3)
    imgui.begin_disabled(not tool.available)
    if primary_button(f"{tool.icon}  Paint", widths[0]):
        editor.service(Bar).choose(tool)
    imgui.end_disabled()
    actions: tuple[tuple[str, str, str, Callable[[], object]], ...] = (
        ("To objects", "Make objects from", "Turn every copy into an object.", scatter.to_objects),
        ("Clear", "Clear", "Erase every copy.", scatter.clear),
    )
    imgui.begin_disabled(not scatter.count)
    for (label, step, hint, edit), width in zip(actions, widths[1:], strict=True):
        lines.beside()
        if imgui.button(label, (width, 0)):
            editor.later(partial(editor.service(ItemShelf).edit, f"{step} {scatter.object.name}", edit), label)
        tooltip(hint)
    imgui.end_disabled()


def draw_items(slot: Slot) -> None:
    draw_summary(slot, f"{len(slot.value)}" if slot.value else "None yet")
    slot.editor.service(ItemShelf).draw(cast(Scatter, slot.component))


def draw_numbers(slot: Slot) -> None:
    """A number for each item, whether or not the field holds one."""
    names, left = sorted(state_of(slot.component).stored("items")), imgui.get_cursor_pos_x()
    style = NumberStyle(0.01, "", cast(NumberType, cast(DictType, slot.field_type).item).range)
    if not names:
        draw_summary(slot, "No items")
    named, _ = lines.columns(whole := imgui.calc_item_width(), 2)

    def write(name: str, change: Change) -> None:
        slot.change(lambda old: {**old, name: change(old.get(name, 1.0))})

    for index, name in enumerate(names):
        imgui.set_cursor_pos_x(left)
        imgui.align_text_to_frame_padding()
        imgui.text_colored(theme.DIM, elided(name, named - 4))
        imgui.same_line()
        imgui.set_cursor_pos_x(left + named)
        imgui.set_next_item_width(whole - named)
        mixed = len({each.get(name, 1.0) for each in slot.samples}) > 1
        number = slot.value.get(name, 1.0)
        slot.editor.service(Entry).number(f"{slot.id} {index}", number, partial(write, name), style, mixed=mixed)
