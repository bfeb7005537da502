"""The registry of what features add to the runtime. Entries are "module:Name" strings, imported on first use."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple

from .component import Component, Placeholder

resolve = cache(resolve_name)


class Served(NamedTuple):
    """A system or render pass entry. A scene creates it once it has a component that is or derives from `serves`."""

    order: int
    name: str
    target: str
    serves: str


class Importer(NamedTuple):
    label: str
    """For messages, such as "a Tiled map"."""
    suffixes: tuple[str, ...]
    accepts: str
    """Names a function that takes a path with one of the suffixes, and returns whether it is in this format."""
    read: str
    """Names a function `(assets, path, root name) -> Prefab`."""


class AssetKind(NamedTuple):
    suffixes: tuple[str, ...]
    load: str
    """Names a function `(assets, path)` that reads the file and records its dependencies, or ""."""


class Registry:
    def __init__(self) -> None:
        self.components: dict[str, str] = {}
        self.public_names: dict[str, str] = {}
        self.systems: list[Served] = []
        self.passes: list[Served] = []
        self.importers: list[Importer] = []
        self.exporters: dict[str, str] = {}
        self.asset_kinds: dict[str, AssetKind] = {}
        self.dependency_readers: list[str] = []
        self.services: dict[str, str] = {}
        self.whens: dict[str, str] = {}
        self.dos: dict[str, str] = {}
        self.methods: dict[str, tuple[str, ...]] = {}

    def add_components(self, *targets: str) -> None:
        self.components |= {_name(each): each for each in targets}
        self.add_public_names(*targets)

    def add_public_names(self, *targets: str) -> None:
        """Register classes for `greenroom` to export."""
        self.public_names |= {_name(each): each for each in targets}

    def add_system(self, target: str, phase: int, *, serves: str) -> None:
        self.systems = sorted([*self.systems, Served(phase, _name(target), target, serves)])

    def add_pass(self, target: str, *, serves: str, order: int = 0) -> None:
        """Register a render pass. Within a stage, a lower order is drawn first."""
        self.passes = sorted([*self.passes, Served(order, _name(target), target, serves)])

    def add_importer(self, label: str, suffixes: tuple[str, ...], *, accepts: str, read: str) -> None:
        """Register an importer for another program's files, which scenes can then instantiate as prefabs."""
        self.importers.append(Importer(label, suffixes, accepts, read))

    def add_exporter(self, component: str, target: str) -> None:
        """Register a component's glTF exporter, a subclass of `storage.export.exporter.Exporter`."""
        self.exporters[component] = target

    def add_asset_kind(self, accepts: str, suffixes: tuple[str, ...], load: str = "") -> None:
        """Register the file suffixes and the loader for Asset fields that are declared with `accepts`."""
        self.asset_kinds[accepts] = AssetKind(suffixes, load)

    def add_dependency_reader(self, target: str) -> None:
        """Register a function `(assets, path)` that records the dependencies of any file that it recognizes."""
        self.dependency_readers.append(target)

    def add_service(self, name: str, target: str) -> None:
        """Register an optional service, which the core looks up by name."""
        self.services[name] = target

    def add_when(self, name: str, target: str) -> None:
        """Register something that sets reactions off, a subclass of `When`. Scene files hold the name."""
        self.whens[name] = target

    def add_do(self, name: str, target: str) -> None:
        """Register something that reactions can do, a subclass of `Do`. Scene files hold the name."""
        self.dos[name] = target

    def add_methods(self, component: str, *names: str) -> None:
        """Let reactions call these methods of a built-in component, with no argument. Any scene file can then."""
        self.methods[component] = (*self.methods.get(component, ()), *names)

    def service(self, name: str) -> Any:
        return resolve(self.services[name]) if name in self.services else None

    def importer_for(self, path: str) -> Importer | None:
        fitting = (each for each in self.importers if path.lower().endswith(each.suffixes))
        return next((each for each in fitting if resolve(each.accepts)(path)), None)


def _name(target: str) -> str:
    return target.rpartition(":")[2]


@cache
def registry() -> Registry:
    made = Registry()
    importlib.import_module("greenroom.features").register_all(made)
    return made


class _BuiltIn(Mapping[str, type[Component]]):
    def __getitem__(self, name: str) -> type[Component]:
        cls: type[Component] = resolve(registry().components[name])
        return cls

    def __contains__(self, name: object) -> bool:
        return name in registry().components

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(registry().components))

    def __len__(self) -> int:
        return len(registry().components)


BUILT_IN = _BuiltIn()
"""The registered components by name."""


def class_of(key: str) -> type[Component]:
    """The class for a key in a file, without running a script."""
    return BUILT_IN.get(key, Placeholder)
