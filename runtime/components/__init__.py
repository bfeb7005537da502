"""The built-in components, each in a file that is named after it and imported when it is first needed."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping

from ..scene.component import DEFINED, Component

_FILES = {module.name.replace("_", ""): f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__)}


class _BuiltIn(Mapping[str, type[Component]]):
    def __getitem__(self, name: str) -> type[Component]:
        if name not in DEFINED and name.lower() in _FILES:
            importlib.import_module(_FILES[name.lower()])
        return DEFINED[name]

    def __iter__(self) -> Iterator[str]:
        for file in _FILES.values():
            importlib.import_module(file)
        return iter(sorted(DEFINED))

    def __len__(self) -> int:
        return len(list(iter(self)))


BUILT_IN = _BuiltIn()
"""Greenroom's own components by name."""
