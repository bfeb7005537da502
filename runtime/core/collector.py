"""Keeping Python's cycle collector out of the way while a large scene is built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY = 50_000
_MOST_UNSCANNED = 2_000_000
"""The collector does not count objects that skip its young generations, so this bounds the garbage among them."""
_unscanned = 0
_full_collections = 0


@contextmanager
def collector_paused(*, to_keep: bool = False) -> Iterator[None]:
    """Otherwise the collector would scan the growing heap again and again.

    `to_keep` is for objects that last. However few, they then do not bring the next full collection nearer.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            if (count := gc.get_count()[0]) >= _MANY or to_keep:
                _promote(count)
            gc.enable()


def _promote(count: int) -> None:
    """Move the new objects to the oldest generation. Getting there by themselves, they would be scanned twice."""
    global _unscanned, _full_collections
    if (done := gc.get_stats()[-1]["collections"]) != _full_collections:
        _unscanned, _full_collections = 0, done
    # Objects that the program itself froze must stay frozen.
    if _unscanned + count <= _MOST_UNSCANNED and not gc.get_freeze_count():
        _unscanned += count
        gc.freeze()
        gc.unfreeze()
