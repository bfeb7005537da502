"""One Body's move in one step: out of what it overlaps, along the ground, then up or down."""

from __future__ import annotations

from collections.abc import Iterator
from math import cos, hypot, inf, radians, sqrt, tan
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from ...scene.columns import Floats
from .convex import EXTENT, FLAT, GAP, RADIUS, TIME, TINY, meet
from .shapes import SKIN, ball
from .surfaces import meet_pieces
from .tree import Indices

Vector = glm.dvec3
UP = Vector(0, 1, 0)
_SLIDES = 5
_PUSHES = 8


class Obstacles(NamedTuple):
    """The shapes around a Body, with each pair of one of its own and one of those that can stop it."""

    own: Floats
    own_rows: Indices
    shapes: Floats
    rows: Indices
    proxies: Indices
    """The collider that each pair's obstacle belongs to."""

    def only(self, kept: NDArray[np.bool_]) -> Obstacles:
        """With some of the pairs."""
        return self._replace(own_rows=self.own_rows[kept], rows=self.rows[kept], proxies=self.proxies[kept])


class Blow(NamedTuple):
    normal: Vector
    pair: int


class Ground(NamedTuple):
    normal: Vector
    pair: int
    level: float
    """The height at which it bears the Body."""


class Mover:
    """It never changes the vectors that it is given or holds: glm's `+=` would."""

    def __init__(self, obstacles: Obstacles, step_height: float, max_slope: float) -> None:
        self.obstacles = obstacles
        self.offset = Vector(0)
        """How far the Body has come."""
        self.velocity = Vector(0)
        self.ground: Ground | None = None
        self.on_wall = self.on_ceiling = False
        self._step_height = step_height
        self._least_rise = cos(radians(max_slope)) - 1e-6
        self._steepest = tan(radians(max_slope))
        self._feet = min([row[1] - row[EXTENT + 1] for row in obstacles.own.tolist()]) - SKIN

    def _results(self, offset: Vector, motion: Vector, reach: float = TINY) -> Floats:
        own, own_rows, shapes, rows, _ = self.obstacles
        # Not to_tuple(), with which pyglm leaks every number.
        return meet(own, own_rows, shapes, rows, np.array(offset.to_list() + motion.to_list()), reach)

    def advance(self, motion: Vector) -> tuple[Vector, Blow | None]:
        """Go as far as SKIN from the first obstacle, and give what is left of the motion."""
        first, blow = inf, None
        if len(self.obstacles.rows) and glm.length2(motion) > TINY * TINY:
            results = self._results(self.offset, motion)
            for pair in [pair for pair, time in enumerate(results[:, TIME].tolist()) if time <= 1]:
                _, time, x, y, z = results[pair].tolist()
                # By this measure a flat side comes before the corner of a seam in it, though both are met at once.
                time += SKIN / glm.dot(motion, normal := Vector(x, y, z))
                if time < first:
                    first, blow = time, Blow(normal, pair)
        if blow is None:
            self.offset = self.offset + motion
            return Vector(0), None
        if first * glm.length(motion) <= TINY:
            return motion, blow
        self.offset = self.offset + motion * first
        return motion * (1 - first), blow

    def get_clear(self, within: float) -> bool:
        """Leave whatever has moved into the Body, or it was put into, and say whether a short way did it."""
        start = self.offset
        for _ in range(_PUSHES):
            gap, normal = self._least_gap(self.offset)
            if gap > SKIN / 4:
                return True
            # Straight up out of a floor, or it would creep down slopes.
            way = UP / normal.y if normal.y >= self._least_rise else normal
            self.offset = self.offset + way * (SKIN - gap)
            if glm.distance(start, self.offset) > within:
                return False
        return gap > -SKIN

    def dig_out(self, size: float, *, was_placed: bool) -> None:
        """`get_clear` from deep inside, but through nothing that the Body is outside of. It may stay caught.

        One that `was_placed` where it is may be buried, and can come up through anything.
        """
        start, obstacles = self.offset, self.obstacles
        inside = obstacles.proxies[self._results(start, Vector(0), SKIN / 2)[:, GAP] < -SKIN]
        target = self._way_out(size)
        if was_placed and target.y > start.y and self._least_gap(target)[0] > -SKIN:
            self.offset = target
            return
        self.offset, self.obstacles = start, obstacles.only(~np.isin(obstacles.proxies, inside))
        for _ in self._sliding(target - start):
            pass
        self.obstacles = obstacles

    def _way_out(self, size: float) -> Vector:
        """Among many pieces each may push a Body into the next, so it tries from above too."""
        start = self.offset
        clear, pushed = self.get_clear(size), self.offset
        if self._least_gap(start + UP * size)[0] > 0:
            self.offset = start + UP * size
            if self.advance(-UP * size)[1] and (not clear or self.offset.y - start.y < glm.distance(start, pushed)):
                return self.offset
        return pushed

    def _least_gap(self, offset: Vector) -> tuple[float, Vector]:
        if not len(self.obstacles.rows):
            return inf, UP
        results = self._results(offset, Vector(0), SKIN / 2)
        gap, _, *normal = results[results[:, GAP].argmin()].tolist()
        return gap, Vector(*normal)

    def _sliding(self, motion: Vector) -> Iterator[tuple[Blow, list[Vector], Vector]]:
        """Slide along all that is met. At each blow: it, the normals so far, and the motion that is left."""
        normals: list[Vector] = []
        for _ in range(_SLIDES):
            motion, blow = self.advance(motion)
            if blow is None:
                return
            normals.append(blow.normal)
            motion = _along(motion, normals)
            yield blow, normals, motion

    def fly(self, motion: Vector) -> None:
        """Move with no ground to keep to."""
        for blow, normals, _ in self._sliding(motion):
            if blow.normal.y >= self._least_rise:
                self.ground = Ground(blow.normal, blow.pair, self._feet + self.offset.y)
            elif blow.normal.y <= -self._least_rise:
                self.on_ceiling = True
            else:
                self.on_wall = True
            self.velocity = _along(self.velocity, normals)

    def walk(self, motion: Vector, standing: Ground | None) -> None:
        """Move under gravity. `standing` is the ground that it is on, unless it is in the air or jumps."""
        across, height = Vector(motion.x, 0, motion.z), self.offset.y
        standing = self._go_across(across, standing)
        if motion.y > 0 and standing is None:
            self._rise(motion.y)
        elif standing is None or not self._follow_ground(glm.length(across), max(self.offset.y - height, 0)):
            self._fall(-motion.y)
        if self.ground is not None:
            self.velocity = Vector(self.velocity.x, 0, self.velocity.z)

    def _go_across(self, across: Vector, standing: Ground | None) -> Ground | None:
        """Slopes cost no speed across, and walls, however they lean, give no height."""
        slope, walls = UP, list[Vector]()
        for _ in range(_SLIDES):
            rest, blow = self.advance(across - UP * (glm.dot(across, slope) / slope.y))
            if blow is None:
                break
            across, normal = Vector(rest.x, 0, rest.z), blow.normal
            if normal.y >= self._least_rise:
                slope = normal
                continue
            if standing is not None and (step := self._step_up(across, blow, standing)) is not None:
                return step
            # The wall as it is met by one who keeps to the slope.
            wall = normal - slope * (normal.y / slope.y)
            if (length := hypot(wall.x, wall.z)) < TINY:
                break
            self.on_wall = True
            walls.append(Vector(wall.x / length, 0, wall.z / length))
            across, self.velocity = _along(across, walls), _along(self.velocity, walls)
        return standing

    def _step_up(self, across: Vector, wall: Blow, standing: Ground) -> Ground | None:
        """First by the whole step height. Where something overhead is in the way, by no more than the ledge needs."""
        if not self._step_height:
            return None
        highest = self._step_height + 2 * SKIN
        ground, _ = self._step_over(across, wall.normal, standing, highest)
        lift, blow = 0.0, cast(Blow | None, wall)
        while ground is None and blow is not None:
            shape = self.obstacles.shapes[self.obstacles.rows[blow.pair]]
            needed = float(shape[1] + shape[EXTENT + 1]) - (self._feet + self.offset.y) + 2 * SKIN
            if not lift + SKIN < needed < highest:
                break
            ground, blow = self._step_over(across, wall.normal, standing, lift := needed)
        return ground

    def _step_over(
        self, across: Vector, wall: Vector, standing: Ground, lift: float
    ) -> tuple[Ground | None, Blow | None]:
        """Up, across and down. Gives the ground that it came to, if any, and the first thing that it ran into."""
        start, ledge = self.offset, standing.level + self._step_height + 2 * SKIN
        self.advance(UP * lift)
        lifted, ground = self.offset, None
        blows = [blow for blow, _, _ in self._sliding(across)]
        if glm.dot(self.offset - lifted, Vector(wall.x, 0, wall.z)) < -TINY:
            ground = self._ground_of(self.advance(UP * (start.y - self.offset.y - 2 * SKIN))[1])
        if ground is None or ground.level > ledge:
            self.offset, ground = start, None
        return ground, next(iter(blows), None)

    def _follow_ground(self, distance: float, risen: float) -> bool:
        start = self.offset
        drop = self._step_height + distance * self._steepest + risen + 4 * SKIN
        self.ground = self._ground_of(self.advance(-UP * drop)[1])
        if self.ground is None:
            self.offset = start
        return self.ground is not None

    def _rise(self, distance: float) -> None:
        for blow, _, rest in self._sliding(UP * distance):
            if blow.normal.y <= -self._least_rise or rest.y < TINY:
                self.on_ceiling, self.velocity = True, Vector(self.velocity.x, 0, self.velocity.z)
                return

    def _fall(self, distance: float) -> None:
        for blow, normals, rest in self._sliding(-UP * max(distance, 0.0)):
            self.ground = self._ground_of(blow)
            if self.ground is None and len(normals) > 1 and -rest.y <= self._steepest * hypot(rest.x, rest.z):
                # Wedged between steep sides, which bear it together.
                self.ground = Ground(UP, blow.pair, self._feet + self.offset.y)
            if self.ground is not None:
                return
            self.on_wall = True

    def _ground_of(self, blow: Blow | None) -> Ground | None:
        """What a Body that came down on something stands on, if it can."""
        if blow is None or blow.normal.y <= TINY:
            return None
        normal, feet = blow.normal, self._feet + self.offset.y
        own = self.obstacles.own[self.obstacles.own_rows[blow.pair]].tolist()
        if not own[RADIUS]:
            return Ground(normal, blow.pair, feet) if normal.y >= self._least_rise else None
        half = Vector(*own[6:9])
        lower_end = Vector(*own[:3]) + self.offset + (half if glm.dot(half, normal) < 0 else -half)
        point = lower_end - normal * (own[RADIUS] + SKIN)
        if normal.y >= self._least_rise:
            return Ground(normal, blow.pair, point.y)
        if point.y - feet > self._step_height + 4 * SKIN:
            return None
        # A round foot meets the edge of a stair at a steep angle. What counts is the surface behind that edge.
        inwards = Vector(-normal.x, 0, -normal.z) * (10 * SKIN / sqrt(1 - normal.y**2))
        probe = ball(tuple(point + inwards + UP * 100 * SKIN), 0.0, bool(own[FLAT]))
        others = self.obstacles.shapes[self.obstacles.rows]
        results = meet_pieces(probe, others, np.array([0, 0, 0, 0, -200 * SKIN, 0]))
        _, time, *top = results[results[:, TIME].argmin()].tolist()
        return Ground(Vector(*top), blow.pair, point.y) if 0 < time <= 1 and top[1] >= self._least_rise else None


def _along(motion: Vector, normals: list[Vector]) -> Vector:
    """What is left of a motion that may go into none of these planes, the last of which it has just met."""
    newest = normals[-1]
    slid = motion - newest * min(glm.dot(motion, newest), 0.0)
    slack = -TINY * glm.length(motion)
    for earlier in normals[:-1]:
        if glm.dot(slid, earlier) < slack:
            crease = glm.cross(newest, earlier)
            if (squared := glm.length2(crease)) < TINY:
                return Vector(0)
            slid = crease * (glm.dot(motion, crease) / squared)
            return slid if all(glm.dot(slid, each) >= slack for each in normals) else Vector(0)
    return slid
