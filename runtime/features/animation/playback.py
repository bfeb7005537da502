"""The playback controls shared by every kind of animator."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from greenroom.core.errors import GreenroomError, InvalidTypeError, InvalidValueError, NotFoundError, did_you_mean
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.hooks import check_runs_when_called
from greenroom.scene.values import finite, flag, not_negative, shown

if TYPE_CHECKING:
    from greenroom.scene.objects import GameObject


@dataclass(frozen=True, eq=False)
class Cue:
    """A callback for a time or a frame of a clip or, if both are None, for the clip's end."""

    clip: str | None
    callback: Callable[..., Any]
    time: float | None = None
    frame: int | None = None

    @property
    def at_end(self) -> bool:
        return self.time is None and self.frame is None


@dataclass(frozen=True)
class Request:
    """The arguments of a `play` call."""

    clip: str
    loop: bool | None = None
    rate: float = 1.0
    fade: float = 0.0
    restart: bool = False


class ClipPlayer(Protocol):
    """The interface of the system that plays an animator."""

    def durations(self, animator: Any) -> dict[str, float]: ...
    def play(self, animator: Any, request: Request) -> None: ...
    def stop(self, animator: Any) -> None: ...
    def pause(self, animator: Any, paused: bool) -> None: ...
    def seek(self, animator: Any, time: float) -> None: ...
    def sample(self, animator: Any, clip: str, time: float) -> None: ...
    def show_after(self, animator: Any, clip: str, seconds: float) -> None: ...
    def status(self, animator: Any) -> tuple[str | None, float, bool]: ...
    def cues_changed(self, animator: Any) -> None: ...


def checked_callback(callback: Any) -> Callable[..., Any]:
    if not callable(callback):
        raise InvalidTypeError(f"{shown(callback)} cannot be called. Give the function itself, without brackets.")
    check_runs_when_called(callback, f"The function {getattr(callback, '__name__', '')}")
    return callback  # type: ignore[no-any-return]


class PlaybackState(ComponentState[Any]):
    @cached_property
    def cues(self) -> list[Cue]:
        return []

    @property
    def player(self) -> ClipPlayer:
        return self.system  # type: ignore[no-any-return]

    @property
    def known_clips(self) -> dict[str, float]:
        """Clip durations by name. Empty if the file is unreadable, which is reported as a scene problem instead."""
        try:
            return self.player.durations(self.component)
        except GreenroomError:
            return {}

    def clip_name(self, clip: str | int) -> str:
        names: tuple[str, ...] = self.component.clips
        if isinstance(clip, str):
            if clip in names:
                return clip
        elif isinstance(clip, bool) or not hasattr(clip, "__index__"):
            raise InvalidTypeError(f"A clip is chosen by name or index, not by {shown(clip)}.")
        elif -len(names) <= clip < len(names):
            return names[clip]
        raise NotFoundError(f"{self.component.object.name!r} has no clip {clip!r}.{_clip_hint(str(clip), names)}")

    def autoplay_problems(self, names: tuple[str, ...]) -> Iterator[str]:
        if self.component.autoplay and self.component.autoplay not in names:
            hint = _clip_hint(self.component.autoplay, names)
            yield f"{type(self.component).__name__}.autoplay: there is no clip {self.component.autoplay!r}.{hint}"

    def wait(self, cue: Cue) -> Callable[[], None]:
        def cancel() -> None:
            with suppress(ValueError):
                self.cues.remove(cue)

        self.cues.append(cue)
        if self.slot >= 0:
            self.player.cues_changed(self.component)
        return cancel


class Playback:
    """A mixin for a component that declares `autoplay`, `loop` and `speed`, and whose state is a PlaybackState.

    It is not a Component itself, because subclasses of one component would share a table and a system.
    """

    __slots__ = ()
    __greenroom__: ClassVar[PlaybackState]

    if TYPE_CHECKING:
        enabled: bool
        autoplay: str
        loop: bool
        speed: float

        @property
        def object(self) -> GameObject: ...

    @property
    def clips(self) -> tuple[str, ...]:
        """The names of the clips, in order."""
        return tuple(state_of(self).player.durations(self))

    def duration(self, clip: str | int) -> float:
        """The length of a clip in seconds, at a speed of 1."""
        return state_of(self).player.durations(self)[state_of(self).clip_name(clip)]

    def play(
        self,
        clip: str | int | None = None,
        *,
        loop: bool | None = None,
        speed: float = 1.0,
        reverse: bool = False,
        fade: float = 0.0,
        restart: bool = False,
    ) -> None:
        """Play a clip: by default the current one, else `autoplay`, else the first.

        A clip that is already playing continues, so a script may call this every step; `restart` starts it again.
        `loop` overrides the animator's setting, and `speed` multiplies the animator's. `reverse` plays from the end to
        the start. `fade` is the cross-fade time in seconds.
        """
        name = state_of(self).clip_name((self.current or self.autoplay or 0) if clip is None else clip)
        loops = None if loop is None else flag(loop, "loop")
        rate = finite(speed, "speed") * (-1 if flag(reverse, "reverse") else 1)
        state_of(self).player.play(
            self, Request(name, loops, rate, not_negative(fade, "fade"), flag(restart, "restart"))
        )

    def sample(self, clip: str | int, time: float) -> None:
        """Apply a clip's pose at `time`, clamped to its length. No event fires, and playback is not affected."""
        state_of(self).player.sample(self, state_of(self).clip_name(clip), finite(time, "time"))

    def pause(self) -> None:
        """Pause the clip until `resume` or `play`."""
        state_of(self).player.pause(self, True)

    def resume(self) -> None:
        """Continue after `pause`."""
        state_of(self).player.pause(self, False)

    def stop(self) -> None:
        """Stop the current clip, with no end event. Its last pose stays."""
        state_of(self).player.stop(self)

    @property
    def current(self) -> str | None:
        """The name of the clip that is playing, paused or at its end."""
        return state_of(self).player.status(self)[0]

    @property
    def playing(self) -> bool:
        """Whether there is a clip that is neither paused nor at its end."""
        return state_of(self).player.status(self)[2]

    @property
    def time(self) -> float:
        """Seconds from the start of the current clip. Assigning seeks, without firing the events in between."""
        return state_of(self).player.status(self)[1]

    @time.setter
    def time(self, value: float) -> None:
        state_of(self).player.seek(self, finite(value, "time"))

    def on_end(self, callback: Callable[[str], Any], clip: str | int | None = None) -> Callable[[], None]:
        """Call `callback(name)` when a non-looping clip ends. Returns a function that unsubscribes."""
        return state_of(self).wait(
            Cue(None if clip is None else state_of(self).clip_name(clip), checked_callback(callback))
        )

    def on_time(self, clip: str | int, time: float, callback: Callable[[], Any]) -> Callable[[], None]:
        """Call `callback()` whenever a clip passes `time` in either direction. Returns a function that unsubscribes."""
        name, seconds, length = state_of(self).clip_name(clip), not_negative(time, "time"), self.duration(clip)
        # Allow for float32 times in files: a clip of 0.7 s is slightly shorter than Python's 0.7.
        if seconds > length * (1 + 1e-6):
            raise InvalidValueError(f"The clip {name!r} lasts {length:g} s, so it never reaches {seconds:g} s.")
        return state_of(self).wait(Cue(name, checked_callback(callback), time=min(seconds, length)))


def animators(top: GameObject) -> Iterator[Playback]:
    """The animators and timelines on and below an object, the nearest first."""
    queue = [top]
    for obj in queue:
        for each in obj.components:
            if isinstance(each, Playback):
                yield each
        queue += obj.children


def _clip_hint(missing: str, names: tuple[str, ...]) -> str:
    """A hint to append to a "no such clip" error, with a leading space."""
    if not names:
        return " There are no clips at all."
    return did_you_mean(missing, names) or f" The clips are {', '.join(map(repr, names[:40]))}."
