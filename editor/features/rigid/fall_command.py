"""Fall into place: the selection is shown falling, and the scene is edited only once it has landed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from time import perf_counter

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui.panels.viewport.extending import SceneOverlay
from greenroom.editor.ui.service import Command
from greenroom.editor.ui.widgets import em
from greenroom.player.pacing import STEP, Pacer

from .falling import MOST_STEPS, Fall

_BUDGET = 0.05
"""Seconds of solving after which a frame is drawn, so that a large pile can still be cancelled."""


class FallIntoPlace(SceneOverlay):
    fall: Fall | None = None
    _began_at: object = None
    _pacer: Pacer

    def commands(self) -> Iterator[Command]:
        def enabled() -> bool:
            movable = self.stage.row_flags.movable
            return bool(movable and movable[0].parent) and not self.editor.playing and not self.fall

        icon = fa.ICON_FA_CUBES_STACKED
        yield Command("Object", "Fall into place", self._begin, ("Alt+G",), icon, enabled, group=10, context=True)

    def _state(self) -> object:
        document = self.editor.shown
        return id(document), document.history.version, document.graph.structure_version, document.history.has_open_edits

    def _begin(self) -> None:
        document = self.editor.document
        document.history.commit()
        fall = Fall(document, self.stage.row_flags.movable)
        if fall.count:
            self.fall, self._pacer, self._began_at = fall, Pacer(), self._state()
        else:
            self.editor.messages.add("warning", "Nothing selected can fall. It needs a mesh, a sprite or a collider.")

    def _under_way(self) -> Fall | None:
        if self.fall and self._began_at != self._state():
            self.fall = None
            self.editor.messages.add("info", "The fall was cancelled, as the scene changed.")
        return self.fall

    def update(self) -> None:
        if (fall := self._under_way()) is None:
            return
        self.editor.keep_awake()
        if self.editor.dialogs:
            return
        self.editor.take_keys()
        # It stays dropped if a step fails.
        self.fall, is_free = None, not imgui.get_io().want_text_input
        if is_free and imgui.is_key_pressed(imgui.Key.escape, False):
            return
        is_kept = is_free and fall.steps > 0 and imgui.is_key_pressed(imgui.Key.space, False)
        began = perf_counter()
        for _ in range(0 if is_kept else self._pacer.steps_for(imgui.get_io().delta_time)):
            if not fall.is_over and perf_counter() - began < _BUDGET:
                fall.step()
        if is_kept or fall.is_over:
            self._finish(fall)
        else:
            self.fall = fall

    def _finish(self, fall: Fall) -> None:
        fall.keep()
        if fall.lost:
            who = repr(fall.lost[0].name) + (f" and {len(fall.lost) - 1:,} more" if len(fall.lost) > 1 else "")
            self.editor.messages.add("warning", f"{who} found nothing to land on, and did not move.")
        if fall.is_over and not fall.is_at_rest:
            self.editor.messages.add("warning", f"Some objects were still moving after {MOST_STEPS * STEP:.0f} s.")

    def closing(self) -> None:
        self.fall = None

    def preview_version(self) -> object:
        return self.fall and self.fall.steps

    def previewing(self) -> AbstractContextManager[object]:
        fall = self._under_way()
        return fall.showing() if fall else nullcontext()

    def draw(self) -> None:
        if (fall := self.fall) and self.stage.in_first_view:
            lens = self.stage.lens
            text = f"{fall.count:,} falling  ·  Space keeps it as it is  ·  Escape cancels"
            left = max((lens.size[0] - imgui.calc_text_size(text).x) / 2, 0)
            self.stage.debug_draw.label((lens.corner[0] + left, lens.corner[1] + em(0.6)), text)
