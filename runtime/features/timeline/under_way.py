"""Which objects a clip or a tween is moving now. It follows from the scene's state, and not from earlier frames."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from operator import itemgetter

from greenroom.scene.component_state import state_of
from greenroom.scene.keyed_tracks import StoredKey
from greenroom.scene.own_fields import is_transform_path
from greenroom.simulation.loop import Simulation

from .system import Timelines
from .timeline import Timeline
from .tweens import Tweens

_TIME = itemgetter(0)


def ids_under_way(simulation: Simulation) -> set[int]:
    tweens = simulation.system_if_made(Tweens)
    found = tweens.moved_ids() if tweens else set()
    for timeline in simulation.graph.tables.of(Timeline):
        clip, time = simulation.system(Timelines).moment(timeline)
        for track in state_of(timeline).catalog.tracks_of(clip) if clip else ():
            moves = track["target"] and is_transform_path(track["field"])
            if moves and (time is None or _is_changing(track["keys"], time)):
                found.add(track["target"].id)
    return found


def _is_changing(keys: tuple[StoredKey, ...], time: float) -> bool:
    """Whether the value changes both just before this time and just after it."""
    return all(
        0 < after < len(keys) and keys[after - 1][1] != keys[after][1]
        for after in (bisect_left(keys, time, key=_TIME), bisect_right(keys, time, key=_TIME))
    )
