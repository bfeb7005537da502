"""The simulation step: the order in which input, scripts, timers and systems run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any, TypeVar, cast

from greenroom.assets.cache import Assets
from greenroom.core.collector import collector_paused
from greenroom.core.errors import InvalidValueError, ScriptError
from greenroom.core.paths import project_folder
from greenroom.scene import attachment, subtrees
from greenroom.scene.component import Component
from greenroom.scene.graph import Graph
from greenroom.scene.objects import GameObject
from greenroom.scene.records import ObjectRecord
from greenroom.scene.registry import registry, resolve

from .debug import Drawing
from .events import Chain
from .input import Input, InputFeed
from .saves import Saves
from .scripting.enum_members import renew_members
from .scripting.runner import Scripts
from .system import HookListener, Phase, System
from .timers import Timers
from .timings import Timings

S = TypeVar("S", bound=System)
H = TypeVar("H")
_BEFORE_LATE_UPDATE = [phase for phase in Phase if Phase.INTERFACE < phase < Phase.COLLISIONS]


class Simulation:
    __transient__ = ("timings", "after_step", "step_observers", "_helpers")

    def __init__(self, graph: Graph, assets: Assets) -> None:
        self.graph = graph
        self.assets = assets
        self.scripts = Scripts(graph)
        self.timers = Timers()
        self.input_feed = InputFeed(graph)
        self.input = Input(self.input_feed)
        self.random = Random(0)
        self.time = 0.0
        self.time_scale = 1.0
        self.real_dt = 0.0
        """The length of the present step, before the time scale."""
        self.paused = False
        self.steps = 0
        self.level = 0
        """How many times the level has been switched."""
        self.state: dict[Any, Any] = {}
        self.saves = Saves()
        self.drawing = Drawing()
        self.chain = Chain(self)
        self.hook_listeners: list[HookListener] = []
        self.after_step: list[Callable[[], object]] = []
        """Called in order once the present step is over, even if a script raised."""
        self.step_observers: list[Callable[[float], object]] = []
        """Called just before each step, with its length. They must change nothing."""
        self.before_next_level: list[Callable[[], object]] = []
        """Called as the present step ends, while its level is still there."""
        self.timings: Timings | None = None
        self._helpers: dict[object, Any] = {}
        self._time_error = 0.0
        self._spawned_ids = Random("spawned ids")
        self._systems: dict[type[System], System] = {}
        self._made: set[str] = set()
        self._doomed: list[list[GameObject]] = []
        self._next_level: tuple[list[ObjectRecord], str] | None = None

    @property
    def stepping(self) -> bool:
        return self.scripts.failures is not None

    @property
    def is_leaving_level(self) -> bool:
        return self._next_level is not None

    def system(self, cls: type[S]) -> S:
        if cls not in self._systems:
            self._systems[cls] = cls(self)
            self._made.add(cls.__name__)
        return cast(S, self._systems[cls])

    def system_if_made(self, cls: type[S]) -> S | None:
        return cast(S | None, self._systems.get(cls))

    def helper(self, cls: Callable[["Simulation"], H]) -> H:
        """The scene's one instance of a class that derives data from it. No run depends on it, and no snapshot."""
        if cls not in self._helpers:
            self._helpers[cls] = cls(self)
        return cast(H, self._helpers[cls])

    def after_restore(self) -> None:
        if self.scripts.loader.retired:
            self.scripts.follow_reload()
            self._follow_reload()

    def _follow_reload(self) -> None:
        self.timers.follow_reload()
        attributes = (getattr(each, "__dict__", None) for each in self.graph.tables.components())
        renew_members(self.scripts.loader, [self.state, *attributes])

    def system_for(self, family: type[Component]) -> System:
        names = {base.__name__ for base in family.__mro__}
        cls: type[System] = resolve(next(each.target for each in registry().systems if each.serves in names))
        return self.system(cls)

    def listeners(self, hook: str) -> set[int]:
        """The ids of the objects, destroyed ones too, on which something hears a hook. Do not change the set."""
        found = self.scripts.listeners(hook)
        for each in self.hook_listeners:
            if more := each.listeners(hook):
                found = found | more if found else more
        return found

    def listeners_version(self) -> int:
        """Increases whenever `listeners` may have changed."""
        return self.scripts.listeners_version() + sum(each.listeners_version() for each in self.hook_listeners)

    def send(self, obj: GameObject, hook: str, *arguments: Any) -> None:
        """Call a hook of each script on an object, which may be destroyed but not yet freed.

        Within a step this never raises: the error is deferred to the end of the step, so that no system is interrupted.
        """
        self.scripts.send(obj, hook, *arguments)
        for each in self.hook_listeners:
            each.hear_hook(obj, hook, arguments)

    def call(self, obj: GameObject, function: Callable[..., object], *arguments: Any) -> bool:
        """Call a user's function with the error handling of a hook on `obj`. Return whether it succeeded."""
        owner, _, name = getattr(function, "__qualname__", type(function).__name__).partition(".")
        return self.scripts.call(obj, owner if name else "", name or owner, function, arguments)

    def load_class(self, key: str) -> type:
        """The user's class for `path:Class`. This runs its file, and raises ScriptError."""
        return self.scripts.loader.load_class(key)

    def reload_scripts(self, files: Sequence[str]) -> bool:
        """Reload changed script files. Return whether any of them was in use."""
        reloaded = self.scripts.reload(files)
        self._follow_reload()
        return reloaded

    def step(self, dt: float) -> None:
        scripts = self.scripts
        with self._running() as failures:
            scripts.seconds = self.timings.scripts if self.timings else None
            if self.timings:
                self.timings.begin_step()
            for observer in self.step_observers:
                observer(dt)
            self.steps += 1
            self.real_dt = dt
            interface = next(self.active_systems(Phase.INTERFACE), None)
            interface.sample_input() if interface else self.input_feed.sample()
            self.state |= self.input_feed.settings
            # Read both once per step, so that it does not matter which script changes them.
            paused, scaled = self.paused, dt * self.time_scale
            self.drawing.begin_step(self.time, paused=paused)
            # Scripts load first, since one may be a subclass of a component that a system runs.
            failures += scripts.wake_all()[:1]
            for system in () if paused else self.active_systems(*Phase):
                system.begin_step()
            scripts.start_new(paused=paused)
            self._run_systems(dt, Phase.INTERFACE)
            updating, late = scripts.running("update", paused=paused), scripts.running("late_update", paused=paused)
            self._end_phase("start")
            if paused:
                scripts.run(updating, "update", dt)
                scripts.run(late, "late_update", dt)
                for system in self.active_systems(*Phase):
                    system.update_paused(dt)
                self._end_phase("update")
            else:
                self._pass_time(scaled)
                scripts.run(updating, "update", scaled)
                self._end_phase("update")
                self._run_systems(scaled, *_BEFORE_LATE_UPDATE)
                scripts.run(late, "late_update", scaled)
                # Load the scripts of objects spawned in this step, so that they get this step's collision hooks.
                scripts.wake_all()
                self._end_phase("late update")
                self.graph.transforms.propagate()
                self._end_phase("transforms")
                self._run_systems(scaled, Phase.COLLISIONS, Phase.SOUND)
            self._free_destroyed()
            while self.before_next_level:
                self.before_next_level.pop(0)()
            self._enter_next_level()
            self._end_phase("freeing")

    @contextmanager
    def _running(self) -> Iterator[list[ScriptError]]:
        """The context for running scene code.

        Changes are not recorded as edits, new ids are deterministic, and the first script error is raised on exit.
        """
        if self.stepping:
            raise InvalidValueError("A scene cannot be stepped from inside its own step.")
        graph = self.graph
        failures = self.scripts.failures = []
        outside = graph.listener, graph.id_source
        graph.listener, graph.id_source, graph.on_destroyed = None, self._spawned_ids, self._doomed.append
        try:
            yield failures
        finally:
            graph.listener, graph.id_source = outside
            self.scripts.failures = self.scripts.seconds = None
            actions, self.after_step = self.after_step, []
        for action in actions:
            action()
        if failures:
            raise failures[0]

    def _end_phase(self, name: str) -> None:
        if self.timings:
            self.timings.end_phase(name)

    def _pass_time(self, dt: float) -> None:
        # Kahan summation, so that sixty steps add up to exactly one second.
        corrected = dt - self._time_error
        total = self.time + corrected
        self._time_error, self.time = total - self.time - corrected, total
        for call in self.timers.due(self.time):
            callback = cast(Callable[[], object], call.callback)
            if not call.period:
                call.callback = None
            self.call(call.owner.object, callback)

    def active_systems(self, *phases: Phase) -> Iterator[System]:
        """The systems of these phases, in order: those already created, and those that the scene now needs."""
        tables, made = self.graph.tables, self._made
        for phase, name, target, serves in registry().systems:
            if phase in phases and (name in made or tables.holds(serves)):
                yield self.system(resolve(target))

    def _run_systems(self, dt: float, *phases: Phase) -> None:
        for phase in phases:
            for system in self.active_systems(phase):
                system.update(dt)
                self._end_phase(phase.name.lower())

    def _send_exits(self) -> None:
        for system in self.active_systems(*Phase):
            system.send_exits()

    def _free_destroyed(self) -> None:
        """Free destroyed objects. This loops, because an exit hook or `on_destroy` may destroy more."""
        while self._doomed:
            count = len(self._doomed)
            self._send_exits()
            for gone in self._doomed[:count]:
                self.scripts.bury(gone)
            for gone in self._doomed[:count]:
                subtrees.free(gone)
            del self._doomed[:count]

    def switch_level(self, records: list[ObjectRecord], path: str) -> None:
        self._next_level = records, path
        if not self.stepping:
            with self._running():
                self._enter_next_level()

    def _enter_next_level(self) -> None:
        """Switch to the pending level, if any. The graph is reused, so systems, renderers and panels stay attached."""
        if self._next_level is None:
            return
        (records, path), root = self._next_level, self.graph.root
        if self.graph.path and self.saves.project is None:
            self.saves.project = project_folder(self.graph.folder)
        for system in self.active_systems(*Phase):
            system.end_root()
        self._send_exits()
        self.scripts.bury([root])
        for child in root.children:
            subtrees.remove(child)
        self._free_destroyed()
        for component in root.components:
            attachment.take_off(root, component)
        with collector_paused():
            subtrees.swap(root, records)
        self.graph.path, self._next_level, self.paused = path, None, False
        self.drawing.clear()
        self.level += 1
