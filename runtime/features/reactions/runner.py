"""The system that runs reactions. They are filed by what they wait for, so one that waits costs nothing in a step."""

from __future__ import annotations

import heapq
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from greenroom.scene.component_state import state_of
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import is_within
from greenroom.scene.values import Ref
from greenroom.simulation.system import System

from .reactions import Reactions
from .rows import Row, condition_of, dos_of, when_of
from .settings import OTHER

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_SLACK = 1e-9
"""A tolerance for rounding, so that half a second is always thirty steps."""
_SAVED_MEMORY = {"timer": float, "value": bool}
"""The Whens whose memory outlasts a load. The others begin again."""


class Reaction:
    """One row while the game runs."""

    def __init__(self, runner: ReactionRunner, component: Reactions, row: Row) -> None:
        self.runner, self.component, self.object = runner, component, component.object
        self.kind, self.when = row["when"]["type"], when_of(row)
        self.key = self.when.key(self.object)
        self.first_step = runner.simulation.steps
        self.has_begun = self.has_fired = self.is_removed = False
        self.is_resumed = False
        """Whether it had begun in the game that was loaded."""
        self.memory: Any = None
        """For the When to keep what it needs."""
        self.take(row, 0)

    def take(self, row: Row, number: int) -> None:
        self.row, self.number, self.condition, self.dos = row, number, condition_of(row), dos_of(row)
        self.name = self.object.name

    def __str__(self) -> str:
        return f"reaction {self.number} of {self.name!r}"

    @property
    def is_active(self) -> bool:
        is_on = "enabled" not in self.row and not self.is_removed and state_of(self.component).slot >= 0
        return is_on and self.component.enabled and self.object.active_in_hierarchy

    def fire(self, other: GameObject | None = None) -> None:
        self.runner.fire([(self, other)])


@dataclass
class Run:
    """One firing of a reaction, as each of its Dos gets it."""

    reaction: Reaction
    other: GameObject | None
    level: int
    place: tuple[Any, Any] | None = None
    """For a run with a delay: the world position and rotation that the owner had, in case it is gone by then."""

    @property
    def simulation(self) -> Simulation:
        return self.reaction.runner.simulation

    def object(self, target: Any) -> GameObject | None:
        """The object that a Target names, or None if it has been destroyed."""
        if type(target) is Ref:
            return self.simulation.graph.objects.get(target.id)
        found = self.other if target == OTHER else self.reaction.object
        return found if found is not None and found.alive else None


class ReactionRunner(System):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        simulation.hook_listeners.append(self)
        self._watcher = self.graph.watch(Reactions)
        self._by_slot: dict[int, Reactions] = {}
        self._reactions: dict[Reactions, dict[str, Reaction]] = {}
        self._filed: dict[str, dict[Hashable, dict[Reaction, None]]] = {}
        """By the When's type, and then by its key. The innermost dict is an ordered set."""
        self._hearing: dict[str, dict[Hashable, dict[Reaction, None]]] = {}
        """The same by hook."""
        self._listeners: dict[str, set[Any]] = {}
        self._waiting: dict[Reaction, None] = {}
        self._heap: list[tuple[float, int, Reaction, Run | None]] = []
        self._serial = self._changes = 0
        self._menu_runs: list[tuple[float, int, Run]] = []
        """Delays that began in a pause. They count real time, since the game's stands still."""
        self.step_began = self._real_time = 0.0
        self.is_paused = self._was_paused = self._is_loaded = False
        self.had_mouse = False
        """Whether the mouse was captured when a reaction paused the game."""
        self.spawned: dict[GameObject, tuple[str, ...]] = {}
        """Each object spawned in this step by a start with no brake, and the prefabs that led to it that way."""
        self.spawned_before: dict[GameObject, tuple[str, ...]] = {}

    def _sync(self) -> None:
        items, present = self._watcher.table.items, []
        for slot in self._watcher.changed():
            self._changes += 1
            former = self._by_slot.pop(slot, None)
            if former is not None and state_of(former).slot < 0:
                for reaction in self._reactions.pop(former, {}).values():
                    self._end(reaction)
            if (component := items[slot]) is not None:
                self._by_slot[slot] = component
                present.append(component)
        for component in sorted(present, key=lambda each: row_of(each.object)):
            self._read(component)

    def _read(self, component: Reactions) -> None:
        """A row whose When is unchanged keeps its state through an edit."""
        former, current = self._reactions.get(component, {}), {}
        for number, row in enumerate(state_of(component).stored("rows"), 1):
            reaction = former.get(row["id"])
            if reaction and reaction.row["when"] == row["when"] and reaction.object is component.object:
                self._unfile(former.pop(row["id"]))
            else:
                reaction = Reaction(self, component, row)
            reaction.take(row, number)
            self._file(reaction)
            current[row["id"]] = reaction
        for reaction in former.values():
            self._end(reaction)
        self._reactions[component] = current

    def _file(self, reaction: Reaction) -> None:
        self._filed.setdefault(reaction.kind, {}).setdefault(reaction.key, {})[reaction] = None
        for hook in reaction.when.hooks:
            self._hearing.setdefault(hook, {}).setdefault(reaction.key, {})[reaction] = None
            self._listeners.setdefault(hook, set()).add(reaction.key)
        if not reaction.has_begun:
            self._waiting[reaction] = None

    def _unfile(self, reaction: Reaction) -> None:
        for filed in (self._filed[reaction.kind], *(self._hearing[hook] for hook in reaction.when.hooks)):
            del filed[reaction.key][reaction]
            if not filed[reaction.key]:
                del filed[reaction.key]
        for hook in reaction.when.hooks:
            if reaction.key not in self._hearing[hook]:
                self._listeners[hook].discard(reaction.key)
        self._waiting.pop(reaction, None)

    def _end(self, reaction: Reaction) -> None:
        self._unfile(reaction)
        reaction.is_removed = True
        if reaction.has_begun:
            reaction.when.end(reaction)

    def filed(self, kind: str, key: Hashable) -> list[Reaction]:
        """The reactions with this type of When whose `When.key` is this."""
        self._sync()
        return list(self._filed.get(kind, {}).get(key, ()))

    def notify(self, kind: str, key: Hashable, other: GameObject | None = None) -> None:
        """Set those reactions off."""
        self.fire([(each, other) for each in self.filed(kind, key)])

    def fire(self, causes: Iterable[tuple[Reaction, GameObject | None]]) -> None:
        """Set reactions off together. All conditions are tested first, so that two rows can make a switch."""
        state, runs = self.simulation.state, []
        for reaction, other in causes:
            is_spent = reaction.has_fired and "once" in reaction.row
            if reaction.is_active and not is_spent and (not reaction.condition or reaction.condition.holds(state)):
                reaction.has_fired, reaction.name = True, reaction.object.name
                runs.append(run := Run(reaction, other, self.simulation.level))
                if "delay" in reaction.row:
                    run.place = tuple(reaction.object.world_position), tuple(reaction.object.world_quaternion)
        for run in runs:
            if run.place and self.simulation.paused:
                self._serial += 1
                heapq.heappush(self._menu_runs, (self._real_time + run.reaction.row["delay"], self._serial, run))
            elif run.place:
                self.schedule(run.reaction, self.simulation.time + run.reaction.row["delay"], run)
            else:
                self._run(run)

    def _run(self, run: Run) -> None:
        self.simulation.chain.run(self._blamed(run.reaction), run.reaction, self._do, run)

    def _blamed(self, reaction: Reaction) -> GameObject:
        return reaction.object if row_of(reaction.object) else self.graph.root

    def _do(self, run: Run) -> None:
        for do in run.reaction.dos:
            self._guarded(run.reaction, do.run, run)

    def _guarded(self, reaction: Reaction, function: Any, *arguments: Any) -> bool:
        return self.simulation.scripts.call(
            self._blamed(reaction), "", f"Reaction {reaction.number}", function, arguments
        )

    def schedule(self, reaction: Reaction, time: float, run: Run | None = None) -> None:
        """Have `When.wake` called at a game time, or else do a run then."""
        self._serial += 1
        heapq.heappush(self._heap, (time, self._serial, reaction, run))

    def update(self, dt: float) -> None:
        self._sync()
        self.spawned_before, self.spawned = self.spawned, {}
        self.step_began = self.simulation.time - dt
        self._begin([each for each in self._waiting if each.is_active])
        due = []
        while self._heap and self._heap[0][0] <= self.simulation.time + _SLACK:
            due.append(heapq.heappop(self._heap))
        for _, _, reaction, run in due:
            if run is None and not reaction.is_removed:
                reaction.when.wake(reaction)
            elif run is not None and run.level == self.simulation.level:
                self._run(run)
        self._poll()

    def update_paused(self, dt: float) -> None:
        self._sync()
        self.is_paused, self.step_began = True, self.simulation.time
        try:
            self._begin([each for each in self._waiting if each.is_active])
            self._poll()
        finally:
            self.is_paused = False

    def _poll(self) -> None:
        self._real_time += self.simulation.real_dt
        while self._menu_runs and self._menu_runs[0][0] <= self._real_time + _SLACK:
            if (run := heapq.heappop(self._menu_runs)[2]).level == self.simulation.level:
                self._run(run)
        if self._is_loaded:
            self._is_loaded = False
            self.notify("loaded", None)
        for filed in list(self._filed.values()):
            self._sync()
            if filed:
                when = next(iter(next(iter(filed.values())))).when
                if when.polls_paused or not self.is_paused:
                    when.poll(self, filed)
        if self._was_paused != self.simulation.paused:
            self._was_paused = self.simulation.paused
            self.notify("paused", "paused" if self._was_paused else "resumed")

    def _begin(self, reactions: list[Reaction]) -> None:
        for reaction in reactions:
            reaction.has_begun, reaction.first_step = True, self.simulation.steps
            del self._waiting[reaction]
            if not (reaction.is_resumed and reaction.memory is not None):
                self._guarded(reaction, reaction.when.begin, reaction)
        starts = [each for each in reactions if each.kind == "start"]
        for reaction in starts:
            if reaction.is_resumed and reaction.has_fired:
                run = Run(reaction, None, self.simulation.level)
                for do in [each for each in reaction.dos if each.repeats_on_load(run)]:
                    self._guarded(reaction, do.run, run)
        self.fire([(each, None) for each in starts if not each.is_resumed])

    def saved(self) -> Iterator[tuple[GameObject, Any]]:
        self._sync()
        due: dict[Reaction, list[Any]] = {}
        for time, _, reaction, run in sorted(self._heap):
            if run is None or run.level == self.simulation.level:
                other = Ref(run.other.id) if run and run.other else None
                due.setdefault(reaction, []).append((time, run is not None, other))
        for reactions in self._reactions.values():
            for identity, each in reactions.items():
                if each.has_begun:
                    memory = each.memory if type(each.memory) in (bool, float) else None
                    yield each.object, (identity, each.kind, each.has_fired, memory, tuple(due.get(each, ())))

    def load_saved(self, obj: GameObject, data: Any) -> None:
        self._sync()
        identity, kind, has_fired, memory, due = data
        if (component := obj.get(Reactions)) is None or (reaction := self._reactions[component][identity]).kind != kind:
            return
        reaction.is_resumed, reaction.has_fired = True, bool(has_fired)
        reaction.memory = memory if type(memory) is _SAVED_MEMORY.get(kind) else None
        for time, is_run, other in due:
            found = self.graph.objects.get(other.id) if type(other) is Ref else None
            if is_run or reaction.memory is not None:
                self.schedule(reaction, float(time), Run(reaction, found, self.simulation.level) if is_run else None)

    def game_loaded(self) -> None:
        self._is_loaded = True

    def end_root(self) -> None:
        self.had_mouse = self._was_paused = False

    def listeners(self, hook: str) -> set[int]:
        self._sync()
        return self._listeners.get(hook) or set()

    def listeners_version(self) -> int:
        self._sync()
        return self._changes

    def hear_hook(self, obj: GameObject, hook: str, arguments: tuple[Any, ...]) -> None:
        if reactions := self._hearing.get(hook, {}).get(obj.id):
            heard = [(each, each.when.hear(each, hook, *arguments)) for each in reactions]
            self.fire([each for each in heard if each[1] is not None])

    def hear_event(self, name: str, sender: GameObject | None, to: GameObject | None) -> None:
        self.fire([(each, sender) for each in self.filed("event", name) if to is None or is_within(each.object, to)])
