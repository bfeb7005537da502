"""Kernels that move Bodies one after another, so that each sees the new positions of the earlier ones."""

from math import inf, sqrt
from typing import Any

from greenroom.core.kernel import helper, kernel
from greenroom.scene.values import Vec3
from greenroom.spatial.vectors import cross, dot, length, minus, plus, put_vector, times, vector_at

from .character_controller import (
    DROPPING,
    FEET,
    FORMER_PAIR,
    GROUND_LEVEL,
    GROUND_NORMAL,
    GROUND_PAIR,
    LEAST_RISE,
    NO_GROUND,
    NO_PAIR,
    OBSTACLE,
    OFFSET,
    ON_CEILING,
    ON_WALL,
    ONE_WAY,
    OWN,
    PAIR,
    PAIR_COUNT,
    PROXY,
    SKIPPED,
    STEEPEST,
    STEP_HEIGHT,
    VELOCITY,
    ZERO,
    Controller,
    depenetrate,
    dig_out,
    fly,
    is_in_one_way,
    mount_one_way,
    slide,
    walk,
)
from .convex import AXES, EXTENT, IS_2D, KIND, RADIUS, TRIANGLE, WIDTH, height_range
from .mesh_pool import NOT_A_MESH, NOT_LOADED, find_triangles, to_world
from .shapes import SKIN

NUDGE = 200 * SKIN
"""Extra search margin around a Body's path, in metres, for small depenetrations and for probing behind edges."""

IN_VELOCITY, GRAVITY, IN_STEP_HEIGHT, IN_LEAST_RISE, IN_STEEPEST = 0, 3, 4, 5, 6
RIDE, STANDS, HEIGHT, WAS_PLACED, DROPS, GIVEN = 7, 10, 11, 12, 13, 14
"""Offsets in a Body's float inputs. HEIGHT is that of the ground contact point above the Body's origin."""
ROW, FLOOR_ID, RESTING_COUNT, RESTING_STAMP, FIRST_OWN, OWN_END, FIRST_NEAR, NEAR_END, FACTS = range(9)
"""Offsets in a Body's integer inputs. It sleeps while its nearby colliders' count and latest stamp are unchanged."""
OUT_VELOCITY, NORMAL, ORIGIN = 0, 3, 6
OUT_HEIGHT, FLOOR, WALL, CEILING, OUTCOME, NEAR_COUNT, NEAR_STAMP, STILL_DROPS, RESULTS = range(9, 18)
"""Offsets in a Body's results. FLOOR is a proxy, or -1."""
MOVED, STAYED, RESTED = range(3)
DONE, NEEDS_PIECES, NEEDS_ROOM, NEEDS_DIGGING = range(4)
"""Why `move_bodies` stopped. The caller provides what is needed and resumes from the same Body."""
NOT_SUPPLIED = -1
"""The range of a Body whose pieces have not been fetched."""


@helper
def _motion(given: Any, at: int, dt: float) -> Vec3:
    return minus(times(vector_at(given, at + IN_VELOCITY), dt), (0.0, given[at + GRAVITY] * dt * dt / 2, 0.0))


@helper
def _is_2d(facts: Any, at: int, own: Any, shapes: Any) -> bool:
    count = 0.0
    for index in range(facts[at + FIRST_OWN], facts[at + OWN_END]):
        count += shapes[own[index] * WIDTH + IS_2D]
    return bool(count > 0 and count == facts[at + OWN_END] - facts[at + FIRST_OWN])


@kernel("void(f8, f8[::1], i8[::1], i8[::1], f8[::1], f8[::1], f8[::1])")
def find_reaches(dt: float, given: Any, facts: Any, own: Any, shapes: Any, boxes: Any, reaches: Any) -> None:
    """Compute each Body's reach: the box that bounds everything it could hit in this step."""
    for body in range(len(facts) // FACTS):
        at, fact = body * GIVEN, body * FACTS
        motion, ride = _motion(given, at, dt), vector_at(given, at + RIDE)
        if _is_2d(facts, fact, own, shapes):
            motion, ride = (motion[0], motion[1], 0.0), (ride[0], ride[1], 0.0)
        across = length(plus(motion, ride)) + length(ride)
        for axis in range(3):
            low, high, reach = inf, -inf, across + NUDGE
            if axis == 1:
                reach += given[at + IN_STEP_HEIGHT] + across * given[at + IN_STEEPEST]
            for index in range(facts[fact + FIRST_OWN], facts[fact + OWN_END]):
                low, high = min(low, boxes[own[index] * 6 + axis]), max(high, boxes[own[index] * 6 + 3 + axis])
            reaches[body * 6 + axis], reaches[body * 6 + 3 + axis] = low - reach, high + reach


@helper
def _overlaps(boxes: Any, at: int, low: Vec3, high: Vec3) -> bool:
    beside = boxes[at] > high[0] or boxes[at + 3] < low[0] or boxes[at + 2] > high[2] or boxes[at + 5] < low[2]
    return not (beside or boxes[at + 1] > high[1] or boxes[at + 4] < low[1])


@helper
def _copy_shape(source: Any, at: int, target: Any, to: int) -> None:
    for index in range(WIDTH):
        target[to + index] = source[at + index]


@helper
def _shrink(shapes: Any, at: int) -> None:
    """Shrink a shape by SKIN on every side."""
    if shapes[at + RADIUS]:
        shapes[at + RADIUS] = max(shapes[at + RADIUS] - SKIN, 0.0)
    else:
        for axis in range(at + AXES, at + RADIUS, 3):
            half = vector_at(shapes, axis)
            put_vector(shapes, axis, times(half, 1 - SKIN / max(sqrt(dot(half, half)), SKIN)))
    for axis in range(at, at + 3):
        shapes[axis + EXTENT] = (
            abs(shapes[axis + 3]) + abs(shapes[axis + 6]) + abs(shapes[axis + 9]) + shapes[at + RADIUS]
        )


@helper
def _put_triangle(shapes: Any, at: int, a: Vec3, b: Vec3, c: Vec3) -> None:
    for axis in range(3):
        low, high = min(a[axis], b[axis], c[axis]), max(a[axis], b[axis], c[axis])
        shapes[at + axis], shapes[at + EXTENT + axis] = (low + high) / 2, (high - low) / 2
    centre = vector_at(shapes, at)
    put_vector(shapes, at + AXES, minus(a, centre))
    put_vector(shapes, at + AXES + 3, minus(b, centre))
    put_vector(shapes, at + AXES + 6, minus(c, centre))
    shapes[at + RADIUS], shapes[at + KIND], shapes[at + IS_2D] = 0.0, float(TRIANGLE), 0.0


@helper
def _handedness(matrices: Any, at: int) -> float:
    return dot(vector_at(matrices, at), cross(vector_at(matrices, at + 4), vector_at(matrices, at + 8)))


@helper
def _gather(
    controller: Controller, space: Any, own: Any, near: Any, low: Vec3, high: Vec3, supplied: Any, body: int
) -> int:
    """Load a Body's shapes into the controller, and pair each with every convex obstacle that can stop it."""
    numbers, work, pairs, hulls = controller
    shapes, boxes, matrices, meshes, pool, pieced, _, carriers, _, groups, wants, accepts, found, one_way, _ = space
    pieces, piece_numbers, ranges = supplied
    first_piece, piece_end = ranges[body * 2], ranges[body * 2 + 1]
    used, count = (1 + len(own)) * WIDTH, 0
    if used > len(work):
        return NEEDS_ROOM
    numbers[FEET] = inf
    for index in range(len(own)):
        mine, at = own[index], (1 + index) * WIDTH
        _copy_shape(shapes, mine * WIDTH, work, at)
        _shrink(work, at)
        numbers[FEET] = min(numbers[FEET], height_range(hulls, work, at)[0] - SKIN)
        for other in near:
            may_meet = accepts[wants[mine], groups[other]] and accepts[wants[other], groups[mine]]
            if carriers[mine] == carriers[other] or not (may_meet and _overlaps(boxes, other * 6, low, high)):
                continue
            if one_way[mine] and carriers[other]:
                # A one-way platform that is a Body passes through other Bodies, as they do through it.
                continue
            first, mesh, one_way_from = used, meshes[other], used if one_way[other] else len(work)
            if not pieced[other]:
                if used + WIDTH > len(work):
                    return NEEDS_ROOM
                _copy_shape(shapes, other * WIDTH, work, used)
                used += WIDTH
            elif mesh == NOT_LOADED or (mesh == NOT_A_MESH and first_piece == NOT_SUPPLIED):
                return NEEDS_PIECES
            elif mesh == NOT_A_MESH:
                if used + (piece_end - first_piece) * WIDTH > len(work):
                    return NEEDS_ROOM
                for number in range(other * 2, other * 2 + 2):
                    one_way_from = used
                    for piece in range(first_piece, piece_end):
                        if piece_numbers[piece] == number:
                            _copy_shape(pieces, piece * WIDTH, work, used)
                            used += WIDTH
            else:
                triangles = find_triangles(pool, mesh, matrices, other * 12, low, high, False, found)
                if triangles > len(found) or used + triangles * WIDTH > len(work):
                    return NEEDS_ROOM
                for corners in found[:triangles]:
                    a = to_world(matrices, other * 12, vector_at(pool, corners))
                    b = to_world(matrices, other * 12, vector_at(pool, corners + 3))
                    c = to_world(matrices, other * 12, vector_at(pool, corners + 6))
                    face = cross(minus(b, a), minus(c, a))
                    # A Body that is inside a one-way mesh must not land on the underside.
                    if length(face) > 0.0 and not (
                        one_way[other] and face[1] * _handedness(matrices, other * 12) < 0.0
                    ):
                        _put_triangle(work, used, a, b, c)
                        used += WIDTH
            for shape in range(first, used, WIDTH):
                pairs[count + OWN], pairs[count + OBSTACLE] = at, shape
                pairs[count + PROXY], pairs[count + SKIPPED] = other, 0
                pairs[count + ONE_WAY] = 1 if shape >= one_way_from else 0
                count += PAIR
    numbers[PAIR_COUNT] = float(count // PAIR)
    return DONE


@helper
def _carry(controller: Controller, ride: Vec3, floor: int, carriers: Any, owners: Any) -> None:
    """Move a Body with its floor, ignoring the floor, which has already moved, and other Bodies, which may ride too."""
    numbers, _, pairs, _ = controller
    end = int(numbers[PAIR_COUNT]) * PAIR
    for at in range(0, end, PAIR):
        pairs[at + SKIPPED] = 1 if owners[pairs[at + PROXY]] == floor or carriers[pairs[at + PROXY]] else 0
    slide(controller, ride)
    for at in range(0, end, PAIR):
        pairs[at + SKIPPED] = 0


@helper
def _move_object(row: int, offset: Vec3, world: Any, parents: Any, positions: Any) -> bool:
    """Move an object by a world offset, unless its parent's matrix is singular. Return whether it moved."""
    at = parents[row] * 12
    x, y, z = (
        (world[at], world[at + 4], world[at + 8]),
        (world[at + 1], world[at + 5], world[at + 9]),
        (world[at + 2], world[at + 6], world[at + 10]),
    )
    volume = dot(x, cross(y, z))
    if not (dot(offset, offset) > 0.0 and abs(volume) > 1e-14 * length(x) * length(y) * length(z)):
        return False
    rows = times(cross(y, z), 1.0 / volume), times(cross(z, x), 1.0 / volume), times(cross(x, y), 1.0 / volume)
    for axis in range(3):
        positions[row * 3 + axis] += dot(rows[axis], offset)
    return True


@helper
def _shift(space: Any, own: Any, offset: Vec3, stamp: int) -> None:
    """Shift a Body's shapes before its transform propagates, so that later Bodies collide with the new position."""
    shapes, boxes, stamps = space[0], space[1], space[8]
    for proxy in own:
        stamps[proxy] = stamp
        for axis in range(3):
            shapes[proxy * WIDTH + axis] += offset[axis]
            boxes[proxy * 6 + axis] += offset[axis]
            boxes[proxy * 6 + 3 + axis] += offset[axis]


@kernel(
    "UniTuple(i8, 2)(i8, i8, f8, i8, f8, f8[::1], i8[::1], i8[::1], i8[::1], f8[::1], f8[::1],"
    " Tuple((f8[::1], f8[::1], i8[::1], f8[::1])), Tuple((f8[::1], i8[::1], i8[::1])),"
    " Tuple((f8[::1], u4[::1], f8[::1])),"
    " Tuple((f8[::1], f8[::1], f8[::1], i8[::1], f8[::1], b1[::1], i8[::1], i8[::1], i8[::1], i8[::1], i8[::1],"
    " b1[:, ::1], i8[::1], b1[::1], f8[::1])))"
)
def move_bodies(
    start: int,
    stop: int,
    dt: float,
    stamp: int,
    digging: float,
    given: Any,
    facts: Any,
    own: Any,
    near: Any,
    reaches: Any,
    results: Any,
    controller: Any,
    supplied: Any,
    transforms: Any,
    space: Any,
) -> tuple[int, int]:
    """Move Bodies; return where it stopped and why. `digging`, a distance, applies to `start` only."""
    numbers, _, pairs, _ = controller
    world, parents, positions = transforms
    shapes, boxes, owners, carriers, stamps = space[0], space[1], space[6], space[7], space[8]
    for body in range(start, stop):
        at, fact, out = body * GIVEN, body * FACTS, body * RESULTS
        mine, around = (
            own[facts[fact + FIRST_OWN] : facts[fact + OWN_END]],
            near[facts[fact + FIRST_NEAR] : facts[fact + NEAR_END]],
        )
        low, high, row = vector_at(reaches, body * 6), vector_at(reaches, body * 6 + 3), facts[fact + ROW]
        count = latest = 0
        for proxies in (mine, around):
            for proxy in proxies:
                if _overlaps(boxes, proxy * 6, low, high):
                    count, latest = count + 1, max(latest, stamps[proxy])
        if count == facts[fact + RESTING_COUNT] and latest == facts[fact + RESTING_STAMP]:
            results[out + OUTCOME] = float(RESTED)
            continue
        need = _gather(controller, space, mine, around, low, high, supplied, body)
        if need != DONE:
            return body, need

        motion, ride, gravity = _motion(given, at, dt), vector_at(given, at + RIDE), given[at + GRAVITY]
        velocity, depth = minus(vector_at(given, at + IN_VELOCITY), (0.0, gravity * dt, 0.0)), (0.0, 0.0)
        if _is_2d(facts, fact, own, shapes):
            # 2D colliders ignore Z, so motion along Z is unobstructed.
            depth = motion[2], velocity[2]
            motion, ride, velocity = (
                (motion[0], motion[1], 0.0),
                (ride[0], ride[1], 0.0),
                (velocity[0], velocity[1], 0.0),
            )
        put_vector(numbers, OFFSET, ZERO)
        put_vector(numbers, VELOCITY, velocity)
        numbers[GROUND_PAIR], numbers[ON_WALL], numbers[ON_CEILING] = float(NO_PAIR), 0.0, 0.0
        numbers[STEP_HEIGHT], numbers[LEAST_RISE] = given[at + IN_STEP_HEIGHT], given[at + IN_LEAST_RISE]
        numbers[STEEPEST], numbers[DROPPING] = given[at + IN_STEEPEST], given[at + DROPS]
        if dot(ride, ride) > 0.0:
            _carry(controller, ride, facts[fact + FLOOR_ID], carriers, owners)
        if digging > 0.0 and body == start:
            dig_out(controller, digging, given[at + WAS_PLACED] != 0.0)
        elif not depenetrate(controller, NUDGE):
            return body, NEEDS_DIGGING
        sunk = 2 * SKIN + (given[at + IN_STEP_HEIGHT] if given[at + WAS_PLACED] and gravity else 0.0)
        mount_one_way(controller, shapes, space[14], sunk)
        origin = world[row * 12 + 3], world[row * 12 + 7], world[row * 12 + 11]
        if not (gravity and len(mine)):
            fly(controller, motion)
        elif not given[at + STANDS] or given[at + IN_VELOCITY + 1] > 0.0:
            walk(controller, motion, NO_GROUND)
        else:
            walk(controller, motion, (FORMER_PAIR, ZERO, origin[1] + numbers[OFFSET + 1] + given[at + HEIGHT]))

        offset, ground = vector_at(numbers, OFFSET), int(numbers[GROUND_PAIR])
        moved = _move_object(row, plus(offset, (0.0, 0.0, depth[0])), world, parents, positions)
        if moved:
            _shift(space, mine, offset, stamp)
        put_vector(results, out + OUT_VELOCITY, plus(vector_at(numbers, VELOCITY), (0.0, 0.0, depth[1])))
        put_vector(results, out + NORMAL, vector_at(numbers, GROUND_NORMAL))
        put_vector(results, out + ORIGIN, plus(plus(origin, offset), (0.0, 0.0, depth[0])))
        results[out + OUT_HEIGHT] = numbers[GROUND_LEVEL] - (origin[1] + offset[1])
        results[out + FLOOR] = -1.0 if ground == NO_PAIR else float(pairs[ground + PROXY])
        results[out + WALL], results[out + CEILING] = numbers[ON_WALL], numbers[ON_CEILING]
        results[out + OUTCOME] = float(MOVED if moved else STAYED)
        results[out + NEAR_COUNT], results[out + NEAR_STAMP] = float(count), float(latest)
        results[out + STILL_DROPS] = (
            1.0 if numbers[DROPPING] and ground == NO_PAIR and not is_in_one_way(controller) else 0.0
        )
    return stop, DONE
