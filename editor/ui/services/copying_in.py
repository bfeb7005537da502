"""Copying files from outside into the project before a scene uses them. Get it with `editor.service(CopyingIn)`."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.core.paths import is_within
from greenroom.editor.model.importing import FOLDER, Import, plan_import
from greenroom.editor.model.project_files import short_path
from greenroom.editor.model.scripts import Trust
from greenroom.storage.project import has_project_file

from .. import theme
from ..dialogs import Dialog
from ..service import Service
from ..widgets import checkbox, colored, elided, em, tooltip, visible_rows
from .jobs import Jobs
from .project import ProjectFiles

if TYPE_CHECKING:
    from ..editor import Editor

Take = Callable[[list[str]], object]
_LINES = 7


class CopyingIn(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._is_handing_over = False

    def use(self, paths: list[str], take: Take) -> None:
        """Call `take` with the files for the scene to use: copies of those from outside, unless the user links them.

        It is called at once if there is nothing to ask, and not at all if the user cancels.
        """
        editor, shown = self.editor, self.editor.shown
        project = editor.document.project
        top = f"{project}/"
        outside = [path for path in paths if not (path.startswith(top) or is_within(path, project))]
        if self._is_handing_over or not (outside and editor.document.path and has_project_file(project)):
            take(paths)
            return

        def hand_over(arrivals: dict[str, str]) -> None:
            usable = [arrivals.get(path, path) for path in paths if path in arrivals or path not in outside]
            if usable and editor.shown is shown:
                # The taker may pass linked files on to another that would ask about them again.
                self._is_handing_over = True
                try:
                    take(usable)
                finally:
                    self._is_handing_over = False

        present = editor.service(ProjectFiles).files(())
        link = partial(hand_over, dict(zip(outside, outside, strict=True)))
        self._plan(partial(plan_import, outside, project, f"{project}/{FOLDER}", present), hand_over, link)

    def copy_to(self, folder: str, paths: list[str], then: Take) -> None:
        """Copy files and their dependencies into a folder, without using them in the scene."""
        plan = partial(plan_import, paths, self.editor.service(ProjectFiles).folder, folder, ())
        self._plan(plan, lambda arrivals: then(list(arrivals.values())), None)

    def _plan(
        self,
        make_plan: Callable[[list[str]], Import],
        then: Callable[[dict[str, str]], object],
        link: Callable[[], object] | None,
        allowed: list[str] | None = None,
    ) -> None:
        editor, project = self.editor, self.editor.service(ProjectFiles)

        def planned(plan: Import) -> None:
            for failure in () if allowed else plan.failures:
                editor.messages.add("error", str(failure))
            trust = Trust(editor.settings)
            scripts = [file for file in plan.scripts if trust.missing(file, os.path.dirname(file))]
            # Files that were allowed may name others in turn, which the user has not seen yet.
            if scripts or plan.withheld or (link and plan.sources and not allowed):
                more = partial(self._plan, make_plan, then, link, [*(allowed or ()), *plan.withheld])
                editor.ask(_Copy(plan, project.folder, bool(scripts), partial(copy, plan), more, link))
            else:
                copy(plan)

        def copy(plan: Import) -> None:
            def copied(_: object) -> None:
                project.refresh(plan.sources)
                places = [short_path(path, project.folder) for path in plan.arrivals.values()]
                what = places[0] if len(places) == 1 else f"{len(places):,} files"
                if places:
                    editor.messages.add(
                        "info", f"Copied in {what}" if plan.sources else f"The project has {what} already"
                    )
                then(plan.arrivals)

            editor.service(Jobs).start("Copying into the project", lambda _: plan.carry_out(), copied, writes=True)

        editor.service(Jobs).start("Finding what to copy", lambda _: make_plan(allowed or []), planned)


class _Copy(Dialog):
    title = "Copy into the project?"

    def __init__(
        self,
        plan: Import,
        project: str,
        has_scripts: bool,
        copy: Callable[[], object],
        copy_more: Callable[[], object],
        link: Callable[[], object] | None,
    ) -> None:
        self._targets = [short_path(path, project) for path in plan.sources or plan.arrivals.values()]
        self._withheld, self._has_scripts = plan.withheld, has_scripts
        self._copy, self._copy_more, self._link = copy, copy_more, link
        self._allows = False

    def draw(self) -> None:
        imgui.push_text_wrap_pos(em(34))
        imgui.text_unformatted("Copies travel with the project. They will be:")
        _draw_list("Copies", self._targets)
        if self._withheld:
            with colored(text=theme.WARNING):
                imgui.text_unformatted("It also names these files, which lie elsewhere and may be private:")
            _draw_list("Withheld", self._withheld)
            self._allows = checkbox("Copy these too", self._allows)[1]
        if self._has_scripts:
            with colored(text=theme.WARNING):
                imgui.text_unformatted(
                    "Some are Python scripts, which will be trusted like the project's own. A script can do whatever "
                    "a program on this computer can. Copy them only if you trust who wrote them."
                )
        imgui.pop_text_wrap_pos()
        imgui.spacing()
        answers = {"Trust and copy" if self._has_scripts else "Copy": self._copy_more if self._allows else self._copy}
        answers |= {"Link instead": self._link} if self._link else {}
        self.offer({**answers, "Cancel": None})


def _draw_list(name: str, lines: list[str]) -> None:
    height = imgui.get_text_line_height_with_spacing() * min(len(lines), _LINES) + em(0.6)
    if imgui.begin_child(name, (em(33), height), imgui.ChildFlags_.frame_style):
        for index in visible_rows(len(lines)):
            imgui.text_unformatted(elided(lines[index], imgui.get_content_region_avail().x))
            tooltip(lines[index])
    imgui.end_child()
