from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import ListOf, VectorLike
from greenroom.scene.fields import field
from greenroom.scene.internal import graph_of, of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.values import ZERO, Vec3, triple
from greenroom.storage.tag_faults import tag_fault

from .nav_mesh import NavMesh

Activity = Literal["idle", "patrolling", "chasing", "searching", "going"]
NO_ROUTE = np.zeros((0, 3))


class NavAgentState(ComponentState["NavAgent"]):
    moves = "surely"
    activity: Activity = "idle"
    order: Vec3 | None = None
    """Where `go_to` sent it."""
    goal: Vec3 | None = None
    """What the route was planned for."""
    route: Floats = NO_ROUTE
    corner = 0
    """The index of the corner that it walks towards."""
    is_complete = False
    planned_at = 0.0
    stop = -1
    """The index of the patrol's next stop, or -1 before the patrol starts."""
    backwards = is_finished = False
    waits_until: float | None = None
    seen_at = 0.0
    last_seen: Vec3 | None = None
    quarry: GameObject | None = None
    """The target that it saw last."""
    is_alerted = False
    blind_until = 0.0
    home: Vec3 | None = None
    """Where an agent without a patrol returns after a chase, or after making way."""
    idle_at: Vec3 | None = None
    failed_since: float | None = None

    def problems(self, assets: Assets) -> Iterator[str]:
        from greenroom.features.splines.spline import Spline

        agent = self.component
        if agent.patrol_spline is not None and of_family(agent.patrol_spline, Spline) is None:
            yield f"NavAgent: its patrol_spline, {agent.patrol_spline.name!r}, has no Spline."
        if agent.target is None and (fault := tag_fault(graph_of(agent.object), agent.target_tag)):
            yield f"NavAgent.target_tag: {fault}"
        if agent.nav_mesh is not None and of_family(agent.nav_mesh, NavMesh) is None:
            yield f"NavAgent: its nav_mesh, {agent.nav_mesh.name!r}, has no NavMesh."


class NavAgent(Component):
    """Walks its object over the NavMesh: it patrols, chases a target that it sees, and steers round other agents."""

    __slots__ = ()
    __greenroom__: ClassVar[NavAgentState]

    speed: float = field(2.0, min=0, max=1000, unit="m/s", help="How fast it walks when it is not chasing.")
    acceleration: float = field(12.0, min=0.1, max=1e6, unit="m/s²", help="How quickly it speeds up and swerves.")
    turn_speed: float = field(
        540.0, min=0, unit="°/s", help="How fast it turns to face its way. With 0 it never turns."
    )
    front: Literal["-z", "+z"] = field("-z", help="The side that leads. Most glTF characters look along +Z.")
    animate: bool = field(True, help="Play the idle, walk and run clips of the models on and below it.")
    avoid_agents: bool = field(True, help="Whether it steers round other agents.")
    stopped: bool = field(False, help="While set, it stands still. It goes on afterwards.")
    destination: GameObject | None = field(None, help="While set, it goes to this object in place of its patrol.")
    nav_mesh: GameObject | None = field(None, help="The NavMesh for its size. If unset, that is the scene's first.")
    patrol: ListOf[GameObject | None] = field([], help="The objects that it walks to, in turn.")
    patrol_spline: GameObject | None = field(None, help="A Spline to walk along, in place of the list.")
    patrol_mode: Literal["loop", "back_and_forth", "once"] = field("loop", help="What it does after the last stop.")
    wait: float = field(0.0, min=0, unit="s", help="How long it stands at each stop, or at the ends of a Spline.")
    target: GameObject | None = field(None, help="What it chases on sight.")
    target_tag: str = field("", help="With no target, it chases the nearest object with this tag that it sees.")
    chase_speed: float = field(3.5, min=0, max=1000, unit="m/s", help="How fast it chases.")
    sight_range: float = field(10.0, min=0, unit="m", help="How far it sees.")
    sight_angle: float = field(360.0, min=0, max=360, unit="°", help="How wide it sees, until it gives chase.")
    line_of_sight: bool = field(True, help="Whether solid colliders hide the target.")
    give_up_after: float = field(3.0, min=0, unit="s", help="How long it searches for a target that it cannot see.")
    stop_distance: float = field(1.0, min=0, unit="m", help="How near to the target it goes.")

    @property
    def activity(self) -> Activity:
        """What it is doing: "idle", "patrolling", "chasing", "searching", or "going" to a place."""
        return state_of(self).activity

    @property
    def path(self) -> list[glm.dvec3]:
        """The corners of its route that are still ahead, on the ground."""
        state = state_of(self)
        return [glm.dvec3(*each) for each in state.route[state.corner :].tolist()]

    @property
    def velocity(self) -> glm.dvec3:
        """How it moves over the ground, in metres a second."""
        return glm.dvec3(*(state_of(self).system.velocity_of(state_of(self)) if state_of(self).slot >= 0 else ZERO))

    def go_to(self, place: GameObject | VectorLike) -> None:
        """Walk to a point, or to where an object is now, and then take up the patrol again. A chase comes first."""
        state = state_of(self)
        state.order, state.home = (
            triple(place.world_position if isinstance(place, GameObject) else place, "place"),
            None,
        )
        state.note_changed()

    def chase(self) -> None:
        """Go after the target as if it had just been seen."""
        state = state_of(self)
        state.is_alerted, state.blind_until = True, 0.0
        state.note_changed()

    def give_up(self) -> None:
        """End a chase or a `go_to`. It ignores the target for `give_up_after` seconds."""
        state = state_of(self)
        state.last_seen, state.order, state.is_alerted = None, None, False
        if state.slot >= 0:
            state.blind_until = state.system.simulation.time + self.give_up_after
        state.note_changed()

    def stop(self) -> None:
        """Set `stopped`."""
        self.stopped = True

    def resume(self) -> None:
        """Clear `stopped`."""
        self.stopped = False

    def restart_patrol(self) -> None:
        """Walk the patrol from its start."""
        state = state_of(self)
        state.stop, state.backwards, state.is_finished, state.waits_until = 0, False, False, None
        state.note_changed()
