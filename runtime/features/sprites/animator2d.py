from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, Protocol

from greenroom.assets.cache import Assets
from greenroom.core.errors import GreenroomError, InvalidTypeError, InvalidValueError
from greenroom.features.animation.playback import Cue, Playback, PlaybackState, checked_callback
from greenroom.scene.component import Component
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.converted import Converted, Words
from greenroom.scene.fields import field
from greenroom.scene.internal import of_family
from greenroom.scene.values import finite, flag, shown, text

from .sheet import Sheet, grid
from .sprite import Sprite
from .sprite_frames import MAX_FPS, MIN_FPS, SpriteFrames, read_clip


class FramePlayer(Protocol):
    """The methods that an Animator2D needs from its system, beyond those common to all animators."""

    def sprite_frames(self, animator: "Animator2D") -> SpriteFrames: ...
    def frame(self, animator: "Animator2D") -> int: ...


class Animator2DState(PlaybackState):
    component: "Animator2D"

    @property
    def frame_player(self) -> FramePlayer:
        return self.system  # type: ignore[no-any-return]

    @property
    def sprite(self) -> Sprite | None:
        return of_family(self.component.object, Sprite)

    def sprite_frames(self, assets: Assets) -> SpriteFrames:
        if (sprite := self.sprite) is None:
            raise InvalidValueError(
                f"{self.component.object.name!r} has no Sprite for its Animator2D to play on. Add one."
            )
        sheet: Sheet = state_of(sprite).sheet(assets)
        if not sheet.names:
            sheet = grid(
                sheet.image, sheet.cells[0], self.component.columns, self.component.rows, self.component.spacing
            )
        return SpriteFrames(sheet, self.stored("custom_clips"), self.component.fps)

    def problems(self, assets: Assets) -> Iterator[str]:
        if (sprite := self.sprite) is not None and any(state_of(sprite).problems(assets)):
            return
        try:
            sprite_frames = self.frame_player.sprite_frames(self.component)
        except GreenroomError as error:
            yield f"Animator2D: {error}"
            return
        yield from (f"Animator2D.custom_clips: {fault}" for fault in sprite_frames.faults)
        yield from self.autoplay_problems(tuple(sprite_frames.clips))


class Animator2D(Playback, Component):
    """Plays clips on its object's Sprite, from the Sprite's atlas or from its image cut into a grid."""

    __slots__ = ()
    __greenroom__: ClassVar[Animator2DState]

    autoplay: str = field("", help="The clip that plays from the start. Leave it empty for none.")
    loop: bool = field(True, help="Whether a clip starts again when it ends, unless the clip itself says.")
    speed: float = field(1.0, min=-1e6, max=1e6, unit="x", help="How fast clips play. Below 0 they play backwards.")
    fps: float = field(12.0, min=MIN_FPS, max=MAX_FPS, help="Frames a second, for clips with no timing of their own.")
    columns: int = field(1, min=1, max=4096, help="Frames across the Sprite's image. An atlas needs no grid.")
    rows: int = field(1, min=1, max=4096, help="Frames down the Sprite's image.")
    spacing: int = field(0, min=0, max=4096, unit="px", help="The gap between the frames of the grid.")
    custom_clips: Converted[list[str], Words] = field(
        [], help="Clips besides the atlas's own, each like 'attack: 4-7, 9; 12 fps; once'."
    )

    @property
    def frame(self) -> int:
        """Which frame of its clip is showing, from 0."""
        return state_of(self).frame_player.frame(self)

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
        if state_of(self).object is not None:
            read_clip(line, state_of(self).frame_player.sprite_frames(self).sheet)
        others = [each for each in self.custom_clips if each.partition(":")[0].strip() != name]
        state_of(self).assign(class_info(self).fields["custom_clips"], [*others, line])

    def on_frame(self, clip: str | int, frame: int, callback: Callable[[], Any]) -> Callable[[], None]:
        """Call `callback()` whenever a clip enters a frame, counted from 0. Returns a function that cancels it."""
        name = state_of(self).clip_name(clip)
        count = len(state_of(self).frame_player.sprite_frames(self).clips[name].frames)
        if not hasattr(frame, "__index__") or not 0 <= frame < count:
            raise InvalidValueError(f"The clip {name!r} has the frames 0 to {count - 1}, and not {shown(frame)}.")
        return state_of(self).wait(Cue(name, checked_callback(callback), frame=int(frame)))
