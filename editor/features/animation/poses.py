"""Clip previews, which are rendered in the viewport but never stored in the edited scene."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from greenroom.core.errors import GreenroomError
from greenroom.editor.ui.service import Service
from greenroom.features.animation.playback import Playback


class Poses(Service):
    """Applies preview poses for one render and then removes them, so no save, copy or undo step includes them.

    A pose set by calling `sample` at the Python prompt is removed too, and becomes a preview. Changing the selection
    ends all previews.
    """

    def opened(self) -> None:
        self.previews: dict[Playback, tuple[str, float]] = {}
        """The clip and time that each previewed animator of the edited scene shows."""
        self.running: Playback | None = None
        """The animator whose preview is playing."""
        self._selection = self.editor.document.selection.version

    def preview_version(self) -> object:
        return tuple(self.previews.items())

    @contextmanager
    def previewing(self) -> Iterator[None]:
        self._lift()
        for animator, (clip, time) in list(self.previews.items()):
            # `_lift` adds the entry back if sampling succeeds, so previews whose object or clip is gone are dropped.
            del self.previews[animator]
            with suppress(GreenroomError):
                animator.sample(clip, time)
        try:
            yield
        finally:
            self._lift()

    def update(self) -> None:
        if self.editor.playing or self._selection != self.editor.document.selection.version:
            self.opened()
        self._lift()

    def overlay(self) -> None:
        self._lift()

    def _lift(self) -> None:
        engine = self.editor.document.engine
        for family in engine.graph.tables.families():
            if issubclass(family, Playback):
                self.previews |= engine.system(family).lift_poses()
