"""The hierarchy. Siblings form a doubly linked list, so insertion and removal take constant time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .objects import GameObject


def attach(obj: GameObject, parent: GameObject, before: GameObject | None) -> None:
    after = parent._last if before is None else before._previous
    obj._parent, obj._previous, obj._next = parent, after, before
    if after is None:
        parent._first = obj
    else:
        after._next = obj
    if before is None:
        parent._last = obj
    else:
        before._previous = obj


def detach(obj: GameObject) -> None:
    parent, after, before = obj._parent, obj._previous, obj._next
    if parent is None:
        return
    if after is None:
        parent._first = before
    else:
        after._next = before
    if before is None:
        parent._last = after
    else:
        before._previous = after
    obj._parent = obj._previous = obj._next = None
    if (lookups := obj._graph.lookups) is not None:
        lookups.ranks.pop(obj, None)


def children(parent: GameObject) -> list[GameObject]:
    found, child = [], parent._first
    while child is not None:
        found.append(child)
        child = child._next
    return found


def sibling_for(obj: GameObject, parent: GameObject, index: int) -> GameObject | None:
    """The child that `obj` goes before to have this index, counted as `list.insert` does. None for the end."""
    is_from_end, found = index < 0, None
    child, left = (parent._last, -index) if is_from_end else (parent._first, index + 1)
    while child is not None and left:
        if child is not obj:
            found, left = child, left - 1
        child = child._previous if is_from_end else child._next
    return found if is_from_end or not left else None


def subtree(top: GameObject, *, enter_actors: bool = True) -> list[GameObject]:
    """An object and its descendants, depth first. Without `enter_actors`, only those in its name scope."""
    found, obj = [], top
    while True:
        found.append(obj)
        if obj._first is not None and (enter_actors or not obj._is_actor):
            obj = obj._first
            continue
        while obj is not top and obj._next is None:
            obj = obj._parent or top
        if obj is top:
            return found
        obj = obj._next or top


def descendants(top: GameObject) -> Iterator[GameObject]:
    """Like `subtree` without `top`, but lazy. The hierarchy must not change meanwhile."""
    obj = top._first
    while obj is not None:
        yield obj
        if obj._first is not None:
            obj = obj._first
            continue
        while obj._next is None and obj._parent is not top:
            obj = obj._parent or top
        obj = obj._next


def is_within(obj: GameObject, top: GameObject) -> bool:
    """Whether `obj` is `top` or lies below it."""
    above: GameObject | None = obj
    while above is not None and above._row > top._row:
        above = above._parent
    return above is top
