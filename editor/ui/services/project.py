"""The files of the open scene's project. Get it with `editor.service(ProjectFiles)`."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from greenroom.editor.model.project_files import fits, project_files
from greenroom.editor.model.project_index import ProjectIndex
from greenroom.storage.project import has_project_file

from ..service import Service

if TYPE_CHECKING:
    from ..editor import Editor


class ProjectFiles(Service):
    """Keeps an index for each project that has a project file and an open scene.

    Any other folder is walked when it is asked about, within bounds, since it may be a home folder.
    """

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._indexes: dict[str, ProjectIndex] = {}
        self._scene_folder = self._folder = ""

    @property
    def folder(self) -> str:
        """The top folder. While a prefab is being edited, that is the outer scene's, wherever the prefab's file is."""
        if self.editor.home.folder != self._scene_folder:
            self.poll()
        return self._folder

    @property
    def index(self) -> ProjectIndex | None:
        folder = self.folder
        return self._indexes.get(folder)

    def files(self, suffixes: tuple[str, ...]) -> list[str]:
        """The project's files with one of these suffixes, or all if there are none, nearest to the top first."""
        if index := self.index:
            return [path for path in index.files() if fits(path, suffixes)]
        return project_files(self.folder, suffixes)

    def changes(self) -> set[str]:
        """The paths that changed in any indexed project since the last call."""
        return {path for index in self._indexes.values() for path in index.changes()}

    def refresh(self, paths: Iterable[str]) -> None:
        """Take note of files that the editor has made or removed, without waiting for the system to report them."""
        paths = list(paths)
        for index in self._indexes.values():
            index.refresh(paths)

    def files_moved(self, moves: dict[str, str]) -> None:
        self.refresh(chain(moves, moves.values()))

    def opened(self) -> None:
        self.poll()

    def poll(self) -> None:
        outer = self.editor.home
        self._scene_folder, self._folder = outer.folder, outer.project
        wanted = set(filter(has_project_file, {self._folder, *(each.project for each in self.editor.documents)}))
        for folder in self._indexes.keys() - wanted:
            self._indexes.pop(folder).close()
        for folder in wanted - self._indexes.keys():
            self._indexes[folder] = ProjectIndex(folder, self.editor.keep_awake)

    def release(self) -> None:
        for index in self._indexes.values():
            index.close()
