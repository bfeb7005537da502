"""The kernel that samples clips, blends them and writes the result into the transform columns.

Every value is passed as a Vec4, whatever its width. The formulas are those of glTF 2.0, appendix C.
"""

from math import acos, sin, sqrt
from typing import Any

from greenroom.core.kernel import helper, kernel
from greenroom.scene.transform_kernels import BY_QUATERNION
from greenroom.scene.values import Vec4

POSITION, ROTATION, SCALE, WEIGHT = range(4)
STEP, LINEAR, CUBIC = range(3)


@helper
def _read(values: Any, at: int, path: int) -> Vec4:
    if path == WEIGHT:
        return values[at], 0.0, 0.0, 0.0
    return values[at], values[at + 1], values[at + 2], values[at + 3] if path == ROTATION else 0.0


@helper
def _sum(a: Vec4, ka: float, b: Vec4, kb: float) -> Vec4:
    return a[0] * ka + b[0] * kb, a[1] * ka + b[1] * kb, a[2] * ka + b[2] * kb, a[3] * ka + b[3] * kb


@helper
def _unit(q: Vec4) -> Vec4:
    length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
    if not length > 1e-12:
        return 0.0, 0.0, 0.0, 1.0
    inverse = 1.0 / length
    return q[0] * inverse, q[1] * inverse, q[2] * inverse, q[3] * inverse


@helper
def _arc_weight(share: float, gap: float) -> float:
    """sin(share * angle) / sin(angle) as a series in gap = 1 - cos(angle). For a gap under 0.02 it is right to 1e-8."""
    square = share * share
    third = 1.0 + (9.0 - square) * gap * (1 / 21)
    return share * (1.0 + (1.0 - square) * gap * (1 / 3) * (1.0 + (4.0 - square) * gap * (1 / 10) * third))


@helper
def _key_before(times: Any, first: int, count: int, time: float) -> int:
    """The index of the last key at or before `time`, or 0 if there is none."""
    start, end = times[first], times[first + count - 1]
    if start < time < end:
        # Most exporters space keys evenly, so guess the index before falling back to binary search.
        key = min(int((time - start) / (end - start) * (count - 1)), count - 2)
        if times[first + key] <= time < times[first + key + 1]:
            return key
    key, beyond = 0, count
    while beyond - key > 1:
        middle = (key + beyond) >> 1
        if times[first + middle] <= time:
            key = middle
        else:
            beyond = middle
    return key


@helper
def _mix(a: Vec4, b: Vec4, share: float, path: int) -> Vec4:
    """Lerp from `a` to `b` or, for rotations, slerp along the shorter arc."""
    if path != ROTATION:
        return _sum(a, 1.0, _sum(b, 1.0, a, -1.0), share)
    dot = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
    side = -1.0 if dot < 0.0 else 1.0
    gap = 1.0 - dot * side
    if gap < 0.02:
        return _unit(_sum(a, _arc_weight(1.0 - share, gap), b, _arc_weight(share, gap) * side))
    angle = acos(dot * side)
    # Normalising replaces the division by sin(angle).
    return _unit(_sum(a, sin(angle * (1.0 - share)), b, sin(angle * share) * side))


@helper
def _sample(tracks: Any, track: int, times: Any, values: Any, time: float, path: int) -> Vec4:
    first, count, width, kind = tracks[track], tracks[track + 1], tracks[track + 3], tracks[track + 4]
    key = _key_before(times, first, count, time)
    at = tracks[track + 2] + (key * 3 + 1 if kind == CUBIC else key) * width
    value = _read(values, at, path)
    if kind != STEP and key < count - 1 and time > times[first + key]:
        span = times[first + key + 1] - times[first + key]
        t = (time - times[first + key]) / span
        if kind == LINEAR:
            return _mix(value, _read(values, at + width, path), t, path)
        leaving, arriving = _read(values, at + width, path), _read(values, at + 2 * width, path)
        rise = t * t * (3.0 - 2.0 * t)
        ends = _sum(value, 1.0 - rise, _read(values, at + 3 * width, path), rise)
        value = _sum(ends, 1.0, _sum(leaving, t * (t - 1.0) * (t - 1.0), arriving, t * t * (t - 1.0)), span)
    return _unit(value) if path == ROTATION else value


@kernel(
    "i8(i8[::1], i8[::1], i4[::1], i4[:, ::1], f8[:, ::1], f8[:, ::1], i4[:, ::1], i8[::1], f8[::1], f8[::1],"
    " i4[:, ::1], b1[:, ::1], f8[::1], f8[::1], f8[::1], f8[::1], u1[::1], f8[:, ::1], i4[::1])"
)
def pose(
    members: Any,
    slots: Any,
    top: Any,
    layer_clip: Any,
    layer_time: Any,
    layer_weight: Any,
    channels: Any,
    tracks: Any,
    times: Any,
    values: Any,
    rows: Any,
    held: Any,
    rest: Any,
    position: Any,
    quaternion: Any,
    scale: Any,
    rotation_mode: Any,
    weights: Any,
    touched: Any,
) -> int:
    """Blend each batch member's layers into the channels flagged in `held`. A missing track contributes `rest`.

    Lists the transform rows written in `touched`, and returns their count.
    """
    channel_count, written = len(channels), 0
    for index in range(len(members)):
        member, slot, last_row = members[index], slots[index], 0
        for channel in range(channel_count):
            row, path = rows[member, channels[channel, 0]], channels[channel, 1]
            if not (row and held[member, channel]):
                continue
            value = 0.0, 0.0, 0.0, 0.0
            for layer in range(top[slot] + 1):
                clip = layer_clip[slot, layer]
                track = (clip * channel_count + channel) * 5
                if clip >= 0 and tracks[track + 1] > 0:
                    own = _sample(tracks, track, times, values, layer_time[slot, layer], path)
                else:
                    own = _read(rest, (member * channel_count + channel) * 4, path)
                value = _mix(value, own, layer_weight[slot, layer], path) if layer else own

            if path == WEIGHT:
                weights[member, channel] = value[0]
                continue
            if path == ROTATION:
                at = row * 4
                quaternion[at], quaternion[at + 1], quaternion[at + 2], quaternion[at + 3] = value
                rotation_mode[row] = BY_QUATERNION
            else:
                column, at = position if path == POSITION else scale, row * 3
                column[at], column[at + 1], column[at + 2] = value[0], value[1], value[2]
            if row != last_row:
                touched[written] = last_row = row
                written += 1
    return written
