"""The clips of Animator3Ds as glTF's animations."""

from ...assets.cache import Assets
from ...assets.clip import Clip
from ...assets.gltf import schema
from ...assets.gltf.key_writer import KeyWriter
from ...assets.gltf.packing import Glb, appended
from ...errors import GreenroomError
from ...scene.values import Ref
from .hierarchy import Hierarchy
from .losses import Losses
from .parts import Values

_PATHS = {ours: theirs for theirs, ours in schema.PATHS.items()}


def put_animations(
    glb: Glb, assets: Assets, hierarchy: Hierarchy, animators: list[tuple[str, Values]], losses: Losses
) -> None:
    """`animators` has the name of each one's object. Where there are several, it leads the names of their clips."""
    keys = KeyWriter(glb)
    for name, animator in animators:
        try:
            clips = assets.clips(animator["model"]) if animator["model"] else ()
        except GreenroomError as error:
            losses.add(f"Clips that cannot be read: {error}", name)
            continue
        for clip in clips:
            animation = _animation(clip, animator["targets"], hierarchy, keys)
            animation.name = f"{name}: {clip.name}" if len(animators) > 1 else clip.name
            if animation.channels:
                glb.gltf.animations.append(animation)
            else:
                losses.add(f"The clip {clip.name!r}, which moves nothing", name)


def _animation(clip: Clip, targets: tuple[Ref | None, ...], hierarchy: Hierarchy, keys: KeyWriter) -> schema.Animation:
    tracks = {}
    for track in clip.tracks:
        target = targets[track.node] if track.node < len(targets) else None
        if target is not None and target.id in hierarchy.inner:
            node = (hierarchy.outer if track.path in ("position", "rotation") else hierarchy.inner)[target.id]
            if track.path != "weights" or len(hierarchy.nodes[node].weights) == track.values.shape[-1]:
                tracks[node, _PATHS[track.path]] = track
    animation = schema.Animation()
    for (node, path), track in tracks.items():
        sampler = appended(animation.samplers, keys.keys(track))
        animation.channels.append(schema.Channel(sampler=sampler, target=schema.ChannelTarget(node=node, path=path)))
    return animation
