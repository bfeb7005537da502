"""The system that runs Actions. An action's class is not loaded until its state machine runs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from greenroom.core.errors import InvalidValueError, ScriptError
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import readable, row_of
from greenroom.scene.objects import GameObject
from greenroom.simulation.system import System

from .actions import Action, Actions, check_action_hooks
from .playback import Playback, animators

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

MAX_SWITCHES = 100
"""More chained switches than this, from `start` or `end` hooks, are treated as an infinite loop."""


class Machine:
    """The runtime state of one Actions component."""

    def __init__(self, simulation: Simulation, actions: Actions) -> None:
        self.actions, self.object = actions, actions.object
        self.name: str | None = None
        self.action: Action | None = None
        self._simulation = simulation
        self._instances: dict[str, Action] = {}
        self._cancels: list[Callable[[], None]] = []
        self._switching = False
        self._wanted: str | None = None
        self._failed: list[str] = []
        """The stages of the current action that raised. They are retried next step, as the file may have been fixed."""

    @property
    def initial(self) -> str | None:
        return self.actions.initial or next(iter(self.actions.names), None)

    def begin(self) -> None:
        if self.action is None and not self._switching and (name := self.initial) is not None:
            self.set(state_of(self.actions).name_of(name), False)

    def set(self, name: str, restart: bool) -> None:
        """Switch to an action. A request from inside `start` or `end` is deferred until that switch is complete."""
        if name == (self._wanted or self.name) and not restart:
            return
        self._instance(name)
        self._wanted = name
        if self._switching:
            return
        self._switching = True
        try:
            for _ in range(MAX_SWITCHES):
                self._switch()
                if self._wanted is None:
                    return
            raise InvalidValueError(
                f"The actions {self.name} and {self._wanted} keep setting each other as they start."
            )
        finally:
            self._switching, self._wanted = False, None

    def _switch(self) -> None:
        former = self.name
        self.end()
        name, self._wanted = self._wanted, None
        if name is None or state_of(self.actions).slot < 0:
            return
        self.name, self.action = name, (action := self._instance(name))
        action.time = 0.0
        self._attempt(action, "clip")
        self._attempt(action, "start")
        self._tell(None, (former, name))

    def end(self) -> None:
        while self._cancels:
            self._cancels.pop()()
        action, self.action, self._failed = self.action, None, []
        if action is not None:
            self.guarded(type(action).__name__, "end", action.end)

    def update(self, dt: float) -> None:
        if self.action is None:
            self.guarded("Actions", "start", self.begin)
        if (action := self.action) is not None and state_of(self.actions).slot >= 0:
            if type(action) in self._simulation.scripts.loader.retired:
                self.guarded("Actions", "reload", self._instance, self.name)
            stages, self._failed = self._failed, []
            for stage in stages:
                if self.action is action:
                    self._attempt(action, stage)
            if self.action is not action or "start" in self._failed:
                return
            action.time += dt
            self.guarded(type(action).__name__, "update", action.update, dt)

    def emit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.action is not None:
            self.guarded(type(self.action).__name__, "on_event", self.action.on_event, event, *arguments)
        self._tell(event, arguments)

    def _tell(self, event: str | None, arguments: tuple[Any, ...]) -> None:
        listeners = state_of(self.actions).listeners
        for entry in [each for each in listeners if each[0] == event]:
            if entry in listeners:
                self._simulation.call(self.object, entry[1], *arguments)

    def guarded(self, owner: str, hook: str, function: Callable[..., object], *arguments: Any) -> bool:
        return self._simulation.scripts.call(self.object, owner, hook, function, arguments)

    def _attempt(self, action: Action, stage: str) -> None:
        function = partial(self._play, action) if stage == "clip" else getattr(action, stage)
        if not self.guarded(type(action).__name__, stage, function) and self.action is action:
            self._failed.append(stage)

    def _instance(self, name: str) -> Action:
        """The instance of an action, created on first use. After a reload it keeps its attributes and gets new code."""
        if (key := state_of(self.actions).class_keys.get(name)) is None:
            return self._instances[name]
        cls = key.cls or self._simulation.load_class(key)
        if not issubclass(cls, Action):
            raise ScriptError(f"{key} is not an action. Derive it from greenroom.Action.")
        check_action_hooks(cls)
        if name in self._instances:
            self._instances[name].__class__ = cls
        else:
            # Set `actions` before calling __init__, so that the class's own __init__ can reach its object.
            action = cls.__new__(cls)
            action.actions = self.actions
            cls.__init__(action)
            self._instances[name] = action
        return self._instances[name]

    def _play(self, action: Action) -> None:
        if (clip := action.clip) is None:
            return
        while self._cancels:
            self._cancels.pop()()
        animator = _animator_at(self.actions.animator or self.object, clip)
        loop = False if action.loop is None and action.then is not None else action.loop
        # A looping clip shared by two actions keeps playing. One that ends, or has events, must restart.
        restart = loop is False or bool(action.time_events or action.frame_events)
        animator.play(clip, loop=loop, speed=action.speed, fade=action.fade, restart=restart)
        self._cancels.append(animator.on_end(lambda _: self._attempt(action, "on_clip_end"), clip))
        for event, time in action.time_events.items():
            self._cancels.append(animator.on_time(clip, time, partial(self.emit, event, ())))
        for event, frame in action.frame_events.items():
            if not hasattr(animator, "on_frame"):
                raise InvalidValueError("A 3D clip has no frames. Use time_events in place of frame_events.")
            self._cancels.append(animator.on_frame(clip, frame, partial(self.emit, event, ())))


def _animator_at(top: GameObject, clip: str) -> Playback:
    """The nearest animator that has the clip, or else the nearest of all, whose `play` will say what it has."""
    nearest = None
    for animator in animators(top):
        if clip in state_of(animator).known_clips:
            return animator
        nearest = nearest or animator
    if nearest is None:
        raise InvalidValueError(f"There is no Animator2D, Animator3D or Timeline on or below {top.name!r} to play it.")
    return nearest


class Machines(System):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self._watcher = self.graph.watch(Actions)
        self._by_slot: dict[int, Machine] = {}
        self._machines: dict[Actions, Machine] = {}
        """In order of creation, which is also the update order."""
        self._gone: list[Machine] = []
        self._due: list[Machine] = []

    def _sync(self) -> None:
        items = self._watcher.table.items
        for slot in self._watcher.changed():
            former, actions = self._by_slot.pop(slot, None), items[slot]
            if former is not None and state_of(former.actions).slot < 0 and former.actions in self._machines:
                self._gone.append(self._machines.pop(former.actions))
            if actions is not None:
                if actions not in self._machines:
                    self._machines[actions] = Machine(self.simulation, actions)
                self._by_slot[slot] = self._machines[actions]

    def _machine(self, actions: Actions) -> Machine | None:
        """A component's state machine. That of a destroyed object is kept until its action has ended."""
        self._sync()
        return self._machines.get(actions) or next((each for each in self._gone if each.actions is actions), None)

    def begin_step(self) -> None:
        self._sync()
        self._due = list(self._machines.values())

    def update(self, dt: float) -> None:
        self.send_exits()
        for machine in self._due:
            if state_of(machine.actions).slot >= 0 and machine.actions.enabled and machine.object.active_in_hierarchy:
                machine.update(dt)

    def send_exits(self) -> None:
        self._sync()
        while self._gone:
            machine = self._gone[0]
            # Skip the `end` hook if the component was removed or its object freed: the hook would have no object.
            if state_of(machine.actions).object is None or not row_of(machine.object):
                machine.action = None
            machine.end()
            self._gone.remove(machine)

    def end_root(self) -> None:
        if (actions := self.graph.root.get(Actions)) is not None and (machine := self._machine(actions)):
            machine.end()

    def current(self, actions: Actions) -> str | None:
        machine = self._machine(actions)
        return None if machine is None else machine.name or machine.initial

    def action(self, actions: Actions) -> Action | None:
        if (machine := self._machine(actions)) is None:
            return None
        if state_of(actions).slot >= 0:
            machine.begin()
        return machine.action

    def set(self, actions: Actions, name: str, restart: bool) -> None:
        if readable(actions.object).alive and (machine := self._machine(actions)):
            machine.set(name, restart)

    def emit(self, actions: Actions, name: str, arguments: tuple[Any, ...]) -> None:
        if machine := self._machine(actions):
            machine.emit(name, arguments)
