"""A sound that is playing, as the simulation knows it: by the clock and the file's length alone."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from pyglm import glm

from greenroom.core.constant import fresh_number
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject

if TYPE_CHECKING:
    from greenroom.features.timeline.timeline import Timeline

    from .files import SoundFile
    from .sound import SoundState

REAL_TIME_BUSES = ("music", "ui")
NEAR, RANGE = 2.0, 25.0
_SLACK = 1e-9


class Settings(NamedTuple):
    volume: float = 1.0
    pitch: float = 1.0
    bus: str = "effects"
    loop: bool = False
    real_time: bool = False
    spatial: bool = False
    near: float = NEAR
    range: float = RANGE


class Voice:
    def __init__(self, path: str, file: SoundFile | None, settings: Settings, obj: GameObject | None) -> None:
        self.path, self.settings = path, settings
        self.file = file
        """None if it cannot be read. Such a voice ends at once, so that nothing waits for it for ever."""
        self.key = fresh_number()
        """Names it to the mixer, and changes whenever it jumps."""
        self.owner: SoundState | None = None
        self.object = obj
        self.place = (0.0, 0.0, 0.0)
        """Where it stays once it has no object."""
        self.timeline: Timeline | None = None
        """The one whose cue began it."""
        self.time = 0.0
        self.first_step = -1
        self.detune = 1.0
        self.level = self.goal = 1.0
        self.fade_left = 0.0
        self.is_stopping = self.is_finished = False

    def jump(self) -> None:
        """Have the mixer start it anew, from its present time."""
        self.key = fresh_number()

    after_restore = jump

    @property
    def position(self) -> glm.dvec3:
        return self.object.world_position if self.object and row_of(self.object) else glm.dvec3(*self.place)

    @property
    def speed(self) -> float:
        """Seconds of the file in a second of its clock."""
        timeline = self.timeline
        if (
            timeline is not None
            and state_of(timeline).slot >= 0
            and not timeline.playing
            and (clip := timeline.current)
            and 0 < timeline.time < timeline.duration(clip)
        ):
            return 0.0
        return self.settings.pitch * self.detune

    def stay(self) -> None:
        """Stop following its object."""
        place = self.position
        self.place, self.object = (place.x, place.y, place.z), None

    def fade(self, goal: float, seconds: float) -> None:
        self.goal, self.fade_left = goal, seconds
        if not seconds:
            self.level = goal

    def advance(self, dt: float) -> bool:
        """Return whether it goes on."""
        if self.fade_left:
            if self.fade_left <= dt + _SLACK:
                self.fade(self.goal, 0.0)
            else:
                self.level += (self.goal - self.level) * dt / self.fade_left
                self.fade_left -= dt
        if self.is_stopping and not self.fade_left:
            return False
        self.time += dt * self.speed
        if self.file is not None and self.settings.loop:
            self.time %= self.file.seconds
        elif self.file is None or self.time >= self.file.seconds - _SLACK:
            self.is_finished = True
        return not self.is_finished
