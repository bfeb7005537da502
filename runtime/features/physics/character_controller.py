"""The character controller: one Body's step, as depenetration, horizontal motion, then vertical motion.

These are kernel helpers. A Controller is a tuple of its state numbers, the shapes, the pairs to test, and hulls.
"""

from math import inf, sqrt
from typing import Any

from greenroom.core.kernel import helper
from greenroom.scene.values import Vec3
from greenroom.spatial.vectors import cross, dot, length, minus, plus, put_vector, times, vector_at

from .convex import BOX, IS_2D, KIND, RADIUS, TINY, WIDTH, height_range, meet_pair
from .shapes import SKIN

Controller = tuple[Any, Any, Any, Any]
Ground = tuple[int, Vec3, float]
"""The pair that supports the Body, the ground normal, and the height of the contact."""

OFFSET, VELOCITY, GROUND_NORMAL, GROUND_PAIR, GROUND_LEVEL, ON_WALL, ON_CEILING = 0, 3, 6, 9, 10, 11, 12
FEET, STEP_HEIGHT, LEAST_RISE, STEEPEST, PAIR_COUNT, _NORMALS, _WALLS = 13, 14, 15, 16, 17, 18, 33
DROPPING, NUMBERS = 48, 49
"""Offsets in a controller's numbers. OFFSET is the Body's displacement so far."""
OWN, OBSTACLE, PROXY, SKIPPED, ONE_WAY, PAIR = range(6)
"""Offsets in a pair: the starts of its two shapes, the obstacle's proxy, whether it is ignored for now, or one-way."""
PROBE = 0
"""The first shape is scratch space."""
NO_PAIR, FORMER_PAIR = -1, -2

UP, ZERO = (0.0, 1.0, 0.0), (0.0, 0.0, 0.0)
NO_GROUND = (NO_PAIR, UP, 0.0)
_SLIDES, _PUSHES = 5, 8
_PLAIN, _FLYING, _RISING, _FALLING = range(4)


@helper
def _level(vector: Vec3) -> Vec3:
    return vector[0], 0.0, vector[2]


@helper
def _over(vector: Vec3, divisor: float) -> Vec3:
    return vector[0] / divisor, vector[1] / divisor, vector[2] / divisor


@helper
def _stand_on(numbers: Any, ground: Ground) -> bool:
    numbers[GROUND_PAIR], numbers[GROUND_LEVEL] = float(ground[0]), ground[2]
    put_vector(numbers, GROUND_NORMAL, ground[1])
    return ground[0] != NO_PAIR


@helper
def _advance(controller: Controller, motion: Vec3) -> tuple[Vec3, int, Vec3]:
    """Sweep until SKIN from the first obstacle. Return the remaining motion, the pair hit and its normal."""
    numbers, shapes, pairs, hulls = controller
    offset, first, hit, normal = vector_at(numbers, OFFSET), inf, NO_PAIR, UP
    for at in range(0, int(numbers[PAIR_COUNT]) * PAIR if dot(motion, motion) > TINY * TINY else 0, PAIR):
        if not pairs[at + SKIPPED]:
            gap, time, own = meet_pair(
                hulls, shapes, pairs[at + OWN], shapes, pairs[at + OBSTACLE], offset, motion, TINY
            )
            if pairs[at + ONE_WAY] and (gap < 0.0 or own[1] < numbers[LEAST_RISE] or numbers[DROPPING]):
                continue
            # Ordering by the time at SKIN distance ranks a face before the corner of a seam that is hit at once.
            if time <= 1.0 and time + SKIN / dot(motion, own) < first:
                first, hit, normal = time + SKIN / dot(motion, own), at, own
    if hit == NO_PAIR:
        put_vector(numbers, OFFSET, plus(offset, motion))
        return ZERO, hit, normal
    if first * length(motion) <= TINY:
        return motion, hit, normal
    put_vector(numbers, OFFSET, plus(offset, times(motion, first)))
    return times(motion, 1.0 - first), hit, normal


@helper
def _least_gap(controller: Controller, offset: Vec3) -> tuple[float, Vec3]:
    numbers, shapes, pairs, hulls = controller
    least, normal = inf, UP
    for at in range(0, int(numbers[PAIR_COUNT]) * PAIR, PAIR):
        if pairs[at + ONE_WAY]:
            continue
        gap, _, own = meet_pair(hulls, shapes, pairs[at + OWN], shapes, pairs[at + OBSTACLE], offset, ZERO, SKIN / 2)
        if gap < least:
            least, normal = gap, own
    return least, normal


@helper
def depenetrate(controller: Controller, within: float) -> bool:
    """Push the Body out of what it overlaps. Return whether that succeeded within the distance `within`."""
    numbers = controller[0]
    start, gap = vector_at(numbers, OFFSET), 0.0
    for _ in range(_PUSHES):
        offset = vector_at(numbers, OFFSET)
        gap, normal = _least_gap(controller, offset)
        if gap > SKIN / 4:
            return True
        # Push straight up out of a floor, or the Body would creep down slopes.
        way = _over(UP, normal[1]) if normal[1] >= numbers[LEAST_RISE] else normal
        offset = plus(offset, times(way, SKIN - gap))
        put_vector(numbers, OFFSET, offset)
        if length(minus(offset, start)) > within:
            return False
    return gap > -SKIN


@helper
def _way_out(controller: Controller, size: float) -> Vec3:
    """Find an offset free of overlap. Pieces can push a Body into each other, so also try dropping from above."""
    numbers = controller[0]
    start = vector_at(numbers, OFFSET)
    clear = depenetrate(controller, size)
    pushed, above = vector_at(numbers, OFFSET), plus(start, times(UP, size))
    if _least_gap(controller, above)[0] > 0.0:
        put_vector(numbers, OFFSET, above)
        landed = _advance(controller, times(UP, -size))[1] != NO_PAIR
        if landed and (not clear or numbers[OFFSET + 1] - start[1] < length(minus(pushed, start))):
            return vector_at(numbers, OFFSET)
    return pushed


@helper
def dig_out(controller: Controller, size: float, was_placed: bool) -> None:
    """Resolve deep penetration without passing through colliders that the Body is outside of. It may stay stuck.

    A teleported Body (`was_placed`) may be buried, so it can rise through anything.
    """
    numbers, shapes, pairs, hulls = controller
    start, end = vector_at(numbers, OFFSET), int(numbers[PAIR_COUNT]) * PAIR
    target = _way_out(controller, size)
    if was_placed and target[1] > start[1] and _least_gap(controller, target)[0] > -SKIN:
        put_vector(numbers, OFFSET, target)
        return
    put_vector(numbers, OFFSET, start)
    for at in range(0, end, PAIR):
        if pairs[at + SKIPPED] or pairs[at + ONE_WAY]:
            continue
        if meet_pair(hulls, shapes, pairs[at + OWN], shapes, pairs[at + OBSTACLE], start, ZERO, SKIN / 2)[0] < -SKIN:
            for other in range(0, end, PAIR):
                pairs[other + SKIPPED] |= pairs[other + PROXY] == pairs[at + PROXY]
    slide(controller, minus(target, start))
    for at in range(0, end, PAIR):
        pairs[at + SKIPPED] = 0


@helper
def mount_one_way(controller: Controller, world_shapes: Any, starts: Any, sunk: float) -> None:
    """Lift the Body onto one-way colliders that rose into it in this step, or that it is no more than `sunk` into."""
    numbers, shapes, pairs, hulls = controller
    lift = 0.0
    for at in range(0, 0 if numbers[DROPPING] else int(numbers[PAIR_COUNT]) * PAIR, PAIR):
        if pairs[at + ONE_WAY]:
            proxy = pairs[at + PROXY]
            rise = world_shapes[proxy * WIDTH + 1] - starts[proxy * 3 + 1]
            reach = sunk + (rise if rise > 0.0 else 0.0)
            above, down = plus(vector_at(numbers, OFFSET), times(UP, reach)), times(UP, -reach)
            gap, time, normal = meet_pair(
                hulls, shapes, pairs[at + OWN], shapes, pairs[at + OBSTACLE], above, down, TINY
            )
            if gap >= 0.0 and time <= 1.0 and normal[1] >= numbers[LEAST_RISE]:
                lift = max(lift, (1.0 - time) * reach + SKIN / normal[1])
    if lift:
        _advance(controller, times(UP, lift))


@helper
def is_in_one_way(controller: Controller) -> bool:
    """Whether the Body is too deep in a one-way collider to be lifted back onto it."""
    numbers, shapes, pairs, hulls = controller
    offset = vector_at(numbers, OFFSET)
    for at in range(0, int(numbers[PAIR_COUNT]) * PAIR, PAIR):
        own, obstacle = pairs[at + OWN], pairs[at + OBSTACLE]
        if pairs[at + ONE_WAY] and meet_pair(hulls, shapes, own, shapes, obstacle, offset, ZERO, TINY)[0] < -4 * SKIN:
            return True
    return False


@helper
def _along(motion: Vec3, numbers: Any, first: int, count: int) -> Vec3:
    """Clip a motion against the `count` plane normals from `first`. The last is the plane just hit."""
    newest = vector_at(numbers, first + count * 3 - 3)
    slid, slack = minus(motion, times(newest, min(dot(motion, newest), 0.0))), -TINY * length(motion)
    for earlier in range(first, first + count * 3 - 3, 3):
        if dot(slid, vector_at(numbers, earlier)) < slack:
            crease = cross(newest, vector_at(numbers, earlier))
            if dot(crease, crease) < TINY:
                return ZERO
            slid = times(crease, dot(motion, crease) / dot(crease, crease))
            for each in range(first, first + count * 3, 3):
                if dot(slid, vector_at(numbers, each)) < slack:
                    return ZERO
            return slid
    return slid


@helper
def _slide(controller: Controller, motion: Vec3, manner: int) -> int:
    """Collide and slide. `manner` selects how hits update the ground state and velocity. Return the first pair hit."""
    numbers, first = controller[0], NO_PAIR
    for count in range(1, _SLIDES + 1):
        motion, hit, normal = _advance(controller, motion)
        if hit == NO_PAIR:
            break
        first = hit if first == NO_PAIR else first
        put_vector(numbers, _NORMALS + count * 3 - 3, normal)
        motion, feet = _along(motion, numbers, _NORMALS, count), numbers[FEET] + numbers[OFFSET + 1]
        if manner == _FLYING:
            if normal[1] >= numbers[LEAST_RISE]:
                _stand_on(numbers, (hit, normal, feet))
            else:
                numbers[ON_CEILING if normal[1] <= -numbers[LEAST_RISE] else ON_WALL] = 1.0
            put_vector(numbers, VELOCITY, _along(vector_at(numbers, VELOCITY), numbers, _NORMALS, count))
        elif manner == _RISING and (normal[1] <= -numbers[LEAST_RISE] or motion[1] < TINY):
            numbers[ON_CEILING], numbers[VELOCITY + 1] = 1.0, 0.0
            break
        elif manner == _FALLING:
            ground = _ground_of(controller, hit, normal)
            if ground[0] == NO_PAIR and count > 1 and -motion[1] <= numbers[STEEPEST] * length(_level(motion)):
                # Wedged between steep surfaces, which together count as ground.
                ground = hit, UP, feet
            if _stand_on(numbers, ground):
                break
            numbers[ON_WALL] = 1.0
    return first


@helper
def slide(controller: Controller, motion: Vec3) -> int:
    """Collide and slide without changing the ground state or velocity."""
    return _slide(controller, motion, _PLAIN)


@helper
def fly(controller: Controller, motion: Vec3) -> None:
    """Collide and slide without stepping up or snapping to the ground."""
    _slide(controller, motion, _FLYING)


@helper
def walk(controller: Controller, motion: Vec3, standing: Ground) -> None:
    """Move under gravity. `standing` is the current ground, or NO_GROUND when airborne or jumping."""
    numbers, across = controller[0], _level(motion)
    height = numbers[OFFSET + 1]
    stands = _go_across(controller, across, standing)
    if motion[1] > 0.0 and not stands:
        _slide(controller, times(UP, motion[1]), _RISING)
    elif not (stands and _follow_ground(controller, length(across), max(numbers[OFFSET + 1] - height, 0.0))):
        _slide(controller, times(UP, -max(-motion[1], 0.0)), _FALLING)
    if numbers[GROUND_PAIR] != NO_PAIR:
        numbers[VELOCITY + 1] = 0.0


@helper
def _go_across(controller: Controller, across: Vec3, standing: Ground) -> bool:
    """Move horizontally. Slopes cost no horizontal speed and walls give no height. Return whether it is grounded."""
    numbers, slope, walls, stands = controller[0], UP, 0, standing[0] != NO_PAIR
    for _ in range(_SLIDES):
        rest, hit, normal = _advance(controller, minus(across, times(UP, dot(across, slope) / slope[1])))
        if hit == NO_PAIR:
            break
        across = _level(rest)
        if normal[1] >= numbers[LEAST_RISE]:
            slope = normal
            continue
        if stands and _step_up(controller, across, hit, normal, standing[2]):
            break
        # The wall's horizontal normal, for motion constrained to the slope.
        wall = _level(minus(normal, times(slope, normal[1] / slope[1])))
        if length(wall) < TINY:
            break
        put_vector(numbers, _WALLS + walls * 3, _over(wall, length(wall)))
        numbers[ON_WALL], walls = 1.0, walls + 1
        across = _along(across, numbers, _WALLS, walls)
        put_vector(numbers, VELOCITY, _along(vector_at(numbers, VELOCITY), numbers, _WALLS, walls))
    return stands


@helper
def _step_up(controller: Controller, across: Vec3, hit: int, wall: Vec3, level: float) -> bool:
    """Try to climb a ledge by the full step height or, if blocked overhead, by only what the ledge needs."""
    numbers, shapes, pairs, hulls = controller
    if not numbers[STEP_HEIGHT]:
        return False
    highest, lift = numbers[STEP_HEIGHT] + 2 * SKIN, 0.0
    stepped = _step_over(controller, across, wall, level, highest)[0]
    while not stepped and hit != NO_PAIR:
        top = height_range(hulls, shapes, pairs[hit + OBSTACLE])[1]
        needed = top - (numbers[FEET] + numbers[OFFSET + 1]) + 2 * SKIN
        if not lift + SKIN < needed < highest:
            break
        lift = needed
        stepped, hit = _step_over(controller, across, wall, level, lift)
    return stepped


@helper
def _step_over(controller: Controller, across: Vec3, wall: Vec3, level: float, lift: float) -> tuple[bool, int]:
    """Sweep up, across and down. Return whether the Body landed on ground, and the first pair hit going across."""
    numbers = controller[0]
    start, ground = vector_at(numbers, OFFSET), NO_GROUND
    _advance(controller, times(UP, lift))
    lifted = vector_at(numbers, OFFSET)
    first = slide(controller, across)
    if dot(minus(vector_at(numbers, OFFSET), lifted), _level(wall)) < -TINY:
        _, hit, normal = _advance(controller, times(UP, start[1] - numbers[OFFSET + 1] - 2 * SKIN))
        ground = _ground_of(controller, hit, normal)
    if ground[0] == NO_PAIR or ground[2] > level + numbers[STEP_HEIGHT] + 2 * SKIN:
        put_vector(numbers, OFFSET, start)
        return False, first
    return True, first


@helper
def _follow_ground(controller: Controller, distance: float, risen: float) -> bool:
    numbers = controller[0]
    start, drop = vector_at(numbers, OFFSET), numbers[STEP_HEIGHT] + distance * numbers[STEEPEST] + risen + 4 * SKIN
    _, hit, normal = _advance(controller, times(UP, -drop))
    if _stand_on(numbers, _ground_of(controller, hit, normal)):
        return True
    put_vector(numbers, OFFSET, start)
    return False


@helper
def _ground_of(controller: Controller, hit: int, normal: Vec3) -> Ground:
    """The ground for a downward hit, or NO_GROUND if the Body cannot stand there."""
    numbers, shapes, pairs, hulls = controller
    if hit == NO_PAIR or normal[1] <= TINY:
        return NO_GROUND
    own, feet, is_floor = pairs[hit + OWN], numbers[FEET] + numbers[OFFSET + 1], normal[1] >= numbers[LEAST_RISE]
    if not shapes[own + RADIUS]:
        return (hit, normal, feet) if is_floor else NO_GROUND
    half, centre = vector_at(shapes, own + 6), plus(vector_at(shapes, own), vector_at(numbers, OFFSET))
    lower_end = plus(centre, half) if dot(half, normal) < 0.0 else minus(centre, half)
    point = minus(lower_end, times(normal, shapes[own + RADIUS] + SKIN))
    if is_floor:
        return hit, normal, point[1]
    if point[1] - feet > numbers[STEP_HEIGHT] + 4 * SKIN:
        return NO_GROUND
    # A round shape hits a stair's edge with a steep normal, so probe the surface just behind the edge instead.
    inwards = times(_level(normal), -10 * SKIN / sqrt(1.0 - normal[1] * normal[1]))
    for at in range(PROBE, PROBE + WIDTH):
        shapes[at] = 0.0
    put_vector(shapes, PROBE, plus(plus(point, inwards), times(UP, 100 * SKIN)))
    shapes[PROBE + KIND], shapes[PROBE + IS_2D] = float(BOX), shapes[own + IS_2D]
    first, top = inf, UP
    for at in range(0, int(numbers[PAIR_COUNT]) * PAIR, PAIR):
        _, time, found = meet_pair(
            hulls, shapes, PROBE, shapes, pairs[at + OBSTACLE], ZERO, times(UP, -200 * SKIN), TINY
        )
        if time < first:
            first, top = time, found
    return (hit, top, point[1]) if 0.0 < first <= 1.0 and top[1] >= numbers[LEAST_RISE] else NO_GROUND
