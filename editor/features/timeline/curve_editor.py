"""The curve editor: values against time, with a Bézier handle at each end of a stretch."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from math import log2
from typing import TYPE_CHECKING, Any

import numpy as np
from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.panels.viewport.debug_draw import packed
from greenroom.editor.ui.widgets import em
from greenroom.features.timeline.curves import shape_after
from greenroom.features.timeline.easing import LINEAR, STEP, eased, handles_of
from greenroom.scene.columns import Floats
from greenroom.scene.field_types import ColorType, NumberType, Range, VectorType
from greenroom.scene.keyed_tracks import Address

from . import colors
from .graph import REACH, Axis, Gesture, Graph, KeyChange
from .keys import Chosen, joined
from .pose import Bound
from .track_list import TrackList

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MOST_CURVES, _MOST_HANDLES, _MOST_SAMPLES = 24, 40, 500
_NO_HANDLES = ("step", "bounce", "elastic")


class Curve:
    """A track of numbers, or one part of a track of vectors or colours."""

    def __init__(self, track: Bound, part: int | None) -> None:
        self.track, self.part = track, part
        self._traced: tuple[float, dict[int, Floats]] = 0.0, {}

    @cached_property
    def points(self) -> Floats:
        return np.array(
            [(key[0], key[1] if self.part is None else key[1][self.part]) for key in self.track.keys], float
        )

    @property
    def color(self) -> imgui.ImVec4:
        axis = self.track.target.axis if self.part is None and self.track.target else self.part
        return theme.AXES[axis] if axis is not None and axis < 3 else theme.TEXT

    def line(self, time: Axis) -> Floats:
        """(N, 2) times and values that trace the part in view, about one for every few pixels."""
        points = self.points
        first, last = np.searchsorted(points[:, 0], (time.start, time.end))
        first, last = max(int(first) - 1, 0), min(int(last) + 1, len(points))
        seen = points[first:last]
        if len(seen) > (time.high - time.low) / 4:
            # Keep each column's extremes, so that no spike is lost.
            starts = np.flatnonzero(np.diff(time.pixel(seen[:, 0]) // 4, prepend=-np.inf))
            extremes = [each.reduceat(seen[:, 1], starts) for each in (np.minimum, np.maximum)]
            return np.column_stack([seen[starts, 0].repeat(2), np.column_stack(extremes).ravel()])
        # Few levels of detail, so that panning and zooming seldom trace a stretch again.
        if self._traced[0] != (density := 2.0 ** round(log2(time.scale / 6))):
            self._traced = density, {}
        traced = self._traced[1]
        traced |= {index: self._trace(index, density) for index in range(first, last - 1) if index not in traced}
        before, after = (min(time.start, seen[0, 0]), seen[0, 1]), (max(time.end, seen[-1, 0]), seen[-1, 1])
        return np.concatenate([[before], *(traced[index] for index in range(first, last - 1)), [seen[-1], after]])

    def _trace(self, index: int, density: float) -> Floats:
        (start, a), (end, b) = self.points[index : index + 2].tolist()
        code, *handles = shape_after(self.track.keys, index, self.part)
        count = 1 if a == b or code in (LINEAR, STEP) else int(min((end - start) * density, _MOST_SAMPLES)) + 1
        shares = [step / count for step in range(count + (code == STEP))]
        return np.array(
            [(start + (end - start) * share, a + (b - a) * eased(code, share, *handles)) for share in shares]
        )

    def handles(self, index: int) -> tuple[float, ...]:
        """The Bézier handles that give the stretch after a key its present shape."""
        if (ease := self.track.keys[index][2]) != "smooth":
            return handles_of(ease)
        _, _, first, _, second = shape_after(self.track.keys, index, self.part)
        return 1 / 3, first, 2 / 3, second


def curves_of(track: Bound) -> list[Curve]:
    kind = track.target.kind if track.target else None
    if isinstance(kind, (VectorType, ColorType)):
        return [Curve(track, part) for part in range(len(track.keys[0][1]))]
    return [Curve(track, None)] if isinstance(kind, NumberType) else []


def _limited(track: Bound, value: float) -> float:
    kind: Any = track.target.kind if track.target else None
    limits = Range(0, 1) if isinstance(kind, ColorType) else kind.range
    value = min(max(value, value if limits.min is None else limits.min), np.inf if limits.max is None else limits.max)
    return round(value) if type(track.keys[0][1]) is int else float(value)


class CurveEditor(Graph):
    """The parts of a vector share their keys, so they move together in time. In value, only the picked parts move."""

    def __init__(self, editor: Editor, time: Axis, tracks: TrackList) -> None:
        super().__init__(editor, time)
        self._list, self.values = tracks, Axis(-1.0, 1.0)
        self._curves: list[Curve] = []
        self._made_for: tuple[object, object] = None, None
        self._lines: tuple[object, list[list[imgui.ImVec2]]] = None, []
        self._picked: set[tuple[Address, int | None]] = set()

    @property
    def curves(self) -> list[Curve]:
        tracks, shown, hidden = self.animating.tracks, self._list.curves_shown, self._list.hidden_parts
        if self._made_for[0] is not tracks or self._made_for[1] != (shown, hidden):
            self._made_for, former = (
                (tracks, (shown, hidden)),
                [(each.track.address, each.part) for each in self._curves],
            )
            chosen = [track for track in tracks if track.address in shown] or tracks
            kept = {(id(each.track.keys), each.track.address, each.part): each for each in self._curves}
            curves = [
                kept.get((id(track.keys), track.address, curve.part), curve)
                for track in chosen[:_MOST_CURVES]
                for curve in curves_of(track)
            ]
            self._curves = [each for each in curves if (each.track.address, each.part) not in hidden][:_MOST_CURVES]
            if former != [(each.track.address, each.part) for each in self._curves]:
                self.fit()
        return self._curves

    def fit(self) -> None:
        if self._curves:
            values = np.concatenate([curve.points[:, 1] for curve in self._curves])
            self.values.fit(float(values.min()), float(values.max()), 0.15)

    def navigate(self, pan: float, notches: float) -> None:
        self.values.pan(pan)
        self.values.zoom(0.85**notches, imgui.get_mouse_pos().y)

    def pixels(self, points: Floats) -> Floats:
        self.values.low, self.values.high = self.bottom, self.top
        return np.stack([self.time.pixel(points[..., 0]), self.values.pixel(points[..., 1])], axis=-1).clip(-1e5, 1e5)

    def keys_at(self, mouse: imgui.ImVec2) -> Chosen:
        best, found = em(REACH), None
        for curve in self.curves:
            distances = np.hypot(*(self.pixels(curve.points) - (mouse.x, mouse.y)).T)
            # Of curves that meet at a key, prefer the one that was picked before.
            distance = float(distances.min()) - 0.5 * ((curve.track.address, curve.part) in self._picked)
            if distance < best:
                best, found = distance, (curve, int(distances.argmin()))
        if found is None:
            return {}
        (curve, index), io = found, imgui.get_io()
        if (name := (curve.track.address, curve.part)) not in self._picked:
            self._picked = {name} | (self._picked if io.key_shift else set())
        return {curve.track.address: frozenset([curve.track.keys[index][0]])}

    def keys_in(self, low: imgui.ImVec2, high: imgui.ImVec2) -> Chosen:
        found: Chosen = {}
        self._picked = self._picked if imgui.get_io().key_shift else set()
        for curve in self.curves:
            pixels = self.pixels(curve.points)
            if (inside := ((pixels >= (low.x, low.y)) & (pixels <= (high.x, high.y))).all(axis=1)).any():
                found = joined(found, {curve.track.address: frozenset(curve.points[inside, 0].tolist())})
                self._picked.add((curve.track.address, curve.part))
        return found

    def double_click(self, mouse: imgui.ImVec2) -> None:
        self.animating.seek(self.snapped(self.time.value(mouse.x)))
        tracks = [curve.track for curve in self.curves]
        self.editor.later(lambda: self._list.key_tracks(tracks), "Keying")

    def value_change(self, start: imgui.ImVec2) -> Callable[[Address, Any], Any]:
        pixels, step = imgui.get_mouse_pos().y - start.y, self.values.step(1)
        shift = round(pixels / self.values.scale / step) * step * (abs(pixels) > em(0.25))
        tracks = {curve.track.address: curve.track for curve in self.curves}

        def changed(address: Address, value: Any, part: int | None = None) -> Any:
            if type(value) is tuple and address in tracks:
                return tuple([changed(address, each, index) for index, each in enumerate(value)])
            moves = shift and address in tracks and (address, part) in self._picked
            return _limited(tracks[address], round(value + shift, 9)) if moves else value

        return changed

    def handles(self) -> Iterator[tuple[Curve, int, int, Floats]]:
        """Beside each selected key: the curve, the stretch, 0 or 1 for its end, and the pixels of key and handle."""
        chosen = self.animating.session.chosen
        for curve in self.curves if sum(map(len, chosen.values())) <= _MOST_HANDLES else ():
            address, points = curve.track.address, curve.points
            for time in chosen.get(address, ()) if (address, curve.part) in self._picked else ():
                at = int(np.searchsorted(points[:, 0], time))
                for index, end in ((at, 0), (at - 1, 1)):
                    if 0 <= index < len(points) - 1 and curve.track.keys[index][2] not in _NO_HANDLES:
                        run = points[index + 1] - points[index]
                        if run[1]:
                            tip = points[index] + run * curve.handles(index)[2 * end : 2 * end + 2]
                            yield curve, index, end, self.pixels(np.array([points[index + end], tip]))

    def grab_handle(self, mouse: imgui.ImVec2) -> Gesture | None:
        near = (each for each in self.handles() if np.hypot(*(each[3][1] - (mouse.x, mouse.y))) < em(REACH))
        if (found := next(near, None)) is None:
            return None
        curve, index, end, _ = found
        (start, a), (stop, b) = curve.points[index : index + 2].tolist()

        def change() -> KeyChange:
            now, handles = imgui.get_mouse_pos(), list(curve.handles(index))
            x, y = (self.time.value(now.x) - start) / (stop - start), (self.values.value(now.y) - a) / (b - a)
            handles[2 * end : 2 * end + 2] = min(max(x, 0.0), 1.0), min(max(y, -1e3), 1e3)
            return lambda address, key: (key[0], key[1], tuple([round(each, 4) + 0.0 for each in handles]))

        return self.changing("Shape easing", change, {curve.track.address: frozenset([start])})

    def draw_keys(self) -> None:
        draw, time, curves = imgui.get_window_draw_list(), self.time, self.curves
        self.values.low, self.values.high = self.bottom, self.top
        for tick in self.values.ticks(em(1.8)):
            y = round(self.values.pixel(tick))
            draw.add_rect_filled((time.low, y), (time.high, y + 1), colors.GRID)
            draw.add_text((time.low + em(0.3), y - em(1)), packed(theme.DIM), f"{tick:g}")
        if self._lines[0] != (now := (curves, repr(time), repr(self.values))):
            self._lines = now, [[imgui.ImVec2(*at) for at in self.pixels(each.line(time)).tolist()] for each in curves]
        for curve, line in zip(curves, self._lines[1], strict=True):
            draw.add_polyline(line, packed(curve.color, 0.9), thickness=em(0.1), flags=0)  # type: ignore[arg-type]
        if len(curves) == _MOST_CURVES:
            text = "Click a track's name to see its curves."
            draw.add_text((time.high - em(18), self.top + em(0.2)), packed(theme.DIM), text)
        for _, _, _, (key, tip) in self.handles():
            draw.add_line(key.tolist(), tip.tolist(), packed(colors.KEY, 0.7))
            draw.add_circle_filled(tip.tolist(), em(0.22), packed(theme.TEXT))
        for curve in curves:
            self._draw_dots(curve.points, curve.color, 0.26)
        for curve in curves:
            if times := self.animating.session.chosen.get(curve.track.address):
                picked = (curve.track.address, curve.part) in self._picked
                points = curve.points[np.isin(curve.points[:, 0], list(times))]
                self._draw_dots(points, colors.ANIMATED, 0.38 if picked else 0.2)

    def _draw_dots(self, points: Floats, color: imgui.ImVec4, radius: float) -> None:
        """Keys that are too close to tell apart get no dots until the view is zoomed in."""
        seen = points[(points[:, 0] >= self.time.start) & (points[:, 0] <= self.time.end)]
        if len(seen) * em(0.5) < self.time.high - self.time.low:
            draw, fill, size = imgui.get_window_draw_list(), packed(color), em(radius)
            for pixel in self.pixels(seen).tolist():
                draw.add_ngon_filled(pixel, size, fill, 4)
