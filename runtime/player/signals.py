"""Graceful shutdown on termination signals."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_REQUESTS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class _Terminated(KeyboardInterrupt):
    pass


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """Make SIGTERM and SIGHUP run `finally` blocks as Ctrl+C does, then re-raise the signal to end the process."""
    received: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        # A closing terminal sends several signals. Raise only for the first, so that cleanup is not interrupted.
        received.append(number)
        if len(received) == 1:
            raise _Terminated

    is_main = threading.current_thread() is threading.main_thread()
    # Replace only default handlers, so that an ignored signal (as under nohup) stays ignored.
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
