"""Clip previews, which the viewport's picture shows and the edited scene never holds."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from greenroom.core.errors import GreenroomError
from greenroom.editor.ui.service import Service
from greenroom.features.animation.playback import Playback


class Poses(Service):
    """A pose is put on for one picture and lifted again, so no save, copy or undo step can catch it.

    What `sample` poses from the Python prompt is lifted too, and becomes a preview. A new selection ends them all.
    """

    def opened(self) -> None:
        self.previews: dict[Playback, tuple[str, float]] = {}
        """The clip and time that each previewed animator of the edited scene shows."""
        self.running: Playback | None = None
        """The one whose preview plays on."""
        self._selection = self.editor.document.selection.version

    def preview_version(self) -> object:
        return tuple(self.previews.items())

    @contextmanager
    def previewing(self) -> Iterator[None]:
        self._lift()
        for animator, (clip, time) in list(self.previews.items()):
            # Only one that still has its object and its clip is sampled, and so comes back.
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
