"""What the dope sheet and the curve editor share: the time axis, the ruler, and the mouse's gestures."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import TYPE_CHECKING, Any

import numpy as np
from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.panels.viewport.debug_draw import packed
from greenroom.editor.ui.widgets import em
from greenroom.scene.keyed_tracks import Address, StoredKey

from . import colors
from .animating import Animating
from .keys import Chosen, holds, joined, key_time, rewritten, span_of, without

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

REACH = 0.5
"""How near the mouse must come to a key, in font heights."""
_BUTTONS = imgui.ButtonFlags_.mouse_button_left | imgui.ButtonFlags_.mouse_button_right
KeyChange = Callable[[Address, StoredKey], StoredKey]


@dataclass
class Axis:
    """Maps seconds or values to pixels."""

    start: float
    end: float
    low: float = 0.0
    high: float = 1.0
    """The pixels of `start` and `end`."""

    @property
    def scale(self) -> float:
        return (self.high - self.low) / (self.end - self.start)

    def pixel(self, value: Any) -> Any:
        return self.low + (value - self.start) * self.scale

    def value(self, pixel: float) -> float:
        return self.start + (pixel - self.low) / self.scale

    def pan(self, pixels: float) -> None:
        shift = pixels / self.scale
        self.start, self.end = self.start - shift, self.end - shift

    def zoom(self, factor: float, pixel: float) -> None:
        fixed = self.value(pixel)
        if 1e-2 < (self.end - self.start) * factor < 1e7:
            self.start, self.end = fixed + (self.start - fixed) * factor, fixed + (self.end - fixed) * factor

    def fit(self, least: float, most: float, margin: float) -> None:
        room = (most - least) * margin if most - least > 1e-2 else 1.0
        self.start, self.end = least - room, most + room

    def step(self, pixels: float) -> float:
        """The smallest round step that is at least so many pixels long."""
        least = pixels / abs(self.scale)
        return next(step for each in (1, 2, 5, 10, 20) if (step := each * 10.0 ** floor(log10(least))) >= least)

    def ticks(self, pixels: float) -> list[float]:
        step = self.step(pixels)
        return [round(each * step, 9) + 0.0 for each in range(ceil(self.start / step), floor(self.end / step) + 1)]


@dataclass
class Gesture:
    """A drag of the left button. Its edits are one undo step."""

    label: str
    update: Callable[[], object]
    click: Callable[[], object] = lambda: None
    """Called on release if the mouse has not moved."""
    moved: bool = False


class Graph:
    """The area right of the track list. A subclass draws the keys, and says which are under the mouse."""

    def __init__(self, editor: Editor, time: Axis) -> None:
        self.editor, self.time = editor, time
        self.animating = editor.service(Animating)
        self.top = self.bottom = 0.0
        self.gesture: Gesture | None = None
        self._chosen_before: Chosen = {}

    def draw_keys(self) -> None:
        raise NotImplementedError

    def keys_in(self, low: imgui.ImVec2, high: imgui.ImVec2) -> Chosen:
        raise NotImplementedError

    def keys_at(self, mouse: imgui.ImVec2) -> Chosen:
        raise NotImplementedError

    def grab_handle(self, mouse: imgui.ImVec2) -> Gesture | None:
        return None

    def value_change(self, start: imgui.ImVec2) -> Callable[[Address, Any], Any]:
        """What a drag from `start` to the mouse does to a key's value."""
        return lambda address, value: value

    def double_click(self, mouse: imgui.ImVec2) -> None:
        """Called for a double click away from any key."""

    def navigate(self, pan: float, notches: float) -> None:
        """Pan by some pixels and zoom by some notches, up and down."""

    def snapped(self, time: float) -> float:
        """Holding Ctrl inverts the setting."""
        if self.animating.snaps == imgui.get_io().key_ctrl:
            return round(time, 3)
        return round(time * self.animating.rate) / self.animating.rate

    def draw(self, left: float, top: float, right: float, bottom: float) -> None:
        """Draw the ruler from `top`, and the keys under it."""
        self.time.low, self.time.high = left, right
        self.top, self.bottom = top + imgui.get_frame_height(), bottom
        imgui.set_cursor_screen_pos((left, top))
        imgui.invisible_button("##Ruler", (right - left, self.top - top))
        self._scrub()
        over_ruler = imgui.is_item_hovered()
        imgui.set_cursor_screen_pos((left, self.top))
        imgui.invisible_button(
            "##Keys", (right - left, bottom - self.top), _BUTTONS | imgui.ButtonFlags_.mouse_button_middle
        )
        draw = imgui.get_window_draw_list()
        draw.push_clip_rect((left, top), (right, bottom), True)
        draw.add_rect_filled((left, self.top), (right, bottom), colors.BACKGROUND)
        self._take_input(over_ruler)
        self._draw_ruler(top)
        draw.push_clip_rect((left, self.top), (right, bottom), True)
        self.draw_keys()
        self._draw_selection()
        draw.pop_clip_rect()
        self._draw_playhead(top)
        draw.pop_clip_rect()

    def _scrub(self) -> None:
        if imgui.is_item_active():
            x = imgui.get_mouse_pos().x
            near = [
                key[0]
                for track in self.animating.tracks[:50]
                for key in track.keys[:200]
                if abs(self.time.pixel(key[0]) - x) < em(0.2)
            ]
            time = self.time.value(x)
            self.animating.seek(min(near, key=lambda each: abs(each - time)) if near else self.snapped(time))

    def _take_input(self, over_ruler: bool) -> None:
        io, mouse, hovered = imgui.get_io(), imgui.get_mouse_pos(), imgui.is_item_hovered()
        if hovered or over_ruler:
            self.time.pan((io.mouse_wheel_h + io.mouse_wheel * io.key_shift) * em(4))
            if io.key_ctrl:
                self.navigate(0, io.mouse_wheel)
            elif not io.key_shift:
                self.time.zoom(0.85**io.mouse_wheel, mouse.x)
        if imgui.is_item_active() and (imgui.is_mouse_down(2) or (io.key_alt and not self.gesture)):
            self.time.pan(io.mouse_delta.x)
            self.navigate(io.mouse_delta.y, 0)
        elif self.gesture:
            self._run(self.gesture)
        elif hovered and imgui.is_mouse_clicked(0):
            self.editor.document.history.commit()
            self._chosen_before = self.animating.session.chosen
            self.gesture = self._press(imgui.ImVec2(mouse.x, mouse.y))
        elif hovered and imgui.is_mouse_released(1):
            if (found := self.keys_at(mouse)) and not holds(self.animating.session.chosen, found):
                self.animating.session.chosen = found
            imgui.open_popup("Key menu")
        elif hovered and self._scale_grip(mouse):
            imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)

    def _run(self, gesture: Gesture) -> None:
        history = self.editor.document.history
        if imgui.is_key_pressed(imgui.Key.escape, False):
            history.rollback()
            self.gesture, self.animating.session.chosen = None, self._chosen_before
            return
        gesture.moved |= imgui.is_mouse_dragging(0, em(0.25))
        if gesture.moved and imgui.is_mouse_pos_valid():
            gesture.update()
        if not imgui.is_mouse_down(0):
            self.gesture = None
            if not gesture.moved:
                gesture.click()
            history.commit(gesture.label)

    def _press(self, mouse: imgui.ImVec2) -> Gesture | None:
        session, io = self.animating.session, imgui.get_io()
        found, adds = self.keys_at(mouse), io.key_shift
        if imgui.is_mouse_double_clicked(0):
            self.animating.seek(span_of(found)[0]) if found else self.double_click(mouse)
            return None
        if not found:
            return (
                self.grab_handle(mouse) or self._scaling(mouse) or self._boxing(mouse, session.chosen if adds else {})
            )
        if not holds(session.chosen, found):
            self._chosen_before = session.chosen = joined(session.chosen, found) if adds else found
            return self._moving(mouse, span_of(found)[0])
        gesture, narrowed = self._moving(mouse, span_of(found)[0]), without(session.chosen, found) if adds else found
        gesture.click = lambda: setattr(session, "chosen", narrowed)
        return gesture

    def _boxing(self, start: imgui.ImVec2, kept: Chosen) -> Gesture:
        session = self.animating.session

        def update() -> None:
            (left, right), (top, bottom) = map(sorted, zip(start, imgui.get_mouse_pos(), strict=True))
            session.chosen = joined(kept, self.keys_in(imgui.ImVec2(left, top), imgui.ImVec2(right, bottom)))
            draw = imgui.get_window_draw_list()
            draw.add_rect_filled((left, top), (right, bottom), packed(theme.ACCENT, 0.12))
            draw.add_rect((left, top), (right, bottom), packed(theme.ACCENT))

        return Gesture("", update, lambda: setattr(session, "chosen", kept))

    def changing(self, label: str, change: Callable[[], KeyChange], chosen: Chosen | None = None) -> Gesture:
        """A drag that rewrites keys from how they were at the press, so that passing over a key does not lose it."""
        animating, tracks, keys = self.animating, self.animating.stored, chosen or self.animating.session.chosen

        def update() -> None:
            changed, now_chosen = rewritten(tracks, keys, change())
            animating.store(changed)
            if chosen is None:
                animating.session.chosen = now_chosen

        return Gesture(label, update)

    def _moving(self, start: imgui.ImVec2, grabbed: float) -> Gesture:
        earliest, pressed = span_of(self.animating.session.chosen)[0], self.time.value(start.x)

        def change() -> KeyChange:
            x, revalue = imgui.get_mouse_pos().x, self.value_change(start)
            shift = max(self.snapped(grabbed + self.time.value(x) - pressed) - grabbed, -earliest)
            shift *= abs(x - start.x) > em(0.25)
            imgui.set_tooltip(f"{grabbed + shift:.3g} s  ({shift:+.3g})")
            return lambda address, key: (key_time(key[0] + shift), revalue(address, key[1]), key[2])

        return self.changing("Move keys", change)

    def _grips(self) -> list[tuple[float, float, float]]:
        """For each end of the selection: the pixel of its grip, its time, and the other end's."""
        if not (chosen := self.animating.session.chosen):
            return []
        first, last = span_of(chosen)
        gap = em(0.9)
        return [(self.time.pixel(first) - gap, first, last), (self.time.pixel(last) + gap, last, first)] * (
            first < last
        )

    def _scale_grip(self, mouse: imgui.ImVec2) -> tuple[float, float, float] | None:
        return next((grip for grip in self._grips() if abs(grip[0] - mouse.x) < em(0.3)), None)

    def _scaling(self, start: imgui.ImVec2) -> Gesture | None:
        if (grip := self._scale_grip(start)) is None:
            return None
        (_, moved, fixed), pressed = grip, self.time.value(start.x)

        def change() -> KeyChange:
            end = max(self.snapped(moved + self.time.value(imgui.get_mouse_pos().x) - pressed), 0.0)
            # Only the end snaps. Snapping the keys between would merge those that are close together.
            factor = max((end - fixed) / (moved - fixed), 0.01)
            imgui.set_tooltip(f"{factor:.3g} times as long")
            return lambda address, key: (key_time(fixed + (key[0] - fixed) * factor), *key[1:])

        return self.changing("Scale keys", change)

    def _draw_selection(self) -> None:
        draw = imgui.get_window_draw_list()
        for x, _, _ in self._grips():
            low, high = (round(x) - em(0.1), self.top + em(0.3)), (round(x) + em(0.1), self.bottom - em(0.3))
            draw.add_rect_filled(low, high, packed(theme.ACCENT, 0.6), em(0.1))

    def _draw_ruler(self, top: float) -> None:
        draw, time = imgui.get_window_draw_list(), self.time
        for tick in time.ticks(em(0.9)):
            if tick >= 0:
                x = round(time.pixel(tick))
                draw.add_rect_filled((x, self.top - em(0.25)), (x + 1, self.top), packed(colors.IDLE))
        for tick in time.ticks(em(4)):
            if tick >= 0:
                x = round(time.pixel(tick))
                draw.add_rect_filled((x, top + em(0.3)), (x + 1, self.bottom), colors.GRID)
                draw.add_text((x + em(0.25), top + em(0.15)), packed(theme.DIM), f"{tick:g}")
        start, end = np.clip([time.pixel(0.0), time.pixel(self.animating.length)], time.low, time.high).tolist()
        draw.add_rect_filled((time.low, self.top), (start, self.bottom), colors.PAST_THE_END)
        draw.add_rect_filled((end, self.top), (time.high, self.bottom), colors.PAST_THE_END)

    def _draw_playhead(self, top: float) -> None:
        session, draw = self.animating.session, imgui.get_window_draw_list()
        color = colors.RECORDING if session.recording else colors.PLAYHEAD if session.previewing else theme.DIM
        x, text = round(self.time.pixel(session.time)), f"{session.time:.2f}"
        half = imgui.calc_text_size(text).x / 2 + em(0.25)
        draw.add_rect_filled((x - 1, self.top - em(0.3)), (x + 1, self.bottom), packed(color, 0.9))
        draw.add_rect_filled((x - half, top + em(0.1)), (x + half, self.top - em(0.25)), packed(color), em(0.2))
        draw.add_text((x - half + em(0.25), top + em(0.15)), colors.OUTLINE, text)
