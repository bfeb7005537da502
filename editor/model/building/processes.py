"""Running the programs that a build needs."""

import os
import subprocess
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from threading import Thread

import psutil

from greenroom.core.errors import BuildError

from ..cancelling import cancelled

NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_LINES_SHOWN = 15


def run(doing: str, command: Sequence[str | Path], folder: Path, hear: Callable[[str], None] = lambda _: None) -> None:
    """Run a program in a folder to its end, and pass on each line that it prints. Cancelling ends it."""
    last: deque[str] = deque(maxlen=_LINES_SHOWN)
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        creationflags=NO_CONSOLE,
    ) as process:

        def listen() -> None:
            for line in process.stdout or ():
                last.append(line.rstrip())
                hear(last[-1])

        (listener := Thread(target=listen, daemon=True)).start()
        try:
            while listener.is_alive():
                if (event := cancelled.get()) and event.is_set():
                    raise CancelledError
                listener.join(0.05)
        except BaseException:
            end_with_children(process.pid)
            raise
    if process.returncode:
        raise BuildError("\n".join([f"{doing} failed:", *last]))


def end_with_children(process_id: int) -> None:
    with suppress(psutil.NoSuchProcess):
        for each in [process := psutil.Process(process_id), *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
