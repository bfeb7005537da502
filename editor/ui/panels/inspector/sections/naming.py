"""A drop-down for a field that holds one of a list of names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.entry import MIXED
from greenroom.editor.ui.picker import Option, Picker, narrowed
from greenroom.editor.ui.widgets import elided, em

from .. import lines
from ..slot import Slot

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


def drop_down_button(name: str, text: str, width: float, color: imgui.ImVec4) -> str:
    """Draw the field, and return the name of its popup."""
    if lines.field_button(f"{fa.ICON_FA_CARET_DOWN}  {elided(text, width - em(2))}", name, width, color):
        imgui.open_popup(f"{name} options")
    return f"{name} options"


def choose(
    editor: Editor,
    name: str,
    text: str,
    width: float,
    options: Callable[[], list[Option]],
    color: imgui.ImVec4 = theme.TEXT,
) -> None:
    editor.service(Picker).popup(drop_down_button(name, text, width, color), lambda: partial(narrowed, options()))


def draw_name(slot: Slot, names: Sequence[str], icon: str, blank: str, known: bool | None = None) -> None:
    """Draw the drop-down. `blank` is the label for the empty name. An unknown name shows as an error."""

    def options() -> list[Option]:
        named = [Option(icon, name, partial(slot.set, name)) for name in names]
        return [Option(fa.ICON_FA_BAN, blank, partial(slot.set, "")), *named]

    known = slot.value in names if known is None else known
    color = theme.DIM if slot.mixed or not slot.value else theme.TEXT if known else theme.ERROR
    choose(
        slot.editor, slot.name, MIXED if slot.mixed else slot.value or blank, imgui.calc_item_width(), options, color
    )
