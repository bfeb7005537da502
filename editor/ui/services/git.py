"""Noticing that git stopped without merging the open scene or one of its prefabs, and offering the merge."""

import os
from collections.abc import Iterator
from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model import git
from greenroom.editor.model.project_files import file_stamp

from .. import theme
from ..dialogs import Question
from ..service import Command, Service
from ..widgets import colored, tooltip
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
        if not self._index:
            return
        watched = [self._index]
        if self._unmerged:
            # Merging from the command line changes only the scene, and a commit removes files beside the index.
            watched += [os.path.dirname(self._index), *(each.path for each in self._unmerged)]
        if (stamp := [file_stamp(path) for path in watched]) != self._stamp:
            self._stamp, known = stamp, self._unmerged
            self._unmerged = git.unmerged_scenes(git.scene_files(document.graph))
            if self._unmerged != known:
                editor.keep_awake()
            if any(each not in known for each in self._unmerged):
                self._offer()

    def status(self) -> None:
        if not self._unmerged:
            return
        with colored(text=theme.WARNING):
            clicked = imgui.small_button(f"{fa.ICON_FA_CODE_MERGE} Not merged")
        names = ", ".join(os.path.basename(each.path) for each in self._unmerged)
        tooltip(f"The other side's work is missing from {names}. Click to merge.")
        imgui.separator()
        if clicked:
            self._offer()

    def _offer(self) -> None:
        names = "".join(f"  \u2022 {os.path.basename(each.path)}\n" for each in self._unmerged)
        text = (
            f"Git stopped without merging\n{names}\n"
            "Only your side is there. If you commit it as it is, the other side's work is lost.\n\n"
            "To have git merge scenes by itself, run this once in the clone:\n  greenroom setup-git"
        )
        self.editor.ask(Question(_TITLE, text, {"Merge": partial(self._merge, self._unmerged), "Later": None}))

    def _merge(self, scenes: list[git.Unmerged]) -> None:
        """Writes the files. The editor then reloads them like any other change on disk."""
        for scene in git.unmerged_scenes(each.path for each in scenes):
            name, count = os.path.basename(scene.path), len(scene.merge().conflicts)
            if count:
                self.editor.messages.add("warning", f"Merged {name}, with conflicts to resolve: {count:,}.")
            else:
                self.editor.messages.add("info", f"Merged {name}. Add it in git and commit to finish.")
        self._unmerged = []
