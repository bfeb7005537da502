"""The names of a clip's tracks, left of their keys, and the list that adds one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.components.camera import Camera
from greenroom.editor.ui import theme
from greenroom.editor.ui.icons import component_icon, object_icon
from greenroom.editor.ui.keying import KEY_WIDTH
from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.panels.inspector.sections.naming import choose
from greenroom.editor.ui.panels.viewport.debug_draw import packed
from greenroom.editor.ui.picker import Option, Picker, narrowed
from greenroom.editor.ui.widgets import elided, em, end_popup, flat_button, glyph_button, tooltip
from greenroom.features.animation.playback import Playback
from greenroom.features.timeline.curves import value_at
from greenroom.features.timeline.targets import CAMERA, CLIP, path_of
from greenroom.scene.component_state import state_of
from greenroom.scene.field_types import ColorType, VectorType
from greenroom.scene.internal import components_of
from greenroom.scene.keyed_tracks import Address
from greenroom.scene.objects import GameObject
from greenroom.scene.records import OBJECT
from greenroom.scene.tree import subtree
from greenroom.spatial.view import scene_camera

from . import colors
from .animating import Animating, is_keyable
from .buttons import diamond, remove_keys_at_playhead
from .keys import joined, key_at, new_key, rewritten, with_keys
from .pose import Bound
from .rows import Row, rows_of, track_label

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MOST_SEARCHED = 2000
"""How many objects under the selected one are searched for animators."""


def switch_label(editor: Editor, track: Bound, value: Any) -> str:
    if track.address[2] != CAMERA:
        return str(value) or "Stop"
    obj = value and editor.document.graph.objects.get(value.id)
    return obj.name if obj else "Missing camera" if value else "Game camera"


def _letters(track: Bound) -> str:
    kind = track.target.kind if track.target else None
    letters = "xyz" if isinstance(kind, VectorType) else "rgba" if isinstance(kind, ColorType) else ""
    return letters and letters[: len(track.keys[0][1])]


class TrackList:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._animating = editor, editor.service(Animating)
        self.folded: set[int] = set()
        self.curves_shown: frozenset[Address] = frozenset()
        """The tracks whose names were clicked. With none, the curve editor shows them all."""
        self.hidden_parts: frozenset[tuple[Address, int | None]] = frozenset()
        """The parts of vectors and colours that the curve editor leaves out."""
        self.shows_curves = False
        self._rows: list[Row] = []
        self._made_for: tuple[object, object] = None, None
        self._top = self._bottom = self._scroll = self._scroll_by = 0.0

    @property
    def rows(self) -> list[Row]:
        tracks = self._animating.tracks
        if self._made_for[0] is not tracks or self._made_for[1] != self.folded:
            self._made_for = tracks, set(self.folded)
            self._rows = rows_of(tracks, self._editor.document.graph.objects, self.folded)
        return self._rows

    def scroll_by(self, pixels: float) -> None:
        self._scroll_by += pixels

    def _index_at(self, y: float) -> int:
        return max(int((y - self._top + self._scroll) // imgui.get_frame_height()), 0)

    def rows_between(self, top: float, bottom: float) -> list[Row]:
        return self.rows[self._index_at(top) : self._index_at(bottom) + 1]

    def placed_rows(self) -> Iterator[tuple[Row, float]]:
        """The rows in view, each with its top pixel."""
        for index, row in enumerate(self.rows_between(self._top, self._bottom), self._index_at(self._top)):
            yield row, self._top - self._scroll + index * imgui.get_frame_height()

    def key_tracks(self, tracks: Sequence[Bound]) -> None:
        """Add keys at the playhead that hold the tracks' values there."""
        animating, time = self._animating, self._animating.session.time
        added = {
            address: [new_key(keys, time, value_at(keys, target.kind, time))]
            for address, keys, target in tracks
            if target
        }
        with self._editor.document.history.step("Add keys"):
            animating.store(with_keys(animating.stored, added))
        animating.seek(time)

    def _key(self, obj: GameObject, path: str, value: Any) -> None:
        with self._editor.document.history.step(f"Key {track_label(path).lower()}"):
            self._animating.set_keys({(obj, path): value}, self._animating.session.time)
        self._animating.seek(self._animating.session.time)

    def _switch_options(self, obj: GameObject, path: str, animator: Any) -> list[Option]:
        key = partial(partial, self._key, obj, path)
        if path == CAMERA:
            cameras = [each.object for each in self._editor.document.graph.tables.of(Camera)]
            back = Option(
                fa.ICON_FA_GAMEPAD, "Game camera", key(None), help="End the cuts, and go back to the game's own"
            )
            return [*(Option(fa.ICON_FA_VIDEO, each.name, key(each)) for each in cameras), back]
        clips = state_of(animator).known_clips.items()
        stop = Option(fa.ICON_FA_STOP, "Stop", key(""))
        return [*(Option(fa.ICON_FA_FILM, name, key(name), f"{length:.2f} s") for name, length in clips), stop]

    def _new_tracks(self) -> Iterator[Option]:
        document, animating = self._editor.document, self._animating
        obj, objects = document.selection.active, document.selection.objects
        if camera := obj if obj and obj.get(Camera) else scene_camera(document.graph):
            yield Option(fa.ICON_FA_VIDEO, "Camera cuts", partial(self._key, camera, CAMERA, camera), camera.name)
        if obj is None:
            return
        for each in islice(subtree(obj), _MOST_SEARCHED):
            for key, animator in components_of(each).items():
                if key != "Timeline" and isinstance(animator, Playback) and (clips := state_of(animator).known_clips):
                    first = animator.autoplay if animator.autoplay in clips else next(iter(clips))
                    choose_it = partial(self._key, each, path_of(key, CLIP), first)
                    yield Option(fa.ICON_FA_FILM, "Play clips", choose_it, each.name)
        fields = [(OBJECT, name) for name in ("position", "rotation", "scale", "active")]
        fields += [(key, name) for key, each in components_of(obj).items() for name in state_of(each).declarations()]
        for key, name in fields:
            if is_keyable(obj, key, name) and (obj.id, key, name) not in animating.fields:
                icon = fa.ICON_FA_UP_DOWN_LEFT_RIGHT if key == OBJECT else component_icon(key)
                having = [each for each in objects if is_keyable(each, key, name)]
                add = partial(animating.key_fields, having, key, [name])
                yield Option(icon, track_label(path_of(key, name)), add, obj.name)

    def draw(self, width: float, height: float) -> None:
        corner, line = imgui.get_cursor_screen_pos(), imgui.get_frame_height()
        hint = "Animate a field of the selected object, cut between cameras, or play a model's clips"
        if flat_button(f"{fa.ICON_FA_PLUS}  Add track###Add track", hint, 0):
            imgui.open_popup("New track")
        self._editor.service(Picker).popup("New track", lambda: partial(narrowed, list(self._new_tracks())))
        self._top, self._bottom = corner.y + line, corner.y + height
        imgui.set_cursor_screen_pos((corner.x, self._top))
        imgui.set_next_window_content_size((0, len(self.rows) * line))
        if self._scroll_by:
            imgui.set_next_window_scroll((-1, max(self._scroll + self._scroll_by, 0)))
        if imgui.begin_child("Tracks", (width, height - line)):
            self._scroll, self._scroll_by, room = imgui.get_scroll_y(), 0.0, imgui.get_content_region_avail().x
            for row, top in self.placed_rows():
                imgui.push_id(str(hash((row.owner, row.is_track and row.tracks[0].address[2]))))
                self._draw_row(row, corner.x, top, room)
                imgui.pop_id()
        imgui.end_child()

    def _draw_row(self, row: Row, left: float, top: float, width: float) -> None:
        editor, animating, draw = self._editor, self._animating, imgui.get_window_draw_list()
        obj, track, line = editor.document.graph.objects.get(row.owner), row.tracks[0], imgui.get_frame_height()
        is_switch, indent = (
            row.is_track and track.switches,
            em(1.9 if row.is_track and row.owner else 1.1 if row.owner else 0.4),
        )
        room = width - em(KEY_WIDTH + 0.3) - (em(6.5) if is_switch else 0)
        letters = _letters(track) if row.is_track and self.shows_curves else ""
        room -= em(0.9) * len(letters)
        for part, letter in enumerate(letters):
            imgui.set_cursor_screen_pos((left + room + em(0.9) * part, top))
            color = colors.IDLE if (track.address, part) in self.hidden_parts else (*theme.AXES, theme.TEXT)[part]
            if glyph_button(letter, f"Show or hide the {letter} curve", color, em(0.9)):
                self.hidden_parts ^= {(track.address, part)}
        if row.is_track and track.address in self.curves_shown:
            draw.add_rect_filled((left, top), (left + room, top + line), imgui.get_color_u32(imgui.Col_.header, 0.6))
        elif not row.is_track:
            draw.add_rect_filled((left, top), (left + width, top + line), 0x0CFFFFFF)
        if row.owner and not row.is_track:
            imgui.set_cursor_screen_pos((left, top))
            caret = fa.ICON_FA_CARET_RIGHT if row.owner in self.folded else fa.ICON_FA_CARET_DOWN
            if glyph_button(caret, "Fold or unfold", theme.DIM, indent):
                self.folded ^= {row.owner}
        imgui.set_cursor_screen_pos((left + indent, top))
        if imgui.invisible_button(f"##{row.label.replace('#', '')} row", (max(room - indent, 1), line)):
            self._click(row, obj)
        broken = not all(each.target for each in row.tracks) and bool(row.is_track or not obj) and bool(row.owner)
        if broken and imgui.is_item_hovered() and (timeline := animating.timeline):
            tooltip(f"{state_of(timeline).fault(track.address)} Right click to give its keys to the selected object.")
        if imgui.begin_popup_context_item("Track menu"):
            self._draw_menu(row)
            end_popup()
        label = f"{object_icon(obj)}  {row.label}" if obj and not row.is_track else row.label
        label = "Clip" if is_switch and row.owner else label
        color = theme.ERROR if broken else theme.LABEL if row.is_track else theme.TEXT
        draw.add_text((left + indent, top + em(0.27)), packed(color), elided(label, room - indent))
        if is_switch and (target := track.target):
            imgui.set_cursor_screen_pos((left + room, top))
            animator = components_of(target.object).get(target.key)
            options = partial(self._switch_options, target.object, track.address[2], animator)
            value = value_at(track.keys, target.kind, animating.session.time)
            choose(editor, f"{row.label} choice", switch_label(editor, track, value), em(6.4), options)
        if row.is_track and track.target:
            imgui.set_cursor_screen_pos((left + width - em(KEY_WIDTH + 0.2), top))
            on_key = bool(key_at(track.keys, animating.session.time))
            if diamond(f"{row.label} key", row.label.lower(), animated=True, on_key=on_key):
                toggle = partial(remove_keys_at_playhead, animating) if on_key else self.key_tracks
                editor.later(partial(toggle, row.tracks), "Keying")

    def _click(self, row: Row, obj: GameObject | None) -> None:
        session, own = self._animating.session, frozenset(track.address for track in row.tracks)
        adds, keys = imgui.get_io().key_shift or imgui.get_io().key_ctrl, row.keys_between(0, float("inf"))
        self.curves_shown = self.curves_shown | own if adds else own if row.owner or row.is_track else frozenset()
        session.chosen = joined(session.chosen, keys) if adds else keys
        if obj:
            self._editor.document.selection.set([obj])
            self._animating.keep_open()

    def _draw_menu(self, row: Row) -> None:
        editor, active = self._editor, self._editor.document.selection.active
        can_move = bool(active and row.owner and active.id != row.owner)
        if lines.menu_item("Give to the selected object", fa.ICON_FA_RIGHT_LEFT, can_move) and active:
            editor.later(partial(self._retarget, row, active), "Moving tracks")
        if lines.menu_item("Delete track" if row.is_track else "Delete tracks", fa.ICON_FA_TRASH):
            editor.later(partial(self._delete, row), "Deleting tracks")

    def _retarget(self, row: Row, obj: GameObject) -> None:
        if timeline := self._animating.timeline:
            with self._editor.document.history.step(f"Give tracks to {obj.name}"):
                for track in row.tracks:
                    timeline.retarget(track.address[0], row.owner, track.address[2], obj)

    def _delete(self, row: Row) -> None:
        animating = self._animating
        with self._editor.document.history.step("Delete tracks"):
            animating.store(rewritten(animating.stored, row.keys_between(0, float("inf")), lambda *key: None)[0])
