"""Previews the selected emitters and their descendants, and the pinned ones, while the scene is being edited."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.document import Document
from greenroom.editor.model.labels import counted
from greenroom.editor.ui.panels.viewport.extending import StagePart
from greenroom.editor.ui.panels.viewport.pins import Pin, Pinning
from greenroom.editor.ui.widgets import colored, em, icon_button, note
from greenroom.features.particles.particle_system import ParticleSystem
from greenroom.features.particles.preview import Effect, Preview
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import subtree

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MOST_SELECTED = 40
_PLATE = 17, 4.1
"""The width and height of the preview controls, in font heights."""
_REST = 0.4
"""Seconds before a finished effect restarts."""


@dataclass(eq=False)
class _Shown(Effect):
    paused: bool = False
    pinned: GameObject | None = None
    """The object that it is listed under, while it is pinned."""


class ParticlePreview(StagePart, Pinning):
    """Runs the previews. Their particles are not the scene's, so they never reach a save, undo step or run."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._kept: dict[Document, list[_Shown]] = {}
        self._selected = _Shown([])
        """The emitters of the selection that are not pinned."""
        self._showing: list[Effect] = []
        self._chosen_for: object = None

    def closing(self) -> None:
        self._selected, self._chosen_for = _Shown([]), None
        self._show([])

    @property
    def _pinned(self) -> list[_Shown]:
        return self._kept.setdefault(self.editor.document, [])

    @property
    def _preview(self) -> Preview:
        preview: Preview = self.editor.document.engine.system(ParticleSystem).preview
        return preview

    @property
    def _controlled(self) -> _Shown:
        """The preview that the controls act on: that of the emitter selected last."""
        active = self.editor.document.selection.active
        emitter = active.get(ParticleSystem) if active and not self.editor.playing else None
        return next((each for each in self._pinned if emitter in each.emitters), self._selected)

    @property
    def emitters(self) -> list[ParticleSystem]:
        return self._controlled.emitters

    @property
    def time(self) -> float:
        return self._controlled.time

    @property
    def count(self) -> int:
        return self._count(self._controlled)

    def _count(self, shown: _Shown) -> int:
        return sum(map(self._preview.settled().count, shown.slots))

    def seek(self, time: float) -> None:
        self._preview.seek(self._controlled, time)
        self.stage.redraw()

    def pins(self) -> Iterator[Pin]:
        for shown in self._pinned:
            if (obj := shown.pinned) and obj.alive:
                toggle = partial(setattr, shown, "paused", not shown.paused)
                yield Pin(obj, obj.name, shown.time, not shown.paused, toggle, partial(self._unpin, shown))

    def _pin(self, obj: GameObject) -> None:
        self._selected.pinned = obj
        self._pinned.append(self._selected)
        self._selected, self._chosen_for = _Shown([]), None

    def _unpin(self, shown: _Shown) -> None:
        """The preview goes on only while its emitters are selected, as any other does."""
        self._pinned.remove(shown)
        shown.pinned, self._chosen_for = None, None
        if shown.emitters == self._unpinned_selection():
            self._selected = shown

    def update(self) -> None:
        editor, graph = self.editor, self.editor.document.graph
        self._kept = {document: kept for document, kept in self._kept.items() if document in editor.documents}
        state = editor.document.selection.version, graph.structure_version, graph.tables.of(ParticleSystem).version
        if self._chosen_for != (wanted := (state, bool(editor.playing))):
            self._chosen_for = wanted
            self._choose()
        for shown in (*self._pinned, self._selected) if self.stage.visible and not editor.playing else ():
            if not shown.paused:
                self._advance(shown)

    def _advance(self, shown: _Shown) -> None:
        if not (showing := list(filter(_shows_anything, shown.emitters))):
            return
        is_over = not any(each.loop for each in showing) and shown.time > max(each.duration for each in showing) + _REST
        if is_over and not self._count(shown):
            self._preview.seek(shown, 0.0)
        else:
            self._preview.run(shown, min(imgui.get_io().delta_time, 0.25))
        self.stage.redraw()

    def _unpinned_selection(self) -> list[ParticleSystem]:
        tops = [obj for obj in self.editor.document.selection.objects[-_MOST_SELECTED:] if obj.get(ParticleSystem)]
        found = {each: None for top in tops for obj in subtree(top) if (each := obj.get(ParticleSystem))}
        pinned = {each for shown in self._pinned for each in shown.emitters}
        return [each for each in found if each not in pinned]

    def _choose(self) -> None:
        for shown in self._pinned:
            shown.emitters = [each for each in shown.emitters if state_of(each).slot >= 0]
        self._pinned[:] = [each for each in self._pinned if each.emitters and each.pinned and each.pinned.alive]
        if (emitters := [] if self.editor.playing else self._unpinned_selection()) != self._selected.emitters:
            self._selected = _Shown(emitters)
        self._show([] if self.editor.playing else [each for each in (*self._pinned, self._selected) if each.emitters])

    def _show(self, effects: list[Effect]) -> None:
        # A scene that never had a preview need not load the particle system.
        if effects != self._showing:
            self._showing = effects
            self._preview.choose(effects)
            self.stage.redraw()

    def draw_controls(self, emitter: ParticleSystem) -> None:
        """Draw the controls in the viewport's corner, where they stay visible while the inspector scrolls."""
        (corner, room), size = self.stage.area, (em(_PLATE[0]), em(_PLATE[1]))
        fits = self.stage.is_drawn_last and (room >= np.multiply(size, 1.5)).all()
        if not fits or not (self.editor.playing or self.emitters):
            return
        imgui.push_clip_rect(corner.tolist(), (corner + room).tolist(), False)
        imgui.set_cursor_screen_pos((corner + room - size - em(0.5)).tolist())
        flags = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse
        with colored(child_bg=imgui.get_style_color_vec4(imgui.Col_.window_bg)):
            shown = imgui.begin_child("Particles", size, imgui.ChildFlags_.always_use_window_padding, flags)
        if shown:
            count = self._draw_live(emitter) if self.editor.playing else self._draw_preview(emitter)
            note(counted(count, "particle"))
        imgui.end_child()
        imgui.pop_clip_rect()

    def _draw_preview(self, emitter: ParticleSystem) -> int:
        shown = self._controlled
        icon, name = (fa.ICON_FA_PLAY, "Play the preview") if shown.paused else (fa.ICON_FA_PAUSE, "Pause the preview")
        shown.paused ^= icon_button(icon, name)
        imgui.same_line(0, 0)
        if icon_button(fa.ICON_FA_BACKWARD_STEP, "Restart the preview"):
            self.seek(0.0)
        imgui.same_line(0, 0)
        if icon_button(fa.ICON_FA_THUMBTACK, "Pin the particles", on=bool(shown.pinned)):
            self._unpin(shown) if shown.pinned else self._pin(emitter.object)
        imgui.same_line()
        imgui.set_next_item_width(-1)
        length = max(each.duration + each.lifetime for each in shown.emitters)
        flags = imgui.SliderFlags_.always_clamp | imgui.SliderFlags_.no_round_to_format
        moved, time = imgui.slider_float("##Preview time", self.time, 0, length, "%.2f s", flags)
        if moved:
            shown.paused = True
            self.seek(time)
        return self.count

    def _draw_live(self, emitter: ParticleSystem) -> int:
        if icon_button(fa.ICON_FA_PLAY, "Play the particles", on=emitter.playing):
            emitter.play(restart=True)
        imgui.same_line(0, 0)
        if icon_button(fa.ICON_FA_STOP, "Stop the particles", enabled=emitter.playing):
            emitter.stop()
        return emitter.count


def _shows_anything(emitter: ParticleSystem) -> bool:
    return (
        emitter.enabled
        and emitter.object.active_in_hierarchy
        and bool(emitter.rate or state_of(emitter).stored("bursts"))
    )
