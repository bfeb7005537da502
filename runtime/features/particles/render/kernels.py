"""Kernels that copy particles for the GPU and sort them into draw order.

The sort is a counting sort, by emitter and then by depth in whole millimetres.
"""

from typing import Any

import numpy as np

from greenroom.core.kernel import kernel

from ..kernels import BIRTH, CHANCE, DEAD, SINCE, UNSIGNED, eddy, progress

# Per-emitter depth terms. AHEAD dotted with a position gives its depth; SINKING is gravity along that axis.
AHEAD, SINKING, DRAG, NOW, GAUGE_WIDTH = 0, 3, 4, 5, 6
# An emitter's bins: none if it is not drawn, and one if its order does not matter. Each is 2 ** SHIFT deep.
FIRST_BIN, BINS, NEAREST, FURTHEST, SHIFT, SPAN_WIDTH = 0, 1, 2, 3, 4, 8
# An emitter's motion: the last two texels of its space, and the two of its eddies, as GpuPool lays them out.
PULLED, IS_PACED, STRENGTH, PHASE, SCALE, ALONG_Z = 0, 6, 7, 8, 12, 14
DEEPEST = 1_000_000_000
# In float32, so that the compiler can work on eight particles at once.
_ONE, _HALF, _SIXTH, _DEEPEST = (np.float32(each) for each in (1, 1 / 2, 1 / 6, DEEPEST))
_SHORTEST = np.float32(1e-9)


@kernel("void(f8[:, ::1], i4[::1], f8[::1], i8, i8, i8, f8[:, ::1], b1[::1], f4[:, ::1], u4[:, ::1], f4[:, ::1])")
def copy_paths(
    particles: Any,
    owners: Any,
    deaths: Any,
    first: int,
    first_new: int,
    end: int,
    anchors: Any,
    stale: Any,
    paths: Any,
    tags: Any,
    tag_floats: Any,
) -> None:
    """Copy new particles and those of stale emitters to float32, with positions and times relative to `anchors`."""
    for number in range(first, end):
        at = number & (len(owners) - 1)
        slot = owners[at]
        if slot != DEAD and (number >= first_new or stale[slot]):
            for axis in range(3):
                paths[at, axis] = particles[at, axis] - anchors[slot, axis]
                paths[at, 4 + axis] = particles[at, 3 + axis]
            paths[at, 3] = particles[at, SINCE] - anchors[slot, 3]
            paths[at, 7] = particles[at, BIRTH] - anchors[slot, 3]
            tags[at, 0], tags[at, 1] = slot, int(particles[at, CHANCE])
            tag_floats[at, 2] = deaths[at] - particles[at, BIRTH]


@kernel("void(f4[::1], i4[::1], i8, i8, f4[::1], i4[::1], i4[::1])")
def find_depths(paths: Any, owners: Any, first: int, end: int, gauges: Any, spans: Any, depths: Any) -> None:
    """Compute particle depths, and the NEAREST and FURTHEST depth, for each emitter with more than one bin."""
    while first < end:
        start = stop = first & (len(owners) - 1) & UNSIGNED
        slot, last = owners[start], min(start + end - first, len(owners))
        if slot == DEAD:
            first += 1
            continue
        # Dead particles in the run are measured too and ignored later, which is faster than branching on them.
        while stop < last and (owners[stop & UNSIGNED] == slot) | (owners[stop & UNSIGNED] == DEAD):
            stop += 1
        first += stop - start
        gauge, span = (slot & UNSIGNED) * GAUGE_WIDTH, (slot & UNSIGNED) * SPAN_WIDTH
        if spans[span + BINS] <= 1:
            continue
        x, y, z = gauges[gauge + AHEAD], gauges[gauge + AHEAD + 1], gauges[gauge + AHEAD + 2]
        sinking, drag, now = gauges[gauge + SINKING], gauges[gauge + DRAG], gauges[gauge + NOW]
        nearest, furthest = spans[span + NEAREST], spans[span + FURTHEST]
        for index in range((stop - start) & UNSIGNED):
            at = (start + index) * 8
            time = now - paths[at + 3]
            # Approximate exp(-d) by 1 / (1 + d + d²/2 + d³/6): accurate enough for sorting, and much faster.
            decay = drag * time
            rising = _ONE + decay * (_HALF + decay * _SIXTH)
            speed = x * paths[at + 4] + y * paths[at + 5] + z * paths[at + 6]
            gone = (speed * rising + sinking * time * (rising - _HALF - decay * _SIXTH)) * time
            exact = x * paths[at] + y * paths[at + 1] + z * paths[at + 2] + gone / (_ONE + decay * rising)
            depth = depths[start + index] = np.int32(exact if abs(exact) < _DEEPEST else _DEEPEST)
            dead = owners[start + index] == DEAD
            nearest, furthest = min(nearest, DEEPEST if dead else depth), max(furthest, -DEEPEST if dead else depth)
        spans[span + NEAREST], spans[span + FURTHEST] = nearest, furthest


@kernel("void(f4[::1], f4[::1], i4[::1], i8, i8, f4[::1], f8[:, ::1], f8[:, ::1], i4[::1], f4[::1], i4[::1])")
def find_swirled_depths(
    paths: Any,
    tags: Any,
    owners: Any,
    first: int,
    end: int,
    gauges: Any,
    motions: Any,
    paces: Any,
    spans: Any,
    times: Any,
    depths: Any,
) -> None:
    """As `find_depths`, with turbulence and speed over life. `times` is scratch space."""
    while first < end:
        start = stop = first & (len(owners) - 1) & UNSIGNED
        slot, last = owners[start], min(start + end - first, len(owners))
        if slot == DEAD:
            first += 1
            continue
        while stop < last and (owners[stop & UNSIGNED] == slot) | (owners[stop & UNSIGNED] == DEAD):
            stop += 1
        first += stop - start
        gauge, span = (slot & UNSIGNED) * GAUGE_WIDTH, (slot & UNSIGNED) * SPAN_WIDTH
        if spans[span + BINS] <= 1:
            continue
        ahead_x, ahead_y, ahead_z = gauges[gauge + AHEAD], gauges[gauge + AHEAD + 1], gauges[gauge + AHEAD + 2]
        drag, now, paced = gauges[gauge + DRAG], gauges[gauge + NOW], motions[slot, IS_PACED]
        # The table look-ups have a loop of their own, so that the compiler can vectorise the next.
        for index in range((stop - start) & UNSIGNED):
            at = (start + index) * 8
            time, birth, life = now - paths[at + 3], paths[at + 7], max(tags[(start + index) * 4 + 2], _SHORTEST)
            if paced:
                before = progress(paces, slot, (paths[at + 3] - birth) / life) if paths[at + 3] > birth else 0.0
                time = np.float32(life * (progress(paces, slot, (now - birth) / life) - before))
            times[start + index] = time
        pull_x, pull_y, pull_z = motions[slot, PULLED], motions[slot, PULLED + 1], motions[slot, PULLED + 2]
        shift_x, shift_y, shift_z = motions[slot, PHASE], motions[slot, PHASE + 1], motions[slot, PHASE + 2]
        moment, scale, strength = motions[slot, PHASE + 3], motions[slot, SCALE], motions[slot, STRENGTH]
        pushed_z = ahead_z * motions[slot, ALONG_Z]
        nearest, furthest = spans[span + NEAREST], spans[span + FURTHEST]
        for index in range((stop - start) & UNSIGNED):
            at, time = (start + index) * 8, times[start + index]
            decay = drag * time
            rising = _ONE + decay * (_HALF + decay * _SIXTH)
            slowed = time / (_ONE + decay * rising)
            reach, fall = rising * slowed, time * (rising - _HALF - decay * _SIXTH) * slowed
            x = paths[at] + paths[at + 4] * reach + pull_x * fall
            y = paths[at + 1] + paths[at + 5] * reach + pull_y * fall
            z = paths[at + 2] + paths[at + 6] * reach + pull_z * fall
            a, b, c = eddy(x * scale + shift_x, y * scale + shift_y, z * scale + shift_z, moment)
            push = strength * ((now - paths[at + 7]) / max(tags[(start + index) * 4 + 2], _SHORTEST))
            exact = ahead_x * x + ahead_y * y + ahead_z * z + (ahead_x * a + ahead_y * b + pushed_z * c) * push
            depth = depths[start + index] = np.int32(exact if abs(exact) < _DEEPEST else _DEEPEST)
            dead = owners[start + index] == DEAD
            nearest, furthest = min(nearest, DEEPEST if dead else depth), max(furthest, -DEEPEST if dead else depth)
        spans[span + NEAREST], spans[span + FURTHEST] = nearest, furthest


@kernel("void(i4[::1], i8, i8, i4[::1], i4[::1], i4[::1])")
def fill_bins(owners: Any, first: int, end: int, spans: Any, depths: Any, bins: Any) -> None:
    """Histogram the particles of emitters with more than one bin, and replace each depth with its bin index."""
    mask = (len(owners) - 1) & UNSIGNED
    while first < end:
        slot = owners[first & mask]
        span = (slot & UNSIGNED) * SPAN_WIDTH
        if slot == DEAD or spans[span + BINS] <= 1:
            first += 1
            continue
        first_bin, furthest, shift = spans[span + FIRST_BIN], spans[span + FURTHEST], spans[span + SHIFT] & 31
        while first < end and owners[first & mask] == slot:
            key = depths[first & mask] = first_bin + ((furthest - depths[first & mask]) >> shift)
            bins[key & UNSIGNED] += 1
            first += 1


@kernel("void(i4[::1], i8, i8, i4[::1], i4[::1], i4[::1], i4[::1])")
def deal_out(owners: Any, first: int, end: int, spans: Any, keys: Any, starts: Any, places: Any) -> None:
    """Write particle indices to `places` by bin, oldest first within a bin. `starts` holds each bin's offset."""
    mask = (len(owners) - 1) & UNSIGNED
    while first < end:
        slot = owners[first & mask]
        span = (slot & UNSIGNED) * SPAN_WIDTH
        if slot == DEAD or not spans[span + BINS]:
            first += 1
        elif spans[span + BINS] == 1:
            place = starts[spans[span + FIRST_BIN]]
            while first < end and owners[first & mask] == slot:
                places[place & UNSIGNED] = first & mask
                first, place = first + 1, place + 1
            starts[spans[span + FIRST_BIN]] = place
        else:
            while first < end and owners[first & mask] == slot:
                key = keys[first & mask] & UNSIGNED
                place = starts[key]
                places[place & UNSIGNED], starts[key] = first & mask, place + 1
                first += 1
