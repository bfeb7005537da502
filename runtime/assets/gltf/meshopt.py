"""Buffer views packed with EXT_meshopt_compression."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import FormatError
from greenroom.core.kernel import helper, kernel

from . import schema

Bytes = NDArray[np.uint8]

_SLACK = 64
"""Zero padding after the data, so the decoders need a bounds check only once per group or triangle."""
_BYTES_AN_ITEM = 300
"""Converts a view's size to kernel work items, so numba is loaded only when that beats running as Python."""
_BEST_RATIO = 64
_DAMAGED = "Its meshopt data is damaged."


def unpacked(packed: memoryview, view: schema.Meshopt) -> memoryview:
    stride, count, end = view.byte_stride, view.count, len(packed)
    if end <= stride or count * stride > end * _BEST_RATIO:
        raise FormatError(_DAMAGED)
    data = np.concatenate([np.frombuffer(packed, np.uint8), np.zeros(_SLACK, np.uint8)])
    work = count * stride // _BYTES_AN_ITEM
    if view.mode == "ATTRIBUTES":
        steps = np.zeros((count, stride), np.uint8)
        if data[0] != 0xA0 or stride % 4 or not _read_steps(work, data, end, steps.ravel(), count, stride):
            raise FormatError(_DAMAGED)
        steps = (steps >> 1) ^ ((steps & 1) * np.uint8(255))
        rows = steps.cumsum(axis=0, dtype=np.uint8) + data[end - stride : end]
        return memoryview(_FILTERS[view.filter](rows).tobytes())
    indices, state = np.zeros(count, np.int64), np.zeros(_STATE_SIZE, np.int64)
    if view.mode == "TRIANGLES":
        read = data[0] == 0xE1 and not count % 3 and _read_triangles(work, data, end, indices, state)
    else:
        read = data[0] == 0xD1 and _read_sequence(work, data, end, indices, state)
    if not read or stride not in (2, 4):
        raise FormatError(_DAMAGED)
    return memoryview(indices.astype(f"<u{stride}").tobytes())


@kernel("b1(u1[::1], i8, u1[::1], i8, i8)")
def _read_steps(data: Any, end: int, steps: Any, count: int, stride: int) -> bool:
    """Decode each byte's zigzag delta from the previous row. They are stored by block and column, in groups of 16."""
    at, block = 1, min(8192 // stride // 16 * 16, 256)
    for first in range(0, count, block):
        groups = (min(block, count - first) + 15) // 16
        for column in range(stride):
            widths = at
            at += (groups + 3) // 4
            for group in range(groups):
                if at > end:
                    return False
                width = data[widths + group // 4] >> group % 4 * 2 & 3
                if width == 0:
                    continue
                bits = 1 << width
                packed, escape = at, (1 << bits) - 1
                at += bits * 2
                for place in range(16):
                    step = data[packed + place * bits // 8] >> 8 - bits - place * bits % 8 & escape
                    if step == escape and bits < 8:
                        step = data[at]
                        at += 1
                    row = first + group * 16 + place
                    if row < count:
                        steps[row * stride + column] = step
    return at == end - max(stride, 32)


# The index decoders' state: four counters, a ring of the last 16 vertices, and one of the last 16 edges.
_AT, _LAST, _VERTEX_COUNT, _EDGE_COUNT, _VERTICES, _EDGES, _STATE_SIZE = 0, 1, 2, 3, 4, 20, 52


@helper
def _varint(data: Any, state: Any) -> int:
    value = 0
    for shift in range(0, 35, 7):
        byte = data[state[_AT]]
        state[_AT] += 1
        value |= (byte & 127) << shift
        if byte < 128:
            break
    return value


@helper
def _stepped(last: int, zigzag: int) -> int:
    return (last + (zigzag >> 1 ^ -(zigzag & 1))) & 0xFFFFFFFF


@helper
def _remember_vertex(state: Any, vertex: int) -> None:
    state[_VERTICES + (state[_VERTEX_COUNT] & 15)] = vertex
    state[_VERTEX_COUNT] += 1


@helper
def _remember_edge(state: Any, start: int, stop: int) -> None:
    slot = _EDGES + (state[_EDGE_COUNT] & 15) * 2
    state[slot], state[slot + 1] = start, stop
    state[_EDGE_COUNT] += 1


@kernel("b1(u1[::1], i8, i8[::1], i8[::1])")
def _read_triangles(data: Any, end: int, out: Any, state: Any) -> bool:
    table, fresh = end - 16, 0
    state[_AT] = 1 + len(out) // 3
    for at in range(0, len(out), 3):
        if state[_AT] > table:
            return False
        code = data[1 + at // 3]
        if code < 0xF0:
            edge, third = _EDGES + (state[_EDGE_COUNT] - 1 - (code >> 4) & 15) * 2, code & 15
            out[at], out[at + 1] = state[edge], state[edge + 1]
            if third == 0:
                out[at + 2] = fresh
                fresh += 1
            elif third < 13:
                out[at + 2] = state[_VERTICES + (state[_VERTEX_COUNT] - 1 - third & 15)]
            else:
                zigzag = _varint(data, state) if third == 15 else third - 12
                out[at + 2] = state[_LAST] = _stepped(state[_LAST], zigzag)
            if third == 0 or third >= 13:
                _remember_vertex(state, out[at + 2])
        else:
            ways = data[table + (code & 15)] if code < 0xFE else data[state[_AT]]
            if code >= 0xFE:
                state[_AT] += 1
                fresh = fresh if ways else 0
            ways |= 0xF00 if code == 0xFF else 0
            for corner in range(3):
                way = ways >> 8 - corner * 4 & 15
                if way == 0:
                    out[at + corner] = fresh
                    fresh += 1
                elif way == 15:
                    out[at + corner] = state[_LAST] = _stepped(state[_LAST], _varint(data, state))
                else:
                    out[at + corner] = state[_VERTICES + (state[_VERTEX_COUNT] - way & 15)]
            for corner in range(3):
                if (ways >> 8 - corner * 4 & 15) % 15 == 0:
                    _remember_vertex(state, out[at + corner])
            _remember_edge(state, out[at + 1], out[at])
        _remember_edge(state, out[at + 2], out[at + 1])
        _remember_edge(state, out[at], out[at + 2])
    return bool(state[_AT] == table)


@kernel("b1(u1[::1], i8, i8[::1], i8[::1])")
def _read_sequence(data: Any, end: int, out: Any, state: Any) -> bool:
    state[_AT] = 1
    for at in range(len(out)):
        if state[_AT] > end:
            return False
        code = _varint(data, state)
        baseline = _VERTICES + (code & 1)
        out[at] = state[baseline] = _stepped(state[baseline], code >> 1)
    return bool(state[_AT] == end - 4)


def _octahedral(rows: Bytes) -> NDArray[Any]:
    if rows.shape[1] not in (4, 8):
        raise FormatError(_DAMAGED)
    parts = rows.view(f"<i{rows.shape[1] // 4}")
    vector = parts[:, :3].astype(np.float64)
    vector[:, 2] -= abs(vector[:, :2]).sum(axis=1)
    vector[:, :2] += np.where(vector[:, :2] < 0, -1, 1) * np.minimum(vector[:, 2:], 0)
    parts[:, :3] = (vector / np.linalg.norm(vector, axis=1, keepdims=True) * np.iinfo(parts.dtype).max).round()
    return parts


def _quaternion(rows: Bytes) -> NDArray[Any]:
    if rows.shape[1] != 8:
        raise FormatError(_DAMAGED)
    parts = rows.view("<i2")
    three = parts[:, :3] / (parts[:, 3:] | 3) / np.sqrt(2)
    largest = np.sqrt(np.maximum(1 - (three**2).sum(axis=1, keepdims=True), 0))
    np.put_along_axis(parts, (parts[:, 3:] + np.arange(4)) & 3, (np.hstack([largest, three]) * 32767).round(), axis=1)
    return parts


def _exponential(rows: Bytes) -> NDArray[Any]:
    words = rows.view("<i4")
    return np.asarray(np.ldexp(words << 8 >> 8, words >> 24), "<f4")


_FILTERS: dict[str, Callable[[Bytes], NDArray[Any]]] = {
    "NONE": np.asarray,
    "OCTAHEDRAL": _octahedral,
    "QUATERNION": _quaternion,
    "EXPONENTIAL": _exponential,
}
