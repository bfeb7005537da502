"""Noticing that files changed on disk."""

import os
import time
from contextlib import suppress
from queue import SimpleQueue
from threading import Event, Thread

from greenroom.assets.file_kinds import split_part
from greenroom.prefabs.instancing import prefabs_behind

from .document import Document
from .scripts import script_files

_CLOCK_SLACK_NS = 20_000_000
"""File times come from a coarser clock than `time.time_ns`."""


def files_in_use(document: Document) -> set[str]:
    """The scene's own file, and the sources, assets and scripts that it was made from, found or not."""
    graph = document.graph
    files = {split_part(path)[0] for path in document.assets.files()}
    files |= prefabs_behind(graph.instances.values()).keys()
    files |= script_files(graph)
    return {path for path in (*files, document.path) if path and os.path.isabs(path)}


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino


def _nearest_folder(path: str) -> str:
    """A file's folder or, while that is missing, the one in which it would appear."""
    folder = os.path.dirname(path)
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


class FileWatch:
    """Watches the folders of some files, but not those below them: a scene may lie in a home folder.

    The system's events only say when to look. The files' own stamps also tell of changes made while their folder
    was being replaced, as git does, or was not watched yet.
    """

    def __init__(self) -> None:
        self._stamps: dict[str, tuple[int, ...]] = {}
        self._folders: set[str] = set()
        self._events: SimpleQueue[set[str]] = SimpleQueue()
        self._looked_at = time.time_ns()
        self._stop, self._threads = Event(), list[Thread]()

    def follow(self, files: set[str]) -> None:
        if files == self._stamps.keys():
            return
        new = {path: _stamp(path) for path in files - self._stamps.keys()}
        # One that was written since the last look may have been read before that.
        recent = range(self._looked_at - _CLOCK_SLACK_NS, time.time_ns() + _CLOCK_SLACK_NS)
        self._events.put({path for path, stamp in new.items() if stamp and stamp[0] in recent})
        self._stamps = {path: stamp for path, stamp in self._stamps.items() if path in files} | new

    def changes(self) -> set[str]:
        """What changed, came or went in the watched folders since the last call."""
        self._looked_at = time.time_ns()
        if self._events.empty():
            return set()
        changed = {path for _ in range(self._events.qsize()) for path in self._events.get()}
        folders = {_nearest_folder(each) for path in self._stamps for each in (path, os.path.realpath(path))}
        if folders != self._folders or not changed.isdisjoint(folders):
            self._restart(folders)
        former, self._stamps = self._stamps, {path: _stamp(path) for path in self._stamps}
        return changed | {path for path, stamp in self._stamps.items() if stamp != former[path]}

    def _restart(self, folders: set[str]) -> None:
        self._stop.set()
        self._folders, self._stop = folders, Event()
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if folders:
            self._threads.append(Thread(target=self._watch, args=(folders, self._stop), daemon=True))
            self._threads[-1].start()

    def _watch(self, folders: set[str], stop: Event) -> None:
        from watchfiles import watch

        options = {"debounce": 1000, "step": 40, "rust_timeout": 100, "yield_on_timeout": True, "recursive": False}
        with suppress(OSError, RuntimeError):
            batches = watch(*folders, watch_filter=None, stop_event=stop, ignore_permission_denied=True, **options)  # type: ignore[arg-type]
            for count, batch in enumerate(batches):
                # The first says that the watch is up, and has the stamps compared.
                if batch or not count:
                    self._events.put({path.replace("\\", "/") for _, path in batch})
        # The system refused, perhaps because it has no watches left: compare the stamps now and then.
        while not stop.wait(1):
            self._events.put(set())

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
