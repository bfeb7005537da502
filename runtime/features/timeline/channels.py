"""Tracks of position, rotation and scale, packed so that one kernel call poses all of them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.arrays import with_room
from greenroom.core.kernel import kernel
from greenroom.features.animation.playheads import SLACK
from greenroom.scene.columns import Floats, Rows
from greenroom.scene.graph import Graph
from greenroom.scene.internal import row_of
from greenroom.scene.keyed_tracks import StoredKey
from greenroom.scene.records import OBJECT
from greenroom.scene.transform_kernels import BY_NEW_EULER, BY_QUATERNION, euler_of

from .curves import shape_after
from .easing import eased
from .targets import Target

FIELDS = ("position", "rotation", "scale")
_POSITION, _ROTATION = 0, 1
_KEY = 7
"""The numbers in a packed key: its time, its value, and a Shape."""
Spans = NDArray[np.int64]
"""(N, 2): the first channel of each span, and one more than its last."""


def is_packed(target: Target) -> bool:
    return target.key == OBJECT and target.name in FIELDS


@kernel("i8(i8[::1], f8[::1], f8, i4[::1], i4[::1], f8[::1], f8[::1], f8[::1], f8[::1], f8[::1], u1[::1], i4[::1])")
def _write(
    spans: Any,
    times: Any,
    weight: float,
    channels: Any,
    rows: Any,
    keys: Any,
    position: Any,
    euler: Any,
    quaternion: Any,
    scale: Any,
    rotation_mode: Any,
    touched: Any,
) -> int:
    """Blend each span's channels, at its time, into the columns. List the rows in `touched`, and return their count."""
    written, last_row = 0, 0
    for index in range(len(times)):
        time = times[index]
        for channel in range(spans[index * 2], spans[index * 2 + 1]):
            row = rows[channel]
            if not row:
                continue
            field, axis = channels[channel * 4], channels[channel * 4 + 1]
            key, end = channels[channel * 4 + 2], channels[channel * 4 + 3]
            beyond = end
            while beyond - key > 1:
                middle = (key + beyond) >> 1
                if keys[middle * _KEY] <= time + SLACK:
                    key = middle
                else:
                    beyond = middle
            at = key * _KEY
            value = keys[at + 1]
            if key + 1 < end and time > keys[at] and value != keys[at + _KEY + 1]:
                share = (time - keys[at]) / (keys[at + _KEY] - keys[at])
                share = eased(int(keys[at + 2]), share, keys[at + 3], keys[at + 4], keys[at + 5], keys[at + 6])
                value = value * (1 - share) + keys[at + _KEY + 1] * share + 0.0

            at = row * 3 + axis
            if field == _ROTATION:
                if rotation_mode[row] == BY_QUATERNION:
                    q = row * 4
                    x, y, z = euler_of(quaternion[q], quaternion[q + 1], quaternion[q + 2], quaternion[q + 3])
                    euler[row * 3], euler[row * 3 + 1], euler[row * 3 + 2] = x, y, z
                rotation_mode[row] = BY_NEW_EULER
                if weight < 1.0:
                    # Fade the short way round, whatever whole turns lie between the two angles.
                    value -= ((value - euler[at] + 180.0) % 360.0 - 180.0) * (1.0 - weight)
                euler[at] = value
            elif field == _POSITION:
                position[at] = value if weight >= 1.0 else position[at] * (1.0 - weight) + value * weight
            else:
                scale[at] = value if weight >= 1.0 else scale[at] * (1.0 - weight) + value * weight
            if row != last_row:
                touched[written] = last_row = row
                written += 1
    return written


class Channels:
    """A channel is one axis of one object's position, rotation or scale. They are only added, a span at a time."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.count = 0
        self._channels = np.zeros((0, 4), np.int32)
        """The index in FIELDS, the axis, the first key, and one more than the last key."""
        self._ids = np.zeros(0, np.int64)
        self._rows = np.zeros(0, np.int32)
        self._keys: Floats = np.zeros((0, _KEY))
        self._key_count = 0
        self._rows_version: tuple[int, int] | None = None

    def add(self, tracks: Iterable[tuple[Target, Sequence[StoredKey]]]) -> tuple[int, int]:
        """Pack some tracks, and return their span."""
        channels, ids, rows = [], [], []
        packed: list[tuple[float, ...]] = []
        for target, keys in tracks:
            for axis in range(3) if target.axis is None else (target.axis,):
                part, first = axis if target.axis is None else None, self._key_count + len(packed)
                channels.append((FIELDS.index(target.name), axis, first, first + len(keys)))
                ids.append(target.object.id)
                rows.append(row_of(target.object))
                for index, (time, value, _) in enumerate(keys):
                    packed.append((time, value if part is None else value[part], *shape_after(keys, index, part)))
        start, stop = self.count, self.count + len(channels)
        if channels:
            for name, added in (("_channels", channels), ("_ids", ids), ("_rows", rows)):
                setattr(self, name, array := with_room(getattr(self, name), stop))
                array[start:stop] = added
            self._keys = with_room(self._keys, self._key_count + len(packed))
            self._keys[self._key_count : self._key_count + len(packed)] = packed
        self.count, self._key_count = stop, self._key_count + len(packed)
        return start, stop

    def write(self, spans: Spans, times: Floats, weight: float = 1.0) -> Rows:
        """Write each span's values at its time into the transform columns. Return the rows written."""
        if not (count := int((spans[:, 1] - spans[:, 0]).sum())):
            return self._rows[:0]
        transforms, touched = self._graph.transforms, np.empty(count, np.int32)
        columns = transforms.columns
        written = _write(
            count,
            *(spans.reshape(-1), times, weight, self._channels.reshape(-1), self.rows(), self._keys.reshape(-1)),
            *(each.reshape(-1) for each in (columns.position, columns.euler, columns.quaternion, columns.scale)),
            *(columns.rotation_mode, touched),
        )
        transforms.touch_many(touched[:written])
        return touched[:written]

    def rows(self) -> Rows:
        """The transform row of each channel's object, or 0 while it is gone."""
        graph, ids, rows = self._graph, self._ids[: self.count], self._rows[: self.count]
        if (version := (graph.transforms.layout_version, graph.structure_version)) != self._rows_version:
            self._rows_version, known = version, graph.transforms.columns.ids
            for index in np.flatnonzero((known.take(rows, mode="clip") != ids) | (rows >= len(known))).tolist():
                obj = graph.objects.get(int(ids[index]))
                rows[index] = 0 if obj is None else row_of(obj)
        return rows

    def forget(self, span: tuple[int, int]) -> None:
        """Stop looking for the objects of a span that is no longer used."""
        self._ids[span[0] : span[1]] = self._rows[span[0] : span[1]] = 0
