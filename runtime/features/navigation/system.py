"""The system that runs NavAgents. A kernel moves them all each step, and each decides a few times a second."""

from __future__ import annotations

from collections.abc import Iterator
from math import dist
from typing import TYPE_CHECKING, Any

import numpy as np

from greenroom.core.arrays import with_room
from greenroom.features.physics.body import Body, BodyState
from greenroom.features.physics.collider3d import Collider3D
from greenroom.features.physics.collisions import Collisions
from greenroom.features.physics.shapes import SKIN
from greenroom.scene.columns import Floats, Rows
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import mark_rows
from greenroom.scene.tree import subtree
from greenroom.scene.values import ZERO, Vec3, triple
from greenroom.simulation.system import System
from greenroom.spatial.bvh import Indices

from . import crowd
from .behaviour import Wish, decide, has_target
from .crowd import AHEAD, CORNER, MOTION, PASSED, STUCK, VX, VZ, X, Y, Z
from .nav_agent import NO_ROUTE, NavAgent, NavAgentState
from .nav_mesh import FURTHEST, NavMesh, Settings, settings_of, usual_settings
from .paths import Paths, is_open, length_of, reach_of
from .tiles import Meshes, Tiles

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_THINK_AT, _LIFT, _TURN, _FRONT, _MESH, _IS_ON, _FACE_X, _FACE_Z, _FACES, _OWN = range(10)
"""What the kernel does not need. _LIFT is the height of the object's origin above its feet."""
_THINKING, _REPLANNING = 0.25, 3.0
"""Seconds between two decisions, and between two searches for a way to the same place."""
_UNEVENTFUL = 0.75
"""Seconds more between the decisions of an agent that is on its way and looks out for nothing."""
_IDENTITY = np.eye(3)
_WORK = 1000
"""The rectangles that may be searched in a step. A longer search is paid off in the steps after it."""


class NavAgents(System):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self._watcher, self._meshes = self.graph.watch(NavAgent), self.graph.watch(NavMesh)
        self._agents, self._own = np.zeros((0, crowd.AGENT)), np.zeros((0, _OWN))
        self._states: dict[int, NavAgentState] = {}
        self._bodies: dict[int, BodyState] = {}
        self._debt = 0

    def velocity_of(self, state: NavAgentState) -> Vec3:
        if self._states.get(state.slot) is not state:
            return ZERO
        return self._agents.item(state.slot, VX), 0.0, self._agents.item(state.slot, VZ)

    def update(self, dt: float) -> None:
        if not dt:
            return
        self.graph.transforms.propagate()
        self._read_changes()
        columns, table = self.graph.transforms.columns, self._watcher.table
        places = columns.world[table.rows, :, 3]
        is_on = (self._own[: len(places), _IS_ON] != 0) & (columns.active_in_hierarchy[table.rows] != 0)
        slots = (is_on & (np.abs(places).max(axis=1) < FURTHEST)).nonzero()[0]
        self._follow_bodies(slots)
        if not len(slots):
            return
        agents, own, meshes = self._agents, self._own, self.simulation.helper(Meshes)
        agents[slots, crowd.LAG] = np.linalg.norm(agents[slots, : Z + 1 : 2] - places[slots, ::2], axis=1) / dt
        agents[slots, :3] = places[slots]
        agents[slots, Y] -= own[slots, _LIFT]
        meshes.refresh()
        tiles = {each: meshes.of(self._settings(each)) for each in np.unique(own[slots, _MESH]).tolist()}
        for identity, mesh in tiles.items():
            agents[slots[own[slots, _MESH] == identity], crowd.RADIUS : crowd.HEIGHT + 1] = mesh.settings[:2]
        self._think(slots, tiles)
        order, moved = slots[agents[slots, X].argsort(kind="stable")], np.zeros((len(agents), MOTION))
        for identity, mesh in tiles.items():
            some, near = (own[order, _MESH] == identity).nonzero()[0], np.zeros(2 * crowd.NEIGHBOURS)
            mesh.run(
                crowd.move,
                len(some) * 50,
                mesh.cell,
                reach_of(mesh),
                dt,
                agents.ravel(),
                order,
                some,
                near,
                moved.ravel(),
            )
        shifts = moved[slots, :3] - agents[slots, :3]
        agents[slots, :MOTION] = moved[slots]
        for slot in moved[:, PASSED].nonzero()[0].tolist():
            state = self._states[slot]
            state.corner += int(moved[slot, PASSED])
            self._load_corners(state)
            if state.corner >= len(state.route) and state.activity != "chasing":
                own[slot, _THINK_AT] = 0
        self._move(slots, shifts, dt)
        self._turn(slots, dt)

    def saved(self) -> Iterator[tuple[GameObject, Any]]:
        for agent in self._watcher.table:
            state = state_of(agent)
            yield agent.object, (state.stop, state.backwards, state.is_finished, state.order, state.home)

    def load_saved(self, obj: GameObject, data: Any) -> None:
        if agent := obj.get(NavAgent):
            state, (stop, backwards, is_finished, *places) = state_of(agent), data
            state.stop, state.backwards, state.is_finished = max(int(stop), -1), bool(backwards), bool(is_finished)
            state.order, state.home = (None if each is None else triple(each, "A place") for each in places)

    def _settings(self, mesh: float) -> Settings:
        chosen = self.graph.tables.of(NavMesh).items[int(mesh)] if mesh >= 0 else None
        return usual_settings(self.graph) if chosen is None else settings_of(chosen)

    def _read_changes(self) -> None:
        items = self._watcher.table.items
        self._agents, self._own = with_room(self._agents, len(items)), with_room(self._own, len(items))
        changed = self._watcher.changed()
        for slot in changed:
            if (agent := items[slot]) is None:
                self._states.pop(slot, None)
                self._own[slot] = 0
                continue
            if self._states.get(slot) is not (state := state_of(agent)):
                self._states[slot], self._agents[slot], self._own[slot] = state, 0, 0
                state.route, state.corner, state.goal = NO_ROUTE, 0, None
                self._own[slot, _LIFT] = self._lift_of(agent.object)
            self._own[slot, [_THINK_AT, _TURN, _FRONT, _IS_ON]] = (
                0,
                agent.turn_speed,
                1 if agent.front == "+z" else -1,
                agent.enabled,
            )
            self._agents[slot, [crowd.ACCELERATION, crowd.AVOIDS]] = (
                agent.acceleration,
                agent.avoid_agents and not agent.stopped,
            )
            self._load_corners(state)
        for slot in self._states if self._meshes.changed() else changed:
            if (agent := items[slot]) is not None:
                chosen = agent.nav_mesh and of_family(agent.nav_mesh, NavMesh)
                self._own[slot, _MESH] = state_of(chosen).slot if chosen else -1

    def _lift_of(self, obj: GameObject) -> float:
        """Its feet are the bottom of its solid colliders, or without any, of what it shows."""
        space = self.simulation.system(Collisions).space
        space.refresh()
        colliders = [each for part in subtree(obj) if (each := of_family(part, Collider3D)) and each.solid]
        bottom = min((space.boxes.item(space.proxy_of(each), 1) + SKIN for each in colliders), default=np.inf)
        if bottom == np.inf and (bounds := obj.bounds) is not None:
            bottom = bounds[0].y
        return max(obj.world_position.y - bottom, 0.0)

    def _follow_bodies(self, slots: Indices) -> None:
        """Find each agent's Body, and halt those that no agent drives any more."""
        before, self._bodies = self._bodies, {}
        if len(bodies := self.graph.tables.of(Body)):
            of_row = dict(zip(bodies.rows.tolist(), bodies.items, strict=True))
            for slot, row in zip(slots.tolist(), self._watcher.table.rows[slots].tolist(), strict=True):
                if (found := of_row.get(row)) is not None and (body := state_of(found)).values.get("enabled", True):
                    self._bodies[slot] = body
        for slot, body in before.items() if before != self._bodies else ():
            if self._bodies.get(slot) is not body and body.slot >= 0:
                _drive(body, 0.0, 0.0)

    def _think(self, slots: Indices, tiles: dict[float, Tiles]) -> None:
        now, own = self.simulation.time, self._own
        waits = own[slots, _THINK_AT] - now
        due = slots[(waits <= 0) | ((waits > 2 * _THINKING) & (self._agents[slots, STUCK] > 0.25))]
        self._debt = max(self._debt - _WORK, 0)
        for slot in due[own[due, _THINK_AT].argsort(kind="stable")].tolist():
            if self._debt >= _WORK:
                break
            state, mesh, row = self._states[slot], tiles[own.item(slot, _MESH)], self._agents[slot].tolist()
            agent, feet = state.component, (row[X], row[Y], row[Z])
            # Each agent has its own moments, so that a crowd's decisions are spread over the steps.
            own[slot, _THINK_AT] = now + _THINKING - (now + slot * 0.618 * _THINKING) % _THINKING + 1e-9
            if agent.stopped:
                continue
            has_arrived = 0 < len(state.route) <= state.corner
            if row[STUCK] > 1 and state.corner == len(state.route) - 1:
                # Others stand on the spot.
                has_arrived = dist(feet, state.route[-1]) < 5 * mesh.settings.radius
            wish = decide(self.simulation, state, feet, mesh.settings, has_arrived)
            if wish.activity == "idle":
                if state.activity != "idle" or not row[crowd.YIELDING]:
                    state.idle_at = feet
                elif row[crowd.YIELDING] <= 2 * _THINKING:
                    state.home = state.idle_at
            self._plan(state, mesh, feet, wish, row[STUCK] > 0.25)
            is_chasing = wish.activity in ("chasing", "searching")
            self._agents[slot, crowd.SPEED] = agent.chase_speed if is_chasing else agent.speed
            self._agents[slot, crowd.STOP] = -wish.within if wish.activity == "patrolling" else wish.within
            own[slot, _FACES], state.activity = wish.activity == "chasing", wish.activity
            if wish.goal is not None:
                own[slot, _FACE_X], own[slot, _FACE_Z] = wish.goal[0], wish.goal[2]
            if state.corner < len(state.route) and state.is_complete and not (row[STUCK] or has_target(state)):
                own[slot, _THINK_AT] += _UNEVENTFUL
            self._load_corners(state)

    def _plan(self, state: NavAgentState, tiles: Tiles, feet: Vec3, wish: Wish, is_stuck: bool) -> None:
        now, is_same = self.simulation.time, wish.goal == state.goal
        if wish.goal is None:
            state.route, state.corner, state.goal = NO_ROUTE, 0, None
            return
        ahead = state.route[state.corner :]
        if is_same and not is_stuck and now - state.planned_at < (_REPLANNING if state.is_complete else 2 * _THINKING):
            return
        if (
            is_same
            and state.is_complete
            and not is_stuck
            and len(ahead) == 1
            and is_open(tiles, np.array([feet, ahead[0]]))
        ):
            state.planned_at = now
            return
        # A chase is planned often, so it does not search the whole level for a way to a target that is out of reach.
        longest = 4 * dist(feet, wish.goal) + 40 if wish.activity == "chasing" else np.inf
        route = self.simulation.helper(Paths).route(tiles, feet, wish.goal, longest)
        self._debt += route.work + 10
        if is_same and state.is_complete and route.is_complete and len(ahead) and not is_stuck:
            # Of two ways that are about as long, keep the one that it is on, or it might waver between them.
            former = np.concatenate([[feet], ahead])
            if length_of(former) < length_of(route.corners) + 0.1 and is_open(tiles, former):
                state.planned_at = now
                return
        state.route, state.corner, state.goal = route.corners, min(len(route.corners), 1), wish.goal
        state.is_complete, state.planned_at = route.is_complete, now
        if (
            is_same
            and not len(ahead)
            and len(route.corners)
            and dist(feet, route.corners[-1]) <= wish.within + tiles.cell
        ):
            state.corner = len(route.corners)

    def _load_corners(self, state: NavAgentState) -> None:
        row, corners = self._agents[state.slot], state.route[state.corner : state.corner + 2].ravel()
        row[CORNER : CORNER + len(corners)] = corners
        row[AHEAD] = 0 if state.stored("stopped") else max(len(state.route) - state.corner, 0)

    def _move(self, slots: Indices, shifts: Floats, dt: float) -> None:
        is_free = np.asarray(shifts.any(axis=1))
        if self._bodies:
            at = slots.searchsorted(list(self._bodies))
            is_free[at] = False
            for body, (x, _, z) in zip(self._bodies.values(), (shifts[at] / dt).tolist(), strict=True):
                _drive(body, x, z)
        if is_free.any():
            rows = self._watcher.table.rows[slots[is_free]]
            local = self._in_parents(rows, shifts[is_free])
            self._write(rows, "position", self.graph.transforms.columns.position[rows] + local)

    def _in_parents(self, rows: Rows, ways: Floats) -> Floats:
        """World directions in the spaces of some rows' parents."""
        columns = self.graph.transforms.columns
        parents = columns.parent[rows]
        frames = columns.world[parents, :, :3]
        if (is_turned := (parents > 0) & (frames != _IDENTITY).any(axis=(1, 2))).any():
            is_turned &= np.abs(np.linalg.det(frames)) > 1e-30
            ways[is_turned] = np.linalg.solve(frames[is_turned], ways[is_turned, :, None])[..., 0]
        return ways

    def _write(self, rows: Rows, field: str, values: Floats) -> None:
        self.graph.transforms.columns.write_many(rows, field, values)
        self.graph.transforms.touch_many(rows)
        mark_rows(self.graph, rows, field)

    def _turn(self, slots: Indices, dt: float) -> None:
        agents, own = self._agents[slots], self._own[slots]
        ways = np.zeros((len(slots), 3))
        ways[:, ::2] = agents[:, VX : VZ + 1]
        watches = (own[:, _FACES] != 0) & (agents[:, AHEAD] == 0)
        ways[watches, ::2] = own[watches, _FACE_X : _FACE_Z + 1] - agents[watches, : Z + 1 : 2]
        if not (turns := (np.abs(ways).max(axis=1) > 0.05) & (own[:, _TURN] > 0)).any():
            return
        rows = self._watcher.table.rows[slots[turns]]
        ways = self._in_parents(rows, ways[turns]) * own[turns, _FRONT, None]
        angles, most = np.array(self.graph.transforms.columns.eulers(rows)), own[turns, _TURN] * dt
        missing = (np.degrees(np.arctan2(ways[:, 0], ways[:, 2])) - angles[:, 1] + 180) % 360 - 180
        angles[:, 1] = (angles[:, 1] + missing.clip(-most, most) + 180) % 360 - 180
        self._write(rows, "rotation", angles)


def _drive(state: BodyState, x: float, z: float) -> None:
    if (velocity := state.stored("velocity"))[::2] != (x, z):
        state.edit("velocity", (x, velocity[1], z))
