"""A built game writes its log and its input as it goes. They are kept, as a report, only after a crash."""

import faulthandler
import io
import os
import platform
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from copy import copy
from pathlib import Path
from typing import Any, TextIO

import msgspec

from greenroom.core.errors import GreenroomError
from greenroom.core.user_data import data_folder
from greenroom.core.version import VERSION
from greenroom.simulation.recording import SUFFIX, Recording, write_recording

from .messages import show_message

LOG, REPLAY, MOST_REPORTS = "log.txt", f"run{SUFFIX}", 20
_JOURNAL = "input.jsonl"
_GROWING = ("events", "checks")
_ABANDONED = 7 * 24 * 3600
"""The seconds after which a session's files count as left behind, as by a power cut."""
_MOST_LOGGED = 4 << 20
"""Characters. Past this the log starts again, so that a script that prints in each step cannot fill the disk."""


class _Logged(io.TextIOBase):
    """A standard stream that also writes to the log. After a double click there may be no stream."""

    def __init__(self, stream: TextIO | None, log: TextIO) -> None:
        self._stream, self._log, self._written = stream, log, 0

    def write(self, text: str) -> int:
        self._written += len(text)
        with suppress(OSError, ValueError):
            if self._written > _MOST_LOGGED:
                self._written = self._log.truncate(0)
        for each in filter(None, (self._log, self._stream)):
            with suppress(OSError, ValueError):
                each.write(text)
                each.flush()
        return len(text)


class Session:
    """One run of the game. Raises OSError if the user's data folder cannot be written."""

    def __init__(self, title: str, *, quiet: bool) -> None:
        """`quiet` shows no message box."""
        self._title, self._written = title, dict[str, Any]()
        self._folder = Path(data_folder(title), "running", f"{time.strftime('%Y-%m-%d %H.%M.%S')} {os.getpid()}")
        self._folder.mkdir(parents=True, exist_ok=True)
        for other in self._folder.parent.iterdir():
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > _ABANDONED:
                    shutil.rmtree(other)
        with ExitStack() as stack:
            log = stack.enter_context((self._folder / LOG).open("a", encoding="utf-8", errors="backslashreplace"))
            self._journal = stack.enter_context((self._folder / _JOURNAL).open("wb", buffering=0))
            faulthandler.enable(log)
            stack.callback(faulthandler.disable)
            stack.enter_context(redirect_stdout(_Logged(sys.stdout, log)))
            stack.enter_context(redirect_stderr(_Logged(sys.stderr, log)))
            watcher = Path(__file__).with_name("watcher.py")
            self._watcher = subprocess.Popen(
                [sys.executable, "-P", watcher, title, self._folder, "quiet" * quiet],
                stdin=subprocess.PIPE,
                start_new_session=True,
            )
            self._open = stack.pop_all()

    def note(self, recording: Recording) -> None:
        """Write what is new in the recording, before the step that may crash. Its long lists are emptied."""
        values = msgspec.structs.asdict(recording)
        news = {key: value for key in _GROWING if (value := values.pop(key))}
        changed = {key: copy(value) for key, value in values.items() if self._written.get(key) != value}
        self._written |= changed
        # A full disk must not stop the game.
        with suppress(OSError):
            self._journal.write(msgspec.json.encode(news | changed, enc_hook=str) + b"\n")
        for each in news.values():
            each.clear()

    def end(self, crash: str = "") -> Path | None:
        """With the reason for a crash, make a report, and return its folder."""
        self._open.close()
        try:
            return _make_report(self._title, self._folder, crash) if crash else None
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._watcher.communicate(b"ended")


def _make_report(title: str, session: Path, reason: str) -> Path | None:
    folder = Path(data_folder(title), "crashes", session.name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        heading = f"{reason}\n\n{title}, Greenroom {VERSION}, {platform.platform()}\n\n"
        (folder / LOG).write_bytes(heading.encode(errors="backslashreplace") + (session / LOG).read_bytes())
        if recording := _read_journal(session / _JOURNAL):
            write_recording(recording, (folder / REPLAY).as_posix())
    except (OSError, GreenroomError):
        return folder if (folder / LOG).is_file() else None
    for old in sorted(folder.parent.iterdir())[:-MOST_REPORTS]:
        shutil.rmtree(old, ignore_errors=True)
    return folder


def _read_journal(file: Path) -> Recording | None:
    values: dict[str, Any] = {key: [] for key in _GROWING}
    # The last line may be cut short.
    with file.open("rb") as lines, suppress(msgspec.DecodeError):
        for news in map(msgspec.json.decode, lines):
            for key in _GROWING:
                values[key] += news.pop(key, ())
            values |= news
    return msgspec.convert(values, Recording, strict=False, str_keys=True) if "scene" in values else None


def tell(title: str, reason: str, report: Path | None, *, quiet: bool) -> None:
    what = "A log and a replay are" if report and (report / REPLAY).exists() else "A log is"
    text = f"{reason}\n\n{what} in this folder. It can help the game's maker.\n{report}" if report else reason
    if sys.stderr:
        with suppress(OSError):
            print(text, file=sys.stderr, flush=True)
    if not quiet:
        show_message(title, text, report and report / LOG)


def report_death(title: str, session: str, quiet: str) -> None:
    report = _make_report(title, Path(session), reason := f"{title} stopped unexpectedly.")
    shutil.rmtree(session, ignore_errors=True)
    tell(title, reason, report, quiet=bool(quiet))
