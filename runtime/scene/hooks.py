"""Checks for script hooks that would never run: misspelt, async, or generators."""

import inspect
from collections.abc import Iterable
from weakref import WeakSet

from greenroom.core.errors import InvalidTypeError

_OTHER_ENGINES = {
    "Awake": "start",
    "FixedUpdate": "update",
    "OnTriggerEnter": "on_collision_enter",
    "OnTriggerStay": "on_collision_stay",
    "OnTriggerExit": "on_collision_exit",
}


def check_runs_when_called(function: object, what: str) -> None:
    if inspect.isgeneratorfunction(function):
        fault = "has a yield"
    elif inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        fault = "is async"
    else:
        return
    raise InvalidTypeError(f"{what} {fault}, so calling it would run none of it. To wait, use Script.after.")


_checked: WeakSet[type] = WeakSet()


def check_hooks(cls: type, base: type, hooks: Iterable[str]) -> None:
    if cls in _checked:
        return
    spelt = {hook.replace("_", ""): hook for hook in hooks}
    for hook in spelt.values():
        check_runs_when_called(getattr(cls, hook), f"{cls.__name__}.{hook}")
    for name, member in [each for own in cls.__mro__ if own not in base.__mro__ for each in vars(own).items()]:
        if name.startswith("_") or not inspect.isfunction(member):
            continue
        hook = spelt.get(name.replace("_", "").lower()) or _OTHER_ENGINES.get(name, "")
        # Complain only if the real hook is missing. Otherwise this may be a helper method.
        if hook in spelt.values() and getattr(cls, hook) is getattr(base, hook):
            raise InvalidTypeError(f"{cls.__name__}.{name} would never be called. Name it {hook}.")
    _checked.add(cls)
