"""A* over the rectangles, and string pulling of the line that it finds. Everything is measured in cells."""

from math import floor, inf, sqrt
from typing import Any

from greenroom.core.kernel import helper, kernel

from .pool import (
    FINE,
    HOME,
    NODE,
    SEARCH,
    STEP_X,
    STEP_Z,
    VISIT,
    WANTED,
    X0,
    X1,
    Z0,
    Z1,
    floor_near,
    height_in,
    tile_at,
)
from .walking import ARRIVED, INSET, distance, ground, inside, locate, sees, trace

MOST_NODES, MOST_TILES, MOST_POINTS = 1 << 17, 2048, 1 << 14
_X, _Z, _IN, _Y, _COST, _LEFT, _PARENT, _CLOSED, _ANCHOR, NODE_SIZE = range(10)
"""A node: where the way enters a rectangle, the distances walked and left, and the last node at which the way bends."""
POINT = 3
"""A point of a line is the first three numbers of a node."""
NUMBER, COUNT, HEAP, TILES, BEST, EXPANDED, GOAL, STATE = range(8)
"""The state of a search, which goes on from there after a tile was built. COUNT is 0 before it starts."""
NO_FLOOR, PARTIAL, COMPLETE = range(3)
_WORTH = 0.1
"""The least saving for which a line gets another corner."""


@helper
def _length(x: float, y: float, z: float) -> float:
    return sqrt(x * x + y * y + z * z)


@helper
def _push(heap: Any, count: int, key: float, node: int) -> None:
    at = count
    while at and heap[(at - 1) // 2 * 2] > key:
        above = (at - 1) // 2
        heap[at * 2], heap[at * 2 + 1], at = heap[above * 2], heap[above * 2 + 1], above
    heap[at * 2], heap[at * 2 + 1] = key, float(node)


@helper
def _pop(heap: Any, count: int) -> None:
    """Remove the top of a heap, which leaves `count` entries."""
    key, node, at = heap[count * 2], heap[count * 2 + 1], 0
    while at * 2 + 1 < count:
        below = at * 2 + 1
        below += 1 if below + 1 < count and heap[below * 2 + 2] < heap[below * 2] else 0
        if heap[below * 2] >= key:
            break
        heap[at * 2], heap[at * 2 + 1], at = heap[below * 2], heap[below * 2 + 1], below
    heap[at * 2], heap[at * 2 + 1] = key, node


@helper
def _crossing(line: float, from_across: float, from_along: float, to_across: float, to_along: float) -> float:
    """Where the shortest way between two points touches a line."""
    near, far = abs(from_across - line), abs(to_across - line)
    return from_along + (to_along - from_along) * near / (near + far) if near + far else from_along


@helper
def _relax(pool: Any, state: Any, nodes: Any, heap: Any, ends: Any, node: int, beyond: int, x: float, z: float) -> None:
    """Offer a way into a rectangle. As in Theta*, it comes straight from the last bend if it can."""
    is_new = pool[beyond + SEARCH] != state[NUMBER]
    other = state[COUNT] * NODE_SIZE if is_new else pool[beyond + NODE]
    y, anchor = height_in(pool, beyond, floor(x), floor(z)) / FINE, int(nodes[node + _ANCHOR])
    left = _length(ends[3] - x, ends[4] - y, ends[5] - z)
    cost = nodes[anchor + _COST] + _length(nodes[anchor + _X] - x, nodes[anchor + _Y] - y, nodes[anchor + _Z] - z)
    known = inf if is_new else nodes[other + _COST] + nodes[other + _LEFT]
    if cost + left >= known:
        return
    if anchor != node and not sees(
        pool, int(nodes[anchor + _IN]), nodes[anchor + _X], nodes[anchor + _Z], beyond, x, z
    ):
        anchor = node
        cost = nodes[node + _COST] + _length(nodes[node + _X] - x, nodes[node + _Y] - y, nodes[node + _Z] - z)
        if cost + left >= known:
            return
    if is_new:
        pool[beyond + SEARCH], pool[beyond + NODE] = state[NUMBER], other
        state[COUNT] += 1
    nodes[other + _X], nodes[other + _Y], nodes[other + _Z], nodes[other + _IN] = x, y, z, float(beyond)
    nodes[other + _COST], nodes[other + _LEFT], nodes[other + _CLOSED] = cost, left, 0.0
    nodes[other + _PARENT], nodes[other + _ANCHOR] = float(node), float(anchor)
    _push(heap, state[HEAP], cost + left, other)
    state[HEAP] += 1


@helper
def _expand(pool: Any, state: Any, nodes: Any, heap: Any, ends: Any, node: int) -> None:
    rectangle, anchor = int(nodes[node + _IN]), int(nodes[node + _ANCHOR])
    from_x, from_z = nodes[anchor + _X], nodes[anchor + _Z]
    for side in range(4):
        # X0 and Z0, and X1 and Z1, are neighbours, so an axis is added to either.
        across, along, outwards = side & 1, 1 - (side & 1), 1 if side < 2 else -1
        edge = pool[rectangle + X1 + across] - 1 if side < 2 else pool[rectangle + X0 + across]
        at, end, line = (
            pool[rectangle + X0 + along],
            pool[rectangle + X1 + along],
            edge + 0.5 + outwards * (0.5 + INSET),
        )
        aim = (
            _crossing(line, from_z, from_x, ends[5], ends[3])
            if across
            else _crossing(line, from_x, from_z, ends[3], ends[5])
        )
        while at < end:
            x, z = (at, edge) if across else (edge, at)
            beyond = floor_near(pool, x + STEP_X[side], z + STEP_Z[side], height_in(pool, rectangle, x, z))[0]
            stop = min(end, pool[beyond + X1 + along]) if beyond else at + 1
            if beyond and not (pool[beyond + SEARCH] == state[NUMBER] and nodes[pool[beyond + NODE] + _CLOSED]):
                place = min(max(aim, at + INSET), stop - INSET)
                _relax(
                    pool, state, nodes, heap, ends, node, beyond, place if across else line, line if across else place
                )
            at = stop


@kernel("i8(i4[::1], f8[::1], f8, f8, i8[::1], f8[::1], f8[::1])")
def search(pool: Any, ends: Any, reach: float, longest: float, state: Any, nodes: Any, heap: Any) -> int:
    """Search between two points, which are moved onto the mesh. A PARTIAL search leaves the nearest node in BEST.

    `ends` holds the two points, and then receives the goal on the mesh and the distance of BEST from it.
    An expansion that met a missing tile may have gone wrong, so the search starts again. To keep that rare, it asks
    for the tiles around a rectangle first, and then goes on from where it was.
    """
    if not state[COUNT]:
        start, x, z = locate(pool, ends[0], ends[1], ends[2], reach)
        goal, goal_x, goal_z = locate(pool, ends[3], ends[4], ends[5], reach)
        if not start:
            return NO_FLOOR
        y, goal_y = ground(pool, start, x, z), ground(pool, goal, goal_x, goal_z) if goal else ends[4]
        if pool[WANTED]:
            return NO_FLOOR
        ends[6], ends[7], ends[8] = goal_x, goal_y, goal_z
        state[NUMBER] += 1
        state[COUNT], state[HEAP], state[TILES], state[BEST], state[EXPANDED], state[GOAL] = 1, 1, 0, 0, 0, goal
        nodes[_X], nodes[_Y], nodes[_Z], nodes[_IN], nodes[_COST] = x, y, z, float(start), 0.0
        nodes[_LEFT], nodes[_PARENT], nodes[_ANCHOR], nodes[_CLOSED] = (
            _length(goal_x - x, goal_y - y, goal_z - z),
            0.0,
            0.0,
            0.0,
        )
        pool[start + SEARCH], pool[start + NODE], heap[0], heap[1], ends[9] = state[NUMBER], 0, 0.0, 0.0, inf
    aims = ends[3:]
    while state[HEAP] and state[TILES] < MOST_TILES and max(state[COUNT], state[HEAP]) < MOST_NODES - 256:
        node = int(heap[1])
        rectangle = int(nodes[node + _IN])
        if rectangle == state[GOAL]:
            state[BEST] = node
            return COMPLETE
        x0, z0, x1, z1 = pool[rectangle + X0], pool[rectangle + Z0], pool[rectangle + X1], pool[rectangle + Z1]
        tile_at(pool, x0 - 1, z0)
        tile_at(pool, x0, z0 - 1)
        tile_at(pool, x1, z0)
        tile_at(pool, x0, z1)
        if pool[WANTED]:
            return NO_FLOOR
        state[HEAP] -= 1
        _pop(heap, state[HEAP])
        if nodes[node + _CLOSED] or nodes[node + _COST] > longest:
            continue
        nodes[node + _CLOSED], tile = 1.0, rectangle - pool[rectangle + HOME]
        state[EXPANDED] += 1
        state[TILES] += 1 if pool[tile + VISIT] != state[NUMBER] else 0
        pool[tile + VISIT] = state[NUMBER]
        x, z = inside(pool, rectangle, ends[6], ends[8])
        gap = _length(ends[6] - x, ends[7] - height_in(pool, rectangle, floor(x), floor(z)) / FINE, ends[8] - z)
        if gap < ends[9]:
            state[BEST], ends[9] = node, gap
        _expand(pool, state, nodes, heap, aims, node)
        if pool[WANTED]:
            state[COUNT] = 0
            return NO_FLOOR
    return PARTIAL


@helper
def _put(points: Any, count: int, rectangle: int, x: float, z: float) -> int:
    points[count * POINT + _X], points[count * POINT + _Z], points[count * POINT + _IN] = x, z, float(rectangle)
    return count + 1


@helper
def _point(points: Any, at: int) -> tuple[int, float, float]:
    return int(points[at + _IN]), points[at + _X], points[at + _Z]


@helper
def _towards(
    pool: Any, one: tuple[int, float, float], other: tuple[int, float, float], share: float
) -> tuple[int, float, float]:
    x, z = one[1] + (other[1] - one[1]) * share, one[2] + (other[2] - one[2]) * share
    return trace(pool, one[0], one[1], one[2], x, z)[0], x, z


@helper
def _joins(pool: Any, one: tuple[int, float, float], other: tuple[int, float, float]) -> bool:
    return sees(pool, one[0], one[1], one[2], other[0], other[1], other[2])


@helper
def _apart(one: tuple[int, float, float], other: tuple[int, float, float]) -> float:
    return distance(one[1] - other[1], one[2] - other[2])


@helper
def _pull(pool: Any, points: Any, count: int, pulled: Any, cuts: bool) -> int:
    """One pass from the last point to the first, so the result is reversed.

    A corner that is not needed is dropped. Any other slides along the line as far as it stays in sight, or is cut off.
    """
    last = _point(points, (count - 1) * POINT)
    made = _put(pulled, 0, last[0], last[1], last[2])
    for at in range((count - 2) * POINT, 0, -POINT):
        corner, after = _point(points, at), _point(points, at - POINT)
        if _joins(pool, last, after):
            continue
        low, high, one, other = 0.0, 1.0, corner, corner
        back, on = _apart(last, corner), _apart(corner, after)
        span = min(back, on) if cuts else on
        while (high - low) * span > 0.25 and made + at // POINT < MOST_POINTS - 2:
            share = (low + high) / 2
            near = _towards(pool, corner, last, share * span / back) if cuts else last
            far = _towards(pool, corner, after, share * span / on)
            if _joins(pool, near, far):
                low, one, other = share, near, far
            else:
                high = share
        if cuts and 2 * low * span - _apart(one, other) < _WORTH:
            other = corner
        elif cuts:
            made = _put(pulled, made, one[0], one[1], one[2])
        made, last = _put(pulled, made, other[0], other[1], other[2]), other
    return _put(pulled, made, int(points[_IN]), points[_X], points[_Z])


@kernel("i8(i4[::1], f8[::1], i8, b1, f8[::1], f8[::1], f8[::1])")
def straighten(pool: Any, ends: Any, best: int, is_complete: bool, nodes: Any, points: Any, spare: Any) -> int:
    """Write the corners of the way to a node to `points`, as x, y and z. Return their count, or 0 if too many."""
    node, rectangle = best, int(nodes[best + _IN])
    x, z = (ends[6], ends[8]) if is_complete else inside(pool, rectangle, ends[6], ends[8])
    count = _put(spare, 0, rectangle, x, z)
    while True:
        if count > MOST_POINTS - 4:
            return 0
        count = _put(spare, count, int(nodes[node + _IN]), nodes[node + _X], nodes[node + _Z])
        if not node:
            break
        parent = int(nodes[node + _PARENT])
        if nodes[node + _ANCHOR] == parent:
            x, z = inside(pool, int(nodes[parent + _IN]), nodes[node + _X], nodes[node + _Z])
            count = _put(spare, count, int(nodes[parent + _IN]), x, z)
        node = int(nodes[node + _ANCHOR])
    for turn in range(3):
        count = _pull(pool, spare, count, points, turn == 2)
        count = _pull(pool, points, count, spare, turn == 1)
    for index in range(count):
        rectangle, x, z = _point(spare, (count - 1 - index) * POINT)
        points[index * 3], points[index * 3 + 1], points[index * 3 + 2] = x, ground(pool, rectangle, x, z), z
    return count


@kernel("i8(i4[::1], f8[::1], f8, f8[::1])")
def drape(pool: Any, corners: Any, spacing: float, samples: Any) -> int:
    """Walk a line of corners, and sample the ground on it. Return the count of samples, or 0 if it is blocked."""
    rectangle, x, z = locate(pool, corners[0], corners[1], corners[2], 4.0)
    count = 0
    for at in range(3 if rectangle else len(corners), len(corners), 3):
        from_x, from_z = x, z
        parts = int(distance(corners[at] - corners[at - 3], corners[at + 2] - corners[at - 1]) / spacing) + 1
        for part in range(1, parts + 1):
            to_x, to_z = (
                from_x + (corners[at] - from_x) * part / parts,
                from_z + (corners[at + 2] - from_z) * part / parts,
            )
            rectangle, _, blocked = trace(pool, rectangle, x, z, to_x, to_z)
            if blocked != ARRIVED:
                return 0
            x, z = to_x, to_z
            samples[count * 3], samples[count * 3 + 1], samples[count * 3 + 2] = x, ground(pool, rectangle, x, z), z
            count += 1
    return count
