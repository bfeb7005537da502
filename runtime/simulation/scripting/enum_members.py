"""After a reload, `self.mode is Mode.RUN` must still hold, although `Mode` is a new class."""

import sys
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum, Flag
from types import SimpleNamespace
from typing import Any

from greenroom.core.errors import ScriptError

from .loader import Loader, script_file_of


def renew_members(loader: Loader, holders: Iterable[Any]) -> None:
    """Replace the members of reloaded enums in these containers, and in the scripts' own objects that they hold."""
    if not any(issubclass(each, Enum) for each in loader.retired):
        return
    waiting, seen = list(holders), dict[int, Any]()

    def renewed(value: Any) -> Any:
        if isinstance(value, Enum):
            return _successor(loader, value)
        if isinstance(value, tuple):
            items = list(map(renewed, value))
            return value if _are_same(items, value) else tuple.__new__(type(value), items)
        waiting.append(value)
        return value

    while waiting:
        if id(holder := waiting.pop()) in seen:
            continue
        seen[id(holder)] = holder
        if isinstance(holder, dict):
            keys, values = list(map(renewed, holder)), list(map(renewed, holder.values()))
            if not (_are_same(keys, holder) and _are_same(values, holder.values())):
                holder.clear()
                for key, value in zip(keys, values, strict=True):
                    holder[key] = value
        elif isinstance(holder, (list, deque, set)):
            if not _are_same(items := list(map(renewed, holder)), holder):
                holder.clear()
                holder.update(items) if isinstance(holder, set) else holder.extend(items)
        elif type(holder) is SimpleNamespace or _file_of(type(holder)):
            waiting.append(getattr(holder, "__dict__", None))
            for name in getattr(type(holder), "__slots__", ()):
                if name[:2] != "__" and (new := renewed(old := getattr(holder, name, None))) is not old:
                    object.__setattr__(holder, name, new)


def _are_same(new: list[Any], old: Iterable[Any]) -> bool:
    return all(first is second for first, second in zip(new, old, strict=True))


def _file_of(cls: type) -> str | None:
    return script_file_of(sys.modules.get(cls.__module__))


def _successor(loader: Loader, member: Enum) -> Any:
    """The new member of that name. One that the new code lacks stays as it is."""
    if (cls := type(member)) in loader.retired and (file := _file_of(cls)):
        with suppress(ScriptError, KeyError, TypeError, ValueError):
            new = loader.load_name(file, cls.__qualname__)
            return new(member.value) if isinstance(member, Flag) else new[member.name]
    return member
