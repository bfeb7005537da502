"""Inspector widgets to choose, play and scrub an animator's clips."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import astuple, replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.panels.inspector.sections.naming import choose, draw_name
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.picker import Option
from greenroom.editor.ui.widgets import icon_button
from greenroom.features.animation.playback import Playback
from greenroom.scene.component_state import state_of

from .poses import ClipPreview, Poses

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

Chooser = Callable[["Editor", Any, str, float, imgui.ImVec4, Callable[[str], None]], None]
"""Draws the choice of a clip, given the animator, the current clip, a width, a colour and what to call."""


def draw_autoplay(slot: Slot) -> None:
    draw_name(slot, list(state_of(cast(Playback, slot.component)).known_clips), fa.ICON_FA_FILM, "None")


class Preview:
    """Clip controls for editing: they drive a preview and do not change the animator."""

    def __init__(self, editor: Editor, animator: Playback, clips: dict[str, float]) -> None:
        self._poses, self._animator = editor.service(Poses), animator
        shown = self._poses.previews.get(animator)
        self.active = shown is not None and shown.clip in clips
        first = animator.autoplay if animator.autoplay in clips else next(iter(clips))
        self._shown = shown if shown and self.active else ClipPreview(first)
        self.clip, self.time, self.playing, self.pinned = astuple(self._shown)

    def _show(self, **changes: Any) -> None:
        self._poses.previews[self._animator] = replace(self._shown, **changes)

    def play(self, clip: str) -> None:
        self._show(clip=clip, time=self.time if clip == self.clip else 0.0, playing=True)

    def hold(self, time: float) -> None:
        self._show(time=time, playing=False)

    def toggle_pin(self) -> None:
        self._show(pinned=not self.pinned)

    def stop(self) -> None:
        self._poses.previews.pop(self._animator, None)


class Live:
    """Clip controls for Play: they drive the animator itself."""

    def __init__(self, editor: Editor, animator: Playback, clips: dict[str, float]) -> None:
        self.clip, self.time = animator.current or next(iter(clips)), animator.time
        self.active, self.playing = animator.current is not None, animator.playing
        self._animator, self.stop = animator, animator.stop

    def play(self, clip: str) -> None:
        self._animator.resume()
        if clip != self._animator.current or not self._animator.playing:
            self._animator.play(clip)

    def hold(self, time: float) -> None:
        if not self.active:
            self._animator.play(self.clip)
        self._animator.pause()
        self._animator.time = time


def draw_controls(editor: Editor, components: list[Any], chooser: Chooser | None = None) -> None:
    animator: Playback = components[-1]
    if not (clips := state_of(animator).known_clips):
        return
    state = (Live if editor.playing else Preview)(editor, animator, clips)

    def options() -> list[Option]:
        return [Option(fa.ICON_FA_FILM, name, partial(state.play, name), f"{clips[name]:.2f} s") for name in clips]

    imgui.separator()
    width = lines.label(
        "Clip" if editor.playing else "Preview", help="Looking at a clip changes nothing that is saved."
    )
    color = theme.TEXT if state.active else theme.DIM
    if chooser:
        chooser(editor, animator, state.clip, width, color, state.play)
    else:
        choose(editor, "Shown clip", state.clip, width, options, color)
    if state.playing:
        if icon_button(fa.ICON_FA_PAUSE, "Pause the clip", on=True):
            state.hold(state.time)
    elif icon_button(fa.ICON_FA_PLAY, "Play the clip"):
        state.play(state.clip)
    lines.beside()
    if icon_button(fa.ICON_FA_STOP, "Stop the clip", enabled=state.active):
        state.stop()
    lines.beside()
    if isinstance(state, Preview):
        if icon_button(fa.ICON_FA_THUMBTACK, "Pin the preview", on=state.pinned):
            state.toggle_pin()
        lines.beside()
    imgui.set_next_item_width(-1)
    length, flags = clips[state.clip], imgui.SliderFlags_.always_clamp | imgui.SliderFlags_.no_round_to_format
    moved, time = imgui.slider_float("##Clip time", state.time, 0, length, f"%.2f of {length:.2f} s", flags)
    if moved:
        state.hold(min(time, length))
