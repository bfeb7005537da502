"""The top of the Timeline panel: the clip, its settings, and the transport controls."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.entry import Entry, NumberStyle
from greenroom.editor.ui.icons import object_icon
from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.panels.inspector.sections.naming import choose
from greenroom.editor.ui.picker import Option
from greenroom.editor.ui.widgets import colored, em, end_popup, flat_button, icon_button, tooltip
from greenroom.features.timeline.timeline import Timeline
from greenroom.features.timeline.tracks import LATEST
from greenroom.scene.field_types import Range

from . import colors
from .animating import FRAME_RATES, Animating
from .cameras import ViewKeys

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_SECONDS = NumberStyle(0.01, "s", Range(0, LATEST))


def beside(width: float, gap: float = 0.1) -> None:
    """Put the next item on this line if so many font heights fit."""
    imgui.same_line(0, em(gap))
    if imgui.get_content_region_avail().x < em(width):
        imgui.new_line()


class Toolbar:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._animating = editor, editor.service(Animating)
        self._renaming = self._starts_renaming = False

    def draw(self) -> None:
        self._draw_timelines()
        beside(10, 0.3)
        imgui.begin_disabled(not self._animating.timeline)
        self._draw_clips()
        imgui.end_disabled()
        beside(15, 0.7)
        self._draw_transport()
        beside(9, 0.5)
        imgui.begin_disabled(not self._animating.durations)
        self._draw_clip_settings()
        imgui.end_disabled()
        beside(6, 0.7)
        if icon_button(fa.ICON_FA_VIDEO, "Key camera from view", keys="Shift+I"):
            self._editor.later(self._editor.service(ViewKeys).key_camera, "Keying the camera")
        beside(0)
        self._draw_snapping()

    def _draw_timelines(self) -> None:
        editor, animating = self._editor, self._animating

        def show(timeline: Timeline) -> None:
            animating.open(timeline)
            # It was chosen for the selected object, which is about to be keyed in it.
            animating.session.pinned = True

        def options() -> list[Option]:
            return [
                Option(object_icon(each.object), each.object.name, partial(show, each), ", ".join(each.clips[:3]))
                for each in editor.document.graph.tables.of(Timeline)
            ]

        name, color = (each.object.name, theme.TEXT) if (each := animating.timeline) else ("No Timeline", theme.DIM)
        choose(editor, "Shown Timeline", name, em(7.5), options, color)
        tooltip("The object whose Timeline holds these clips")
        beside(0)
        pin = "Keep this Timeline open, to key other objects in it"
        if icon_button(fa.ICON_FA_THUMBTACK, pin, on=animating.session.pinned, enabled=each is not None):
            animating.session.pinned = not animating.session.pinned

    def _draw_clips(self) -> None:
        editor, animating, clip = self._editor, self._animating, self._animating.session.clip
        timeline = animating.timeline

        def options() -> list[Option]:
            clips = [
                Option(fa.ICON_FA_FILM, name, partial(animating.open, timeline, name), f"{length:.2f} s")
                for name, length in animating.durations.items()
            ]
            return [*clips, Option(fa.ICON_FA_PLUS, "New clip", self._add)]

        if self._renaming and timeline and clip:
            imgui.set_next_item_width(em(7.5))
            rename, start = partial(self._rename, timeline, clip), self._starts_renaming
            self._renaming = editor.service(Entry).text("##Clip name", clip, rename, start=start)
        else:
            choose(editor, "Shown clip", clip or "No clip", em(7.5), options, theme.TEXT if clip else theme.DIM)
        self._starts_renaming = False
        beside(0)
        if icon_button(fa.ICON_FA_ELLIPSIS_VERTICAL, "Clip options"):
            imgui.open_popup("Clip menu")
        if imgui.begin_popup("Clip menu"):
            for label, icon, run in (
                ("New clip", fa.ICON_FA_PLUS, self._add),
                ("Rename clip", fa.ICON_FA_PEN, self._begin_renaming),
                ("Duplicate clip", fa.ICON_FA_CLONE, self._duplicate),
                ("Delete clip", fa.ICON_FA_TRASH, self._delete),
            ):
                if lines.menu_item(label, icon, bool(clip) or label == "New clip"):
                    editor.later(run, label)
            end_popup()

    def _begin_renaming(self) -> None:
        self._renaming = self._starts_renaming = True

    def _make(self, label: str, stem: str, make: Callable[[Timeline, str], None]) -> None:
        if timeline := self._animating.timeline:
            names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
            name = next(each for each in names if each not in self._animating.durations)
            with self._editor.document.history.step(label):
                make(timeline, name)
            self._animating.open(timeline, name)
            self._begin_renaming()

    def _add(self) -> None:
        self._make("Add clip", "Clip", Timeline.add_clip)

    def _duplicate(self) -> None:
        clip = self._animating.session.clip
        self._make("Duplicate clip", clip, lambda timeline, name: timeline.copy_clip(clip, name))

    def _rename(self, timeline: Timeline, clip: str, name: str) -> None:
        timeline.rename_clip(clip, name.strip())
        if self._animating.timeline is timeline:
            self._animating.open(timeline, name.strip())

    def _delete(self) -> None:
        if timeline := self._animating.timeline:
            with self._editor.document.history.step("Delete clip"):
                timeline.remove_clip(self._animating.session.clip)

    def _draw_transport(self) -> None:
        animating, session = self._animating, self._animating.session
        can_key = bool(animating.timeline or self._editor.document.selection.active)
        with colored(text=colors.RECORDING, header=colors.RECORDED_FIELD):
            if icon_button(fa.ICON_FA_CIRCLE, "Record: every edit sets a key", on=session.recording, enabled=can_key):
                animating.toggle_recording()
        beside(0)
        if icon_button(fa.ICON_FA_BACKWARD_STEP, "Previous key", keys="Down"):
            animating.jump(-1)
        beside(0)
        icon, name = (fa.ICON_FA_PAUSE, "Pause the clip") if session.playing else (fa.ICON_FA_PLAY, "Preview the clip")
        if icon_button(icon, name, on=session.playing, enabled=animating.length > 0, keys="Space"):
            animating.toggle_playing()
        beside(0)
        if icon_button(fa.ICON_FA_FORWARD_STEP, "Next key", keys="Up"):
            animating.jump(1)
        beside(0)
        with colored(text=colors.ANIMATED if session.previewing else theme.TEXT):
            if icon_button(fa.ICON_FA_STOP, "End the preview", enabled=session.previewing, keys="Escape"):
                animating.stop()
        beside(0, 0.3)
        self._seconds("Playhead", session.time, animating.seek)

    def _seconds(self, name: str, value: float, write: Callable[[float], object]) -> None:
        imgui.set_next_item_width(em(3.9))
        self._editor.service(Entry).number(f"##{name}", value, lambda change: write(change(value)), _SECONDS, False)
        tooltip(name)

    def _draw_clip_settings(self) -> None:
        timeline, clip = self._animating.timeline, self._animating.session.clip
        imgui.align_text_to_frame_padding()
        imgui.text_colored(theme.DIM, "of")
        beside(0, 0.4)
        self._seconds("Clip length", self._animating.length, partial(timeline.set_length, clip) if timeline else float)
        beside(0, 0.3)
        if icon_button(fa.ICON_FA_REPEAT, "Loop", on=bool(timeline and timeline.loop)) and timeline:
            timeline.loop = not timeline.loop
        beside(0)
        starts = bool(timeline and clip and timeline.autoplay == clip)
        if flat_button("Autoplay", "Play this clip when the game starts", 0, on=starts) and timeline:
            timeline.autoplay = "" if starts else clip

    def _draw_snapping(self) -> None:
        settings, animating = self._editor.settings, self._animating
        hint = f"Snap to {animating.rate} frames a second. Ctrl inverts it, and a right click sets the rate."
        if flat_button(f"{fa.ICON_FA_MAGNET}###Snap keys", hint, imgui.get_frame_height() * 1.15, on=animating.snaps):
            settings.set("timeline_snap", not animating.snaps)
        if imgui.begin_popup_context_item("Frame rates"):
            for rate in FRAME_RATES:
                if imgui.menu_item_simple(f"{rate} frames a second", selected=rate == animating.rate):
                    settings.set("timeline_rate", rate)
            end_popup()
