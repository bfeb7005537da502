"""Live reload: the open scene follows the files that it was made from."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.editor.model.watching import FileWatch, files_in_use
from greenroom.engine import engine_of

from ..service import Service
from .jobs import Jobs

if TYPE_CHECKING:
    from ..editor import Editor


class Watching(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.subscribers: list[Callable[[set[str]], object]] = []
        """Called between gestures, after assets and instances are updated, with the paths that changed, came or went
        in the folders of the scene and of the files that it uses."""
        self._watch = FileWatch()
        self._in_use: set[str] = set()
        self._listed_for: object = None

    @property
    def is_quiet(self) -> bool:
        """Whether a reload is safe: no drag or edit is in progress, and no job may be reading the assets."""
        editor = self.editor
        return not (imgui.is_any_mouse_down() or editor.document.history.has_open_edits or editor.service(Jobs).running)

    def poll(self) -> None:
        editor = self.editor
        if not self.is_quiet:
            return
        documents = [*editor.behind, editor.document]
        state = [(id(each), each.path, each.history.version, each.assets.files()) for each in documents]
        if self._listed_for != state:
            self._listed_for, self._in_use = state, {path for each in documents for path in files_in_use(each)}
            self._watch.follow(self._in_use)
        if changed := self._watch.changes():
            self._reload(changed & self._in_use - {editor.document.path})
            for subscriber in self.subscribers:
                with editor.guard("Reloading"):
                    subscriber(changed)

    def _reload(self, paths: set[str]) -> None:
        if not paths:
            return
        document, instances = self.editor.document, self.editor.document.graph.instances
        for each in (*self.editor.behind, document):
            with each.history.step("Keep tiles as their picture changes"):
                engine_of(each.scene).pin_to_assets(paths)
        for each in (*self.editor.behind, document):
            for path in paths:
                each.assets.forget(path)
        known = {note for instance in instances.values() for note in instance.notes}
        document.follow_sources()
        self.editor.messages.add("print", f"Reloaded {', '.join(sorted(map(os.path.basename, paths)))}")
        for note, identity in {
            note: identity for identity, instance in instances.items() for note in instance.notes
        }.items():
            if note not in known:
                self.editor.messages.add("warning", note, object_id=identity)
        self.editor.keep_awake()

    def opened(self) -> None:
        self._listed_for = None

    def release(self) -> None:
        self._watch.close()
