"""Text and number fields that can be typed in or dragged. Get it with `editor.service(Entry)`.

ImGui's own number fields are float32, and would round every value that passed through them.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.core.errors import GreenroomError
from greenroom.editor.model.history import History
from greenroom.editor.model.typed_numbers import Change, exact_text, short_text, typed_change
from greenroom.scene.field_types import Range

from . import theme
from .service import Service
from .widgets import begin_typing, em

if TYPE_CHECKING:
    from .editor import Editor

_WIDEST_BAR = 10_000
"""A wider range is only a sanity limit, so a bar showing the value's place in it would be meaningless."""
MIXED = "\N{EM DASH}"
Write = Callable[[Change], object]
_ANY = Range()
_TEXT_FLAGS = int(imgui.InputTextFlags_.auto_select_all | imgui.InputTextFlags_.callback_always)


@dataclass(frozen=True)
class NumberStyle:
    step: float = 0.01
    """The change per pixel of a drag."""
    unit: str = ""
    range: Range = _ANY
    whole: bool = False
    axis: int | None = None
    keeps_spread: bool = False
    """Whether a drag moves different values by the same amount, rather than making them equal."""

    def held(self, change: Change) -> Change:
        """Wrap a change so that its result is clamped to the range, and rounded if it must be whole."""
        if self.range == _ANY and not self.whole:
            return change

        def holding(old: float) -> float:
            low, high = self.range.min, self.range.max
            new: float = min(max(change(old), -math.inf if low is None else low), math.inf if high is None else high)
            return round(new) if self.whole else new

        return holding


@dataclass
class _Typing:
    item: int
    history: History
    original: str
    text: str
    write: Callable[[str], object]

    def take_back(self) -> None:
        if self.history.previewing:
            self.history.rollback()


class Entry(Service):
    """Tracks the one field in use. Typed text always goes to the object that typing began on."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._typing: _Typing | None = None
        self._drag_value, self._dragged = 0.0, False

    def text(
        self,
        name: str,
        shown: str,
        write: Callable[[str], object],
        *,
        hint: str = "",
        exact: str | None = None,
        preview: Callable[[str], object] | None = None,
        start: bool = False,
    ) -> bool:
        """Draw a text field. Returns whether it is being typed in.

        `write` gets the text on Enter or on leaving, and `preview` at each keystroke. Escape cancels. `exact` replaces
        `shown` when typing begins, and `start` begins typing.
        """
        item = imgui.get_id(name)
        original = shown if exact is None else exact
        if start:
            begin_typing(name)

        def begin_with_original(data: imgui.InputTextCallbackData) -> int:
            if data.event_activated and str(data.buf) == shown != original:
                data.delete_chars(0, data.buf_text_len)
                data.insert_chars(0, original)
                data.select_all()
            return 0

        typing = self._typing if self._typing and self._typing.item == item else None
        changed, text = imgui.input_text_with_hint(
            name, hint, typing.text if typing else shown, _TEXT_FLAGS, begin_with_original
        )
        if typing is None and imgui.internal.get_active_id() == item:
            self.finish()
            self.editor.shown.history.commit()
            typing = self._typing = _Typing(item, self.editor.shown.history, original, original, write)
        if typing and changed and text != typing.text:
            typing.text = text
            # In Play, rolling back a preview would also undo the object's movement since then.
            if preview and not self.editor.playing:
                typing.take_back()
                try:
                    with suppress(GreenroomError):
                        preview(text)
                finally:
                    # Set last, because a preview may start with a commit, as a material's does.
                    typing.history.previewing = True
        return typing is not None

    def overlay(self) -> None:
        if self._typing and imgui.internal.get_active_id() == self._typing.item:
            self.editor.hold_gesture()
        else:
            self.finish(cancel=imgui.is_key_down(imgui.Key.escape))

    def leave_field(self) -> None:
        """Confirm the active field as Enter would, so that a command sees the typed value."""
        if self._typing:
            self.finish()
            imgui.internal.clear_active_id()

    def closing(self) -> None:
        self.finish(cancel=True)

    def finish(self, *, cancel: bool = False) -> None:
        typing, self._typing = self._typing, None
        if typing is None:
            return
        self.editor.keep_awake()
        typing.take_back()
        if not cancel and typing.text != typing.original:
            try:
                with typing.history.step(""):
                    typing.write(typing.text)
            except GreenroomError as error:
                self.editor.messages.add("warning", str(error))

    def number(
        self,
        name: str,
        value: float,
        write: Write,
        style: NumberStyle,
        mixed: bool,
        preview: Write | None = None,
    ) -> None:
        """Draw a number field to drag or type in. If `write` is slow, `preview` replaces it until the gesture ends."""

        def typed(target: Write) -> Callable[[str], object]:
            return lambda text: target(style.held(typed_change(text, style.unit))) if text.strip() else None

        corner, width, height = imgui.get_cursor_screen_pos(), imgui.calc_item_width(), imgui.get_frame_height()
        item, clicked = imgui.get_id(name), False
        imgui.begin_group()
        if not (self._typing and self._typing.item == item):
            imgui.invisible_button(f"{name} drag", (max(width, 1), height))
            if imgui.is_item_active():
                self._drag(value, preview or write, style, mixed)
            elif imgui.is_item_deactivated():
                clicked = not self._dragged and imgui.is_item_hovered()
                if preview and self.editor.shown.history.has_open_edits:
                    write(lambda old: value)
            if imgui.is_item_hovered() or imgui.is_item_active():
                imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)
            imgui.set_cursor_screen_pos(corner)
        padding = imgui.get_style().frame_padding
        left = padding.x if style.axis is None else em(1.05)
        room = int((width - left - em(0.2)) / imgui.calc_text_size("0").x + 0.5)
        shown = "" if mixed else short_text(value, room)
        imgui.push_style_var_x(imgui.StyleVar_.frame_padding, left)
        imgui.set_next_item_width(width)
        typing = self.text(
            name,
            shown,
            typed(write),
            hint=MIXED if mixed else "",
            exact="" if mixed else exact_text(value),
            preview=typed(preview or write),
            start=clicked,
        )
        imgui.pop_style_var()
        imgui.end_group()
        if imgui.is_item_visible():
            _decorate(corner, width, left + imgui.calc_text_size(shown).x, value, style, typing or mixed)

    def _drag(self, value: float, write: Write, style: NumberStyle, mixed: bool) -> None:
        io, history = imgui.get_io(), self.editor.shown.history
        if imgui.is_item_activated():
            self.finish()
            history.commit()
            self._drag_value, self._dragged = value, False
        elif imgui.is_key_pressed(imgui.Key.escape):
            self._dragged = True
            history.rollback()
            imgui.internal.clear_active_id()
        elif imgui.is_mouse_dragging(0, em(0.2)) and (io.mouse_delta.x or not self._dragged):
            pixels = io.mouse_delta.x if self._dragged else imgui.get_mouse_drag_delta(0, 0).x
            step = style.step * (0.1 if io.key_shift else 1)
            self._dragged = True
            self._drag_value += pixels / self.editor.screen_scale * step
            self._drag_value = NumberStyle(range=style.range).held(float)(self._drag_value)
            digits = -math.floor(math.log10(step)) - (2 if io.key_ctrl else 0)
            new = round(self._drag_value, digits)
            shift = new - value
            # Round to 12 decimals, so that many small shifts do not add up to 1.3000000000000003.
            spread = mixed and style.keeps_spread
            write(style.held(lambda old: ((old + shift) * 1e12 + 0.5) // 1 / 1e12 if spread else new))


def _decorate(corner: imgui.ImVec2, width: float, used: float, value: float, style: NumberStyle, bare: bool) -> None:
    """Draw the axis letter, the unit after the number, and a bar for the value's place in its range."""
    draw, top = imgui.get_window_draw_list(), corner.y + imgui.get_style().frame_padding.y
    if style.axis is not None:
        draw.add_text((corner.x + em(0.3), top), imgui.get_color_u32(theme.AXES[style.axis]), "xyz"[style.axis])
    if bare:
        return
    gap = 0 if style.unit == "°" else em(0.25)
    if style.unit and used + gap + imgui.calc_text_size(style.unit).x < width:
        draw.add_text((corner.x + used + gap, top), imgui.get_color_u32(theme.DIM), style.unit)
    low, high = style.range.min, style.range.max
    if low is not None and high is not None and low < value <= high and high - low <= _WIDEST_BAR:
        bottom, inset = corner.y + imgui.get_frame_height(), em(0.15)
        end = corner.x + inset + (width - 2 * inset) * (value - low) / (high - low)
        draw.add_rect_filled(
            (corner.x + inset, bottom - em(0.14)), (end, bottom), imgui.get_color_u32(imgui.Col_.slider_grab)
        )
