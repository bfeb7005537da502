"""The key button of a field, in the inspector and in the track list."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.keying import KEY_WIDTH, Keying, Selected
from greenroom.editor.ui.panels.viewport.debug_draw import packed
from greenroom.editor.ui.widgets import em, tooltip
from greenroom.scene.objects import GameObject

from . import colors
from .animating import Animating, is_keyable
from .keys import key_at, rewritten
from .pose import Bound

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_IDLE = packed(colors.IDLE)


def diamond(name: str, what: str, *, animated: bool, on_key: bool) -> bool:
    """A dot for a field with no track, a hollow diamond between keys, and a filled one on a key."""
    corner, size = imgui.get_cursor_screen_pos(), (em(KEY_WIDTH), imgui.get_frame_height())
    pressed = imgui.invisible_button(f"##{name}", size)
    if not imgui.is_item_visible():
        return pressed
    hovered = imgui.is_item_hovered()
    draw, centre = imgui.get_window_draw_list(), (round(corner.x + size[0] / 2), round(corner.y + size[1] / 2))
    if on_key:
        draw.add_ngon_filled(centre, em(0.42), packed(colors.ANIMATED), 4)
    elif animated or hovered:
        draw.add_ngon(centre, em(0.36), packed(colors.ANIMATED if animated else theme.TEXT), 4, em(0.1))
    else:
        draw.add_ngon_filled(centre, size[0] * 0.22, _IDLE, 4)
    if hovered:
        tooltip(f"Remove this key of {what}" if on_key else f"Key {what} at the playhead")
    return pressed


def remove_keys_at_playhead(animating: Animating, tracks: Sequence[Bound]) -> None:
    time = animating.session.time
    chosen = {each.address: frozenset([key[0]]) for each in tracks if (key := key_at(each.keys, time))}
    with animating.editor.document.history.step("Remove key"):
        animating.store(rewritten(animating.stored, chosen, lambda address, key: None)[0])


class KeyButtons(Keying):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._animating = editor.service(Animating)

    def posed(self) -> AbstractContextManager[object]:
        return self._animating.posed()

    def _is_on_key(self, tracks: Sequence[Bound]) -> bool:
        return any(key_at(each.keys, self._animating.session.time) for each in tracks)

    def tint(self, obj: GameObject, key: str, name: str) -> imgui.ImVec4 | None:
        if not self._animating.session.previewing or not self._animating.takes(place := (obj.id, key, name)):
            return None
        if not (tracks := self._animating.fields.get(place)):
            return colors.RECORDED_FIELD
        return colors.ON_KEY_FIELD if self._is_on_key(tracks) else colors.ANIMATED_FIELD

    def draw_key(self, obj: GameObject, key: str, name: str, selected: Selected) -> None:
        if self.editor.playing or not is_keyable(obj, key, name):
            imgui.dummy((0, 0))
            return
        animating = self._animating
        tracks = animating.fields.get((obj.id, key, name), ()) if animating.session.owner else ()
        on_key = animating.is_previewing and self._is_on_key(tracks)
        if not diamond(f"Key {name}", name.replace("_", " "), animated=bool(tracks), on_key=on_key):
            return
        if on_key:
            tracks = [track for each in selected() for track in animating.fields.get((each.id, key, name), ())]
            self.editor.later(partial(remove_keys_at_playhead, animating, tracks), "Removing a key")
        else:
            self.editor.later(partial(animating.key_fields, selected(), key, [name]), "Keying")
