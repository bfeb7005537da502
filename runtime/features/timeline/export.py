"""Exports a Timeline's clips as glTF animations, which hold positions, rotations, scales and morph weights."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np

from greenroom.assets.clip import Track
from greenroom.assets.gltf import schema
from greenroom.assets.gltf.key_writer import KeyWriter
from greenroom.assets.gltf.packing import appended
from greenroom.core.errors import GreenroomError
from greenroom.scene.field_types import FieldType, NumberType, Range
from greenroom.scene.geometry import as_quaternion
from greenroom.scene.keyed_tracks import StoredKey, StoredTracks
from greenroom.scene.own_fields import OWN_FIELDS
from greenroom.scene.records import ObjectRecord
from greenroom.scene.transform_kernels import euler_of
from greenroom.storage.export.cameras_and_lights import Values
from greenroom.storage.export.exporter import Export, Exporter

from .catalog import Catalog
from .channels import FIELDS
from .curves import value_at
from .targets import CAMERA, NumbersType

_RATE = 60
_MOST_SAMPLES = 1200
"""Between two keys, unless a rotation needs more."""
_MOST_TURNS = 10_000
_SAMPLES_A_TURN = 8
_BEFORE_A_STEP = 1e-5
_NUMBER = NumberType(False, Range())
_PATHS = {ours: theirs for theirs, ours in schema.PATHS.items()}
_CARRIED: dict[str, tuple[Any, int | None, FieldType]] = {
    "MeshRenderer.morph_weights": ("weights", None, NumbersType(_NUMBER)),
    **{name: (name, None, OWN_FIELDS[name].field_type) for name in FIELDS},
    **{f"{name}.{axis}": (name, index, _NUMBER) for name in FIELDS for index, axis in enumerate("xyz")},
}
"""By a track's field: the glTF property, the axis, and the type of its values."""

Part = tuple[int | None, FieldType, list[StoredKey]]
"""A track of one property: its axis, its type and its keys."""


class TimelineExporter(Exporter):
    fields, needs_node = ("tracks", "lengths"), False

    def animated(self, values: Values) -> list[int]:
        return [track["target"].id for track in values["tracks"] if track["target"] and track["field"] in _CARRIED]

    def put(self, export: Export, components: list[tuple[ObjectRecord, Values]]) -> None:
        records, writer = {record.id: record for record in export.records}, KeyWriter(export.glb)
        taken = {each.name for each in export.glb.gltf.animations}
        for owner, values in components:
            catalog = Catalog()
            catalog.follow(values["tracks"], values["lengths"])
            for clip, length in catalog.durations.items():
                animation = schema.Animation()
                animation.name = f"{owner.name}: {clip}" if len(components) > 1 or clip in taken else clip
                for (identity, path), parts in _gathered(export, records, owner, catalog.tracks_of(clip)).items():
                    nodes = export.hierarchy.outer if path in ("position", "rotation") else export.hierarchy.inner
                    sampler = appended(animation.samplers, writer.keys(_baked(records[identity], path, parts, length)))
                    target = schema.ChannelTarget(node=nodes[identity], path=_PATHS[path])
                    animation.channels.append(schema.Channel(sampler=sampler, target=target))
                if animation.channels:
                    export.glb.gltf.animations.append(animation)
                else:
                    export.losses.add(f"The clip {clip!r}, which moves nothing", owner.name)


def _gathered(
    export: Export, records: dict[int, ObjectRecord], owner: ObjectRecord, tracks: StoredTracks
) -> dict[tuple[int, Any], list[Part]]:
    """The tracks of each property of each object, with an axis after the whole. The others are listed as losses."""
    found: dict[tuple[int, Any], list[Part]] = {}
    for track in sorted(tracks, key=lambda each: each["field"].count(".")):
        field, record = track["field"], records.get(track["target"].id) if track["target"] else None
        if field not in _CARRIED:
            what = "Camera cuts" if field == CAMERA else f"Timeline tracks of {field}"
            export.losses.add(what, (record or owner).name)
        elif record is None or not (keys := _checked(export, record, track)):
            export.losses.add(f"Broken Timeline tracks of {field}", owner.name)
        else:
            path, axis, kind = _CARRIED[field]
            found.setdefault((record.id, path), []).append((axis, kind, keys))
    return found


def _checked(export: Export, record: ObjectRecord, track: dict[str, Any]) -> list[StoredKey]:
    """A track's keys, or none if they do not suit its field."""
    path, _, kind = _CARRIED[track["field"]]
    try:
        keys = [(time, kind.check(value, path), ease) for time, value, ease in track["keys"]]
    except GreenroomError:
        return []
    if path != "weights":
        return keys
    count = len(export.hierarchy.nodes[export.hierarchy.inner[record.id]].weights)
    return [(time, (*value, *[0.0] * count)[:count], ease) for time, value, ease in keys] if count else []


def _sample_times(keys: list[StoredKey], is_rotation: bool) -> Iterator[float]:
    """Times between which straight lines follow the track."""
    yield keys[0][0]
    for (start, first, ease), (end, last, _) in pairwise(keys):
        if first != last and ease == "step":
            yield max(end - _BEFORE_A_STEP * max(end, 1), start)
        elif first != last and (is_rotation or ease != "linear"):
            turns = min(np.abs(np.subtract(last, first)).max() / 360, _MOST_TURNS) if is_rotation else 0
            count = max(min(ceil((end - start) * _RATE), _MOST_SAMPLES), ceil(turns * _SAMPLES_A_TURN))
            yield from (round(start + (end - start) * index / count, 9) for index in range(1, count))
        yield end


def _baked(record: ObjectRecord, path: Any, parts: list[Part], length: float) -> Track:
    if holds := all(ease == "step" for _, _, keys in parts for _, _, ease in keys[:-1]):
        moments = {key[0] for _, _, keys in parts for key in keys}
    else:
        moments = {time for _, _, keys in parts for time in _sample_times(keys, path == "rotation")}
    times, rest = sorted(moments | {0.0, length}), getattr(record, path, ())
    values = np.tile(euler_of(*rest) if len(rest) == 4 else rest, (len(times), 1))
    for axis, kind, keys in parts:
        sampled = np.array([value_at(keys, kind, time) for time in times])
        if axis is None:
            values = sampled
        else:
            values[:, axis] = sampled
    if path == "rotation":
        values = np.array(
            [(each.x, each.y, each.z, each.w) for each in map(as_quaternion, map(tuple, values.tolist()))]
        )
    return Track(0, path, np.array(times), values, "step" if holds else "linear")
