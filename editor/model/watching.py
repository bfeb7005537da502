"""Detecting changes to files on disk."""

import os
import time
from contextlib import suppress
from queue import SimpleQueue
from threading import Event, Thread

from greenroom.assets.file_kinds import split_part
from greenroom.prefabs.instancing import prefabs_behind

from .document import Document
from .project_files import file_stamp
from .scripts import script_files

_CLOCK_SLACK_NS = 20_000_000
"""File times come from a coarser clock than `time.time_ns`."""


def files_in_use(document: Document) -> set[str]:
    """The scene's file and the prefabs, assets and scripts that it uses, including missing ones."""
    graph = document.graph
    files = {split_part(path)[0] for path in document.assets.files()}
    files |= prefabs_behind(graph.instances.values()).keys()
    files |= script_files(graph)
    return {path for path in (*files, document.path) if path and os.path.isabs(path)}


def _nearest_folder(path: str) -> str:
    """A file's folder or, if that is missing, its nearest existing ancestor."""
    folder = os.path.dirname(path)
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


class FileWatch:
    """Watches the folders of some files, but not recursively, since a scene may be in a home folder.

    File system events only trigger a check. Comparing file stamps also catches changes made while a folder was being
    replaced, as git does, or before it was watched.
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
        new = {path: file_stamp(path) for path in files - self._stamps.keys()}
        # Report new files written since the last check: they may have been read before that write.
        recent = range(self._looked_at - _CLOCK_SLACK_NS, time.time_ns() + _CLOCK_SLACK_NS)
        self._events.put({path for path, stamp in new.items() if stamp and stamp[0] in recent})
        self._stamps = {path: stamp for path, stamp in self._stamps.items() if path in files} | new

    def changes(self) -> set[str]:
        """The paths that were changed, created or deleted in the watched folders since the last call."""
        self._looked_at = time.time_ns()
        if self._events.empty():
            return set()
        changed = {path for _ in range(self._events.qsize()) for path in self._events.get()}
        folders = {_nearest_folder(each) for path in self._stamps for each in (path, os.path.realpath(path))}
        if folders != self._folders or not changed.isdisjoint(folders):
            self._restart(folders)
        former, self._stamps = self._stamps, {path: file_stamp(path) for path in self._stamps}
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
                # The first batch means that the watch is running. Queue it even if empty, to compare stamps.
                if batch or not count:
                    self._events.put({path.replace("\\", "/") for _, path in batch})
        # Watching failed, perhaps because the system is out of watches. Poll the stamps instead.
        while not stop.wait(1):
            self._events.put(set())

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
