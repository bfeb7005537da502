"""The state in a script file's globals and in its classes' attributes, for checkpoints."""

import enum
import gc
import sys
from collections.abc import Iterator
from types import CellType, FunctionType, ModuleType
from typing import Any

from greenroom.core.checkpoint import Checkpoint
from greenroom.core.state_kinds import Kind, listed_transients

from .loader import Loader, script_file_of

_DEFINITION_LIBRARIES = ("typing", "__future__", "types", "_abc")


def variables_of(owner: Any) -> dict[str, Any]:
    """The names of a module or class that hold data. Imports and definitions come from running its file."""
    transient, in_class = listed_transients(vars(owner)), isinstance(owner, type)
    return {
        name: value
        for name, value in vars(owner).items()
        if not (
            name[:2] == "__"
            or name in transient
            or (in_class and hasattr(type(value), "__get__"))
            or _is_definition(name, value)
        )
    }


def _is_definition(name: str, value: Any) -> bool:
    return (
        isinstance(value, ModuleType)
        or (callable(value) and getattr(value, "__name__", None) == name)
        or (type(value).__module__ in _DEFINITION_LIBRARIES and type(value).__name__ != "SimpleNamespace")
    )


def _decorators_cells(owner: Any) -> dict[str, CellType]:
    """The variables of the script files' decorators, such as a cooldown's last use, as `function.variable`."""
    cells, seen = {}, set()
    waiting = [(name, each) for name, each in vars(owner).items() if type(each) is FunctionType and each.__closure__]
    while waiting:
        name, function = waiting.pop()
        if name[:2] == "__" or function in seen or name in listed_transients(vars(owner)):
            continue
        seen.add(function)
        if script_file_of(sys.modules.get(function.__globals__.get("__name__", ""))):
            for variable, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
                cells[path := f"{name}.{variable}"] = cell
                waiting += [(path, each) for each in gc.get_referents(cell) if type(each) is FunctionType]
    return cells


def _read(owner: Any) -> dict[str, Any]:
    cells = _decorators_cells(owner).items()
    return variables_of(owner) | {
        path: value for path, cell in cells for value in gc.get_referents(cell) if not callable(value)
    }


def _write(owner: Any, state: dict[str, Any]) -> None:
    now, cells = variables_of(owner), _decorators_cells(owner)
    for name in now.keys() - state.keys():
        delattr(owner, name)
    for name, value in state.items():
        if "." in name:
            if name in cells:
                cells[name].cell_contents = value
        # Assigning to a class makes Python look its methods up again, so skip what has not changed.
        elif name not in now or now[name] is not value:
            setattr(owner, name, value)


NAMESPACE = Kind("namespace", _read, _write)


def _classes_in(owner: Any, module: str) -> Iterator[type]:
    prefix = f"{owner.__qualname__}." if isinstance(owner, type) else ""
    for name, each in vars(owner).items():
        if isinstance(each, type) and (each.__module__, each.__qualname__) == (module, prefix + name):
            yield from () if issubclass(each, (enum.Enum, tuple)) else (each, *_classes_in(each, module))


def capture_namespaces(checkpoint: Checkpoint, loader: Loader) -> None:
    modules = loader.own_modules()
    checkpoint.add(NAMESPACE, [*modules, *(cls for each in modules for cls in _classes_in(each, each.__name__))])
