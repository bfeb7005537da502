"""The values of list and dict fields: real lists and dicts, which keep their identity until the field is assigned.

Their methods validate new items. C functions, such as those of heapq, change a list without calling any method, so the
stored value is also synchronized from the container whenever it is about to be recorded.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self, SupportsIndex

from .field_types import DictType, FieldType, ListType, OptionalType, VectorType
from .values import text
from .vectors import item_vector

if TYPE_CHECKING:
    from .component_state import ComponentState
    from .fields import Field


def _required(field_type: FieldType) -> FieldType:
    return field_type.inner if isinstance(field_type, OptionalType) else field_type


def is_container(field_type: FieldType) -> bool:
    return isinstance(_required(field_type), (ListType, DictType))


def leaf_type(field_type: FieldType) -> FieldType:
    """The field type of the innermost items, inside any lists and dicts."""
    field_type = _required(field_type)
    return leaf_type(field_type.item) if isinstance(field_type, (ListType, DictType)) else field_type


class Binding:
    """Keeps a list or dict field in sync with the container, and nested containers, returned by reading it."""

    def __init__(self, state: ComponentState[Any], declared: Field, stored: Any) -> None:
        self._state, self.declared, self.label = state, declared, declared.label
        self.attached = True
        """False once the field is assigned another value. The container then behaves as a plain one."""
        self._stored, self._structure = stored, self._structure_now()
        self._value = self._presented(declared.field_type, stored, None)

    @property
    def value(self) -> Any:
        if self.declared.holds_references and self._structure != self._structure_now():
            self._refill(self._stored)
        return self._value

    @property
    def is_deferred(self) -> bool:
        """Whether changes are stored lazily, so that changing a running script's container does not copy it.

        They are stored at once if a system or an undo history must see them, or if the field holds references, which
        may outlive their objects.
        """
        obj = self._state.object
        heard = self._state.info.is_built_in or (obj is not None and obj._graph.listener is not None)
        return not (heard or self.declared.holds_references)

    def _structure_now(self) -> object:
        obj = self._state.object
        return obj and (obj._graph, obj._graph.structure_version)

    def changed(self) -> None:
        if not self.attached or self.is_deferred:
            return
        try:
            stored = self._state.checked(self.declared, self._value)
            self._state.edit(self.declared.name, stored)
        finally:
            self._refill(self._stored)

    def flush(self) -> None:
        """Store changes that were deferred or that bypassed the container's methods. This adds no undo step."""
        if (
            self.declared.holds_references
            or (stored := self._state.checked(self.declared, self._value)) == self._stored
        ):
            return
        self._stored = stored
        self._state.store_unheard(self.declared.name, stored)

    def follow(self, stored: Any) -> None:
        """Update the container after the field was changed by undo, the inspector or an animation."""
        if stored is not self._stored:
            self._refill(stored)

    def _refill(self, stored: Any) -> None:
        self._stored, self._structure = stored, self._structure_now()
        self._value = self._presented(self.declared.field_type, stored, self._value)

    def adopt(self, field_type: FieldType, item: Any) -> Any:
        """Validate an item and convert it to the form that the container holds. Raises if it is invalid."""
        if not self.attached or getattr(item, "_source", None) == (self, _required(field_type)):
            return item
        stored = self._state.checked(self.declared, item, field_type)
        # Keep the caller's own list or dict, since it may go on filling it after inserting it.
        if type(item) in (list, dict) and is_container(field_type) and self.is_deferred:
            return item
        return self._presented(field_type, stored, None)

    def _presented(self, field_type: FieldType, stored: Any, former: Any) -> Any:
        """Convert a stored value for reading. A bound `former` is refilled in place, so references to it stay valid."""
        field_type = _required(field_type)
        if stored is None:
            return None
        is_ours = getattr(former, "_source", None) == (self, field_type)
        if isinstance(field_type, ListType):
            items = former if is_ours else FieldList()
            formers = _once_each([*items, *[None] * (len(stored) - len(items))])
            fresh = [self._presented(field_type.item, *pair) for pair in zip(stored, formers, strict=False)]
            list.__setitem__(items, slice(None), fresh)
        elif isinstance(field_type, DictType):
            items = former if is_ours else FieldDict()
            held = dict(zip(items, _once_each(items.values()), strict=True))
            dict.clear(items)
            dict.update(
                items, {key: self._presented(field_type.item, item, held.get(key)) for key, item in stored.items()}
            )
        elif isinstance(field_type, VectorType):
            return former if is_ours and tuple(former) == stored else item_vector(self, field_type, stored)
        else:
            return field_type.present(stored, self._state, self.declared.name)
        items._source = self, field_type
        return items


def _once_each(items: Iterable[Any]) -> list[Any]:
    """Replace repeated objects with None: `[row] * 3` holds one list, which cannot be reused for three values."""
    seen: set[int] = set()
    found = []
    for item in items:
        found.append(None if id(item) in seen else item)
        seen.add(id(item))
    return found


class _Container:
    _source: tuple[Binding, Any] | None = None
    """The binding, and this container's field type."""

    def _adopt(self, item: Any) -> Any:
        return self._source[0].adopt(self._source[1].item, item) if self._source else item

    def _changed(self) -> None:
        if self._source:
            self._source[0].changed()


class FieldList(_Container, list[Any]):
    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return list, (), None, iter(self)

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, list(map(self._adopt, value)) if isinstance(index, slice) else self._adopt(value))
        self._changed()

    def __iadd__(self, items: Iterable[Any]) -> Self:  # type: ignore[misc]
        self.extend(items)
        return self

    def append(self, item: Any) -> None:
        self.insert(len(self), item)

    def extend(self, items: Iterable[Any]) -> None:
        self[len(self) :] = items

    def insert(self, index: SupportsIndex, item: Any) -> None:
        super().insert(index, self._adopt(item))
        self._changed()


class FieldDict(_Container, dict[str, Any]):
    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return dict, (), None, None, iter(self.items())

    def __setitem__(self, key: str, value: Any) -> None:
        self.update({key: value})

    def __ior__(self, other: Any) -> Self:  # type: ignore[misc, override]
        self.update(other)
        return self

    def setdefault(self, key: str, default: Any = None, /) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def update(self, *others: Any, **named: Any) -> None:
        given = dict(*others, **named)
        if self._source and self._source[0].attached:
            given = {text(key, f"A key of {self._source[0].label}"): self._adopt(item) for key, item in given.items()}
        super().update(given)
        self._changed()


def _reporting(method: Callable[..., Any]) -> Callable[..., Any]:
    def change(self: _Container, *arguments: Any, **options: Any) -> Any:
        result = method(self, *arguments, **options)
        self._changed()
        return result

    return change


for _cls, _plain, _names in (
    (FieldList, list, ("pop", "remove", "clear", "sort", "reverse", "__delitem__", "__imul__")),
    (FieldDict, dict, ("pop", "popitem", "clear", "__delitem__")),
):
    for _name in _names:
        setattr(_cls, _name, _reporting(getattr(_plain, _name)))
