"""The list of a project's files, which a thread makes and keeps up with the disk."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from queue import SimpleQueue
from threading import Event, Lock, Thread

from .project_files import Contents, files_of, is_listed, walk

_POLL_SECONDS = 2


class ProjectIndex:
    def __init__(self, folder: str, on_change: Callable[[], object] = lambda: None) -> None:
        """`on_change` is called on the index's thread."""
        self.folder = folder
        self.version = 0
        """0 until the first listing is done. It grows whenever a listed file comes, goes or is written."""
        self._on_change, self._is_watching = on_change, True
        self._folders: dict[str, Contents] = {}
        self._files: list[str] = []
        self._changes: SimpleQueue[str] = SimpleQueue()
        self._lock, self._ready, self._stop = Lock(), Event(), Event()
        self._thread = Thread(target=self._run, name="project index", daemon=True)
        self._thread.start()

    def files(self) -> list[str]:
        """Every file, nearest to the top first. Waits for the first listing. The list is never changed afterwards."""
        self._ready.wait()
        return self._files

    def changes(self) -> set[str]:
        """The paths that were written, made or removed since the last call."""
        return {self._changes.get() for _ in range(self._changes.qsize())}

    def refresh(self, paths: Iterable[str]) -> None:
        """Look at these files and folders again. The editor calls it for its own changes, which then show at once."""
        paths = {path for path in paths if self._covers(path)}
        with self._lock:
            folders, known = dict(self._folders), self._folders
            for path in paths & known.keys():
                # A folder may have been replaced by another of the same name, so nothing below it can be kept.
                _forget(folders, path)
            for path in paths:
                while path != self.folder and (path := os.path.dirname(path)) not in known:
                    pass
                folders.pop(path, None)
            self._folders = walk(self.folder, known=folders)
            if changed := self._folders != known:
                self._files = files_of(self._folders)
            if changed or paths - {self.folder} or not self.version:
                self.version += 1
                self._on_change()

    def follows(self, folder: str) -> bool:
        """Whether `version` tells of every change in a folder. Not every system watches behind a symbolic link."""
        below = folder.removeprefix(self.folder)
        real = os.path.normpath(os.path.realpath(self.folder) + below)
        return self._is_watching and self._covers(folder) and os.path.realpath(folder) == real

    def _covers(self, path: str) -> bool:
        top = f"{self.folder.rstrip('/')}/"
        return path == self.folder or (path.startswith(top) and all(map(is_listed, path[len(top) :].split("/"))))

    def _run(self) -> None:
        try:
            self.refresh([self.folder])
        finally:
            self._ready.set()
        with suppress(OSError, RuntimeError):
            self._watch()
        # Watching failed, perhaps because the system is out of watches.
        self._is_watching = False
        while not self._stop.wait(_POLL_SECONDS):
            self.refresh([self.folder])

    def _watch(self) -> None:
        from watchfiles import watch

        real = os.path.realpath(self.folder)
        batches = watch(
            real,
            watch_filter=None,
            debounce=1000,
            step=40,
            stop_event=self._stop,
            rust_timeout=100,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for count, batch in enumerate(batches):
            if not count:
                # The watch is running now. Catch up with what happened since the first listing.
                self.refresh([self.folder])
            paths = {self.folder + path.removeprefix(real).replace("\\", "/") for _, path in batch}
            if paths := set(filter(self._covers, paths)):
                self.refresh(paths)
                # The system reports a folder that was moved in, but not what it holds.
                below = tuple(f"{path}/" for path in paths & self._folders.keys() - {self.folder})
                for path in paths.union(file for file in self._files if file.startswith(below)):
                    self._changes.put(path)

    def close(self) -> None:
        self._stop.set()
        self._thread.join()


def _forget(folders: dict[str, Contents], top: str) -> None:
    below = [top]
    for folder in below:
        if contents := folders.pop(folder, None):
            below += contents.folders
