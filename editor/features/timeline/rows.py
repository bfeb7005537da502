"""The lines of the dope sheet: one for the whole clip, one for each object, and one for each track."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from greenroom.editor.model.labels import field_label
from greenroom.features.timeline.targets import CAMERA
from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject

from .keys import Chosen
from .pose import Bound


@dataclass(eq=False)
class Row:
    label: str
    tracks: list[Bound]
    is_track: bool = False
    owner: int = 0
    """The id of the animated object, or 0."""

    @cached_property
    def times(self) -> Floats:
        return np.array(sorted({key[0] for track in self.tracks for key in track.keys}), float)

    def keys_between(self, start: float, end: float) -> Chosen:
        found = {
            track.address: frozenset([key[0] for key in track.keys if start <= key[0] <= end]) for track in self.tracks
        }
        return {address: times for address, times in found.items() if times}


def track_label(path: str) -> str:
    """Turn "Light3D.color.r" into "Light3D color R"."""
    first, *rest = path.split(".")
    words = [each.upper() if len(each) == 1 else each.replace("_", " ") for each in rest]
    return "Camera cuts" if path == CAMERA else " ".join([field_label(first), *words])


def rows_of(tracks: list[Bound], objects: Mapping[int, GameObject], folded: set[int]) -> list[Row]:
    groups: dict[int, list[Bound]] = {0: []}
    for track in tracks:
        groups.setdefault(track.address[1].id if track.address[1] else 0, []).append(track)
    rows = [Row("All keys", tracks)] if sum(map(bool, groups.values())) > 1 else []
    for owner, own in groups.items():
        if owner:
            rows.append(Row(objects[owner].name if owner in objects else "Missing object", own, owner=owner))
        if owner not in folded:
            rows += [Row(track_label(track.address[2]), [track], True, owner) for track in own]
    return rows
