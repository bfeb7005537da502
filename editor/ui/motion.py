"""Tells features that an edit has made an object one that moves in the game."""

from __future__ import annotations

from typing import TYPE_CHECKING

from greenroom.editor.ui.service import Service
from greenroom.scene.objects import GameObject

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


class MotionListener(Service):
    def will_move(self, obj: GameObject) -> None:
        """Called in the undo step of that edit."""
        raise NotImplementedError


def note_animated(editor: Editor, obj: GameObject, path: str) -> None:
    """A field, such as "position.y", has got its first key or a tween."""
    if path.partition(".")[0] in ("position", "rotation"):
        for listener in editor.parts(MotionListener):
            listener.will_move(obj)
