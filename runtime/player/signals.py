"""Ending in good order when the system asks a program to."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_REQUESTS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class _Terminated(KeyboardInterrupt):
    pass


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """Have SIGTERM and SIGHUP run `finally` blocks as Ctrl+C does, and then end the program as they would have."""
    received: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        # A closing terminal sends more than one, and the second must not cut the cleaning up short.
        received.append(number)
        if len(received) == 1:
            raise _Terminated

    is_main = threading.current_thread() is threading.main_thread()
    # One that is ignored, as under nohup, stays so.
    taken = [each for each in _REQUESTS if is_main and signal.getsignal(each) is signal.SIG_DFL]
    for each in taken:
        signal.signal(each, interrupt)
    try:
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
