"""Numbered views of a scene to come back to. They are the user's own, so they are kept in the settings."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from greenroom.editor.model.document import Document
from greenroom.editor.ui.service import Command

from .camera import NEAREST, Pose
from .extending import StagePart

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_SLOTS = "123456789"
_SETTING = "view_bookmarks"


@dataclass
class _Marks:
    path: str | None
    """The file that they are stored under. Until a scene is saved, they are only here."""
    poses: dict[str, Pose]


class Bookmarks(StagePart):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._kept: WeakKeyDictionary[Document, _Marks] = WeakKeyDictionary()

    @property
    def _marks(self) -> _Marks:
        if (document := self.editor.document) not in self._kept:
            self._kept[document] = _Marks(document.path, self._read(document.path))
        return self._kept[document]

    def commands(self) -> Iterator[Command]:
        menu, poses = "View/Bookmarks", self._marks.poses
        for slot in _SLOTS:
            go, is_set = partial(self._go_to, slot), partial(self._is_set, slot)
            yield Command(menu, f"Go to bookmark {slot}", go, (f"Alt+{slot}",), enabled=is_set, group=10)
        for slot in _SLOTS:
            keys = (f"Alt+Shift+{slot}",)
            yield Command(f"{menu}/Set", f"Set bookmark {slot}", partial(self._set, slot), keys, group=11)
        for slot in sorted(poses):
            yield Command(f"{menu}/Remove", f"Remove bookmark {slot}", partial(self._change, slot, None), group=11)

    def update(self) -> None:
        """Carry the bookmarks along when the scene is saved under a new name."""
        if (marks := self._marks).path != (path := self.editor.document.path):
            marks.path, marks.poses = path, self._read(path) | marks.poses
            self._write(marks)

    def files_moved(self, moves: dict[str, str]) -> None:
        self.editor.settings.refresh()
        scenes = self.editor.settings.get(_SETTING, {})
        stayed = {path: poses for path, poses in scenes.items() if path not in moves}
        self.editor.settings.set(_SETTING, stayed | {moves[path]: scenes[path] for path in scenes if path in moves})

    def _is_set(self, slot: str) -> bool:
        return slot in self._marks.poses

    def _go_to(self, slot: str) -> None:
        if pose := self._marks.poses.get(slot):
            self.stage.camera.glide(pose)
            self.editor.keep_awake()

    def _set(self, slot: str) -> None:
        self._change(slot, self.stage.camera.goal)
        self.editor.messages.add("info", f"This view is now bookmark {slot}.")

    def _change(self, slot: str, pose: Pose | None) -> None:
        marks = self._marks
        # Another editor may have the same scene open.
        marks.poses |= self._read(marks.path)
        if pose:
            marks.poses[slot] = pose
        else:
            marks.poses.pop(slot, None)
        self._write(marks)

    def _read(self, path: str | None) -> dict[str, Pose]:
        self.editor.settings.refresh()
        stored, poses = self.editor.settings.get(_SETTING, {}).get(path), {}
        for slot in _SLOTS if isinstance(stored, dict) else "":
            with suppress(msgspec.ValidationError):
                pose = msgspec.convert(stored.get(slot), Pose)
                poses[slot] = pose.aimed(np.array(pose.target), pose.distance or NEAREST)
        return poses

    def _write(self, marks: _Marks) -> None:
        if marks.path:
            scenes = self.editor.settings.get(_SETTING, {}) | {marks.path: msgspec.to_builtins(marks.poses)}
            self.editor.settings.set(_SETTING, {path: poses for path, poses in scenes.items() if poses})
