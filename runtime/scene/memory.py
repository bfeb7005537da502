"""Assets that live in memory, and the stored value by which a field names one."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar, Protocol, Self, SupportsIndex, TypeVar
from weakref import WeakSet

from msgspec.structs import replace

from greenroom.core.constant import Constant, fresh_number

from .records import ObjectRecord
from .values import leaves, map_leaves

A = TypeVar("A", bound="MemoryAsset")

CLASS_FOR = {"mesh": "Mesh", "material": "Material", "image": "Texture", "sprite": "Texture", "tileset": "Texture"}
"""The kind of memory asset that an Asset field takes, by its `accepts`."""


class Content(Constant):
    """What a memory asset holds at one moment. An update replaces it, so snapshots and copies can share it."""

    def __init__(self) -> None:
        # Random and not counted, since a pickle takes it to processes that count for themselves.
        self.version = int.from_bytes(os.urandom(7))


class Observer(Protocol):
    def memory_changed(self, key: str) -> None: ...


class MemoryHandle:
    """The engine's state for a memory asset. Like the handle of a file, it has a `version`."""

    alive: ClassVar[WeakSet[MemoryHandle]] = WeakSet()
    """While this is empty, no scene needs to be searched for memory assets."""
    updates: ClassVar[int] = 0
    """Changes with every update of any asset."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.key = f"memory:{kind} {fresh_number()}"
        self.content: Any = None
        self.parts: Mapping[str, MemoryAsset] = {}
        """The memory assets that it is made of: a material's textures."""
        self.observers: WeakSet[Observer] = WeakSet()
        self.derived: tuple[int, Any] | None = None
        """A version, and what was made of the content and the parts at that version."""
        self.alive.add(self)

    @property
    def version(self) -> int:
        """Equal versions mean equal content, so a restore brings back the version too."""
        version: int = self.content.version
        return hash((version, *(handle_of(each).version for each in self.parts.values()))) if self.parts else version

    def hold(self, content: Content, parts: Mapping[str, MemoryAsset]) -> None:
        """Replace the content without telling its users."""
        for part in self.parts.values():
            handle_of(part).observers.discard(self)
        self.content, self.parts = content, parts
        for part in parts.values():
            handle_of(part).observers.add(self)

    def announce(self) -> None:
        MemoryHandle.updates = fresh_number()
        for observer in list(self.observers):
            observer.memory_changed(self.key)

    def memory_changed(self, key: str) -> None:
        self.announce()


class MemoryAsset:
    """The base class of Mesh, Texture and Material."""

    __slots__ = ("__greenroom__", "__weakref__")
    __greenroom__: MemoryHandle
    _kind: ClassVar[str]

    def __new__(cls, *_arguments: Any, **_options: Any) -> Self:
        made = super().__new__(cls)
        made.__greenroom__ = MemoryHandle(cls._kind)
        return made

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return holding, (type(self), self.__greenroom__.content, dict(self.__greenroom__.parts))

    def copy(self) -> Self:
        """An equal asset that is updated separately. It costs no memory until one of the two is."""
        return holding(type(self), self.__greenroom__.content, self.__greenroom__.parts)


class MemoryRef(str):
    """The stored value of an Asset field that holds a memory asset. It keeps the asset alive."""

    asset: MemoryAsset

    def __new__(cls, asset: MemoryAsset) -> Self:
        made = super().__new__(cls, asset.__greenroom__.key)
        made.asset = asset
        return made

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return MemoryRef, (self.asset,)


def handle_of(asset: MemoryAsset) -> MemoryHandle:
    return asset.__greenroom__


def suits(asset: MemoryAsset, accepts: str) -> bool:
    return not accepts or CLASS_FOR.get(accepts) == asset._kind


def blank(cls: type[A]) -> A:
    return MemoryAsset.__new__(cls)


def holding(cls: type[A], content: Content, parts: Mapping[str, MemoryAsset]) -> A:
    handle_of(made := blank(cls)).hold(content, parts)
    return made


def with_own_memory(records: list[ObjectRecord]) -> list[ObjectRecord]:
    """The records with a copy of each memory asset in its place. What was shared among them stays shared."""
    if not MemoryHandle.alive:
        return records
    copies: dict[MemoryAsset, MemoryAsset] = {}

    def fork(asset: MemoryAsset) -> MemoryAsset:
        if asset not in copies:
            handle = handle_of(asset)
            parts = {name: fork(part) for name, part in handle.parts.items()}
            copies[asset] = holding(type(asset), handle.content, parts)
        return copies[asset]

    return records_replacing(records, lambda asset: MemoryRef(fork(asset)))


def replacing(values: Any, stand_in: Callable[[MemoryAsset], str]) -> Any:
    """Stored values, with what `stand_in` gives in the place of each memory asset."""
    if not any(type(leaf) is MemoryRef for leaf in leaves(values)):
        return values
    return map_leaves(values, lambda leaf: stand_in(leaf.asset) if type(leaf) is MemoryRef else leaf)


def records_replacing(records: list[ObjectRecord], stand_in: Callable[[MemoryAsset], str]) -> list[ObjectRecord]:
    if not MemoryHandle.alive:
        return records
    replaced = partial(replacing, stand_in=stand_in)

    def own(record: ObjectRecord) -> ObjectRecord:
        instance, components = record.instance, record.components
        if not (components or instance):
            return record
        components = tuple(
            [
                replace(each, values=replaced(each.values), unknown_fields=replaced(each.unknown_fields))
                for each in components
            ]
        )
        instance = instance and replace(instance, overrides=replaced(instance.overrides))
        return replace(record, components=components, instance=instance)

    return list(map(own, records))
