"""Shares a kernel's items among threads, in pieces small enough to stop between."""

from collections.abc import Callable
from threading import Thread


class Abandoned(Exception):
    """The result of the work is no longer wanted."""


class Work:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self.is_abandoned = False

    def check(self) -> None:
        if self.is_abandoned:
            raise Abandoned

    def share(self, count: int, piece: int, do: Callable[[int, int], object]) -> None:
        """Call `do(start, stop)` for each piece of `count` items."""
        starts, failures = iter(range(0, count, piece)), list[BaseException]()

        def take_pieces() -> None:
            try:
                for start in starts:
                    if self.is_abandoned or failures:
                        return
                    do(start, min(start + piece, count))
            except BaseException as error:
                failures.append(error)

        # Not an executor, whose threads would keep a closing program waiting for every piece.
        others = [Thread(target=take_pieces, daemon=True) for _ in range(min(self._threads, -(-count // piece)) - 1)]
        for each in others:
            each.start()
        take_pieces()
        for each in others:
            each.join()
        if failures:
            raise failures[0]
        self.check()
