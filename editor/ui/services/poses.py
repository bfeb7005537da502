"""Clip previews, which the viewport's picture shows and the edited scene never holds."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ....components.playback import Playback
from ....errors import GreenroomError
from ..parts import Service


class Poses(Service):
    """A pose is put on for one picture and lifted again, so no save, copy or undo step can catch it.

    What `sample` poses from the Python prompt is lifted too, and becomes a preview.
    """

    def opened(self) -> None:
        self.previews: dict[Playback, tuple[str, float]] = {}
        """The clip and time that each previewed animator of the edited scene shows."""

    @property
    def version(self) -> object:
        """Differs whenever the previews do."""
        return tuple(self.previews.items())

    @contextmanager
    def shown(self) -> Iterator[None]:
        self.update()
        if self.editor.playing is None:
            for animator, (clip, time) in list(self.previews.items()):
                # Only one that still has its object and its clip is sampled, and so comes back.
                del self.previews[animator]
                with suppress(GreenroomError):
                    animator.sample(clip, time)
        try:
            yield
        finally:
            self.update()

    def update(self) -> None:
        scene = self.editor.document.scene
        families: list[Any] = Playback.__subclasses__()
        for family in families:
            self.previews |= scene._system(family).lift_poses()

    overlay = update
