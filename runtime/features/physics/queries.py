"""Ray casts, shape casts and overlap queries."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from functools import partial
from math import hypot, inf
from typing import TYPE_CHECKING, Any

import numpy as np
from pyglm import glm

from greenroom.core.errors import InvalidTypeError, InvalidValueError, UnknownFieldError, did_you_mean
from greenroom.queries import Choice
from greenroom.scene import geometry
from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject, Numbers
from greenroom.scene.tree import is_within
from greenroom.scene.values import Vec3, finite, flag, not_negative, numbers, shown, text, triple
from greenroom.spatial.bvh import Indices
from greenroom.spatial.rays import unit
from greenroom.spatial.triangles import raycast

from . import casting, raycasting
from .collider import RayHit
from .collisions import Collisions
from .convex import EXTENT, GAP, NORMAL, TIME, TINY, meet
from .mesh_pool import NOT_A_MESH
from .shapes import ball, boxes_around, from_corners, swollen
from .space import Space
from .surfaces import Placed, deepest, meet_pieces

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_FURTHEST = 1e9
_ASIDE = np.array([0.83e-7, 0.557e-7, 0.0])
_NO_HULLS = np.zeros(0)
_pack_ray = struct.Struct("6d").pack_into


class PhysicsQueries:
    """Runs queries against the colliders' current state, without needing a step."""

    def __init__(self, simulation: Simulation) -> None:
        self._space = simulation.system(Collisions).space
        self._numbers = np.zeros(raycasting.SCRATCH)
        self._make_room(256)

    def _make_room(self, hits: int) -> None:
        self._scratch, self._hits = np.zeros(hits * 3, np.int64), np.zeros(hits * raycasting.HIT)

    def overlap_sphere(self, center: Numbers, radius: float, choice: Choice) -> list[GameObject]:
        point, is_2d = _point(center, "center")
        return self._overlap(ball(point, not_negative(radius, "radius"), is_2d), is_2d, choice)

    def overlap_box(
        self, center: Numbers, size: Numbers, rotation: Numbers | float | None, choice: Choice
    ) -> list[GameObject]:
        point, is_2d = _point(center, "center")
        return self._overlap(swollen(point, _turned(_halves(size, is_2d), rotation, is_2d), 0.0, is_2d), is_2d, choice)

    def cast_shape(
        self,
        origin: Numbers,
        direction: Numbers,
        distance: float,
        choice: Choice,
        *,
        size: Numbers | None = None,
        radius: float = 0.0,
        height: float = 0.0,
        rotation: Numbers | float | None = None,
    ) -> RayHit | None:
        """Cast a box if there is a `size`, and otherwise a capsule, which without a `height` is a sphere."""
        point, is_2d = _point(origin, "origin")
        way = np.array((*numbers(direction, 2, "direction"), 0.0) if is_2d else triple(direction, "direction"))
        if not way.any():
            raise InvalidValueError("A cast's direction cannot be zero.")
        way /= hypot(*way)
        length = _FURTHEST if distance == inf else min(not_negative(distance, "distance"), _FURTHEST)
        radius = not_negative(radius, "radius")
        if size is None:
            halves = np.array([0, max(not_negative(height, "height") / 2 - radius, 0), 0], np.float64)
        else:
            halves = np.maximum(_halves(size, is_2d) - casting.CLEARANCE, 0)
        shape = swollen(point, _turned(halves, rotation, is_2d), max(radius - casting.CLEARANCE, 0), is_2d)
        found = self._chosen(casting.swept_box(shape, np.zeros(3), way * length), is_2d, choice)
        if (hit := casting.first_hit(self._space, shape, way, length, found)) is None:
            return None
        collider = self._space.colliders[hit[0]]
        return RayHit(collider.object, collider, glm.dvec3(*hit[2].tolist()), glm.dvec3(*hit[3].tolist()), hit[1])

    def _chosen(self, box: Floats, is_2d: bool, choice: Choice) -> Indices:
        """The proxies that reach into a box and pass the filter, by rank."""
        space = self._space
        space.refresh()
        wanted, solid_only, ignored = _filter(space, is_2d, choice)
        found = space.near(box)
        found = found.compress(
            space.filter.accepts[wanted, space.groups[found]] & (space.solid[found] | (not solid_only))
        )
        if not ignored:
            return found
        return found.compress([not _is_ignored(space.colliders[proxy].object, ignored) for proxy in found.tolist()])

    def _overlap(self, shape: Floats, is_2d: bool, choice: Choice) -> list[GameObject]:
        space, box = self._space, boxes_around(shape)
        found = self._chosen(box, is_2d, choice)
        inside = meet(shape, np.zeros_like(found), space.shapes, found, space.hulls.numbers)[:, GAP] < -TINY
        for at in space.pieced[found].nonzero()[0].tolist():
            meets = partial(deepest, other=space.placed(int(found[at])), hulls=_NO_HULLS, box=box[0], margin=-TINY)
            inside[at] = meets(shape) is not None
            if is_2d and not inside[at] and not shape[0, EXTENT:].any():
                # A point on the seam between two pieces is in neither, but has something on both sides.
                inside[at] = all(meets(ball(shape[0, :3] + each, 0.0, True)) is not None for each in (_ASIDE, -_ASIDE))
        return space.objects_of(found[inside])

    def cast(
        self, origin: Numbers, direction: Numbers, distance: float, choice: Choice, *, first_only: bool
    ) -> list[RayHit]:
        (x, y, z), is_2d = _point(origin, "origin")
        dx, dy, dz = (*numbers(direction, 2, "direction"), 0.0) if is_2d else triple(direction, "direction")
        if not (size := hypot(dx, dy, dz)):
            raise InvalidValueError("A ray's direction cannot be zero.")
        length = _FURTHEST if distance == inf else min(not_negative(distance, "distance"), _FURTHEST)
        dx, dy, dz = dx / size * length, dy / size * length, dz / size * length
        space = self._space
        space.refresh()
        wanted, solid_only, ignored = _filter(space, is_2d, choice)
        _pack_ray(self._numbers.data, 0, x, y, z, dx, dy, dz)
        hits = []
        for time, proxy, _, *normal in self._hits_in_order(is_2d, wanted, solid_only, ignored, first_only):
            collider, point = space.colliders[int(proxy)], glm.dvec3(x + dx * time, y + dy * time, z + dz * time)
            hits.append(RayHit(collider.object, collider, point, glm.dvec3(*normal), time * length))
        return hits

    def _hits_in_order(
        self, is_2d: bool, wanted: int, solid_only: bool, ignored: list[GameObject], first_only: bool
    ) -> list[list[float]]:
        space, width = self._space, raycasting.HIT
        tree, loose = space.broad_phase.tree_for_one_search(space.boxes), space.broad_phase.loose
        while True:
            count = raycasting.cast_ray(
                20, self._numbers, is_2d, wanted, solid_only, first_only and not ignored,
                tree.nodes, tree.order, loose.flags, loose.items,
                space.flat_shapes, space.flat_boxes, space.flat_matrices, space.mesh_starts, space.pool.numbers,
                space.hulls.numbers, space.pieced, space.solid, space.groups, space.filter.accepts,
                self._scratch, self._hits,
            )  # fmt: skip
            if count < 0:
                self._make_room(len(self._scratch) * 2)
                continue
            if count == 1 and not (hit := self._hits[:width].tolist())[raycasting.IS_PENDING] and not ignored:
                return [hit]
            found = sorted(self._hits[: count * width].reshape(count, width).tolist())
            if (hits := self._settled(found, is_2d, ignored, first_only)) is not None:
                hits.sort(key=lambda hit: (hit[raycasting.TIME], space.ranks.item(int(hit[raycasting.PROXY]))))
                return hits[:1] if first_only else hits

    def _settled(
        self, found: list[list[float]], is_2d: bool, ignored: list[GameObject], first_only: bool
    ) -> list[list[float]] | None:
        """Drop ignored hits and resolve pending ones. Return None if a mesh had to be loaded: cast again."""
        space, hits, nearest, is_complete = self._space, [], 1.0, True
        for hit in found:
            time, proxy = hit[raycasting.TIME], int(hit[raycasting.PROXY])
            if time > nearest:
                break
            if _is_ignored(space.colliders[proxy].object, ignored):
                continue
            if hit[raycasting.IS_PENDING] and space.mesh_starts[proxy] != NOT_A_MESH:
                space.load_mesh(proxy)
                is_complete = False
                if first_only:
                    break
                continue
            if hit[raycasting.IS_PENDING]:
                time, normal = _on_surface(space.placed(proxy), self._numbers[:6], is_2d, nearest)
                hit = [time, proxy, 0.0, *normal]
            if time <= nearest:
                hits.append(hit)
                nearest = time if first_only else nearest
        return hits if is_complete else None


def _on_surface(surface: Placed, ray: Floats, is_2d: bool, within: float) -> tuple[float, list[float]]:
    best, normal = inf, list[float]()
    for covered, corners in surface.along(ray):
        if is_2d:
            # Cast the ray as a swept point.
            path = np.concatenate([np.zeros(3), ray[3:]])
            met = meet_pieces(ball(ray[:3], 0.0, True), from_corners(corners), _NO_HULLS, path)
            met[met[:, GAP] < -TINY, TIME] = inf
            if met[(at := met[:, TIME].argmin()), TIME] < best:
                best, normal = float(met[at, TIME]), met[at, NORMAL:].tolist()
        elif (hit := raycast(ray[:3], ray[3:], corners)) and hit[0] < best:
            best, normal = hit[0], (unit(-hit[1] if hit[1] @ ray[3:] > 0 else hit[1]) + 0.0).tolist()
        if min(best, within) <= covered:
            break
    return best, normal


def _halves(size: Numbers, is_2d: bool) -> Floats:
    return np.array([not_negative(part, "size") / 2 for part in (*numbers(size, 2 if is_2d else 3, "size"), 0)[:3]])


def _turned(halves: Floats, rotation: Numbers | float | None, is_2d: bool) -> Floats:
    """Three half axes. `rotation` is Euler angles, or in 2D one angle."""
    if rotation is None:
        return np.diag(halves)
    angles = (0.0, 0.0, finite(rotation, "rotation")) if is_2d else triple(rotation, "rotation")
    return np.asarray(np.diag(halves) @ np.array(geometry.rotation_matrix(angles).to_list()))


def _point(value: Any, what: str) -> tuple[Vec3, bool]:
    parts = tuple(value) if hasattr(value, "__len__") or isinstance(value, Iterable) else ()
    if len(parts) not in (2, 3):
        raise InvalidTypeError(f"{what} takes three numbers, or two for 2D colliders, not {shown(value)}.")
    return triple(parts if len(parts) == 3 else (*parts, 0.0), what), len(parts) == 2


def _filter(space: Space, is_2d: bool, choice: Choice) -> tuple[int, bool, list[GameObject]]:
    """The number of the list of groups, whether triggers are left out, and the objects to ignore."""
    if not choice:
        return space.filter.wanted(is_2d, None), False, []
    for name in choice:
        if name not in Choice.__annotations__:
            raise UnknownFieldError(f"A query has no option {name!r}.{did_you_mean(name, Choice.__annotations__)}")
    groups, ignore = choice.get("groups"), choice.get("ignore")
    names = None if groups is None else tuple(sorted(text(name, "A group") for name in _one_or_many(groups)))
    ignored = [] if ignore is None else list(_one_or_many(ignore))
    for top in ignored:
        if not isinstance(top, GameObject):
            raise InvalidTypeError(f"ignore takes a GameObject or several, not {shown(top)}.")
    return space.filter.wanted(is_2d, names), flag(choice.get("solid_only", False), "solid_only"), ignored


def _is_ignored(obj: GameObject, ignored: list[GameObject]) -> bool:
    return any(is_within(obj, top) for top in ignored)


def _one_or_many(value: Any) -> Iterable[Any]:
    return (value,) if isinstance(value, (str, GameObject)) or not isinstance(value, Iterable) else value
