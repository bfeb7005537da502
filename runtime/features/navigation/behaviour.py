"""Where an agent wants to go: after its target, to where it was sent, or round its patrol."""

from __future__ import annotations

from math import ceil, cos, dist, hypot, radians
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from greenroom.features.splines.curve import Curve
from greenroom.features.splines.spline import Spline
from greenroom.scene import lookups
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import graph_of, of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.values import Vec3

from .nav_agent import Activity, NavAgent, NavAgentState
from .nav_mesh import Settings
from .sight import Sight

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_SPLINE_SPACING, _MOST_STOPS = 1.0, 10_000
_SKIP_AFTER = 2.0
"""Seconds that it stands as near as it can get to a place, before it goes on without."""


class Wish(NamedTuple):
    activity: Activity
    goal: Vec3 | None = None
    within: float = 0.0
    """How near to the goal is near enough."""


class SplineStops:
    """A `Simulation.helper`: the points at which each spline is walked."""

    def __init__(self, simulation: Simulation) -> None:
        self._known: WeakKeyDictionary[Spline, tuple[Curve, list[Vec3]]] = WeakKeyDictionary()

    def of(self, spline: Spline) -> list[Vec3]:
        curve = state_of(spline).curve
        if spline not in self._known or self._known[spline][0] is not curve:
            count = min(max(ceil(curve.length / _SPLINE_SPACING), 1), _MOST_STOPS)
            points = curve.points(curve.parameters(np.linspace(0, curve.length, count + 1)))
            self._known[spline] = curve, [tuple(each) for each in points[: -1 if spline.closed else None].tolist()]
        return self._known[spline][1]


def place_of(obj: GameObject) -> Vec3:
    position = obj.world_position
    return position.x, position.y, position.z


def patrol_of(agent: NavAgent) -> tuple[list[Vec3] | list[GameObject], Spline | None]:
    """The stops of a patrol, and the Spline that they lie on."""
    state, graph = state_of(agent), graph_of(agent.object)
    if (spline := agent.patrol_spline and of_family(agent.patrol_spline, Spline)) and state_of(spline).stored("points"):
        return graph.host.simulation.helper(SplineStops).of(spline), spline
    return [obj for each in state.stored("patrol") if each and (obj := graph.objects.get(each.id))], None


def point_of(stop: Vec3 | GameObject) -> Vec3:
    return place_of(stop) if isinstance(stop, GameObject) else stop


def has_target(state: NavAgentState) -> bool:
    return bool(state.stored("target") or state.stored("target_tag") or state.stored("destination"))


def decide(simulation: Simulation, state: NavAgentState, feet: Vec3, settings: Settings, has_arrived: bool) -> Wish:
    """`has_arrived` is whether it is at the end of its route, which may fall short of the goal."""
    agent, now = state.component, simulation.time
    if (seen := _look(simulation, state, feet, settings)) is not None:
        if state.last_seen is None and state.home is None:
            state.home = feet
        state.last_seen, state.seen_at, state.waits_until = seen, now, None
        return Wish("chasing", seen, agent.stop_distance)
    if state.last_seen is not None and now - state.seen_at < agent.give_up_after:
        return Wish("searching", state.last_seen, settings.radius)
    state.last_seen = None
    if has_arrived and not state.is_complete:
        state.failed_since = now if state.failed_since is None else state.failed_since
        has_arrived = now - state.failed_since >= _SKIP_AFTER or (
            state.activity == "patrolling" and bool(agent.patrol_spline)
        )
    else:
        state.failed_since = None
    if state.order is not None:
        if not (has_arrived and state.goal == state.order and state.is_complete):
            return Wish("going", state.order)
        state.order = state.home = None
    if (destination := agent.destination) is not None:
        state.home = None
        return Wish("going", place_of(destination))
    if (wish := _patrol(state, feet, now, has_arrived and state.activity == "patrolling")) is not None:
        state.home = None
        return wish
    if has_arrived and state.goal == state.home:
        state.home = None
    return Wish("idle") if state.home is None else Wish("going", state.home)


def _patrol(state: NavAgentState, feet: Vec3, now: float, has_arrived: bool) -> Wish | None:
    agent = state.component
    stops, spline = patrol_of(agent)
    if not stops or (state.is_finished and agent.patrol_mode == "once"):
        return None
    last = len(stops) - 1
    if state.stop < 0:
        state.stop = min(range(len(stops)), key=lambda at: dist(point_of(stops[at]), feet)) if spline else 0
    state.stop = min(state.stop, last)
    is_ring = agent.patrol_mode == "loop" and (spline is None or spline.closed)
    pauses = spline is None or (state.stop in (0, last) and not is_ring)
    if has_arrived and state.waits_until is None:
        state.waits_until, state.failed_since = now + (agent.wait if pauses else 0.0), None
    if state.waits_until is not None and now >= state.waits_until:
        state.waits_until = None
        if agent.patrol_mode == "once" and state.stop == last:
            state.is_finished = True
            return None
        # An open Spline has no way from its end to its start but back along itself.
        state.backwards = not is_ring and (state.stop == last or (state.backwards and state.stop > 0))
        state.stop = (state.stop + (-1 if state.backwards else 1)) % len(stops)
        pauses = spline is None or (state.stop in (0, last) and not is_ring)
    return Wish("patrolling", point_of(stops[state.stop]), 0.0 if pauses else _SPLINE_SPACING * 0.6)


def _look(simulation: Simulation, state: NavAgentState, feet: Vec3, settings: Settings) -> Vec3 | None:
    """Where the nearest target in sight is."""
    agent, is_alerted, state.is_alerted = state.component, state.is_alerted, False
    if (target := agent.target) is not None:
        targets = [target]
    elif agent.target_tag:
        targets = lookups.find_all(simulation.graph.root, None, agent.target_tag, None, with_top=False)
    else:
        return None
    if simulation.time < state.blind_until:
        return None
    obj = agent.object
    here, places = (
        place_of(obj),
        [(place_of(each), each) for each in targets if each.active_in_hierarchy and each is not obj],
    )
    for place, each in sorted(places, key=lambda pair: dist(pair[0], here)):
        if is_alerted:
            state.quarry = each
            return place
        if dist(place, here) > agent.sight_range:
            break
        if (state.last_seen is not None or _is_in_front(agent, here, place)) and (
            not agent.line_of_sight or _is_in_view(simulation, feet, each, place, settings)
        ):
            state.quarry = each
            return place
    return None


def _is_in_front(agent: NavAgent, here: Vec3, place: Vec3) -> bool:
    if agent.sight_angle >= 360:
        return True
    way, x, z = agent.object.forward * (1 if agent.front == "-z" else -1), place[0] - here[0], place[2] - here[2]
    return bool(way.x * x + way.z * z >= cos(radians(agent.sight_angle / 2)) * hypot(x, z) * hypot(way.x, way.z))


def _is_in_view(simulation: Simulation, feet: Vec3, target: GameObject, place: Vec3, settings: Settings) -> bool:
    """It looks just above the target's origin, which may be on the ground."""
    eyes = feet[0], feet[1] + 0.9 * settings.height, feet[2]
    return simulation.helper(Sight).is_clear(eyes, (place[0], place[1] + 0.2 * settings.height, place[2]), target)
