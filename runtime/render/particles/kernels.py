"""The loops that copy particles for the GPU, and put them in the order in which they are drawn."""

from typing import Any

from ...scene.kernel import kernel
from ...simulation.particles.kernels import BIRTH, CHANCE, DEAD, SINCE

# An emitter's part in a sort. AHEAD gives depth from a point of its particles' space, and SINKING is that of the pull.
# It has no BINS if it is not drawn, and one if the order of its particles does not matter.
AHEAD, SINKING, DRAG, NOW, BINS, NEAREST, FURTHEST, SORT_WIDTH = 0, 3, 4, 5, 6, 7, 8, 9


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
    """The new particles and those of stale emitters, in float32, with places and times counted from `anchors`."""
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


@kernel("void(f4[::1], i4[::1], i8, i8, f8[::1], f4[::1])")
def find_depths(paths: Any, owners: Any, first: int, end: int, sorts: Any, depths: Any) -> None:
    """For the emitters with more than one bin. Each also gets its NEAREST and FURTHEST."""
    mask, current, wanted, row = len(owners) - 1, DEAD, False, 0
    x = y = z = sinking = drag = now = 0.0
    nearest, furthest = sorts[NEAREST], sorts[FURTHEST]
    for number in range(first, end):
        slot = owners[number & mask]
        if slot == DEAD:
            continue
        if slot != current:
            sorts[row + NEAREST], sorts[row + FURTHEST] = nearest, furthest
            current, row = slot, slot * SORT_WIDTH
            x, y, z = sorts[row + AHEAD], sorts[row + AHEAD + 1], sorts[row + AHEAD + 2]
            sinking, drag, now, wanted = (
                sorts[row + SINKING],
                sorts[row + DRAG],
                sorts[row + NOW],
                sorts[row + BINS] > 1,
            )
            nearest, furthest = sorts[row + NEAREST], sorts[row + FURTHEST]
        if wanted:
            at = (number & mask) * 8
            time = now - paths[at + 3]
            # With 1 / (1 + d + d²/2 + d³/6) for exp(-d), which is near enough to sort by and much quicker.
            decay = drag * time
            rising = 1.0 + decay * (0.5 + decay * (1.0 / 6.0))
            speed = x * paths[at + 4] + y * paths[at + 5] + z * paths[at + 6]
            gone = speed * rising + sinking * time * (rising - 0.5 - decay * (1.0 / 6.0))
            depth = x * paths[at] + y * paths[at + 1] + z * paths[at + 2] + time * gone / (1.0 + decay * rising)
            depths[number & mask], nearest, furthest = depth, min(nearest, depth), max(furthest, depth)
    sorts[row + NEAREST], sorts[row + FURTHEST] = nearest, furthest


@kernel("void(i4[::1], i8, i8, f4[::1], f8[:, ::1], i4[::1], i4[::1], i4[::1])")
def sort(owners: Any, first: int, end: int, depths: Any, scales: Any, keys: Any, bins: Any, places: Any) -> None:
    """A counting sort, by emitter and then from the back. Within a bin the older comes first.

    An emitter's scale is its furthest depth, its bins a metre, its first bin and its last, or -1 if it is not drawn.
    `bins` comes filled with zeros.
    """
    mask, current, furthest, density, first_bin, last_bin = len(owners) - 1, DEAD, 0.0, 0.0, 0, -1
    for number in range(first, end):
        at = number & mask
        slot, key = owners[at], -1
        if slot != DEAD:
            if slot != current:
                current, furthest, density = slot, scales[slot, 0], scales[slot, 1]
                first_bin, last_bin = int(scales[slot, 2]), int(scales[slot, 3])
            if last_bin >= 0:
                behind = (furthest - depths[at]) * density
                key = min(first_bin + int(behind), last_bin) if 0.0 < behind < 1e9 else first_bin
                bins[key] += 1
        keys[at] = key
    total = 0
    for key in range(len(bins)):
        total, bins[key] = total + bins[key], total
    for number in range(first, end):
        key = keys[number & mask]
        if key >= 0:
            place = bins[key]
            places[place], bins[key] = number & mask, place + 1
