"""The default theme: turns a widget into rounded rectangles, images and words, from back to front."""

from __future__ import annotations

from typing import Any, NamedTuple

from greenroom.assets.cache import Assets
from greenroom.features.text.layout import face_of
from greenroom.features.text.text import Text
from greenroom.scene.component_state import state_of

from ..layout import SWITCH, TEXT_INSET, Box, Node, anchor_shares, knob_travel, text_size
from ..widgets import (
    INK,
    Bar,
    Button,
    Control,
    Lettered,
    Panel,
    Picture,
    Ranged,
    Skinned,
    Slider,
    TextBox,
    Toggle,
    Widget,
)

Color = tuple[float, ...]
EVERYWHERE: Box = (-1e6, -1e6, 1e6, 1e6)
_CLEAR, _WHITE, _BLACK, _KNOB = (0.0, 0.0, 0.0, 0.0), (1.0, 1.0, 1.0, 1.0), (0.0, 0.0, 0.0, 1.0), (*INK, 1.0)
_DISABLED = 0.4


class Moods(NamedTuple):
    """What the player is doing with the widgets."""

    focus: Widget | None = None
    hovered: Widget | None = None
    held: Widget | None = None
    shows_ring: bool = False
    caret: tuple[int, int, float, bool] = (0, 0, 0.0, False)
    """Its place, the selection's other end, the scroll, and whether it is lit."""


class Shape(NamedTuple):
    box: Box
    color: Color
    radius: float = 0.0
    rim: Color = _CLEAR
    rim_width: float = 0.0
    blur: float = 0.0
    shade: float = 0.0
    """How much lighter its top is, and darker its bottom."""
    clip: Box = EVERYWHERE
    image: str = ""
    fit: str = "stretch"
    edges: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    edge_scale: float = 1.0
    crisp: bool = False


class Words(NamedTuple):
    text: str
    font: str
    size: float
    color: Color
    box: Box
    place: tuple[float, float] = (0.5, 0.5)
    """Where in the box they go."""
    align: float = 0.5
    bold: bool = False
    wrap: float = 0.0
    rim: Color = _CLEAR
    rim_width: float = 0.0
    clip: Box = EVERYWHERE


def _mixed(color: Color, other: Color, share: float) -> Color:
    return tuple([a + (b - a) * share for a, b in zip(color, other, strict=True)])


def _faded(color: Color, opacity: float) -> Color:
    return (*color[:3], color[3] * opacity)


def _grown(box: Box, by: float, down: float = 0.0) -> Box:
    return box[0] - by, box[1] - by + down, box[2] + by, box[3] + by + down


def look_of(node: Node, moods: Moods) -> object:
    """All that `paint` depends on, files aside."""
    part = node.part
    own = moods if part is moods.focus or part is moods.hovered or part is moods.held else None
    value = part.shown if isinstance(part, (Ranged, Toggle, TextBox)) else None
    return state_of(part).values, node.box, node.scale, node.opacity, node.disabled, node.words, own, value


def paint(node: Node, moods: Moods, assets: Assets) -> list[Shape | Words]:
    return _Painter(node, moods, assets).marks


class _Painter:
    def __init__(self, node: Node, moods: Moods, assets: Assets) -> None:
        self.marks: list[Shape | Words] = []
        self._node, self._moods, self._assets, self._unit, part = node, moods, assets, node.scale, node.part
        self._hairline = max(round(node.scale), 1)
        self._opacity = node.opacity * (_DISABLED if node.disabled and not isinstance(part, Panel) else 1)
        self._has_ring = part is moods.focus and moods.shows_ring
        # The mouse may rest on one control while the keys work another.
        self._is_lit = self._has_ring or (part is moods.hovered and not (moods.shows_ring and moods.focus))
        self._is_held = part is moods.held
        if isinstance(part, Text):
            self._label(part)
        elif isinstance(part, Panel):
            self._panel(part)
        elif isinstance(part, Button):
            self._button(part)
        elif isinstance(part, Picture):
            image, radius = state_of(part).stored("image"), part.corner_radius * node.scale
            self._shape(node.box, part.color, radius, image=image, fit=part.fit, crisp=part.crisp)
        elif isinstance(part, Bar):
            self._bar(part)
        elif isinstance(part, Slider):
            self._slider(part)
        elif isinstance(part, Toggle):
            self._toggle(part)
        elif isinstance(part, TextBox):
            self._text_box(part)

    def _shape(self, box: Box, color: Color, radius: float = 0.0, rim: Color = _CLEAR, **more: Any) -> None:
        self.marks.append(Shape(box, _faded(color, self._opacity), radius, _faded(rim, self._opacity), **more))

    def _shadow(self, box: Box, radius: float, reach: float, strength: float) -> None:
        self._shape(_grown(box, 0, reach / 3), _faded(_BLACK, strength), radius, blur=reach)

    def _surface(self, part: Skinned, box: Box, color: Color, skin: str = "skin", **more: Any) -> None:
        """A background: the skin that a field names, or else a rounded rectangle."""
        if image := state_of(part).stored(skin):
            light = 0.75 if self._is_held else 1.2 if self._is_lit else 1.0
            tint = (*(each * light for each in part.skin_tint[:3]), part.skin_tint[3])
            scale, clip = part.skin_scale * self._unit, more.get("clip", EVERYWHERE)
            self._shape(box, tint, image=image, edges=part.skin_border, edge_scale=scale, clip=clip)
        elif color[3]:
            self._shape(box, color, part.corner_radius * self._unit, rim_width=self._hairline, **more)

    def _words(self, part: Lettered, text: str, box: Box, strength: float = 1.0, **more: Any) -> None:
        if text:
            color = _faded(part.text_color, self._opacity * strength)
            self.marks.append(Words(text, part.font, part.font_size * self._unit, color, box, **more))

    def _ring(self, part: Control, box: Box, radius: float) -> None:
        if self._has_ring:
            gap, width = max(round(2 * self._unit), 1), max(round(2 * self._unit), 1)
            color = _mixed(part.accent, _WHITE, 0.55)
            self._shape(_grown(box, gap + width), _CLEAR, radius + gap + width, color, rim_width=width)

    def _knob(self, part: Slider | Toggle, x: float, y: float, radius: float) -> None:
        left, top, side = round(x - radius), round(y - radius), round(2 * radius)
        box = left, top, left + side, top + side
        if image := state_of(part).stored("knob_skin"):
            self._shape(box, part.skin_tint, image=image, fit="contain")
        else:
            self._shadow(box, radius, 4 * self._unit, 0.45)
            self._shape(box, _mixed(_KNOB, part.accent, 0.25) if self._is_held else _KNOB, radius, shade=0.03)

    def _label(self, text: Text) -> None:
        side = text.align if text.align != "auto" else text.anchor
        size, color, box = text.size * self._unit, _faded(text.color, self._opacity), self._node.box
        style = anchor_shares(side)[0], text.bold, text.wrap, text.outline_color, text.outline * size
        if self._node.words:
            self.marks.append(Words(self._node.words, text.font, size, color, box, (0.5, 0.5), *style))

    def _panel(self, panel: Panel) -> None:
        box, strength = self._node.box, panel.color[3]
        if panel.shadow and strength and not panel.skin:
            self._shadow(box, panel.corner_radius * self._unit, panel.shadow * self._unit, 0.45 * strength**2)
        self._surface(panel, box, panel.color, rim=_faded(_WHITE, 0.09 * strength * bool(panel.corner_radius)))

    def _button(self, button: Button) -> None:
        box, radius, color = self._node.box, button.corner_radius * self._unit, button.color
        if self._is_held:
            box, color = _grown(box, 0, self._hairline), _mixed(_mixed(color, button.accent, 0.75), _BLACK, 0.25)
        elif self._is_lit:
            color = _mixed(color, button.accent, 0.75)
        if not (button.skin or self._is_held or self._node.disabled):
            self._shadow(box, radius, 5 * self._unit, 0.35 * color[3] ** 2)
        self._surface(button, box, color, rim=_faded(_WHITE, 0.1 * color[3]), shade=0.0 if self._is_held else 0.07)
        self._words(button, self._node.words, box, bold=True)
        self._ring(button, box, radius)

    def _bar(self, bar: Bar) -> None:
        self._surface(bar, self._node.box, bar.color, rim=_faded(_WHITE, 0.14 * bar.color[3]))
        box = _grown(self._node.box, 0 if bar.fill_skin else -2 * self._hairline)
        axis, is_backwards = bar.direction in ("up", "down"), bar.direction in ("left", "up")
        clip, length = list(EVERYWHERE), (box[axis + 2] - box[axis]) * bar.share
        clip[axis + 2 * (not is_backwards)] = box[axis + 2] - length if is_backwards else box[axis] + length
        if bar.fill_skin:
            self._surface(bar, box, bar.fill_color, "fill_skin", clip=tuple(clip))
        else:
            radius = max(bar.corner_radius * self._unit - 2 * self._hairline, 0)
            self._shape(box, bar.fill_color, radius, shade=0.12, clip=tuple(clip))
        rim_width = 0.07 * bar.font_size * self._unit
        self._words(bar, self._node.words, box, bold=True, rim=_faded(_BLACK, 0.4), rim_width=rim_width)

    def _slider(self, slider: Slider) -> None:
        (left, top, right, bottom), (start, end, radius) = self._node.box, knob_travel(self._node)
        x, y = start + (end - start) * slider.share, (top + bottom) / 2
        half = (bottom - top) / 2 if slider.skin else min(3.5 * self._unit, radius)
        track = left, y - half, right, y + half
        self._surface(slider, track, _mixed(slider.color, _WHITE, 0.1 * self._is_lit))
        if slider.fill_skin or not slider.skin:
            self._surface(slider, track, slider.accent, "fill_skin", clip=(*EVERYWHERE[:2], x, EVERYWHERE[3]))
        if self._is_lit or self._is_held:
            self._shape(_grown((x, y, x, y), radius * 1.5), _faded(slider.accent, 0.3), radius * 1.5)
        self._knob(slider, x, y, radius)
        self._ring(slider, (left - 4 * self._unit, top, right + 4 * self._unit, bottom), 8 * self._unit)

    def _toggle(self, toggle: Toggle) -> None:
        left, top, right, bottom = self._node.box
        height, y, is_on = min(SWITCH[1] * self._unit, bottom - top), (top + bottom) / 2, toggle.shown
        switch = max(right - height * SWITCH[0] / SWITCH[1], left), y - height / 2, right, y + height / 2
        color = _mixed(toggle.accent if is_on else toggle.color, _WHITE, 0.14 * self._is_lit)
        self._surface(toggle, switch, color, "fill_skin" if is_on and toggle.fill_skin else "skin")
        self._knob(toggle, right - height / 2 if is_on else switch[0] + height / 2, y, height * 0.39)
        self._words(toggle, self._node.words, self._node.box, place=(0.0, 0.5), align=0.0)
        self._ring(toggle, (left - 4 * self._unit, top, right + 4 * self._unit, bottom), 8 * self._unit)

    def _text_box(self, entry: TextBox) -> None:
        left, top, right, bottom = box = self._node.box
        has_focus, size, text = entry is self._moods.focus, entry.font_size * self._unit, entry.shown
        self._surface(entry, box, entry.color, rim=_faded(_WHITE, 0.35 if self._is_lit else 0.18))
        at, mark, scroll, is_lit = self._moods.caret if has_focus else Moods().caret
        start, inset = left + TEXT_INSET * self._unit - scroll * size, TEXT_INSET * self._unit / 2
        clip, y, face = (
            (left + inset, top, right - inset, bottom),
            (top + bottom) / 2,
            face_of(entry.font, self._assets),
        )
        caret, other = (round(start + text_size(text[:each], face)[0] * size) for each in (at, mark))
        if at != mark:
            span = min(caret, other), y - size * 0.62, max(caret, other), y + size * 0.62
            self._shape(span, _faded(entry.accent, 0.55), 2 * self._unit, clip=clip)
        line, strength = (start, top, right, bottom), 1.0 if text else 0.45
        self._words(entry, text or self._node.words, line, strength, place=(0.0, 0.5), align=0.0, clip=clip)
        if is_lit and at == mark:
            width = max(round(1.6 * self._unit), 1)
            self._shape((caret, y - size * 0.58, caret + width, y + size * 0.58), entry.text_color, clip=clip)
        if has_focus:
            radius, width = entry.corner_radius * self._unit, max(round(2 * self._unit), 1)
            self._shape(box, _CLEAR, radius, _mixed(entry.accent, _WHITE, 0.2), rim_width=width)
