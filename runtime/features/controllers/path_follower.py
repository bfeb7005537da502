from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from math import acos, inf, radians, sqrt
from typing import ClassVar, Literal

from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.splines.spline import Spline
from greenroom.features.sprites.sprite import Sprite
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import Vector3
from greenroom.scene.fields import field
from greenroom.scene.internal import of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import is_within

from . import facing
from .facing import FRONT_HELP, Front

_MOST_LEGS = 64
"""Per step. This bounds the work on a path that is far shorter than a step's travel."""
_NEAR = 1e-9


class PathFollowerState(ComponentState["PathFollower"]):
    moves = "surely"
    object: GameObject

    waiting = pace = 0.0
    is_placed = False

    def spline(self) -> Spline | None:
        if self.stored("path") is not None:
            return None if (path := self.component.path) is None else of_family(path, Spline)
        return None if (parent := self.object.parent) is None else parent.get_in_parent(Spline)

    def update(self, dt: float) -> None:
        follower, obj, spline = self.component, self.object, self.spline()
        if spline is None or is_within(spline.object, obj) or (length := spline.length) < _NEAR:
            return
        if follower.playing:
            self._advance(spline, length, dt)
        place = spline.point_at(follower.distance) + glm.dvec3(follower.offset)
        if glm.distance(place, obj.world_position) > _NEAR:
            obj.world_position = place
        if follower.facing != "fixed":
            way = spline.direction_at(follower.distance) * (-1 if follower.backwards else 1)
            self._face(way, follower.turn_speed * dt if self.is_placed else inf)
        self.is_placed = True

    def _stops(self, spline: Spline, length: float) -> list[float]:
        """The distances at which a leg of the journey ends, in order."""
        if not self.component.wait_at_points:
            return [0.0, length]
        curve = state_of(spline).curve
        return [0.0, *curve.distances(curve.knots[1:-1].astype(float)).clip(0, length).tolist(), length]

    def _advance(self, spline: Spline, length: float, dt: float) -> None:
        """Spend a step's time on waits and legs. What is left of it at a stop carries over, so the period is exact."""
        follower, stops = self.component, self._stops(spline, length)
        at, is_backwards, left = min(follower.distance, length), follower.backwards, dt
        is_ring = follower.mode == "loop" and spline.closed
        for _ in range(_MOST_LEGS):
            self.waiting, left = max(self.waiting - left, 0), left - self.waiting
            if left <= 0 or not follower.speed:
                break
            if at == (0 if is_backwards else length):
                if follower.mode == "once":
                    break
                if follower.mode == "loop":
                    at = length - at
                else:
                    is_backwards = not is_backwards
            stop = stops[bisect_left(stops, at) - 1] if is_backwards else stops[bisect_right(stops, at)]
            wait = follower.wait if stop in (0, length) and not (is_ring and not follower.wait) else 0.0
            wait = wait or follower.wait_at_points
            gap, halts = abs(stop - at), bool(wait) or not is_ring
            if rate := follower.acceleration:
                self.pace = min(follower.speed, self.pace + rate * left, sqrt(2 * rate * gap) if halts else inf)
            else:
                self.pace = follower.speed
            if self.pace * left < gap - _NEAR:
                at += self.pace * left * (-1 if is_backwards else 1)
                break
            at, left, self.waiting = stop, left - gap / max(self.pace, _NEAR), wait
            self.pace = 0.0 if halts else self.pace
        if follower.mode == "once" and at == (0 if is_backwards else length):
            follower.playing, self.waiting = False, 0.0
        if (at, is_backwards) != (follower.distance, follower.backwards):
            follower.distance, follower.backwards = at, is_backwards

    def _face(self, way: glm.dvec3, most: float) -> None:
        follower, obj = self.component, self.object
        if follower.facing == "turn":
            facing.face(obj, way, follower.front, most)
            return
        if any((facing.parts(obj, Collider2D), facing.parts(obj, Sprite))):
            way = -way if follower.front == "-x" else way
            wanted = glm.dquat(glm.dvec3(0, 0, glm.atan(way.y, way.x)))
        else:
            front = facing.front_of(obj, follower.front)
            yaw = facing.yaw_of(way) if abs(way.y) < 0.9999 else facing.heading(obj, front)
            wanted = facing.orientation(yaw, facing.pitch_of(way)) * facing.orientation(-facing.yaw_of(front))
        now = glm.dquat(obj.world_quaternion)
        if (angle := 2 * acos(min(abs(glm.dot(now, wanted)), 1))) > 1e-7:
            obj.world_quaternion = glm.slerp(now, wanted, min(radians(most) / angle, 1))

    def problems(self, assets: Assets) -> Iterator[str]:
        spline = self.spline()
        if spline is None:
            if self.stored("path") is None or self.component.path is not None:
                yield "PathFollower: it has no Spline to follow. Choose one as its path, or make it a child of one."
        elif is_within(spline.object, self.object):
            yield "PathFollower: its Spline is on or below it, and would move along. Put the Spline on another object."


class PathFollower(Component):
    """Moves its object along a Spline. Its colliders carry the Bodies and RigidBodies that stand on them."""

    __slots__ = ()
    __greenroom__: ClassVar[PathFollowerState]

    path: GameObject | None = field(None, help="The object with the Spline. Unset, it is the nearest one above.")
    mode: Literal["back_and_forth", "loop", "once"] = field(
        "back_and_forth", help="What it does at the end. On an open Spline, a loop jumps back to the start."
    )
    playing: bool = field(True, help="Whether it is under way. Switch it off for one that waits to be started.")
    speed: float = field(2.0, min=0, max=1e6, unit="m/s", help="Along the Spline.")
    acceleration: float = field(0.0, min=0, max=1e6, unit="m/s²", help="Eases away from stops and into them, if not 0.")
    wait: float = field(0.0, min=0, unit="s", help="The pause at each end, or once in each round.")
    wait_at_points: float = field(0.0, min=0, unit="s", help="The pause at every other point of the Spline.")
    distance: float = field(0.0, min=0, unit="m", help="How far along the Spline it is.")
    backwards: bool = field(False, help="Whether it is heading for the first point.")
    offset: Vector3 = field((0, 0, 0), unit="m", help="From the Spline to the object, along the scene's axes.")
    facing: Literal["fixed", "turn", "tilt"] = field(
        "fixed", help="Keep its rotation, turn its front along the way and stay upright, or tilt with slopes too."
    )
    front: Front = field("auto", help=FRONT_HELP, when={"facing": ("turn", "tilt")})
    turn_speed: float = field(
        360.0, min=0, unit="°/s", help="How fast it turns at corners and ends.", when={"facing": ("turn", "tilt")}
    )

    def play(self) -> None:
        """Go on from where it is. One that has finished its single run starts again."""
        spline = state_of(self).spline()
        if (
            spline
            and self.mode == "once"
            and (self.distance <= 0 if self.backwards else self.distance >= spline.length)
        ):
            self.distance = spline.length if self.backwards else 0.0
        self.playing = True

    def stop(self) -> None:
        """Halt where it is."""
        self.playing, state_of(self).pace = False, 0.0

    def reverse(self) -> None:
        """Turn back and go, as a lift does when it is called down again."""
        self.backwards, self.playing = not self.backwards, True
        state_of(self).pace = state_of(self).waiting = 0.0
