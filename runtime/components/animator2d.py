from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

from ..assets.cache import Assets
from ..assets.reel import MAX_FPS, MIN_FPS, Reel, read_clip
from ..assets.sheet import Sheet, grid
from ..errors import GreenroomError, InvalidTypeError, InvalidValueError
from ..scene.component import Component
from ..scene.fields import field
from ..scene.values import finite, flag, shown, text
from .playback import Cue, Playback, checked_callback
from .sprite import Sprite


class Projector(Protocol):
    """What an Animator2D needs of its system, besides what any animator does."""

    def reel(self, animator: "Animator2D") -> Reel: ...
    def frame(self, animator: "Animator2D") -> int: ...


class Animator2D(Playback, Component):
    """Plays clips on its object's Sprite, from the Sprite's atlas or from its image cut into a grid."""

    __slots__ = ("_cues",)

    autoplay: str = field("", help="The clip that plays from the start. Leave it empty for none.")
    loop: bool = field(True, help="Whether a clip starts again when it ends, unless the clip itself says.")
    speed: float = field(1.0, min=-1e6, max=1e6, unit="x", help="How fast clips play. Below 0 they play backwards.")
    fps: float = field(12.0, min=MIN_FPS, max=MAX_FPS, help="Frames a second, for clips with no timing of their own.")
    columns: int = field(1, min=1, max=4096, help="Frames across the Sprite's image. An atlas needs no grid.")
    rows: int = field(1, min=1, max=4096, help="Frames down the Sprite's image.")
    spacing: int = field(0, min=0, max=4096, unit="px", help="The gap between the frames of the grid.")
    custom_clips: list[str] = field([], help="Clips besides the atlas's own, each like 'attack: 4-7, 9; 12 fps; once'.")

    @property
    def _projector(self) -> Projector:
        return self._system  # type: ignore[no-any-return]

    @property
    def frame(self) -> int:
        """Which frame of its clip is showing, from 0."""
        return self._projector.frame(self)

    def add_clip(
        self, name: str, frames: Iterable[int | str], *, fps: float | None = None, loop: bool | None = None
    ) -> None:
        """Put a clip into `custom_clips`, in place of any of that name. Frames are numbers, or names in the atlas."""
        if isinstance(frames, str) or not isinstance(frames, Iterable):
            raise InvalidTypeError(f"frames takes a list or a range, not {shown(frames)}.")
        if ":" in text(name, "name") or name != name.strip():
            raise InvalidValueError(f"A clip's name cannot hold a colon, or start or end with a space: {name!r}.")
        parts = [f"{name}: {', '.join(map(str, frames))}"]
        parts += [] if fps is None else [f"{finite(fps, 'fps'):.12g} fps"]
        parts += [] if loop is None else ["loop" if flag(loop, "loop") else "once"]
        line = "; ".join(parts)
        if self._object is not None:
            read_clip(line, self._projector.reel(self).sheet)
        others = [each for each in self.custom_clips if each.partition(":")[0].strip() != name]
        self._assign(self._fields["custom_clips"], [*others, line])

    def on_frame(self, clip: str | int, frame: int, callback: Callable[[], Any]) -> Callable[[], None]:
        """Call `callback()` whenever a clip enters a frame, counted from 0. Gives a function that cancels this."""
        name = self._clip_name(clip)
        count = len(self._projector.reel(self).clips[name].frames)
        if not hasattr(frame, "__index__") or not 0 <= frame < count:
            raise InvalidValueError(f"The clip {name!r} has the frames 0 to {count - 1}, and not {shown(frame)}.")
        return self._wait(Cue(name, checked_callback(callback), frame=int(frame)))

    @property
    def _sprite(self) -> Sprite | None:
        return self.object._components.get(Sprite._class_key)  # type: ignore[return-value]

    def _reel(self, assets: Assets) -> Reel:
        if (sprite := self._sprite) is None:
            raise InvalidValueError(f"{self.object.name!r} has no Sprite for its Animator2D to play on. Add one.")
        sheet: Sheet = sprite._sheet(assets)
        if not sheet.names:
            sheet = grid(sheet.image, sheet.cells[0], self.columns, self.rows, self.spacing)
        return Reel(sheet, self._stored("custom_clips"), self.fps)

    def _faults(self, assets: Assets) -> Iterator[str]:
        if (sprite := self._sprite) is not None and any(sprite._faults(assets)):
            return
        try:
            reel = self._projector.reel(self)
        except GreenroomError as error:
            yield f"Animator2D: {error}"
            return
        yield from (f"Animator2D.custom_clips: {fault}" for fault in reel.faults)
        yield from self._autoplay_faults(tuple(reel.clips))
