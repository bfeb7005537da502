"""Ending a search on a thread once nobody waits for it."""

from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")

cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)
"""The event that cancels the work of this thread."""


def cancellable(items: Iterable[T]) -> Iterator[T]:
    """The items, until the work is cancelled. Then it raises CancelledError."""
    event = cancelled.get()
    for item in items:
        if event and event.is_set():
            raise CancelledError
        yield item
