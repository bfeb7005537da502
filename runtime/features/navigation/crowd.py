"""The kernels that move agents: route following, sampled reciprocal velocity obstacles, and sliding along the mesh."""

from math import cos, inf, radians, sin, sqrt
from typing import Any

from greenroom.core.kernel import helper, kernel

from .walking import INSET, distance, ground, locate, sees, slide, trace

X, Y, Z, VX, VZ, STUCK, YIELDING, PASSED, MOTION = range(9)
"""What a step changes: the feet, the velocity, seconds without progress, seconds left of giving way, corners passed."""
CORNER, AFTER, AHEAD = MOTION, MOTION + 3, MOTION + 6
"""The next two corners of the route, and how many are left."""
SPEED, ACCELERATION, RADIUS, HEIGHT, STOP, AVOIDS, LAG, AGENT = range(AHEAD + 1, AHEAD + 9)
"""STOP is how far from the end of the route it halts. A negative one is how near it passes, without braking.

LAG is the speed that something, such as a crate before its Body, took from its last step.
"""
NEIGHBOURS = 8
_HORIZON = 1.5
"""Seconds within which a collision is avoided."""
_ANGLES = (0, 15, -15, 35, -35, 60, -60, 90, -90, 130, -130)
_COSINES, _SINES = tuple(cos(radians(each)) for each in _ANGLES), tuple(sin(radians(each)) for each in _ANGLES)
_PATIENCE, _ASIDE = 0.5, 1.5
"""Seconds before an agent in a jam backs away, and that one which made way stays aside."""


@helper
def _find_neighbours(agents: Any, order: Any, place: int, near: Any) -> int:
    """Write the nearest agents on the same floor to `near`, as distance and offset. `order` is sorted by X."""
    me, count = order[place] * AGENT, 0
    reach = 4 * agents[me + RADIUS] + min(agents[me + SPEED], 4.0)
    for way in (-1, 1):
        at = place + way
        while 0 <= at < len(order) and abs(agents[order[at] * AGENT + X] - agents[me + X]) < reach:
            other, at = order[at] * AGENT, at + way
            gap = distance(agents[other + X] - agents[me + X], agents[other + Z] - agents[me + Z])
            if gap >= reach or not -agents[other + HEIGHT] < agents[other + Y] - agents[me + Y] < agents[me + HEIGHT]:
                continue
            to, count = min(count, NEIGHBOURS - 1), min(count + 1, NEIGHBOURS)
            while to and near[to * 2 - 2] > gap:
                near[to * 2], near[to * 2 + 1], to = near[to * 2 - 2], near[to * 2 - 1], to - 1
            near[to * 2], near[to * 2 + 1] = gap, float(other)
            reach = near[NEIGHBOURS * 2 - 2] if count == NEIGHBOURS else reach
    return count


@helper
def _time_to_meet(agents: Any, me: int, near: Any, count: int, vx: float, vz: float) -> float:
    soonest = inf
    for index in range(count):
        other = int(near[index * 2 + 1])
        dx, dz = agents[other + X] - agents[me + X], agents[other + Z] - agents[me + Z]
        wx, wz = vx - agents[other + VX], vz - agents[other + VZ]
        if agents[other + AHEAD] and agents[other + AVOIDS]:
            # The other is expected to do its share.
            wx, wz = wx + (vx - agents[me + VX]) / 2, wz + (vz - agents[me + VZ]) / 2
        room, closing, squared = (
            (agents[me + RADIUS] + agents[other + RADIUS]) * 1.1,
            dx * wx + dz * wz,
            wx * wx + wz * wz,
        )
        inside = closing * closing - squared * (dx * dx + dz * dz - room * room)
        if closing > 0.0 and inside > 0.0 and squared > 0.0:
            time = max((closing - sqrt(inside)) / squared, 0.0)
            # Of two that go roughly the same way, the earlier has the right of way. That breaks up symmetric jams.
            is_ahead = (
                other > me and agents[other + AHEAD] > 0.0 and agents[other + VX] * vx + agents[other + VZ] * vz > 0.0
            )
            soonest = min(soonest, inf if is_ahead else time)
    return soonest


@helper
def _avoid(
    pool: Any,
    rectangle: int,
    x: float,
    z: float,
    cell: float,
    agents: Any,
    me: int,
    near: Any,
    count: int,
    vx: float,
    vz: float,
) -> tuple[float, float]:
    """The velocity near the wanted one that puts off collisions longest. Everyone prefers to turn right."""
    speed, best, best_x, best_z = distance(vx, vz), inf, vx, vz
    if _time_to_meet(agents, me, near, count, vx, vz) > _HORIZON:
        return vx, vz
    look = agents[me + RADIUS] / speed / cell
    for turn in range(len(_COSINES)):
        way_x, way_z = vx * _COSINES[turn] - vz * _SINES[turn], vx * _SINES[turn] + vz * _COSINES[turn]
        walled = 1.0 - trace(pool, rectangle, x, z, x + way_x * look, z + way_z * look)[1] if turn else 0.0
        for share in (1.0, 0.5, 0.15):
            try_x, try_z = way_x * share, way_z * share
            change = distance(try_x - agents[me + VX], try_z - agents[me + VZ]) / speed
            # Swerving costs less than braking, which would end in a ring of agents that wait for each other.
            cost = 1.0 - _COSINES[turn] * share + 0.15 * change + walled + (0.2 if _SINES[turn] < 0.0 else 0.0)
            if cost < best:
                time = _time_to_meet(agents, me, near, count, try_x, try_z)
                cost += max(0.8 / (time + 0.2) - 0.8 / (_HORIZON + 0.2), 0.0)
                if cost < best:
                    best, best_x, best_z = cost, try_x, try_z
    return best_x, best_z


@helper
def _is_passing(agents: Any, at: int) -> bool:
    """Whether an agent has some way to go yet."""
    left = distance(agents[at + CORNER] - agents[at + X], agents[at + CORNER + 2] - agents[at + Z])
    return bool(
        agents[at + AHEAD] > 1 or (agents[at + AHEAD] > 0 and left > agents[at + STOP] + 5 * agents[at + RADIUS])
    )


@helper
def _keep_off(agents: Any, me: int, near: Any, count: int, vx: float, vz: float, dt: float) -> tuple[float, float]:
    """Take out of a velocity what would close more than half of the gap to a neighbour."""
    for index in range(2 * count):
        gap, other = near[index % count * 2], int(near[index % count * 2 + 1])
        if gap > 1e-9:
            dx, dz = (agents[other + X] - agents[me + X]) / gap, (agents[other + Z] - agents[me + Z]) / gap
            excess = vx * dx + vz * dz - max(gap - agents[me + RADIUS] - agents[other + RADIUS], 0.0) / 2 / dt
            if excess > 0.0:
                vx, vz = vx - dx * excess, vz - dz * excess
    return vx, vz


@helper
def _follow(
    pool: Any, rectangle: int, x: float, z: float, cell: float, dt: float, agents: Any, me: int
) -> tuple[float, float, int]:
    """The velocity that follows the route, and how many corners have been passed."""
    ahead, corner, passed = int(agents[me + AHEAD]), me + CORNER, 0
    if ahead > 1:
        other, to_x, to_z = locate(
            pool, agents[me + AFTER] / cell, agents[me + AFTER + 1] / cell, agents[me + AFTER + 2] / cell, 2.0
        )
        is_there = distance(agents[corner] / cell - x, agents[corner + 2] / cell - z) < INSET / 2
        if is_there or (other != 0 and sees(pool, rectangle, x, z, other, to_x, to_z)):
            corner, passed = me + AFTER, 1
    dx, dz, speed = agents[corner] - x * cell, agents[corner + 2] - z * cell, agents[me + SPEED]
    left = distance(dx, dz)
    if ahead - passed == 1 and abs(agents[corner + 1] - agents[me + Y]) < agents[me + HEIGHT]:
        stop = agents[me + STOP]
        if left <= abs(stop) + 0.01:
            if stop >= 0.0:
                return 0.0, 0.0, ahead
            passed = ahead
        if stop >= 0.0:
            speed = min(speed, sqrt(agents[me + ACCELERATION] * (left - stop)), (left - stop) / dt)
    elif ahead - passed > 1:
        speed = min(speed, left / dt)
    return (dx / left * speed, dz / left * speed, passed) if left else (0.0, 0.0, passed)


@kernel("void(i4[::1], f8, f8, f8, f8[::1], i8[::1], i8[::1], f8[::1], f8[::1])")
def move(
    pool: Any, cell: float, reach: float, dt: float, agents: Any, order: Any, places: Any, near: Any, moved: Any
) -> None:
    """Write the next MOTION of the agents at some places in `order`. It changes no agent, so it can run again."""
    for place in places:
        me, out = order[place] * AGENT, order[place] * MOTION
        for part in range(MOTION):
            moved[out + part] = agents[me + part] if part <= Z else 0.0
        rectangle, x, z = locate(pool, agents[me + X] / cell, agents[me + Y] / cell, agents[me + Z] / cell, reach)
        if not rectangle:
            continue
        want_x, want_z, passed = (
            _follow(pool, rectangle, x, z, cell, dt, agents, me) if agents[me + AHEAD] else (0.0, 0.0, 0)
        )
        count = _find_neighbours(agents, order, place, near) if agents[me + AVOIDS] else 0
        wanted, yielding = distance(want_x, want_z), max(agents[me + YIELDING] - dt, 0.0)
        push_x = push_z = 0.0
        for index in range(count):
            gap, other = near[index * 2], int(near[index * 2 + 1])
            room, dx, dz = (
                agents[me + RADIUS] + agents[other + RADIUS],
                agents[me + X] - agents[other + X],
                agents[me + Z] - agents[other + Z],
            )
            if gap < room:
                dx, dz = (dx / gap, dz / gap) if gap > 1e-9 else (0.6, 0.8) if me < other else (-0.6, -0.8)
                push_x, push_z = push_x + dx * (room - gap) / 2, push_z + dz * (room - gap) / 2
            is_asked = not wanted and (agents[other + STUCK] > 0.0 or yielding > 0.0) and _is_passing(agents, other)
            if is_asked and 1e-9 < gap < 2 * room:
                # One that stands about makes way.
                step, yielding = 0.6 * agents[other + SPEED] * dt / gap, _ASIDE
                push_x += (agents[me + X] - agents[other + X]) * step
                push_z += (agents[me + Z] - agents[other + Z]) * step
            # In a jam, the later of two agents backs away, unless the other is behind it or is leaving.
            is_jammed = max(agents[me + STUCK], agents[other + STUCK]) > _PATIENCE or yielding > 0.0
            if is_jammed and other < me and gap < 1.5 * room and agents[other + AHEAD] and wanted > 0.0:
                away_x, away_z = agents[me + X] - agents[other + X], agents[me + Z] - agents[other + Z]
                its_x, its_z = (
                    agents[other + CORNER] - agents[other + X],
                    agents[other + CORNER + 2] - agents[other + Z],
                )
                is_before = away_x * want_x + away_z * want_z < 0.3 * gap * wanted
                yielding = max(yielding, 0.4) if is_before and away_x * its_x + away_z * its_z > 0.0 else yielding
        # A jam can outlast that, when the one who should back away is hemmed in. Then each tries in its own time.
        is_weary = count > 0 and agents[me + STUCK] > 2.5 + 0.3 * (order[place] % 5)
        yielding = 0.8 if is_weary else yielding
        vx, vz = (0.4 * want_z - 0.8 * want_x, -0.4 * want_x - 0.8 * want_z) if yielding else (want_x, want_z)
        if count and wanted > 1e-9:
            vx, vz = _avoid(pool, rectangle, x, z, cell, agents, me, near, count, vx, vz)
        # Acceleration limits the speed and the swerving. The route's own turns are taken at once, so none is overshot.
        speed, before = distance(vx, vz), distance(agents[me + VX], agents[me + VZ])
        most, change = agents[me + ACCELERATION] * dt, distance(vx - agents[me + VX], vz - agents[me + VZ])
        if (vx != want_x or vz != want_z) and change > most:
            vx, vz = (
                agents[me + VX] + (vx - agents[me + VX]) * most / change,
                agents[me + VZ] + (vz - agents[me + VZ]) * most / change,
            )
        elif speed > before + most:
            vx, vz = vx * (before + most) / speed, vz * (before + most) / speed
        vx, vz = _keep_off(agents, me, near, count, vx, vz, dt)
        # A step ends at a corner, and keeps its speed for the next.
        corner, time = me + (AFTER if passed == 1 else CORNER), dt
        if agents[me + AHEAD] > passed + 1 and (vx or vz):
            time = min(dt, distance(agents[corner] - x * cell, agents[corner + 2] - z * cell) / distance(vx, vz))
        rectangle, to_x, to_z = slide(pool, rectangle, x, z, (vx * time + push_x) / cell, (vz * time + push_z) / cell)
        by_x, by_z = to_x * cell - agents[me + X], to_z * cell - agents[me + Z]
        if wanted or push_x or push_z:
            # One that stands off the mesh walks onto it.
            share = min(max(agents[me + SPEED], 1.0) * 1.5 * dt / max(distance(by_x, by_z), 1e-12), 1.0)
            moved[out + X], moved[out + Z] = agents[me + X] + by_x * share, agents[me + Z] + by_z * share
            moved[out + Y] = ground(pool, rectangle, to_x, to_z) * cell
        progress = (agents[me + VX] * want_x + agents[me + VZ] * want_z) / wanted - agents[me + LAG] if wanted else 0.0
        is_held = (
            wanted > 0.0
            and min(progress, ((to_x - x) * want_x + (to_z - z) * want_z) * cell / dt / wanted) < 0.2 * wanted
        )
        moved[out + STUCK] = (
            agents[me + STUCK] + dt if is_held else max(agents[me + STUCK] - 2 * dt, 0.0) if wanted else 0.0
        )
        moved[out + STUCK] *= 0.0 if is_weary else 1.0
        moved[out + VX], moved[out + VZ], moved[out + YIELDING], moved[out + PASSED] = vx, vz, yielding, float(passed)
