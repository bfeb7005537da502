"""The solid colliders that no RigidBody moves. A world holds only those in the cells near its bodies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import compress, product
from math import dist
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from greenroom.features.physics.body import Body
from greenroom.features.physics.collider import Collider
from greenroom.features.physics.space import Space
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import of_family
from greenroom.spatial.bvh import Indices

from .chunks import Chunks, Key
from .frames import Frame, frame_of, from_pose
from .outlines import Outline, digest, outline_of
from .seams import FLUSH, Neighbour, can_mend, flush_among, mended
from .shapes import convex_pieces
from .triangle_meshes import backing_of, triangle_mesh
from .world import Handle, Tag, World, rp

Test = Callable[[Indices], NDArray[np.bool_]]
CELL = 8.0
"""Metres. A large body uses cells that are larger by a power of two."""
_FASTEST = 60.0
"""Metres a second. A collider that went further in a step was put there, and flings nothing."""
_STILL = 1e-5
_GRIP = 1000.0
"""More friction than any RigidBody has, so that the body's own counts."""


@dataclass(slots=True, eq=False)
class Fixture:
    collider: Collider
    outline: Outline
    pose: tuple[float, ...]
    walker: Body | None
    is_jointed: bool
    body: Handle | None = None
    """It gets a body of its own when it first moves."""
    chunks: dict[Key, tuple[bytes, tuple[Handle, ...]]] = field(default_factory=dict)
    """The digest and the colliders of each loaded chunk. A convex shape has one."""
    seams: tuple[Neighbour, ...] | None = None
    """The flush neighbours that its shape was made for."""


def was_put(before: tuple[float, ...], after: tuple[float, ...], dt: float) -> bool:
    """Whether a change of pose is too great to be motion."""
    alike = abs(sum(one * other for one, other in zip(before[3:], after[3:], strict=True)))
    return glm.distance(glm.dvec3(*before[:3]), glm.dvec3(*after[:3])) > _FASTEST * dt or alike < 0.92


class Scenery:
    def __init__(self, space: Space, world: World) -> None:
        self._space, self._world = space, world
        self.fixtures: dict[int, Fixture] = {}
        """By proxy."""
        self.walkers: dict[int, Body] = {}
        self.moving: dict[Handle, tuple[float, ...]] = {}
        """Where each kinematic body is to be at the end of the step."""
        self._cells: dict[tuple[int, ...], None] = {}
        self._ranges: set[bytes] = set()
        self._boxes = np.zeros((0, 6))
        self._needed = 0
        self._unmended: set[int] = set()
        self._covered: dict[int, set[int]] = {}
        """The pieces whose shapes count on each piece being there."""

    @property
    def is_overgrown(self) -> bool:
        return len(self._cells) > 2 * self._needed + 128

    def cover(self, ranges: Indices, is_scenery: Test, *, only: bool = False) -> None:
        """Load what lies in ranges of cells: rows of a level, a first cell and a last one. `only` drops the rest."""
        if only:
            self._ranges.clear()
        rows = dict.fromkeys(np.ascontiguousarray(ranges).view("V56").ravel().tolist())
        unseen = b"".join([row for row in rows if row not in self._ranges])
        self._ranges.update(rows)
        wanted: dict[tuple[int, ...], None] = dict.fromkeys(
            (level, *cell)
            for level, x, y, z, to_x, to_y, to_z in np.frombuffer(unseen, np.int64).reshape(-1, 7).tolist()
            for cell in product(range(x, to_x + 1), range(y, to_y + 1), range(z, to_z + 1))
        )
        if not (new := [cell for cell in wanted if cell not in self._cells]) and not only:
            return
        self._cells = wanted if only else self._cells | wanted
        boxes = self._boxes_of(new)
        self._boxes = self._boxes_of(list(wanted)) if only else np.concatenate([self._boxes, boxes])
        if only:
            self._needed = len(wanted)
            self._drop_far()
        if new:
            self._load_in(boxes, is_scenery)

    def _boxes_of(self, cells: list[tuple[int, ...]]) -> Floats:
        rows = np.reshape(cells, (-1, 4))
        size = CELL * 2.0 ** rows[:, :1]
        low = rows[:, 1:] * size + self._world.origin
        return np.hstack([low, low + size])

    def _load_in(self, boxes: Floats, is_scenery: Test) -> None:
        space = self._space
        around = np.concatenate([boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)])
        is_compact = np.prod(around[3:] - around[:3]) < 8 * np.prod(boxes[:, 3:] - boxes[:, :3], axis=1).sum()
        found = np.unique(np.concatenate([space.near(box[None]) for box in ([around] if is_compact else boxes)]))
        found = found[is_scenery(found)]
        found = found[_meets_any(space.boxes[found], boxes)]
        for proxy in found[space.ranks[found].argsort()].tolist():
            if proxy not in self.fixtures:
                self._add(proxy)
            elif space.pieced[proxy] and not self._is_tile(proxy):
                self._fill(proxy, boxes)

    def _drop_far(self) -> None:
        proxies = np.array(list(self.fixtures), np.int64)
        for proxy, is_near in zip(proxies.tolist(), _meets_any(self._space.boxes[proxies], self._boxes), strict=True):
            fixture = self.fixtures[proxy]
            if not is_near:
                self._remove(proxy)
            elif self._space.pieced[proxy]:
                kept = self._keys(proxy, Chunks(self._space, proxy, fixture.outline), self._boxes)
                self._unload(fixture, [key for key in fixture.chunks if key not in kept])

    def follow(self, proxies: Indices, is_scenery: Test, edited: set[int], dt: float) -> None:
        """Take in the colliders that may have changed, which are sorted by rank."""
        space = self._space
        are_scenery = is_scenery(proxies)
        are_near = are_scenery & _meets_any(space.boxes[proxies], self._boxes)
        for proxy, stays, is_near in zip(proxies.tolist(), are_scenery.tolist(), are_near.tolist(), strict=True):
            fixture = self.fixtures.get(proxy)
            if fixture and not (stays and self._update(proxy, fixture, proxy in edited, dt)):
                self._remove(proxy)
            if is_near and proxy not in self.fixtures:
                self._add(proxy)

    def _describe(self, proxy: int) -> Fixture:
        space = self._space
        collider = space.colliders[proxy]
        frame = frame_of(collider.object, state_of(collider).is_2d)
        carrier = space.graph.objects.get(int(space.carriers[proxy]))
        is_jointed = any(identity == collider.object.id for _, identity in self._world.parted)
        walker = of_family(carrier, Body) if carrier else None
        return Fixture(collider, outline_of(space, proxy, frame), frame.pose, walker, is_jointed)

    def _update(self, proxy: int, fixture: Fixture, is_edited: bool, dt: float) -> bool:
        """Return False if it has to be made anew."""
        now = self._describe(proxy)
        same = now.collider is fixture.collider and now.walker is fixture.walker
        if not (same and now.is_jointed == fixture.is_jointed and now.outline.is_like(fixture.outline)):
            return False
        if is_edited and now.outline.kind == "surface":
            self._refill(proxy, fixture)
        if dist(now.pose, fixture.pose) > _STILL:
            if was_put(fixture.pose, now.pose, dt):
                return False
            if fixture.body is None:
                self._unload(fixture, list(fixture.chunks))
                self._unmended.update(self._covered.pop(proxy, ()))
                fixture.body = self._world.add_body(
                    rp.RigidBody.fixed().position(self._world.place(from_pose(fixture.pose)))
                )
            if fixture.walker:
                start = _own_start(fixture.walker, fixture.pose, now.pose, dt)
                self._world.edit_body(fixture.body).position = self._world.place(from_pose(start))
            fixture.pose = self.moving[fixture.body] = now.pose
            self._fill(proxy, self._boxes)
        return True

    def _add(self, proxy: int) -> None:
        fixture = self.fixtures[proxy] = self._describe(proxy)
        if fixture.walker:
            self.walkers[proxy] = fixture.walker
        if self._is_tile(proxy):
            self._unmended.add(proxy)
        else:
            self._fill(proxy, self._boxes)

    def _is_tile(self, proxy: int) -> bool:
        """Whether it is a piece that can have seams."""
        each = self.fixtures.get(proxy)
        return bool(each and not (each.body or each.walker) and can_mend(self._space, proxy, each.outline))

    def mend(self) -> None:
        """Give shapes to the pieces that have come, and new ones to those whose neighbours have come or gone."""
        rank, found = (
            self._space.ranks.item,
            {proxy: self._seams_of(proxy) for proxy in filter(self._is_tile, self._unmended)},
        )
        others = {each.proxy for seams in found.values() for each in seams} - found.keys()
        found |= {proxy: self._seams_of(proxy) for proxy in others}
        self._unmended = set()
        for proxy in sorted(found, key=rank):
            fixture, seams = self.fixtures[proxy], found[proxy]
            for each in seams:
                self._covered.setdefault(each.proxy, set()).add(proxy)
            if seams == fixture.seams:
                continue
            self._unload(fixture, list(fixture.chunks))
            fixture.seams, outline = seams, fixture.outline
            if (seams or outline.kind == "hull") and (made := mended(self._space, proxy, _rounded(outline), seams)):
                key = (0, 0, 0) if outline.kind == "mesh" else ()
                fixture.chunks[key] = b"", self._attach_all(fixture, [(*each, outline.one_way) for each in made])
            self._fill(proxy, self._boxes)

    def _seams_of(self, proxy: int) -> tuple[Neighbour, ...]:
        space, fixture = self._space, self.fixtures[proxy]
        outline, frame = fixture.outline, from_pose(fixture.pose)
        near = [
            other
            for other in space.near(space.boxes[proxy : proxy + 1] + np.repeat([-FLUSH, FLUSH], 3)).tolist()
            if other != proxy and self._is_tile(other) and self.fixtures[other].outline[2:6] == outline[2:6]
        ]
        if not near:
            return ()
        turn = np.array(frame.rotation.to_list()).T
        are_flush = flush_among(space.shapes[[proxy, *near]], turn, np.array(fixture.pose[:3]), outline.is_2d)
        return tuple(Neighbour(other, _rounded(outline_of(space, other, frame))) for other in compress(near, are_flush))

    def _remove(self, proxy: int) -> None:
        fixture = self.fixtures.pop(proxy)
        self.walkers.pop(proxy, None)
        self._unmended.update(self._covered.pop(proxy, ()))
        self._unload(fixture, list(fixture.chunks))
        if fixture.body is not None:
            self.moving.pop(fixture.body, None)
            self._world.remove_body(fixture.body)

    def _unload(self, fixture: Fixture, keys: list[Key]) -> None:
        for key in keys:
            for handle in fixture.chunks.pop(key)[1]:
                self._world.remove_collider(handle)

    def _keys(self, proxy: int, chunks: Chunks, boxes: Floats) -> dict[Key, None]:
        if chunks.is_whole:
            return {(0, 0, 0): None}
        frame = from_pose(self.fixtures[proxy].pose)
        turn = np.array(frame.rotation.to_list()).T
        boxes = boxes[_meets_any(boxes, self._space.boxes[proxy : proxy + 1])]
        centres, halves = (
            ((boxes[:, :3] + boxes[:, 3:]) / 2 - np.array(frame.position)) @ turn,
            (boxes[:, 3:] - boxes[:, :3]) / 2,
        )
        return dict.fromkeys(chunks.keys_in(centres, halves[:, :, None] * turn))

    def _fill(self, proxy: int, boxes: Floats) -> None:
        """Load what is missing of a collider in some boxes of the world."""
        fixture, space = self.fixtures[proxy], self._space
        if space.pieced[proxy]:
            chunks = Chunks(space, proxy, fixture.outline)
            for key in self._keys(proxy, chunks, boxes):
                if key not in fixture.chunks:
                    self._load_chunk(fixture, key, list(chunks.triangles(key)))
        elif not fixture.chunks:
            pieces, one_way = convex_pieces(space, proxy, fixture.outline), fixture.outline.one_way
            fixture.chunks[()] = b"", self._attach_all(fixture, [(each.shape, each.pose, one_way) for each in pieces])

    def _refill(self, proxy: int, fixture: Fixture) -> None:
        """Replace the chunks that an edit changed, and leave the bodies on the others asleep."""
        chunks = Chunks(self._space, proxy, fixture.outline)
        for key, (before, _) in list(fixture.chunks.items()):
            if _digest_of(batches := list(chunks.triangles(key))) != before:
                self._unload(fixture, [key])
                self._load_chunk(fixture, key, batches)
        self._fill(proxy, self._boxes)

    def _load_chunk(self, fixture: Fixture, key: Key, batches: list[tuple[Floats, bool]]) -> None:
        shapes = [
            (*made, one_way)
            for corners, one_way in batches
            if (made := triangle_mesh(corners, is_two_sided=not (fixture.outline.is_2d or one_way)))
        ]
        fixture.chunks[key] = _digest_of(batches), self._attach_all(fixture, shapes)

    def _attach_all(self, fixture: Fixture, shapes: list[tuple[Any, Any, bool]]) -> tuple[Handle, ...]:
        handles = []
        for shape, pose, one_way in shapes:
            handles.append(self._attach(fixture, shape, pose, one_way))
            if not fixture.outline.is_2d and (plain := backing_of(shape)) is not None:
                handles.append(self._attach(fixture, plain, pose, one_way, is_backing=True))
        return tuple(handles)

    def _attach(self, fixture: Fixture, shape: Any, pose: Any, one_way: bool, *, is_backing: bool = False) -> Handle:
        if fixture.body is None:
            # Composed in float64, since the object's origin may be far from the part that is loaded.
            frame, local = from_pose(fixture.pose), from_pose((*pose.translation, *pose.rotation.to_tuple()))
            position = glm.dvec3(frame.rotation * local.position + frame.position)
            pose = self._world.place(Frame(glm.dmat3(frame.rotation * local.rotation), position))
        builder = rp.Collider.new(shape).position(pose).friction(_GRIP)
        if is_backing:
            # A pair is tested if either side asks for it, and of the bodies only hulls ask.
            builder = builder.active_collision_types(rp.ActiveCollisionTypes.empty())
        tag = Tag(fixture.collider, fixture.outline, 0, fixture.walker, one_way)
        return self._world.add_collider(builder, tag, fixture.body, is_filtered=fixture.is_jointed)


def _own_start(walker: Body, before: tuple[float, ...], after: tuple[float, ...], dt: float) -> tuple[float, ...]:
    """Where a Body's own motion began. If being shoved counted as motion, a pebble could drive it along for ever."""
    way, end = glm.dvec3(*state_of(walker).stored("velocity")) * dt, glm.dvec3(*after[:3])
    share = glm.dot(end - glm.dvec3(*before[:3]), way) / (glm.dot(way, way) or 1.0)
    return *(end - way * min(max(share, 0.0), 1.0)), *before[3:]


def _rounded(outline: Outline) -> Outline:
    return outline._replace(numbers=tuple([round(each, 6) + 0.0 for each in outline.numbers]))


def _digest_of(batches: list[tuple[Floats, bool]]) -> bytes:
    return digest(*[part for corners, one_way in batches for part in (corners, np.bool_(one_way))])


def _meets_any(boxes: Floats, others: Floats) -> NDArray[np.bool_]:
    """Which boxes overlap one of the others."""
    found = np.zeros(len(boxes), np.bool_)
    if len(boxes) and len(others):
        low, high = others[:, :3], others[:, 3:]
        near = np.flatnonzero(((boxes[:, :3] <= high.max(axis=0)) & (boxes[:, 3:] >= low.min(axis=0))).all(axis=1))
        for start in range(0, len(near), step := max(100_000 // len(others), 1)):
            some = boxes[near[start : start + step], None]
            meets = (some[..., :3] <= high) & (some[..., 3:] >= low)
            found[near[start : start + step]] = np.logical_and.reduce(meets, axis=2).any(axis=1)
    return found
