"""Noticing that git stopped without merging the open scene or one of its prefabs, and offering the merge."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.model import git

from ..dialogs import Question
from ..service import Command, Service
from .watching import Watching

_TITLE = "Finish git's merge"


class GitMerges(Service):
    def opened(self) -> None:
        self._folder = self._index = ""
        self._stamp: object = None
        self._unmerged: list[git.Unmerged] = []

    def commands(self) -> Iterator[Command]:
        yield Command("File", f"{_TITLE}…", self._offer, (), fa.ICON_FA_CODE_MERGE, lambda: self._unmerged, group=20)

    def poll(self) -> None:
        editor, document = self.editor, self.editor.document
        if document.path is None or editor.playing or editor.dialogs or not editor.service(Watching).is_quiet:
            return
        if self._folder != document.folder:
            self._folder, self._index = document.folder, git.index_file(document.folder)
        stamp = None
        with suppress(OSError):
            stamp = self._index and (os.stat(self._index).st_mtime_ns, os.stat(self._index).st_size)
        if stamp and stamp != self._stamp:
            self._stamp, known = stamp, self._unmerged
            self._unmerged = git.unmerged_scenes(git.scene_files(document.graph))
            if any(each not in known for each in self._unmerged):
                self._offer()

    def _offer(self) -> None:
        names = "".join(f"  \u2022 {os.path.basename(each.path)}\n" for each in self._unmerged)
        text = (
            f"Git stopped without merging\n{names}\n"
            "Only your side is there. If you commit it as it is, the other side's work is lost.\n\n"
            "Run `greenroom setup-git` once in this clone, and git merges scenes by itself."
        )
        self.editor.ask(Question(_TITLE, text, {"Merge": partial(self._merge, self._unmerged), "Later": None}))

    def _merge(self, scenes: list[git.Unmerged]) -> None:
        """The files are then taken in as any that changed on disk."""
        for scene in git.unmerged_scenes(each.path for each in scenes):
            name, count = os.path.basename(scene.path), len(scene.merge().conflicts)
            if count:
                self.editor.messages.add("warning", f"Merged {name}, with conflicts to settle: {count:,}.")
            else:
                self.editor.messages.add("info", f"Merged {name}. Commit it to finish.")
        self._unmerged = []
