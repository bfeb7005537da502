"""Whether a Timeline has taken the view away from the player."""

from greenroom.components.camera import Camera
from greenroom.features.timeline.targets import CAMERA
from greenroom.features.timeline.timeline import Timeline
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import is_within
from greenroom.spatial.view import scene_camera

from .facing import has_follow_camera


def is_cut_away(player: GameObject) -> bool:
    """A cut that outlasts its clip does not count: that is a fixed camera to play by."""
    graph = graph_of(player)
    if not len(timelines := graph.tables.of(Timeline)) or len(graph.tables.of(Camera)) < 2:
        return False
    if (shown := scene_camera(graph)) is None or has_follow_camera(shown) or is_within(shown, player):
        return False
    return any(_shows(each, shown) for each in timelines if each.playing)


def _shows(timeline: Timeline, camera: GameObject) -> bool:
    clip, state = timeline.current or "", state_of(timeline)
    has_cuts = bool(state.catalog.keys(state.address(clip, None, CAMERA)))
    return has_cuts and timeline.value_at(clip, None, CAMERA, timeline.time) is camera
