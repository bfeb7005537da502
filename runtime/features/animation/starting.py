"""Starting clips by name across a scene, as `greenroom render --clip` does."""

from greenroom.core.errors import NotFoundError, did_you_mean
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph

from .animator3d import Animator3D
from .playback import Playback


def start_clips(graph: Graph, clip: str | None, *, first_of_a_model: bool) -> None:
    if clip is None:
        if (
            first_of_a_model
            and graph.path is None
            and (own := graph.root.get(Animator3D))
            and state_of(own).known_clips
        ):
            own.play(0)
        return
    components: list[object] = [*graph.tables.components()]
    animators = [each for each in components if isinstance(each, Playback)]
    having = [animator for animator in animators if clip in state_of(animator).known_clips]
    if not having:
        names = list(dict.fromkeys(name for animator in animators for name in state_of(animator).known_clips))
        hint = did_you_mean(clip, names) or f" The clips are: {', '.join(map(repr, names[:40])) or 'none'}."
        raise NotFoundError(f"No animator has a clip {clip!r}.{hint}")
    for animator in having:
        animator.play(clip)
