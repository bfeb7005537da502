"""The dope sheet: each track's keys along a line."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.panels.viewport.debug_draw import packed
from greenroom.editor.ui.widgets import elided, em
from greenroom.scene.columns import Floats

from . import colors
from .graph import REACH, Axis, Graph
from .keys import Chosen
from .pose import Bound
from .rows import Row
from .track_list import TrackList, switch_label

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MOST_BARS = 200


class DopeSheet(Graph):
    def __init__(self, editor: Editor, time: Axis, tracks: TrackList) -> None:
        super().__init__(editor, time)
        self._list = tracks
        self._chosen_times: tuple[Chosen, dict[Row, Floats]] = {}, {}

    def navigate(self, pan: float, notches: float) -> None:
        self._list.scroll_by(-pan - notches * em(3))

    def _row_at(self, y: float) -> Row | None:
        return next(iter(self._list.rows_between(y, y)), None)

    def keys_at(self, mouse: imgui.ImVec2) -> Chosen:
        if (row := self._row_at(mouse.y)) is None:
            return {}
        distances = np.abs(self.time.pixel(row.times) - mouse.x)
        time = float(row.times[distances.argmin()])
        return row.keys_between(time, time) if distances.min() <= em(REACH) else {}

    def keys_in(self, low: imgui.ImVec2, high: imgui.ImVec2) -> Chosen:
        found: Chosen = {}
        rows = self._list.rows_between(low.y, high.y)
        for row in rows:
            # A box that takes in some of a heading's tracks means only those.
            if row.is_track or row is rows[-1] or (row.owner and row.owner in self._list.folded):
                found |= row.keys_between(self.time.value(low.x), self.time.value(high.x))
        return found

    def double_click(self, mouse: imgui.ImVec2) -> None:
        if row := self._row_at(mouse.y):
            self.animating.seek(self.snapped(self.time.value(mouse.x)))
            self.editor.later(lambda: self._list.key_tracks(row.tracks), "Keying")

    def _chosen_in(self, row: Row) -> Floats:
        chosen = self.animating.session.chosen
        if self._chosen_times[0] is not chosen or len(self._chosen_times[1]) > 200:
            self._chosen_times = chosen, {}
        if row not in (known := self._chosen_times[1]):
            times = frozenset().union(*(chosen.get(track.address, ()) for track in row.tracks))
            known[row] = np.array(sorted(times), float)
        return known[row]

    def _pixels(self, times: Floats) -> list[float]:
        """The keys in view. Of those that would hide each other, one is drawn."""
        first, last = np.searchsorted(
            times, (self.time.value(self.time.low - em(1)), self.time.value(self.time.high + em(1)))
        )
        pixels = self.time.pixel(times[first:last]).round()
        return pixels[np.diff(pixels // em(0.4), prepend=-np.inf) > 0].tolist()  # type: ignore[no-any-return]

    def draw_keys(self) -> None:
        draw, height = imgui.get_window_draw_list(), imgui.get_frame_height()
        for row, top in self._list.placed_rows():
            y, radius = round(top + height / 2), em(0.36 if row.is_track else 0.3)
            if not row.is_track:
                draw.add_rect_filled((self.time.low, top), (self.time.high, top + height), 0x0CFFFFFF)
            elif row.tracks[0].switches:
                self._draw_bars(row.tracks[0], top, height)
            else:
                start, end = self.time.pixel(row.times[[0, -1]]).clip(self.time.low, self.time.high).tolist()
                draw.add_rect_filled((start, y - 1), (end, y + 1), 0x30FFFFFF)
            plain = theme.ERROR if row.is_track and not row.tracks[0].target else colors.KEY
            layers = (row.times, plain if row.is_track else theme.DIM), (self._chosen_in(row), colors.ANIMATED)
            for times, color in layers:
                fill = packed(color)
                for x in self._pixels(times):
                    draw.add_ngon_filled((x, y), radius, fill, 4)

    def _draw_bars(self, track: Bound, top: float, height: float) -> None:
        """Name the camera or the model clip of each stretch."""
        draw, time = imgui.get_window_draw_list(), self.time
        last = max(time.end, track.keys[-1][0]), None, None
        stretches = [
            pair for pair in pairwise((*track.keys, last)) if pair[1][0] > time.start and pair[0][0] < time.end
        ]
        for (start, value, _), (end, _, _) in stretches if len(stretches) < _MOST_BARS else ():
            left, right = max(time.pixel(start), time.low), min(time.pixel(end), time.high) - 2
            color = packed(theme.LINKED if value else colors.IDLE, 0.25)
            draw.add_rect_filled((left, top + 2), (right, top + height - 2), color, em(0.2))
            text = elided(switch_label(self.editor, track, value), right - left - em(1))
            if right - left > em(2):
                draw.add_text((left + em(0.7), top + em(0.25)), packed(theme.TEXT), text)
