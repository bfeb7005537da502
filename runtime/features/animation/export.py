"""Exports Animator3D clips as glTF animations."""

from greenroom.assets.cache import Assets
from greenroom.assets.clip import Clip
from greenroom.assets.gltf import schema
from greenroom.assets.gltf.key_writer import KeyWriter
from greenroom.assets.gltf.packing import Glb, appended
from greenroom.core.errors import GreenroomError
from greenroom.scene.records import ObjectRecord
from greenroom.scene.values import Ref
from greenroom.storage.export.cameras_and_lights import Values
from greenroom.storage.export.exporter import Export, Exporter
from greenroom.storage.export.hierarchy import Hierarchy
from greenroom.storage.export.losses import Losses

_PATHS = {ours: theirs for theirs, ours in schema.PATHS.items()}


class AnimatorExporter(Exporter):
    fields, needs_node = ("model", "targets"), False

    def animated(self, values: Values) -> list[int]:
        return [target.id for target in values["targets"] if target]

    def put(self, export: Export, components: list[tuple[ObjectRecord, Values]]) -> None:
        animators = [(record.name, values) for record, values in components]
        _put_animations(export.glb, export.assets, export.hierarchy, animators, export.losses)


def _put_animations(
    glb: Glb, assets: Assets, hierarchy: Hierarchy, animators: list[tuple[str, Values]], losses: Losses
) -> None:
    """`animators` pairs each object's name with its fields. With several, that name prefixes the clip names."""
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
