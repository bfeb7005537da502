"""Splitting the viewport into four views: the commands, and the dividers between the views."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.placing.row_flags import Mask
from greenroom.editor.ui import theme
from greenroom.editor.ui.service import Command
from greenroom.editor.ui.widgets import em

from .debug_draw import packed
from .extending import StagePart
from .stage import Drag
from .views import GAP, LEAST_SHARE

_REACH = 0.3
"""How near the mouse must come to a divider, in font heights."""
_CURSORS = {
    (True, False): imgui.MouseCursor_.resize_ew,
    (False, True): imgui.MouseCursor_.resize_ns,
    (True, True): imgui.MouseCursor_.resize_all,
}


class Splitting(StagePart):
    _dragged: tuple[Drag, Mask] | None = None

    def commands(self) -> Iterator[Command]:
        stage, command = self.stage, partial(Command, "View", group=12)

        def is_split() -> bool:
            return stage.views.split

        yield command("Four views", self.toggle, ("4", "Keypad 4"), fa.ICON_FA_TABLE_CELLS_LARGE, checked=is_split)
        yield command(
            "Maximise this view",
            self._maximise,
            ("Shift+Space",),
            enabled=is_split,
            checked=lambda: stage.views.maximised is not None,
        )
        yield command("Reset the four views", lambda: stage.views.reset(), enabled=is_split)

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drag between the four views", "Resize them; a double click evens them"

    def toggle(self) -> None:
        self.stage.views.set_split(not self.stage.views.split)
        self.stage.settle()

    def _maximise(self) -> None:
        stage = self.stage
        stage.views.maximised = stage.active if stage.views.maximised is None else None
        stage.settle()

    def _under_mouse(self) -> Mask:
        """Whether the vertical divider and the horizontal one are being dragged, or would be by a press."""
        stage = self.stage
        if self._dragged and self._dragged[0] is stage.drag:
            return self._dragged[1]
        near: Mask = np.abs(stage.mouse - stage.views.crossing(*stage.area) - GAP / 2) <= em(_REACH)
        return near & (stage.hovered and not stage.drag)

    def draw(self) -> None:
        stage, (corner, size) = self.stage, self.stage.area
        if len(stage.views.shown) == 1:
            return
        crossing, hot, screen = stage.views.crossing(corner, size), self._under_mouse(), stage.debug_draw.screen
        lens = stage.active_lens
        screen.add_rect(lens.corner.tolist(), (lens.corner + lens.size).tolist(), packed(theme.ACCENT, 0.6))
        for axis in np.flatnonzero(hot).tolist():
            low, high = corner.copy(), corner + size
            low[axis], high[axis] = crossing[axis], crossing[axis] + GAP
            screen.add_rect_filled(low.tolist(), high.tolist(), packed(theme.ACCENT))
        if cursor := _CURSORS.get(tuple(hot.tolist())):
            imgui.set_mouse_cursor(cursor)

    def press(self) -> Drag | None:
        """The drag of the dividers under the mouse, if any."""
        stage, views = self.stage, self.stage.views
        if len(views.shown) == 1 or not (held := self._under_mouse()).any():
            return None
        before = views.dividers
        start = np.where(held & imgui.is_mouse_double_clicked(0), 0.5, before)

        def update() -> None:
            shares = start + held * (stage.mouse - drag.start) / stage.area[1]
            across, down = shares.clip(LEAST_SHARE, 1 - LEAST_SHARE).tolist()
            views.dividers = across, down

        def cancel() -> None:
            views.dividers = before

        drag = Drag("", update, cancel=cancel)
        self._dragged = drag, held
        return drag
