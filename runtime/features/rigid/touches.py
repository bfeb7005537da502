"""The solver's contacts, for collision events and for showing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pyglm import glm

from greenroom.features.physics.collider import Collider
from greenroom.features.physics.dynamics import Impact
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.spatial.bvh import Flags, Indices

from .pushing import Pushing
from .world import World, rp

if TYPE_CHECKING:
    from .system import RigidBodies


class ContactPoints(NamedTuple):
    points: Floats
    normals: Floats
    impulses: Floats
    """Newton seconds in the last step."""


def _points(world: World, pair: Any) -> Iterator[tuple[glm.dvec3, glm.dvec3, float]]:
    """Where a pair pushed, each with the normal from its first collider to its second, and the impulse."""
    bodies = world.solver.read().rigid_bodies
    for manifold in pair.manifolds:
        data, points = manifold.data, manifold.points
        for contact in data.solver_contacts:
            if contact.contact_id < len(points) and (impulse := points[contact.contact_id].impulse) > 0:
                one, other = data.solver_contact_world_points(contact, bodies)
                # A moving body has left the point since, so a still side tells better where it was.
                is_still = [
                    each is None or not bodies[each].is_dynamic for each in (data.rigid_body1, data.rigid_body2)
                ]
                share = 0.5 + (is_still[1] - is_still[0]) / 2
                point = glm.dvec3(*one) * (1 - share) + glm.dvec3(*other) * share + glm.dvec3(*world.origin)
                yield point, glm.dvec3(*data.normal), impulse


def contact_points(worlds: Iterable[World]) -> ContactPoints:
    rows = [
        (*point, *normal, impulse)
        for world in worlds
        for pair in world.solver.read().narrow_phase.contact_pairs()
        for point, normal, impulse in _points(world, pair)
    ]
    table = np.reshape(rows, (-1, 7))
    return ContactPoints(table[:, :3], table[:, 3:6], table[:, 6])


class Touches:
    """Answers `physics.dynamics.Dynamics`."""

    def __init__(self, system: RigidBodies, pushing: Pushing) -> None:
        self._system, self._space, self._pushing = system, system.space, pushing
        self.earlier: dict[tuple[int, int], Impact] = {}
        """From all but the last part of a step that was split."""

    def solves(self, ones: Indices, others: Indices) -> Flags:
        first, second, solid = self._system.movers_of(ones), self._system.movers_of(others), self._space.solid
        solved = ((first >= 0) | (second >= 0)) & solid[ones] & solid[others]
        unmoved, slots = np.where(first < 0, ones, others), np.maximum(first, second)
        for at in np.flatnonzero(solved & (np.minimum(first, second) < 0)).tolist():
            solved[at] = self._pushing.impulse_between(int(unmoved[at]), int(slots[at])) is None
        return np.asarray(solved)

    def pushes(self, ones: Indices, others: Indices) -> dict[int, float]:
        first, second, space = self._system.movers_of(ones), self._system.movers_of(others), self._space
        unmoved, slots = np.where(first < 0, ones, others), np.maximum(first, second)
        carriers = space.carriers[unmoved]
        are_mixed = ((first < 0) != (second < 0)) & space.solid[ones] & space.solid[others] & (carriers != 0)
        found: dict[tuple[int, int], tuple[float, list[int]]] = {}
        for at in np.flatnonzero(are_mixed).tolist():
            if impulse := self._pushing.impulse_between(int(unmoved[at]), int(slots[at])):
                found.setdefault((carriers[at], slots[at]), (impulse, []))[1].append(at)
        return {at: impulse / len(sharing) for impulse, sharing in found.values() for at in sharing}

    def impacts(self, changed: Flags) -> dict[tuple[int, int], Impact]:
        space = self._space
        heard, moved = np.flatnonzero(space.listened & space.solid), np.flatnonzero(changed)
        found = self._of(min(heard, moved, key=len).tolist(), changed)
        return _added(self.earlier, found) if self.earlier else found

    def remember(self) -> None:
        if self._space.listeners:
            self.earlier = self.impacts(np.ones(len(self._space.solid), np.uint8))

    def pressing(self, proxy: int) -> list[int]:
        return [one + other - proxy for _, _, one, other in self._pairs([proxy])]

    def _pairs(self, proxies: list[int]) -> Iterator[tuple[World, Any, int, int]]:
        space = self._space
        for zone in self._system.zones.values():
            world, seen = zone.world, set()
            for proxy in proxies:
                for handle in world.handles.get(space.colliders[proxy], ()):
                    for pair in world.solver.read().narrow_phase.contact_pairs_with(rp.ColliderHandle(*handle)):
                        if (key := (pair.collider1.index, pair.collider2.index)) in seen:
                            continue
                        seen.add(key)
                        sides: list[Collider] = [world.tags[each].collider for each in key if each in world.tags]
                        is_there = len(sides) == 2 and min(state_of(each).slot for each in sides) >= 0
                        if is_there and pair.has_any_active_contact and pair.total_impulse_magnitude() > 0:
                            yield world, pair, space.proxy_of(sides[0]), space.proxy_of(sides[1])

    def _of(self, proxies: list[int], changed: Flags) -> dict[tuple[int, int], Impact]:
        space, pushes = self._space, list[tuple[tuple[int, int], Impact]]()
        for world, pair, one, other in self._pairs(proxies):
            if (changed[one] or changed[other]) and (space.listened[one] or space.listened[other]):
                key, sign = ((one, other), -1.0) if space.ranks[one] < space.ranks[other] else ((other, one), 1.0)
                if points := list(_points(world, pair)):
                    total = sum(impulse for _, _, impulse in points)
                    x, y, z = sum((point * (impulse / total) for point, _, impulse in points), glm.dvec3())
                    a, b, c = max(points, key=lambda each: each[2])[1] * sign + 0.0
                    if state_of(space.colliders[one]).is_2d:
                        z = c = 0.0
                    pushes.append((key, Impact((x, y, z), (a, b, c), pair.total_impulse_magnitude())))
        found: dict[tuple[int, int], Impact] = {}
        # Sorted, so that the sums do not depend on which side was asked.
        for key, impact in sorted(pushes):
            found[key] = _joined(found[key], impact) if key in found else impact
        return found


def _joined(one: Impact, other: Impact) -> Impact:
    total = one.impulse + other.impulse
    x, y, z = (glm.dvec3(*one.point) * one.impulse + glm.dvec3(*other.point) * other.impulse) / total
    return Impact((x, y, z), (one if one.impulse >= other.impulse else other).normal, total)


def _added(
    first: dict[tuple[int, int], Impact], second: dict[tuple[int, int], Impact]
) -> dict[tuple[int, int], Impact]:
    return first | {key: _joined(first[key], each) if key in first else each for key, each in second.items()}
