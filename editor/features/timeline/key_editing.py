"""Commands on the selected keys."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING

from greenroom.core.errors import GreenroomError
from greenroom.editor.ui.service import Service
from greenroom.features.timeline.easing import Ease
from greenroom.scene.component_state import state_of
from greenroom.scene.keyed_tracks import Address, StoredKey, address_of
from greenroom.scene.values import Ref

from .animating import Animating
from .keys import key_time, rewritten, span_of, with_keys

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


class KeyEditing(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.animating = editor.service(Animating)
        self.copied: dict[Address, list[StoredKey]] = {}

    def selected(self) -> dict[Address, list[StoredKey]]:
        chosen = self.animating.session.chosen
        found = {
            address: [key for key in track["keys"] if key[0] in times]
            for track in (self.animating.stored if chosen else ())
            if (times := chosen.get(address := address_of(track)))
        }
        return {address: keys for address, keys in found.items() if keys}

    def choose(self, keys: dict[Address, list[StoredKey]]) -> None:
        self.animating.session.chosen = {address: frozenset([key[0] for key in own]) for address, own in keys.items()}

    def select_all(self) -> None:
        self.choose({track.address: list(track.keys) for track in self.animating.tracks})

    def rewrite(self, label: str, change: Callable[[Address, StoredKey], StoredKey | None]) -> None:
        animating = self.animating
        with self.editor.document.history.step(label):
            tracks, animating.session.chosen = rewritten(animating.stored, animating.session.chosen, change)
            animating.store(tracks)

    def delete(self) -> None:
        self.rewrite("Delete keys", lambda address, key: None)

    def set_ease(self, ease: Ease) -> None:
        self.rewrite("Set easing", lambda address, key: (key[0], key[1], ease))

    def reverse(self) -> None:
        """Mirror the keys in time. A stretch's ease moves to the key that now starts it."""
        selected, animating = self.selected(), self.animating
        both = sum(span_of(animating.session.chosen))
        eases = {address: {b[0]: a[2] for a, b in pairwise(keys[-1:] + keys)} for address, keys in selected.items()}
        self.rewrite("Reverse keys", lambda address, key: (key_time(both - key[0]), key[1], eases[address][key[0]]))

    def copy(self) -> None:
        self.copied = self.selected() or self.copied

    def cut(self) -> None:
        self.copy()
        self.delete()

    def duplicate(self) -> None:
        self._place(self.selected(), "Duplicate keys")

    def paste(self) -> None:
        """Paste at the playhead. One object's keys go to the selected object, unless the clip has their tracks."""
        copied, active, animating = self.copied, self.editor.document.selection.active, self.animating
        known = {track.address[1:] for track in animating.tracks}
        has_one_owner = len({target for _, target, _ in copied}) == 1
        if active and has_one_owner and not any(address[1:] in known for address in copied):
            copied = {(clip, target and Ref(active.id), path): keys for (clip, target, path), keys in copied.items()}
        self._place(copied, "Paste keys")

    def _place(self, source: dict[Address, list[StoredKey]], label: str) -> None:
        animating, document = self.animating, self.editor.document
        owner = animating.timeline.object if animating.timeline else document.selection.active
        if not (source and owner):
            return
        shift, placed = animating.session.time - min(keys[0][0] for keys in source.values()), {}
        with document.history.step(label):
            state = state_of(animating.ensure_clip(owner))
            for (_, target, path), keys in source.items():
                address = animating.session.clip, target, path
                with suppress(GreenroomError):
                    moved = tuple([(key_time(time + shift), value, ease) for time, value, ease in keys])
                    placed[address] = list(state.resolved(address, moved)[1])
            animating.store(with_keys(animating.stored, placed))
            if not placed:
                document.history.rollback()
        self.choose(placed)
        if lost := [address[2] for address in source if (animating.session.clip, *address[1:]) not in placed]:
            self.editor.messages.add("warning", f"There is nothing here for the keys of {', '.join(lost[:5])}.")
