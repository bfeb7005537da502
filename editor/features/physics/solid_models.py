"""Marking a model as solid for the whole project, and following those marks in the open scenes."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from greenroom.assets.file_kinds import is_model
from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.core.paths import PROJECT_FILE, is_within, project_folder
from greenroom.editor.model.project_files import file_stamp
from greenroom.editor.model.projects import set_solid
from greenroom.editor.ui.panels.assets.actions import Actions, FileActions
from greenroom.editor.ui.services.project import ProjectFiles
from greenroom.editor.ui.services.watching import Watching
from greenroom.storage.project import has_project_file, read_project, solid_models

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


class SolidModels(FileActions):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._known: dict[str, tuple[object, frozenset[str]]] = {}
        """By project folder: the stamp of its file, and the models that it listed then."""

    @property
    def marked(self) -> frozenset[str]:
        return frozenset().union(*(models for _, models in self._known.values()))

    def file_actions(self, paths: list[str]) -> Actions:
        if not (models := [path for path in paths if is_model(path)]):
            return {}
        solid = not self.marked.issuperset(models)
        return {"Make solid everywhere" if solid else "Stop being solid everywhere": partial(self.mark, models, solid)}

    def mark(self, models: list[str], solid: bool) -> None:
        project = self.editor.service(ProjectFiles).folder
        if not has_project_file(project):
            raise InvalidValueError(f"Solid models are listed in {PROJECT_FILE}. Make an empty one in {project}.")
        for path in models:
            if not is_within(path, project) or project_folder(os.path.dirname(path)) != project:
                raise InvalidValueError(f"{os.path.basename(path)} is not in this project. Copy it in first.")
        self._follow(project)
        set_solid(project, models, solid)
        self._follow(project)
        named = os.path.basename(models[0]) if len(models) == 1 else f"these {len(models):,} models"
        self.editor.messages.add("info", f"Every copy of {named} is {'now' if solid else 'no longer'} solid")

    def opened(self) -> None:
        self.poll()

    def poll(self) -> None:
        if self.editor.service(Watching).is_quiet:
            for project in {*self._known, self.editor.service(ProjectFiles).folder}:
                self._follow(project)

    def _follow(self, project: str) -> None:
        stamp, known = file_stamp(os.path.join(project, PROJECT_FILE)), self._known.get(project)
        if known and known[0] == stamp:
            return
        models = frozenset[str]()
        # A fault in the file is reported as a note on each model that is read.
        with suppress(GreenroomError):
            models = solid_models(read_project(project))
        self._known[project] = stamp, models
        changed = set(models ^ known[1]) if known else set()
        for document in self.editor.documents:
            self.editor.service(Watching).reload(document, changed)
