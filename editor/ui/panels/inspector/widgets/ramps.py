"""Widgets for gradients and curves: a small preview in the inspector, which opens a key editor."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any, ClassVar, cast

import numpy as np
from imgui_bundle import ImVec4, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui import theme
from greenroom.editor.ui.entry import MIXED, NumberStyle
from greenroom.editor.ui.menus import chord
from greenroom.editor.ui.widgets import drop_down, em, end_popup, icon_button, tooltip
from greenroom.scene.columns import Floats
from greenroom.scene.field_types import NumberType
from greenroom.scene.fields import Declaration
from greenroom.scene.keyframe_types import Keys, RampType

from .. import lines
from ..slot import Slot, draw_widget

_WIDTH = 22
"""The key editor's width, in font heights."""
_REACH = 0.7
_CLEAR, _WHITE = (1, 1, 1, 0), (1, 1, 1, 1)


def _packed(color: Any) -> int:
    return imgui.get_color_u32(ImVec4(*color))


class RampEditor:
    """The base of the gradient and curve editors. Created each frame: the selected key is in ImGui's popup state."""

    height: ClassVar[float]
    presets: ClassVar[dict[str, Keys]]

    def __init__(self, slot: Slot) -> None:
        self.slot, self.kind, self.keys = slot, cast(RampType, slot.field_type), cast(Keys, slot.value)

    def paint(self, low: Floats, high: Floats, keys: Keys) -> None:
        """Draw the small preview."""
        raise NotImplementedError

    def paint_canvas(self, low: Floats, high: Floats) -> None:
        raise NotImplementedError

    def place_of(self, key: tuple[float, Any], low: Floats, high: Floats) -> Floats:
        raise NotImplementedError

    def paint_key(self, key: tuple[float, Any], place: Floats, color: ImVec4) -> None:
        raise NotImplementedError

    def value_at(self, share: float, former: Any) -> Any:
        """The value for a key dragged to this fraction of the canvas's height, measured from the bottom."""
        return former

    def draw(self) -> None:
        if self._picture_button(f"{self.slot.id} picture", imgui.calc_item_width(), self.keys, self.slot.mixed):
            imgui.open_popup(self.slot.id)
        drop_down(self.slot.id, _WIDTH + 1, self.height + 8)
        if imgui.begin_popup(self.slot.id):
            self._draw_canvas()
            self._draw_chosen_key()
            self._draw_presets()
            if not imgui.is_any_item_active() and any(
                imgui.shortcut(chord(keys)) for keys in ("Delete", "Ctrl+Backspace")
            ):
                self._remove(self._chosen)
            imgui.text_disabled("Click adds a key. A right click or Delete removes one.")
            end_popup()

    def _picture_button(self, name: str, width: float, keys: Keys, mixed: bool = False) -> bool:
        pressed = lines.field_button(MIXED * mixed, name.lstrip("#"), width)
        if not mixed and imgui.is_item_visible():
            self.paint(np.add([*imgui.get_item_rect_min()], 3), np.add([*imgui.get_item_rect_max()], -3), keys)
        return pressed

    @property
    def _chosen(self) -> int:
        return min(imgui.get_state_storage().get_int(imgui.get_id("chosen")), len(self.keys) - 1)

    def _choose(self, index: int) -> None:
        imgui.get_state_storage().set_int(imgui.get_id("chosen"), index)

    def _put(self, key: tuple[float, Any], others: Keys, index: int, *, in_passing: bool = False) -> None:
        """Insert `key` among `others` in time order, write the result and select the key."""
        keys = self.keys = tuple(sorted((*others[:index], key, *others[index:]), key=lambda each: each[0]))
        self._choose(next(at for at, each in enumerate(keys) if each is key))
        (self.slot.preview if in_passing and self.slot.preview else self.slot.change)(lambda old: keys)

    def _without(self, index: int) -> Keys:
        return self.keys[:index] + self.keys[index + 1 :]

    def _remove(self, index: int) -> None:
        if len(self.keys) > self.kind.least:
            self.keys = self._without(index)
            self.slot.set(self.keys)

    def _draw_canvas(self) -> None:
        corner, size = np.array([*imgui.get_cursor_screen_pos()]), np.array([em(_WIDTH), em(self.height)])
        imgui.invisible_button("##Keys", size.tolist())
        low, high, mouse = corner + em(0.5), corner + size - em(0.5), np.array([*imgui.get_mouse_pos()])
        distances = [float(np.hypot(*(self.place_of(key, low, high) - mouse))) for key in self.keys]
        # Among coincident keys prefer the selected one, so that it can be dragged away again.
        nearest = min(range(len(distances)), key=lambda index: (distances[index], index != self._chosen))
        hot = nearest if imgui.is_item_hovered() and distances[nearest] < em(_REACH) else None
        across, down = ((mouse - low) / (high - low)).tolist()
        if hot is not None and imgui.is_mouse_clicked(1):
            self._remove(hot)
        elif imgui.is_item_active() or imgui.is_item_deactivated():
            self._follow_mouse(hot, round(min(max(across, 0.0), 1.0), 2), 1 - down)
        self.paint_canvas(low, high)
        for index, key in enumerate(self.keys):
            color = theme.ACCENT if index == self._chosen else theme.TEXT if index == hot else theme.DIM
            self.paint_key(key, self.place_of(key, low, high), color)

    def _follow_mouse(self, hot: int | None, time: float, share: float) -> None:
        history = self.slot.editor.shown.history
        if imgui.is_item_activated() and hot is not None:
            self._choose(hot)
        elif imgui.is_item_activated() and len(self.keys) < self.kind.most:
            value = self.kind.sample(self.keys, np.array([time]))[0].round(4).tolist()
            key = self.kind.item.check((time, self.value_at(share, value)), self.slot.name)
            self._put(key, self.keys, len(self.keys), in_passing=True)
        elif imgui.is_item_activated():
            self.slot.editor.messages.add("warning", f"It holds {self.kind.most} keys at most.")
            imgui.internal.clear_active_id()
        elif imgui.is_item_deactivated():
            if self.slot.preview and history.has_open_edits:
                self.slot.set(self.keys)
        elif imgui.is_key_pressed(imgui.Key.escape):
            history.rollback()
            imgui.internal.clear_active_id()
        elif imgui.is_mouse_dragging(0, em(0.2)):
            index = self._chosen
            self._put((time, self.value_at(share, self.keys[index][1])), self._without(index), index, in_passing=True)

    def _draw_chosen_key(self) -> None:
        index, keys, item = self._chosen, self.keys, self.kind.item
        storage, chosen_id = imgui.get_state_storage(), imgui.get_id("chosen")

        def write(change: Callable[[Any], Any]) -> None:
            # Start from the keys as they were when this field was drawn, since each keystroke reapplies the edit.
            key = item.check(change(keys[index]), self.slot.name)
            new = tuple(sorted((*keys[:index], key, *keys[index + 1 :]), key=lambda each: each[0]))
            self.slot.set(new)
            storage.set_int(chosen_id, new.index(key))

        key_slot = replace(self.slot, name="Key", value=keys[index], samples=[], change=write, preview=None)
        key_slot = replace(key_slot, declared=Declaration())
        end = imgui.get_cursor_screen_pos().x + em(_WIDTH)
        for part, (label, kind) in enumerate((("Time", item.time), (item.noun.capitalize(), item.value))):
            imgui.align_text_to_frame_padding()
            imgui.text_colored(theme.LABEL, label)
            imgui.same_line()
            room = end - imgui.get_cursor_screen_pos().x - imgui.get_frame_height() * 1.15
            draw_widget(key_slot.part(part, kind, label.lower()), room - em(0.6) if part else em(3.6))
            imgui.same_line()
        if icon_button(fa.ICON_FA_TRASH, "Remove the key", enabled=len(keys) > self.kind.least):
            self._remove(index)

    def _draw_presets(self) -> None:
        for (name, keys), width in zip(self.presets.items(), lines.columns(em(_WIDTH), len(self.presets)), strict=True):
            if self._picture_button(name, width, keys):
                self.slot.set(keys)
            tooltip(name)
            lines.beside()
        imgui.new_line()


class GradientEditor(RampEditor):
    height = 4.6
    presets: ClassVar[dict[str, Keys]] = {
        "Solid": ((0, _WHITE),),
        "Fade out": ((0, _WHITE), (1, _CLEAR)),
        "Fade in and out": ((0, _CLEAR), (0.2, _WHITE), (1, _CLEAR)),
        "Fire": (
            (0, (1, 0.85, 0.4, 0)),
            (0.15, (1, 0.63, 0.2, 1)),
            (0.6, (0.88, 0.3, 0.06, 0.6)),
            (1, (0.4, 0.06, 0, 0)),
        ),
        "Magic": ((0, (0.5, 0.95, 1, 1)), (0.5, (0.6, 0.4, 1, 0.9)), (1, (1, 0.3, 0.7, 0))),
    }

    def paint(self, low: Floats, high: Floats, keys: Keys) -> None:
        draw, (left, top), (right, bottom) = imgui.get_window_draw_list(), low.tolist(), high.tolist()
        dimming = _packed((0, 0, 0, 0.62))
        imgui.internal.render_color_rect_with_alpha_checkerboard(
            draw, (left, top), (right, bottom), dimming, 1.0, em(0.5), (0, 0)
        )
        for (start, first), (stop, second) in pairwise(((0, keys[0][1]), *keys, (1, keys[-1][1]))):
            corners = (left + (right - left) * start, top), (left + (right - left) * stop, bottom)
            draw.add_rect_filled_multi_color(*corners, *map(_packed, (first, second, second, first)))

    def paint_canvas(self, low: Floats, high: Floats) -> None:
        self.paint(low, high - (0, em(1.1)), self.keys)

    def place_of(self, key: tuple[float, Any], low: Floats, high: Floats) -> Floats:
        return np.array([low[0] + (high[0] - low[0]) * key[0], high[1] - em(0.2)])

    def paint_key(self, key: tuple[float, Any], place: Floats, color: ImVec4) -> None:
        draw, (x, y), half = imgui.get_window_draw_list(), place.round().tolist(), round(em(0.45))
        draw.add_triangle_filled((x, y - half * 2), (x + half, y - half), (x - half, y - half), _packed(color))
        draw.add_rect_filled((x - half, y - half), (x + half, y + half), _packed(color))
        draw.add_rect_filled((x - half + 2, y - half + 2), (x + half - 2, y + half - 2), _packed((*key[1][:3], 1)))


class CurveEditor(RampEditor):
    height = 11
    presets: ClassVar[dict[str, Keys]] = {
        "Constant": ((0, 1), (1, 1)),
        "Grow": ((0, 0), (1, 1)),
        "Shrink": ((0, 1), (1, 0)),
        "Billow": ((0, 0.2), (0.3, 0.7), (1, 1)),
        "Swell and shrink": ((0, 0), (0.25, 1), (1, 0)),
    }

    @property
    def _ceiling(self) -> float:
        """The value at the top of the canvas. Fixed during a drag, or the key would move away from the mouse."""
        storage, name = imgui.get_state_storage(), imgui.get_id("ceiling")
        if not imgui.is_any_mouse_down():
            storage.set_float(name, _round_above(self.keys))
        return storage.get_float(name, 1.0)

    def paint(self, low: Floats, high: Floats, keys: Keys) -> None:
        self._paint_line(low, high, keys, _round_above(keys))

    def _paint_line(self, low: Floats, high: Floats, keys: Keys, ceiling: float) -> None:
        times = np.union1d(np.linspace(0, 1, 49), [time for time, _ in keys])
        shares = np.stack([times, 1 - np.minimum(self.kind.sample(keys, times) / ceiling, 1)], axis=1)
        points = (low + (high - low) * shares).tolist()
        imgui.get_window_draw_list().add_polyline(points, _packed(theme.ACCENT), thickness=em(0.11), flags=0)

    def paint_canvas(self, low: Floats, high: Floats) -> None:
        draw, faint, ceiling = imgui.get_window_draw_list(), _packed((1, 1, 1, 0.08)), self._ceiling
        draw.add_rect_filled(low.tolist(), high.tolist(), imgui.get_color_u32(imgui.Col_.frame_bg))
        for quarter in range(5):
            x, y = (low + (high - low) * quarter / 4).round().tolist()
            draw.add_line((x, low[1]), (x, high[1]), faint)
            draw.add_line((low[0], y), (high[0], y), faint)
            if quarter in (0, 2):
                draw.add_text((low[0] + em(0.5), y), _packed(theme.DIM), f"{ceiling * (1 - quarter / 4):g}")
        self._paint_line(low, high, self.keys, ceiling)

    def place_of(self, key: tuple[float, Any], low: Floats, high: Floats) -> Floats:
        return np.array(low + (high - low) * (key[0], 1 - min(key[1] / self._ceiling, 1)))

    def paint_key(self, key: tuple[float, Any], place: Floats, color: ImVec4) -> None:
        imgui.get_window_draw_list().add_circle_filled(place.tolist(), em(0.33), _packed(color))

    def value_at(self, share: float, former: Any) -> Any:
        """The value keeps growing above the canvas, which rescales on release."""
        limits = cast(NumberType, self.kind.item.value).range
        return NumberStyle(range=limits).held(float)(round(share * self._ceiling, 2))


def _round_above(keys: Keys) -> float:
    highest = max(value for _, value in keys)
    return next((each for each in (1, 2, 4, 10, 20, 40) if each >= highest), highest)


def draw_gradient(slot: Slot) -> None:
    GradientEditor(slot).draw()


def draw_curve(slot: Slot) -> None:
    CurveEditor(slot).draw()
