"""The level as navigation sees it: the triangles of the solid colliders that no Body, RigidBody or NavAgent moves."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from greenroom.core.arrays import with_room
from greenroom.core.constant import fresh_number
from greenroom.features.physics.collisions import Collisions
from greenroom.features.physics.convex import AXES, BOX, HULL, IS_2D, KIND, RADIUS, WIDTH
from greenroom.features.physics.hulls import hull_around
from greenroom.features.physics.space import Space
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import of_family
from greenroom.scene.objects import GameObject
from greenroom.simulation.system import System
from greenroom.spatial.bounds import CUBE
from greenroom.spatial.bvh import NO_INDICES, Flags, Indices

from .nav_agent import NavAgent

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_NO_BOXES = np.zeros((0, 6))


class Epoch(System):
    """A number that changes at each restore, after which the colliders' stamps say nothing about a cache."""

    __transient__ = ("number",)

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.after_restore()

    def after_restore(self) -> None:
        self.number = fresh_number()


def _faces(points: Floats) -> Floats:
    hull = hull_around(points)
    assert hull is not None
    return np.asarray(hull.pieces[0][hull.triangles])


@cache
def _unit_box() -> Floats:
    return _faces(CUBE)


@cache
def _unit_ball() -> Floats:
    """Triangles that enclose the unit sphere. No corner is on the equator, so the halves part to make a capsule."""
    up, around = np.meshgrid(np.radians([-90, -60, -30, -0.1, 0.1, 30, 60, 90]), np.arange(16) * np.pi / 8)
    points = np.stack([np.cos(up) * np.cos(around), np.sin(up), np.cos(up) * np.sin(around)], axis=-1)
    return _faces(np.unique(points.reshape(-1, 3).round(12), axis=0) * 1.055)


class Level:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._epoch = 0
        self._stamps: Indices = NO_INDICES
        self._counts: Flags = np.zeros(0, np.bool_)
        """Whether each proxy is part of the level."""
        self._boxes, self._poses = _NO_BOXES, np.zeros((0, WIDTH + 13))
        self._sources: dict[int, object] = {}
        """The mesh or hull of each proxy that has one, and None for a Surface."""
        self._agents: tuple[object, set[int]] = None, set()
        self._parents = -1
        self.surfaces_version = 0
        self._on_agent: dict[int, bool] = {}

    @property
    def space(self) -> Space:
        return self._simulation.system(Collisions).space

    @property
    def boxes(self) -> Floats:
        return self._boxes[self._counts]

    def has(self, proxy: int) -> bool:
        return proxy < len(self._counts) and bool(self._counts[proxy])

    def changes(self) -> Floats:
        """The (N, 6) boxes in which the level may differ from what it was at the last call."""
        space, epoch = self.space, self._simulation.system(Epoch).number
        space.refresh()
        was_restored, self._epoch = epoch != self._epoch, epoch
        self.surfaces_version += was_restored
        count, gone = len(space.stamps), _NO_BOXES
        if count != len(self._stamps):
            gone = self._boxes[count:][self._counts[count:]]
            self._stamps, self._counts = with_room(self._stamps, count)[:count], with_room(self._counts, count)[:count]
            self._boxes, self._poses = with_room(self._boxes, count)[:count], with_room(self._poses, count)[:count]
        is_stamped = space.stamps != self._stamps
        proxies = np.arange(count) if self._follow_agents(was_restored) or was_restored else is_stamped.nonzero()[0]
        self._stamps[proxies] = space.stamps[proxies]
        counts = space.solid[proxies] & (space.carriers[proxies] == 0) & (space.shapes[proxies, IS_2D] == 0)
        counts &= space.boxes[proxies, 0] < np.inf
        counts[counts] = [not self._is_on_agent(each) for each in space.owners[proxies[counts]].tolist()]
        counted = self._counts[proxies]
        if not (matters := counts | counted).any():
            return gone
        proxies, counts, counted = proxies[matters], counts[matters], counted[matters]
        groups = np.zeros((len(proxies), 1))
        groups[counts, 0] = [hash(space.colliders[each].group) for each in proxies[counts].tolist()]
        poses = np.hstack([space.shapes[proxies], space.matrices[proxies], groups])
        differs = (counts != counted) | (poses != self._poses[proxies]).any(axis=1)
        for at in (counts & (space.pieced[proxies] | (poses[:, KIND] >= HULL))).nonzero()[0].tolist():
            proxy = int(proxies[at])
            source = space.mesh_of(proxy) or space.hull_of.get(proxy)
            # A Surface has nothing to compare, so its tiles compare their triangles.
            differs[at] |= source is not self._sources.get(proxy) if source else was_restored or is_stamped[proxy]
            self._sources[proxy] = source
        self.surfaces_version += any(self._sources.get(each, 0) is None for each in proxies[differs].tolist())
        boxes = [gone, self._boxes[proxies[differs & counted]], space.boxes[proxies[differs & counts]]]
        self._counts[proxies], self._boxes[proxies], self._poses[proxies] = counts, space.boxes[proxies], poses
        return np.concatenate(boxes)

    def _follow_agents(self, was_restored: bool) -> bool:
        """Return whether other colliders may now belong to agents."""
        graph = self._simulation.graph
        table, before = graph.tables.of(NavAgent), self._agents[1]
        if was_restored or table.version != self._agents[0]:
            self._agents = table.version, {each.object.id for each in table}
        if (
            not was_restored
            and self._parents == graph.parents_version
            and (before is self._agents[1] or before == self._agents[1])
        ):
            return False
        self._parents, self._on_agent = graph.parents_version, {}
        return True

    def _is_on_agent(self, identity: int) -> bool:
        if not self._agents[1]:
            return False
        if (known := self._on_agent.get(identity)) is None:
            obj: GameObject | None = self._simulation.graph.objects.get(identity)
            while obj is not None and of_family(obj, NavAgent) is None:
                obj = obj.parent
            known = self._on_agent[identity] = obj is not None
        return known

    def triangles_in(self, box: Floats, groups: tuple[str, ...]) -> list[Floats]:
        """The (N, 3, 3) triangles, anticlockwise from outside, of each collider in a box, bar some groups."""
        space, found = self.space, []
        proxies = space.near(box[None])
        for proxy in proxies[self._counts[proxies]].tolist():
            if groups and state_of(space.colliders[proxy]).stored("group") in groups:
                continue
            if len(corners := self._triangles_of(space, proxy, box)):
                found.append(corners)
        return found

    def _triangles_of(self, space: Space, proxy: int, box: Floats) -> Floats:
        if space.pieced[proxy]:
            own = space.boxes[proxy]
            return space.placed(proxy).triangles(np.append(np.maximum(box[:3], own[:3]), np.minimum(box[3:], own[3:])))
        shape = space.shapes[proxy]
        axes = shape[AXES:RADIUS].reshape(3, 3)
        if shape[KIND] == BOX:
            corners = _unit_box()
        elif (hull := space.hull_of.get(proxy)) is not None:
            corners = hull.in_unit_box(hull.pieces[0])[hull.triangles]
        else:
            ball = _unit_ball() * shape[RADIUS]
            if not axes[1].any():
                return np.asarray(ball + shape[:AXES])
            up = axes[1] / np.linalg.norm(axes[1])
            across = np.cross(up, np.eye(3)[np.abs(up).argmin()])
            across /= np.linalg.norm(across)
            turn = np.array([across, up, np.cross(across, up)])
            return np.asarray(ball @ turn + np.sign(ball[..., 1:2]) * axes[1] + shape[:AXES])
        return np.asarray((corners[:, ::-1] if np.linalg.det(axes) < 0 else corners) @ axes + shape[:AXES])
