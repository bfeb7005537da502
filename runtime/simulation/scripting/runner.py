"""Tracks a scene's scripts, starts them, and calls their hooks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import perf_counter
from typing import Any

from greenroom.core.errors import ScriptError
from greenroom.scene.attachment import rebind
from greenroom.scene.component import Component, Placeholder, is_script_key, key_order, short_name
from greenroom.scene.component_state import ComponentState, class_info, component_record, state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of, row_of
from greenroom.scene.objects import GameObject

from .failures import script_error
from .loader import Loader
from .script import Script, check_script_hooks

_Key = ComponentState[Any]
_EVERY_STEP = ("update", "late_update")


def _defines(cls: type, hook: str) -> bool:
    return getattr(cls, hook, None) is not getattr(Script, hook, None)


def _place_in_scene(component: Component) -> tuple[int, tuple[bool, str, str]]:
    """A deterministic sort key. Slots will not do: they depend on which scripts were accessed before the first step."""
    return row_of(component.object), key_order(state_of(component).key)


class Scripts:
    """Runs a scene's scripts. They are keyed by their states, because a user's class may define equality."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.loader = Loader(lambda: graph.folder)
        self.seconds: defaultdict[str, float] | None = None
        """Seconds spent in each script class, or None when not profiling."""
        self.failures: list[ScriptError] | None = None
        """Holds the first error of the current step. None outside a step, where errors are raised at once."""
        self._placeholders, self._scripts = graph.watch(Placeholder), graph.watch(Script)
        self._unloaded: dict[int, Component] = {}
        self._by_slot: dict[int, Script] = {}
        self._owners: dict[_Key, tuple[Script, GameObject]] = {}
        self._waiting: dict[_Key, Script] = {}
        self._running: dict[str, dict[_Key, Script]] = {hook: {} for hook in _EVERY_STEP}
        self._listeners: dict[str, set[int]] = {}
        self._listener_changes = 0

    def wake(self, placeholder: Component) -> Component:
        """Load the script that a placeholder stands for. If loading fails, return the placeholder."""
        with suppress(ScriptError):
            return self.load(placeholder)
        return placeholder

    def load(self, placeholder: Component) -> Component:
        """Like `wake`, but a failure is raised."""
        try:
            return rebind(placeholder, self._class_for(state_of(placeholder).key))
        except Exception as error:
            raise script_error(error, f"Loading {short_name(state_of(placeholder).key)}", placeholder.object) from error

    def _class_for(self, key: str) -> type[Component]:
        cls = self.loader.load_class(key)
        if not issubclass(cls, Component):
            raise ScriptError(f"{key} is not a script. Derive it from greenroom.Script.")
        if issubclass(cls, Script):
            check_script_hooks(cls)
        return cls

    def wake_all(self) -> list[ScriptError]:
        """Load every script that is still a placeholder. Return the errors of those that are enabled and active."""
        items, failures = self._placeholders.table.items, []
        for slot in self._placeholders.changed():
            self._unloaded.pop(slot, None)
            if (placeholder := items[slot]) is not None and is_script_key(state_of(placeholder).key):
                self._unloaded[slot] = placeholder
        for slot, unloaded in list(self._unloaded.items()):
            try:
                self.load(unloaded)
                del self._unloaded[slot]
            except ScriptError as failure:
                if unloaded.enabled and unloaded.object.active_in_hierarchy:
                    failures.append(failure)
        self.follow_table()
        return failures

    def follow_table(self) -> None:
        """Update the bookkeeping for scripts that were added or removed."""
        items, new = self._scripts.table.items, []
        for slot in self._scripts.changed():
            script, former = items[slot], self._by_slot.get(slot)
            if script is former:
                continue
            self._by_slot.pop(slot, None)
            if former is not None and state_of(former).slot < 0 and state_of(former) in self._owners:
                owner = self._owners[state_of(former)][1]
                # A destroyed object's scripts still get its exit hooks, so leave those for `bury` to drop.
                if owner.alive or not row_of(owner):
                    self._drop(former)
            if script is not None:
                self._by_slot[slot] = script
                new.append(script)
        for script in sorted(new, key=_place_in_scene):
            if type(script) in self.loader.retired:
                self._renew(script)
                if state_of(script).object is None:
                    continue
            if state_of(script) not in self._owners:
                self._waiting[state_of(script)] = script
            elif (owner := self._owners[state_of(script)][1]) is not state_of(script).object:
                self._note_hooks(owner)
            self._owners[state_of(script)] = script, script.object
            self._note_hooks(script.object)

    def _drop(self, script: Script) -> None:
        _, owner = self._owners.pop(state_of(script))
        for listed in (self._waiting, *self._running.values()):
            listed.pop(state_of(script), None)
        self._note_hooks(owner)

    def _note_hooks(self, obj: GameObject) -> None:
        # Undo can give a destroyed object's id to a new one before the old is freed.
        components = components_of(self._graph.objects.get(obj.id, obj)).values()
        classes = [type(each) for each in components if state_of(each) in self._owners]
        self._listener_changes += 1
        for hook, ids in self._listeners.items():
            if any(_defines(cls, hook) for cls in classes):
                ids.add(obj.id)
            else:
                ids.discard(obj.id)

    def listeners_version(self) -> int:
        self.follow_table()
        return self._listener_changes

    def listeners(self, hook: str) -> set[int]:
        self.follow_table()
        if hook not in self._listeners:
            self._listeners[hook] = {obj.id for script, obj in self._owners.values() if _defines(type(script), hook)}
        return self._listeners[hook]

    def start_new(self, *, paused: bool) -> None:
        for script in list(self._waiting.values()):
            if state_of(script).slot < 0 or (paused and not script.runs_while_paused):
                continue
            if script.enabled and script.object.active_in_hierarchy:
                self._start(script)

    def _start(self, script: Script) -> bool:
        """Call the script's `start`. If it raises, it is retried in the next step, as the file may have been fixed."""
        del self._waiting[state_of(script)]
        is_sound = self.call(script.object, "", type(script).__name__, check_script_hooks, (type(script),))
        if not (is_sound and self._call_hook(script, "start")):
            if state_of(script) in self._owners:
                self._waiting[state_of(script)] = script
            return False
        self._enlist(script)
        return True

    def _enlist(self, script: Script) -> None:
        for hook, running in self._running.items():
            if _defines(type(script), hook) and state_of(script) in self._owners:
                running[state_of(script)] = script

    def running(self, hook: str, *, paused: bool) -> list[Script]:
        """The started scripts that define `update` or `late_update`, in the order in which they started."""
        scripts = self._running[hook].values()
        return [script for script in scripts if script.runs_while_paused] if paused else list(scripts)

    def run(self, scripts: list[Script], hook: str, dt: float) -> None:
        cells, seconds = self._graph.cells, self.seconds
        for script in scripts:
            obj = state_of(script).object
            if (
                obj is None
                or state_of(script).slot < 0
                or not cells.active_in_hierarchy[row_of(obj)]
                or not script.enabled
            ):
                continue
            if seconds is not None:
                self._call_hook(script, hook, dt)
                continue
            try:
                getattr(script, hook)(dt)
            except Exception as error:
                self._fail(error, f"{type(script).__name__}.{hook}", obj)

    def send(self, obj: GameObject, hook: str, *arguments: Any) -> None:
        self.follow_table()
        for script in obj.components:
            if not isinstance(script, Script) or state_of(script).object is not obj or not _defines(type(script), hook):
                continue
            if script.enabled and (state_of(script) not in self._waiting or self._start(script)):
                self._call_hook(script, hook, *arguments)

    def ensure_started(self, script: Script) -> bool:
        """Start a script that has not started yet. Return whether it may be called: not if it is switched off."""
        self.follow_table()
        return script.enabled and (state_of(script) not in self._waiting or self._start(script))

    def _call_hook(self, script: Script, hook: str, *arguments: Any) -> bool:
        return self.call(script.object, type(script).__name__, hook, getattr(script, hook), arguments)

    def call(
        self, obj: GameObject, owner: str, name: str, function: Callable[..., object], arguments: Sequence[Any]
    ) -> bool:
        """Call user code, and return whether it succeeded."""
        seconds = self.seconds
        began = perf_counter() if seconds is not None else 0.0
        try:
            function(*arguments)
        except Exception as error:
            self._fail(error, f"{owner}.{name}" if owner else name, obj)
            return False
        finally:
            if seconds is not None:
                seconds[owner or name] += perf_counter() - began
        return True

    def _fail(self, error: Exception, doing: str, obj: GameObject) -> None:
        if self.failures is None:
            raise script_error(error, doing, obj) from error
        if not self.failures:
            self.failures.append(script_error(error, doing, obj))

    def bury(self, gone: list[GameObject]) -> None:
        """Call `on_destroy` on the started scripts of destroyed objects, and stop tracking their scripts."""
        for obj in gone:
            for script in obj.components if components_of(obj) else ():
                if isinstance(script, Script) and state_of(script) in self._owners:
                    if state_of(script) not in self._waiting and _defines(type(script), "on_destroy"):
                        self._call_hook(script, "on_destroy")
                    self._drop(script)

    def reload(self, files: Sequence[str]) -> bool:
        """Hot-reload these files. Running scripts get the new code, and keep their fields and attributes."""
        if not self.loader.reload(files):
            return False
        self.follow_reload()
        return True

    def follow_reload(self) -> None:
        for component in self._graph.tables.components():
            if type(component) in self.loader.retired:
                self._renew(component)
        self._listeners.clear()
        self._listener_changes += 1
        for key, (script, _) in self._owners.items():
            if key not in self._waiting:
                self._enlist(script)

    def _renew(self, component: Component) -> None:
        """Switch a component to its reloaded class in place, so that references to it stay valid."""
        key, folder, data = state_of(component).key, self._graph.folder, state_of(component).data()
        try:
            cls = self._class_for(key)
            fresh = cls()
            if class_info(cls).family is not class_info(component).family:
                raise TypeError("It has another base class.")
            component.__class__ = cls
        except Exception:
            # A placeholder keeps the data, and the next attempt to load it reports the error.
            rebind(component, Placeholder)
            return
        state_of(component).take(component_record(key, cls, data, folder))
        for name, value in getattr(fresh, "__dict__", {}).items():
            vars(component).setdefault(name, value)
