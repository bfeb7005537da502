"""One Body's move in one step: out of what it overlaps, along the ground, then up or down.

These are kernel helpers. They work on a Controller: its numbers, the shapes, and the pairs to test.
"""

from math import inf, sqrt
from typing import Any

from greenroom.core.kernel import helper
from greenroom.scene.values import Vec3
from greenroom.spatial.vectors import cross, dot, length, minus, plus, put_vector, times, vector_at

from .convex import BOX, EXTENT, IS_2D, KIND, RADIUS, TINY, WIDTH, meet_pair
from .shapes import SKIN

Controller = tuple[Any, Any, Any]
Ground = tuple[int, Vec3, float]
"""The pair that bears the Body, its normal, and the height at which it does."""

OFFSET, VELOCITY, GROUND_NORMAL, GROUND_PAIR, GROUND_LEVEL, ON_WALL, ON_CEILING = 0, 3, 6, 9, 10, 11, 12
FEET, STEP_HEIGHT, LEAST_RISE, STEEPEST, PAIR_COUNT, _NORMALS, _WALLS, NUMBERS = 13, 14, 15, 16, 17, 18, 33, 48
"""Places in a controller's numbers. OFFSET is how far the Body has come."""
OWN, OBSTACLE, PROXY, SKIPPED, PAIR = range(5)
"""Places in a pair: where its two shapes start, the obstacle's collider, and whether it is left out for now."""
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
    """Go as far as SKIN from the first obstacle. Gives what is left of the motion, and the pair and normal met."""
    numbers, shapes, pairs = controller
    offset, first, hit, normal = vector_at(numbers, OFFSET), inf, NO_PAIR, UP
    for at in range(0, int(numbers[PAIR_COUNT]) * PAIR if dot(motion, motion) > TINY * TINY else 0, PAIR):
        if not pairs[at + SKIPPED]:
            _, time, own = meet_pair(shapes, pairs[at + OWN], shapes, pairs[at + OBSTACLE], offset, motion, TINY)
            # By this measure a flat side comes before the corner of a seam in it, though both are met at once.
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
    numbers, shapes, pairs = controller
    least, normal = inf, UP
    for at in range(0, int(numbers[PAIR_COUNT]) * PAIR, PAIR):
        gap, _, own = meet_pair(shapes, pairs[at + OWN], shapes, pairs[at + OBSTACLE], offset, ZERO, SKIN / 2)
        if gap < least:
            least, normal = gap, own
    return least, normal


@helper
def depenetrate(controller: Controller, within: float) -> bool:
    """Leave whatever has moved into the Body, or it was put into, and say whether a short way did it."""
    numbers = controller[0]
    start, gap = vector_at(numbers, OFFSET), 0.0
    for _ in range(_PUSHES):
        offset = vector_at(numbers, OFFSET)
        gap, normal = _least_gap(controller, offset)
        if gap > SKIN / 4:
            return True
        # Straight up out of a floor, or it would creep down slopes.
        way = _over(UP, normal[1]) if normal[1] >= numbers[LEAST_RISE] else normal
        offset = plus(offset, times(way, SKIN - gap))
        put_vector(numbers, OFFSET, offset)
        if length(minus(offset, start)) > within:
            return False
    return gap > -SKIN


@helper
def _way_out(controller: Controller, size: float) -> Vec3:
    """Among many pieces each may push a Body into the next, so it tries from above too."""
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
    """`depenetrate` from deep inside, but through nothing that the Body is outside of. It may stay caught.

    One that `was_placed` where it is may be buried, and can come up through anything.
    """
    numbers, shapes, pairs = controller
    start, end = vector_at(numbers, OFFSET), int(numbers[PAIR_COUNT]) * PAIR
    target = _way_out(controller, size)
    if was_placed and target[1] > start[1] and _least_gap(controller, target)[0] > -SKIN:
        put_vector(numbers, OFFSET, target)
        return
    put_vector(numbers, OFFSET, start)
    for at in range(0, end, PAIR):
        if pairs[at + SKIPPED]:
            continue
        if meet_pair(shapes, pairs[at + OWN], shapes, pairs[at + OBSTACLE], start, ZERO, SKIN / 2)[0] < -SKIN:
            for other in range(0, end, PAIR):
                pairs[other + SKIPPED] |= pairs[other + PROXY] == pairs[at + PROXY]
    slide(controller, minus(target, start))
    for at in range(0, end, PAIR):
        pairs[at + SKIPPED] = 0


@helper
def _along(motion: Vec3, numbers: Any, first: int, count: int) -> Vec3:
    """What is left of a motion that may go into none of some planes, the last of which it has just met."""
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
    """Collide and slide. `manner` says what each hit means to the Body. Gives the first pair that it met."""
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
                # Wedged between steep sides, which bear it together.
                ground = hit, UP, feet
            if _stand_on(numbers, ground):
                break
            numbers[ON_WALL] = 1.0
    return first


@helper
def slide(controller: Controller, motion: Vec3) -> int:
    """Move, and note nothing of what was met."""
    return _slide(controller, motion, _PLAIN)


@helper
def fly(controller: Controller, motion: Vec3) -> None:
    """Move with no ground to keep to."""
    _slide(controller, motion, _FLYING)


@helper
def walk(controller: Controller, motion: Vec3, standing: Ground) -> None:
    """Move under gravity. `standing` is the ground that it is on, unless it is in the air or jumps."""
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
    """Slopes cost no speed across, and walls, however they lean, give no height. Says whether it still stands."""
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
        # The wall as it is met by one who keeps to the slope.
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
    """First by the whole step height. Where something overhead is in the way, by no more than the ledge needs."""
    numbers, shapes, pairs = controller
    if not numbers[STEP_HEIGHT]:
        return False
    highest, lift = numbers[STEP_HEIGHT] + 2 * SKIN, 0.0
    stepped = _step_over(controller, across, wall, level, highest)[0]
    while not stepped and hit != NO_PAIR:
        shape = pairs[hit + OBSTACLE]
        needed = shapes[shape + 1] + shapes[shape + EXTENT + 1] - (numbers[FEET] + numbers[OFFSET + 1]) + 2 * SKIN
        if not lift + SKIN < needed < highest:
            break
        lift = needed
        stepped, hit = _step_over(controller, across, wall, level, lift)
    return stepped


@helper
def _step_over(controller: Controller, across: Vec3, wall: Vec3, level: float, lift: float) -> tuple[bool, int]:
    """Up, across and down. Says whether it came to ground, and gives the first pair that it ran into."""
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
    """What a Body that came down on something stands on, if it can."""
    numbers, shapes, pairs = controller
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
    # A round foot meets the edge of a stair at a steep angle. What counts is the surface behind that edge.
    inwards = times(_level(normal), -10 * SKIN / sqrt(1.0 - normal[1] * normal[1]))
    for at in range(PROBE, PROBE + WIDTH):
        shapes[at] = 0.0
    put_vector(shapes, PROBE, plus(plus(point, inwards), times(UP, 100 * SKIN)))
    shapes[PROBE + KIND], shapes[PROBE + IS_2D] = float(BOX), shapes[own + IS_2D]
    first, top = inf, UP
    for at in range(0, int(numbers[PAIR_COUNT]) * PAIR, PAIR):
        _, time, found = meet_pair(shapes, PROBE, shapes, pairs[at + OBSTACLE], ZERO, times(UP, -200 * SKIN), TINY)
        if time < first:
            first, top = time, found
    return (hit, top, point[1]) if 0.0 < first <= 1.0 and top[1] >= numbers[LEAST_RISE] else NO_GROUND
