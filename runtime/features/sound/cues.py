"""Plays a Sound from the keys of a Timeline's track for its `cue`."""

from greenroom.features.timeline.curves import key_before
from greenroom.features.timeline.timeline import Timeline
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.keyed_tracks import StoredKey

from .sound import Sound

_SLACK = 1e-6


def follow_cues(sound: Component, keys: tuple[StoredKey, ...], timeline: Timeline, rate: float) -> None:
    """Called in each step in which the Timeline poses the track. `rate` is how fast its clip plays."""
    if not isinstance(sound, Sound) or not timeline.current:
        return
    state, time, clip = state_of(sound), timeline.time, timeline.current
    sounds, before = state.sounds, state.cued
    start, is_on, _ = keys[index] if (index := key_before(keys, time)) >= 0 else (None, False, "")
    state.cued = clip, time, start
    passed = rate * sounds.simulation.real_dt * sounds.simulation.time_scale
    is_seek = has_wrapped = False
    if before is not None and before[0] == clip and before[1] != time:
        expected, length = before[1] + passed, timeline.duration(clip)
        has_wrapped = not 0 <= expected < length - _SLACK and time != length
        off = abs(time - min(max(expected, 0), length))
        if has_wrapped and length:
            off = min(off, abs((time - expected + length / 2) % length - length / 2))
        is_seek = off > _SLACK
    if before is not None and (before[0], before[2]) == (clip, start) and not (is_seek or has_wrapped):
        return
    if is_seek or (not is_on and start is not None):
        for voice in [each for each in state.voices if each.timeline is timeline]:
            sounds.stop(voice)
    if is_on and start is not None and rate > 0:
        # A key that fell within this step is heard from the file's beginning, so that no attack is lost.
        into = 0.0 if time - start <= passed + _SLACK else (time - start) / rate * sound.pitch
        if (sound.loop or into < sound.duration) and (started := sounds.play(state, start=into)):
            started.timeline = timeline
