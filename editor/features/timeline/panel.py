"""The Timeline panel."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, cast

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.labels import counted, field_label
from greenroom.editor.ui import theme
from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.panels.viewport.debug_draw import packed
from greenroom.editor.ui.service import Panel
from greenroom.editor.ui.widgets import elided, em, end_popup, icon_button, keys_text, note
from greenroom.features.timeline.easing import EASES
from greenroom.features.timeline.timeline import Timeline
from greenroom.scene.component_state import state_of

from .animating import Animating
from .curve_editor import CurveEditor
from .dope_sheet import DopeSheet
from .graph import Axis
from .key_editing import KeyEditing
from .keys import span_of
from .toolbar import Toolbar, beside
from .track_list import TrackList

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_LEAST_SECONDS = 5.0
"""A short clip is shown with room to grow to this."""


class TimelinePanel(Panel):
    title, icon, dock, order = "Timeline", fa.ICON_FA_TIMELINE, "bottom", 55
    flags = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse | imgui.WindowFlags_.no_nav

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._animating, self._editing = editor.service(Animating), editor.service(KeyEditing)
        self._toolbar, self.tracks, self.time = Toolbar(editor), TrackList(editor), Axis(0.0, _LEAST_SECONDS)
        self.sheet, self.curves = DopeSheet(editor, self.time, self.tracks), CurveEditor(editor, self.time, self.tracks)
        self._was_previewing = self._was_busy = False
        self._drawn_in = -1
        self._fitted_for: object = None
        self._checked_for: object = None

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drag the ruler", "Scrub the clip"
        yield "Drag a key, or a box", "Move or select keys; Shift adds, and Ctrl inverts snapping"
        yield "Drag a bar beside the selected keys", "Scale them in time"
        yield "Double click", "Go to a key, or add one"
        yield "Right click a key", "Set its easing"
        yield "Wheel, Shift and wheel, middle drag", "Zoom and pan the timeline; Ctrl and wheel works up and down"
        yield "Space, arrows, Home, End", "Preview the clip; step by a frame or a key"

    def own_edits(self) -> Mapping[str, Callable[[], object]]:
        editing = self._editing
        edits: dict[str, Callable[[], object]] = {
            "Cut": editing.cut,
            "Copy": editing.copy,
            "Paste": editing.paste,
            "Duplicate": editing.duplicate,
            "Delete": editing.delete,
            "Select all": editing.select_all,
            "Select none": partial(editing.choose, {}),
        }
        return {} if self.editor.playing else edits

    def opened(self) -> None:
        self.sheet.gesture = self.curves.gesture = None
        self._was_previewing = self._animating.session.previewing

    def update(self) -> None:
        previewing = self._animating.session.previewing
        if previewing and not self._was_previewing and self._drawn_in < imgui.get_frame_count() - 1:
            self.editor.layout.show(self)
        self._was_previewing = previewing

    def _fit(self) -> None:
        chosen = self._animating.session.chosen
        first, last = span_of(chosen) if chosen else (0.0, 0.0)
        self.time.fit(*((first, last) if first < last else (0.0, self._animating.length or _LEAST_SECONDS)), 0.06)
        self.curves.fit()

    def draw(self) -> None:
        animating, session = self._animating, self._animating.session
        self._drawn_in = imgui.get_frame_count()
        if self.editor.playing:
            note("Stop the game to edit clips.")
            return
        graph = self.curves if self.tracks.shows_curves else self.sheet
        if self._fitted_for != (shown := (id(session), session.owner, session.clip)):
            self._fitted_for, self.tracks.curves_shown = shown, frozenset()
            self.time.fit(0.0, max(animating.length * 1.1, _LEAST_SECONDS), 0.04)
        if self._checked_for is not animating.tracks and not graph.gesture:
            # An undo may have taken selected keys away.
            self._checked_for = animating.tracks
            self._editing.choose(self._editing.selected())
        self._take_keys(is_dragging=graph.gesture is not None)
        self._toolbar.draw()
        beside(3.6, 0.3)
        if icon_button(fa.ICON_FA_BEZIER_CURVE, "Curve editor", on=self.tracks.shows_curves):
            self.tracks.shows_curves = not self.tracks.shows_curves
        beside(0)
        if icon_button(fa.ICON_FA_EXPAND, "Frame the keys", keys="F"):
            self._fit()
        corner, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        if room.x < em(8) or room.y < em(2):
            return
        left, bottom = corner.x + round(min(em(14), room.x * 0.4)), corner.y + room.y + em(0.3)
        self.tracks.draw(left - corner.x - em(0.2), bottom - corner.y)
        graph.draw(left, corner.y, corner.x + room.x, bottom)
        if not animating.tracks:
            self._draw_advice(left, graph.top)
        if imgui.begin_popup("Key menu"):
            self._draw_menu()
            end_popup()

    def _draw_advice(self, left: float, top: float) -> None:
        obj = self.editor.document.selection.active
        text = (
            f"To animate {obj.name}, click the diamond beside a field in the inspector.\n"
            "Or press Record, move the playhead, and drag it in the viewport."
            if obj
            else "Select an object to animate it."
        )
        imgui.get_window_draw_list().add_text((left + em(3.5), top + em(1.2)), packed(theme.DIM), text)

    def _take_keys(self, *, is_dragging: bool) -> None:
        animating, io = self._animating, imgui.get_io()
        # Escape may just have ended typing or closed a popup.
        was_busy, self._was_busy = (
            self._was_busy,
            io.want_text_input or imgui.is_popup_open("", imgui.PopupFlags_.any_popup),
        )
        if was_busy or self._was_busy or is_dragging or io.key_mods or self.editor.layout.focused is not self:
            return
        rate, time = self._animating.rate, animating.session.time
        actions: dict[imgui.Key, Callable[[], object]] = {
            imgui.Key.left_arrow: lambda: animating.seek((round(time * rate) - 1) / rate),
            imgui.Key.right_arrow: lambda: animating.seek((round(time * rate) + 1) / rate),
            imgui.Key.down_arrow: partial(animating.jump, -1),
            imgui.Key.up_arrow: partial(animating.jump, 1),
            imgui.Key.space: animating.toggle_playing,
            imgui.Key.home: partial(animating.seek, 0.0),
            imgui.Key.end: partial(animating.seek, animating.length),
            imgui.Key.escape: animating.stop,
            imgui.Key.f: self._fit,
        }
        for key, action in actions.items():
            if imgui.is_key_pressed(key, key != imgui.Key.space):
                action()

    def _draw_menu(self) -> None:
        editing, later = self._editing, self.editor.later
        eases = {key[2] for keys in editing.selected().values() for key in keys}
        if imgui.begin_menu("Easing", bool(eases)):
            for ease in EASES:
                if imgui.menu_item_simple(field_label(ease), selected=eases == {ease}):
                    later(partial(editing.set_ease, ease), "Setting the easing")
            imgui.end_menu()
        imgui.separator()
        for label, icon, keys, run, enabled in (
            ("Cut", fa.ICON_FA_SCISSORS, "Ctrl+X", editing.cut, eases),
            ("Copy", fa.ICON_FA_COPY, "Ctrl+C", editing.copy, eases),
            ("Paste at the playhead", fa.ICON_FA_PASTE, "Ctrl+V", editing.paste, editing.copied),
            ("Duplicate to the playhead", fa.ICON_FA_CLONE, "Ctrl+D", editing.duplicate, eases),
            ("Reverse", fa.ICON_FA_RIGHT_LEFT, "", editing.reverse, eases),
            ("Delete", fa.ICON_FA_TRASH, "Delete", editing.delete, eases),
        ):
            if imgui.internal.menu_item_ex(label, icon, keys_text(keys), False, bool(enabled)):
                later(run, label)


def draw_lengths(slot: Slot) -> None:
    """The stored lengths are only minimums, so show how long the clips really are."""
    durations = state_of(cast(Timeline, slot.component)).catalog.durations
    text = ", ".join(f"{name} {length:g} s" for name, length in islice(durations.items(), 20)) or "No clips"
    imgui.align_text_to_frame_padding()
    imgui.text_colored(theme.DIM, elided(text, imgui.calc_item_width()))


def draw_tracks(slot: Slot) -> None:
    """In the inspector, a Timeline's tracks are a button that opens them in the panel."""
    editor, timeline = slot.editor, slot.component
    keys = sum(len(track["keys"]) for track in slot.value)
    text = f"{fa.ICON_FA_TIMELINE}  Edit {counted(keys, 'key')}"
    if lines.field_button(text, "Open the tracks", imgui.calc_item_width()):
        if not editor.playing:
            editor.service(Animating).open(cast(Timeline, timeline))
        editor.layout.show(editor.service(TimelinePanel))
